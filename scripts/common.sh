# Sourced by the scripts beside it.
# shellcheck shell=bash disable=SC2034
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=${ENCLOS_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/enclos-tools}
target_dir=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}")
scratch=$(mktemp -d)

clean_up() {
    local running
    mapfile -t running < <(jobs -pr)
    kill "${running[@]}" 2>/dev/null || true
    wait
    rm -rf "$scratch"
}
trap clean_up EXIT

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

require_enclos() {
    [[ -x ${ENCLOS:-} ]] || fail "set ENCLOS to the path of the executable"
    ENCLOS=$(realpath "$ENCLOS")
    export ENCLOS
    unset ENCLOS_TOKEN
}

# npm_install FOLDER: what its lock file says, unless that is there already.
npm_install() {
    local installed=$1/node_modules/.installed-lock.json
    cmp -s "$1/package-lock.json" "$installed" && return
    (cd "$1" && "$root/scripts/with-node" npm ci --ignore-scripts --no-audit --no-fund)
    cp "$1/package-lock.json" "$installed"
}

# python_install NAME REQUIREMENTS: likewise, in the virtual environment $tools/NAME.
python_install() {
    local environment=$tools/$1
    cmp -s "$2" "$environment/installed.txt" && return
    python3 -m venv --clear "$environment"
    "$environment/bin/pip" install --quiet --no-deps --no-compile --requirement "$2"
    cp "$2" "$environment/installed.txt"
}

# serve_http ARGUMENT...: starts a server on a free port. Sets server_pid and server_address.
serve_http() {
    local log
    log=$(mktemp "$scratch/server-XXXX.log")
    "$ENCLOS" serve --http 127.0.0.1:0 "$@" 2>"$log" &
    server_pid=$!
    for _ in {1..3000}; do
        server_address=$(sed -n 's|.*listening on http://\(.*\)/mcp.*|\1|p' "$log")
        [[ $server_address ]] && curl --silent --fail --noproxy '*' "$server_address/healthz" >/dev/null && return
        kill -0 "$server_pid" 2>/dev/null || break
        sleep 0.1
    done
    fail "the server did not start: $(cat "$log")"
}
