//! Compiles the built-in plugins to Wasm, lists what `enclos new` copies and prepares for `wasip1`
//! modules, all for the executable to embed.

#[path = "build/wasip1.rs"]
mod wasip1;

use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};
use std::{env, fs, process::Command};

const TARGET: &str = "wasm32-wasip2";
const PROFILE: &str = "guest-lto";
/// The built-in plugins, in the order of their tools. Each is the package `enclos-NAME` in
/// `plugins/NAME`, with its `definitions.json`.
const PLUGINS: &[&str] = &["files", "documents", "sql", "tables", "script"];
/// Built alone, or its interpreter would turn on features of the crates that it shares with the
/// others, and so make them larger.
const BUILT_APART: &str = "script";
/// Built-in plugins with a companion: a second package in `plugins/`, which lists nothing.
/// It is built alone too.
const COMPANIONS: &[(&str, &str)] = &[("documents", "renderer")];
/// Names an enclos that runs here, with which to compile the plugins ahead for a package.
const PRECOMPILER: &str = "ENCLOS_PRECOMPILER";
const SOURCES: [&str; 5] = ["wit", "plugins", "Cargo.toml", "Cargo.lock", ".cargo/config.toml"];
const CARRIED: [&str; 4] = ["host/templates", "plugins/sdk", "wit", "LICENSE-MIT"];
/// A new project needs only the newest WIT.
const NOT_CARRIED: &str = "wit/released";
/// What running a template's or the SDK's tools in place leaves behind, besides hidden folders.
const LITTER: [&str; 3] = ["__pycache__", "node_modules", "target"];

fn main() {
    let root = PathBuf::from(variable("CARGO_MANIFEST_DIR")).join("..");
    let out_dir = PathBuf::from(variable("OUT_DIR"));
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
    }
    // A folder of its own, since the outer cargo locks its own. Every profile and target shares it.
    let mut above = out_dir.ancestors().skip(4);
    let outer = above.find(|folder| !folder.ends_with(variable("TARGET")));
    let target_dir = outer.unwrap_or(&out_dir).join("guests");
    println!("cargo::rustc-env=ENCLOS_GUEST_TARGET_DIR={}", target_dir.display());

    println!("cargo::rerun-if-env-changed={PRECOMPILER}");
    widen_stack();
    pack_relocations();
    list_carried(&root, &out_dir);
    wasip1::write_wrapper(&out_dir).expect("the adapter fits a module that imports all of it");
    install_target();
    build_plugins(&root, &target_dir, PLUGINS.iter().filter(|plugin| **plugin != BUILT_APART));
    build_plugins(&root, &target_dir, [&BUILT_APART]);
    COMPANIONS.iter().for_each(|(_, companion)| build_plugins(&root, &target_dir, [companion]));
    let entries = String::from_iter(PLUGINS.iter().map(|plugin| {
        let file = format!("/../plugins/{plugin}/definitions.json");
        let definitions = format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), {file:?}))"#);
        embed(plugin, &definitions, &target_dir, &out_dir) + ","
    }));
    fs::write(out_dir.join("built_ins.rs"), format!("&[{entries}]")).expect("OUT_DIR is writable");
}

/// The expression for a plugin's `BuiltIn`, given that for its definitions.
fn embed(plugin: &str, definitions: &str, target_dir: &Path, out_dir: &Path) -> String {
    let built = target_dir.join(format!("{TARGET}/{PROFILE}/enclos_{plugin}.wasm"));
    let wasm = fs::read(built).expect("cargo has just built the plugin");
    let digest: String = Sha256::digest(&wasm).iter().map(|byte| format!("{byte:02x}")).collect();
    fs::write(out_dir.join(format!("{plugin}.wasm")), wasm).expect("OUT_DIR is writable");
    let precompiled = precompile(plugin, out_dir);
    let companion = match COMPANIONS.iter().find(|(owner, _)| *owner == plugin) {
        Some((_, name)) => format!("Some(&{})", embed(name, r#""{}""#, target_dir, out_dir)),
        None => "None".into(),
    };
    format!(
        r#"BuiltIn {{
            name: "{plugin}",
            wasm: include_bytes!(concat!(env!("OUT_DIR"), "/{plugin}.wasm")),
            sha256: "{digest}",
            precompiled: {precompiled},
            definitions: {definitions},
            companion: {companion},
        }}"#
    )
}

/// The expression for a plugin's machine code.
fn precompile(plugin: &str, out_dir: &Path) -> String {
    let Some(precompiler) = env::var_os(PRECOMPILER) else { return "None".into() };
    let files = ["wasm", "cwasm"].map(|extension| out_dir.join(format!("{plugin}.{extension}")));
    let status =
        Command::new(precompiler).args(["__precompile", &variable("TARGET")]).args(files).status();
    assert!(status.is_ok_and(|status| status.success()), "{PRECOMPILER} did not compile {plugin}");
    format!(r#"Some(include_bytes!(concat!(env!("OUT_DIR"), "/{plugin}.cwasm")))"#)
}

/// Windows gives the main thread an eighth of the stack that other systems do.
fn widen_stack() {
    const BYTES: u32 = 8 << 20;
    match (&*variable("CARGO_CFG_TARGET_OS"), &*variable("CARGO_CFG_TARGET_ENV")) {
        ("windows", "msvc") => println!("cargo::rustc-link-arg-bins=/STACK:{BYTES}"),
        ("windows", _) => println!("cargo::rustc-link-arg-bins=-Wl,--stack,{BYTES}"),
        _ => {}
    }
}

/// Unpacked, they are megabytes that each start reads and keeps. Only glibc 2.36 and later can
/// load the result, so this is for a build that stays on its machine.
fn pack_relocations() {
    if variable("TARGET") != "x86_64-unknown-linux-gnu" || variable("HOST") != variable("TARGET") {
        return;
    }
    let Ok(printed) = Command::new("getconf").arg("GNU_LIBC_VERSION").output() else { return };
    let version = String::from_utf8_lossy(&printed.stdout);
    let minor = version.trim().split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
    if minor >= Some(36) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"))
}

/// `cargo install` ignores `rust-toolchain.toml`, so only this script can see to the target.
fn install_target() {
    let mut rustc = Command::new(variable("RUSTC"));
    let printed = rustc.args(["--print", "target-libdir", "--target", TARGET]).output();
    let library = printed.expect("rustc runs").stdout;
    if Path::new(String::from_utf8_lossy(&library).trim()).is_dir() {
        return;
    }
    println!("cargo::warning=running `rustup target add {TARGET}`, which the plugins need");
    let status = Command::new("rustup").args(["target", "add", TARGET]).status();
    assert!(
        status.is_ok_and(|status| status.success()),
        "Rust's {TARGET} target is missing and rustup could not add it; install it and build again"
    );
}

fn build_plugins<'a>(
    root: &Path,
    target_dir: &Path,
    plugins: impl IntoIterator<Item = &'a &'a str>,
) {
    let mut cargo = Command::new(variable("CARGO"));
    cargo.current_dir(root).args(["build", "--locked", "--target", TARGET, "--profile", PROFILE]);
    cargo.arg("--target-dir").arg(target_dir);
    for plugin in plugins {
        cargo.arg(format!("--package=enclos-{plugin}"));
    }
    // These are meant for the host's build, and would override the guests' own flags.
    for name in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER"] {
        cargo.env_remove(name);
    }
    cargo.env("CARGO_BUILD_BUILD_DIR", target_dir);
    assert!(cargo.status().expect("cargo runs").success(), "the plugins did not build");
}

/// Writes a slice of (path, text) for `scaffold`. It walks the folders, so no file is forgotten.
fn list_carried(root: &Path, out_dir: &Path) {
    let mut pending = Vec::from(CARRIED.map(String::from));
    pending.iter().for_each(|top| println!("cargo::rerun-if-changed=../{top}"));
    let mut entries = Vec::new();
    while let Some(path) = pending.pop() {
        let Ok(folder) = fs::read_dir(root.join(&path)) else {
            let file = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/../\", {path:?})");
            entries.push(format!("({path:?}, include_str!({file})),\n"));
            continue;
        };
        for entry in folder {
            let name = entry.expect("the sources can be listed").file_name().display().to_string();
            let is_hidden = name.starts_with('.') && !name.ends_with(".in");
            let inner = format!("{path}/{name}");
            if !is_hidden && !LITTER.contains(&&*name) && inner != NOT_CARRIED {
                pending.push(inner);
            }
        }
    }
    entries.sort();
    let slice = format!("&[\n{}]", entries.concat());
    fs::write(out_dir.join("carried.rs"), slice).expect("OUT_DIR is writable");
}
