target := env("CARGO_TARGET_DIR", justfile_directory() / "target")
export ENCLOS := env("ENCLOS", target / "debug/enclos")
ordered := if os() + arch() == "linuxx86_64" { "-C linker-flavor=gcc -C linker=" + quote(justfile_directory() / "packaging/link.py") } else { "" }

# List the recipes
default:
    @just --list --unsorted

# Watch a client use the demo shop
demo:
    cargo run --locked -- demo

# The tests that need only Rust and a C compiler; a word selects some
test *FILTER:
    cargo test --locked -- {{ FILTER }}

# The unit tests of the SDK, the plugins and the benchmark
test-plugins:
    cargo test --locked --workspace --exclude enclos --exclude 'guest-*' --exclude enclos-bench-guests

# The database tests that need PostgreSQL and PgBouncer, on private servers (PGBOUNCER names another)
test-postgres:
    scripts/with-postgres scripts/with-pgbouncer cargo test --locked -- --ignored database:: --skip mysql

# The database tests that need MariaDB, on a private server (MYSQLD names another, or MySQL's)
test-mysql:
    scripts/with-mysql cargo test --locked -- --ignored mysql

# The example tests that need ffmpeg
test-video:
    cargo test --locked -- --ignored examples::

# Kill the server, and fill the disk, at every step of a change and of an undo; needs strace
test-crashes:
    cargo test --locked -- --ignored changes::

# Follow the author's guide in Rust, Python and JavaScript
authors:
    scripts/with-node cargo test --locked -- --ignored authors:: --skip a_javascript_project_of

# Build and call release 1's projects; `authors` leaves out the slowest, in JavaScript
test-released:
    scripts/with-node cargo test --locked -- --ignored authors::released

# Publish a plugin to a private docker-registry, and pull it; needs minisign and openssl too
test-registry:
    scripts/with-oras cargo test --locked -- --ignored pull::

# Real MCP clients, and the comparison with the reference filesystem server
interop: build
    scripts/interop-clients
    tests/interop/reference/run

# Answers and exports beside DuckDB's, on tables that are generated from these seeds
duckdb *SEEDS: build
    scripts/compare-duckdb {{ SEEDS }}

# The official conformance suite, over HTTP
conformance: build
    scripts/conformance

# Two replicas behind nginx on one PostgreSQL, one of them stopped in mid-run
replicas: build
    scripts/with-postgres scripts/replicas

# The tests of the Windows build, under Wine; a word selects some
test-windows *FILTER:
    scripts/test-windows {{ FILTER }}

# The demo and the sandbox's tests on the Arm build, under qemu-user
test-arm *FILTER:
    scripts/test-arm {{ FILTER }}

# Link the executable for every platform, or for those named
cross *TARGETS:
    scripts/cross {{ TARGETS }}

# Archives, wheels, npm packages and a .mcpb bundle, in dist/
dist *TARGETS:
    scripts/dist {{ TARGETS }}

# Install from git and from each kind of package, and run it
verify-install: dist
    scripts/verify-install

# Format everything
fmt:
    cargo fmt --all
    ruff format .

# Formatting, clippy, ruff and mypy, with warnings denied
lint:
    cargo fmt --all --check
    cargo clippy --locked --all-targets -- -D warnings
    cargo clippy --locked --workspace --exclude enclos --all-targets -- -D warnings
    cargo clippy --locked --workspace --exclude enclos --exclude enclos-bench --exclude enclos-sdk-macros --target wasm32-wasip2 -- -D warnings
    ruff check .
    ruff format --check .
    cd host/templates/python && mypy --strict .
    mypy --strict packaging

# clippy on the Windows build and its tests; needs gcc-mingw-w64-x86-64
lint-windows:
    rustup target add x86_64-pc-windows-gnu
    cargo clippy --locked --target x86_64-pc-windows-gnu --all-targets -- -D warnings

# Check that the unit tests notice each change to a guard; needs cargo-mutants
mutants:
    cargo mutants --in-place

# Record what the built-in plugins describe, after a change to a tool or its comments
definitions: build
    for file in plugins/*/definitions.json; do \
        name=$(basename "$(dirname "$file")"); \
        described=$("$ENCLOS" __describe "{{ target }}/guests/wasm32-wasip2/guest-lto/enclos_$name.wasm") || exit; \
        printf '%s\n' "$described" > "$file"; \
    done

# Time enclos beside other servers: all rows, or those named (see `just bench --help`)
bench *ARGS: optimised
    ENCLOS="{{ target }}/dist/enclos" scripts/bench {{ ARGS }}

# 5,000 calls at once, then 100,000 with memory and descriptors watched
soak: (bench "soak")

[private]
build:
    cargo build --locked

[private]
optimised:
    cargo rustc --locked --profile dist --package enclos --bin enclos -- {{ ordered }}
