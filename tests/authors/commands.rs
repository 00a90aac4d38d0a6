//! A WASI command is a tool as it is, whether a component or a `wasip1` module.

use super::guide::{self, Reader};
use super::*;

/// Prints its arguments, each with its NUL, and exits with their count. It imports
/// one function twice.
const MODULE: &str = r#"(module
    (import "wasi_snapshot_preview1" "fd_write" (func (param i32 i32 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "args_sizes_get" (func $sizes (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "args_get" (func $get (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
    (memory (export "memory") 1)
    (func (export "_start")
        (drop (call $sizes (i32.const 8) (i32.const 4)))
        (drop (call $get (i32.const 16) (i32.const 1024)))
        (i32.store (i32.const 0) (i32.const 1024))
        (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 12)))
        (call $exit (i32.sub (i32.load (i32.const 8)) (i32.const 1)))))"#;

/// With `data` to write to, `docs` to read, and `other`, which is mounted but not granted.
fn granted(scratch: &Scratch, file: &str, keys: &str) -> [String; 3] {
    for folder in ["data", "docs", "other"] {
        scratch.mkdir(folder);
    }
    let mounts = "[mounts.data]\npath = 'data'\nwrite = true\n[mounts.docs]\npath = 'docs'\n\
        [mounts.other]\npath = 'other'";
    configured(scratch, file, &format!("read = ['docs']\nwrite = ['data']\n{keys}\n{mounts}"))
}

fn with_args(server: &mut Server, words: &[&str]) -> Reply {
    server.call("run", json!({ "args": words }))
}

fn takes_arguments_and_input(file: &str) {
    let scratch = Scratch::new();
    let mut server = serve(&granted(&scratch, file, "settings = { TZ = 'UTC', WIDTH = 80 }"));
    let long = "x".repeat(32 << 10);
    let words = ["echo", "", "two words", "$HOME *", "é\n\"", &long, &long];
    let expected = format!("{:?}", [&["subject"][..], &words].concat());
    assert!(with_args(&mut server, &words).ok() == expected);
    let input = json!({ "args": ["upper"], "stdin": "été\r\n".repeat(10_000) });
    assert!(server.call("run", input).ok() == "ÉTÉ\r\n".repeat(10_000));
    assert_eq!(with_args(&mut server, &["upper"]).ok(), "Done.");
    for (name, value) in [("TZ", "Some(\"UTC\")"), ("WIDTH", "Some(\"80\")"), ("PATH", "None")] {
        assert_eq!(with_args(&mut server, &["variable", name]).ok(), value);
    }
    assert_has(with_args(&mut server, &["echo", "a\0b"]).error(), &["`args.1`", "NUL"]);
    assert_has(with_args(&mut server, &[&(long + "x")]).error(), &["`args.0`", "32 KiB"]);
    assert_has(with_args(&mut server, &[""; 1001]).error(), &["args", "1000"]);
}

fn reports_its_exit(file: &str) {
    let scratch = Scratch::new();
    let mut server = serve(&granted(&scratch, file, "limits.timeout = '1s'"));
    assert_eq!(with_args(&mut server, &["exit", "0"]).ok(), "found\n");
    wait_for_log(&server, "subject: complaint");
    let error = with_args(&mut server, &["exit", "3"]).error();
    assert_has(error, &["The command failed", "\nstderr:\ncomplaint\nstdout:\nfound\n"]);
    assert_has(server.call("run", json!({})).error(), &["crashed", "no such subcommand"]);
    assert_has(with_args(&mut server, &["spin"]).error(), &["time limit"]);
}

fn has_its_grant_and_the_history(file: &str) {
    let scratch = Scratch::new();
    let arguments = granted(&scratch, file, "");
    let note = scratch.write("data/note.txt", "before");
    let mut server = serve(&arguments);
    assert_eq!(with_args(&mut server, &["read", &scratch.write("docs/a", "open")]).ok(), "open");
    for name in ["other/a", "outside", "data/.env"] {
        let error = with_args(&mut server, &["read", &scratch.write(name, "classified")]).error();
        assert_lacks(error, &["classified"]);
    }
    with_args(&mut server, &["write", &scratch.path("docs/a"), "changed"]).error();
    assert_eq!(scratch.text("docs/a"), "open");
    let binary = with_args(&mut server, &["read", &scratch.write("docs/b", b"caf\xe9")]).ok();
    assert_has(binary, &["caf\u{fffd}\n", "not UTF-8"]);

    assert_eq!(with_args(&mut server, &["read", "note.txt"]).ok(), "before");
    assert_eq!(with_args(&mut server, &["variable", "TMPDIR"]).ok(), "Some(\"/.enclos-tmp\")");
    with_args(&mut server, &["write", "/.enclos-tmp/a", "passing"]).ok();
    with_args(&mut server, &["write", &note, "after"]).ok();
    assert_eq!(scratch.text("data/note.txt"), "after");
    Finished::of(enclos(&["undo"]).args(&arguments)).ok();
    assert_eq!(scratch.text("data/note.txt"), "before");
}

#[test]
fn arguments_input_and_settings_arrive_exactly() {
    takes_arguments_and_input(&guest("guest-command"));
}

#[test]
fn exit_0_is_success_and_any_other_an_error_with_the_output() {
    reports_its_exit(&guest("guest-command"));
}

#[test]
fn a_command_gets_its_plugins_grant_and_its_writes_can_be_undone() {
    has_its_grant_and_the_history(&guest("guest-command"));
}

#[test]
fn output_is_cut_and_the_command_still_finishes() {
    let scratch = Scratch::new();
    let keys = "limits = { max-chars = 1000, timeout = '1m' }";
    let mut server = serve(&granted(&scratch, &guest("guest-command"), keys));
    let text = with_args(&mut server, &["flood", &scratch.path("data/end")]).ok();
    assert!((4000..=5000).contains(&text.chars().count()));
    assert_has(&text, &["Cut by the server"]);
    assert_lacks(&text, &["\u{fffd}"]);
    assert_eq!(scratch.text("data/end"), "finished");
}

#[test]
fn a_script_gets_a_commands_whole_output() {
    let scratch = Scratch::new();
    let (folder, file) = (scratch.mkdir("data"), scratch.write("data/a", "x".repeat(1 << 20)));
    let mut server = Server::start(&[&folder, "--plugin", &guest("guest-command")]);
    let code = format!("len(run(args=['read', {file:?}]))");
    assert_eq!(server.call("run_script", json!({ "code": code })).ok().trim(), "1048576");
}

#[test]
fn a_module_runs_under_the_digest_of_its_own_file() {
    use sha2::{Digest, Sha256};
    let (scratch, wasm) = (Scratch::new(), wat::parse_str(MODULE).unwrap());
    let pin = String::from_iter(Sha256::digest(&wasm).iter().map(|byte| format!("{byte:02x}")));
    let file = scratch.write("module.wasm", wasm);
    let mut server = serve(&configured(&scratch, &file, &format!("sha256 = '{pin}'")));
    assert_eq!(with_args(&mut server, &[]).ok(), "subject\0");
    let error = with_args(&mut server, &["é", "b"]).error();
    assert_has(error, &["The command failed", "stdout:\nsubject\0é\0b\0"]);
}

#[test]
fn the_table_names_and_describes_the_tool() {
    let scratch = Scratch::new();
    let file = guest("guest-command");
    let usual = definition(&mut serve(&configured(&scratch, &file, "")), "run");
    assert_has(usual["description"].as_str().unwrap(), &["the program `subject`", "no shell"]);

    let keys = "name = 'shout'\ndescription = 'Shout.'\nprefix = 'my_'\ntools = ['shout']";
    let mut server = serve(&configured(&scratch, &file, keys));
    assert_eq!(server.tool_names(), ["my_shout"]);
    assert_eq!(definition(&mut server, "my_shout")["description"], "Shout.");
    assert_eq!(server.call("my_shout", json!({ "args": ["upper"], "stdin": "a" })).ok(), "A");

    let check = |file: &str, keys| {
        Finished::of(enclos(&["check"]).args(configured(&scratch, file, keys))).refused()
    };
    assert_has(check(&file, "name = 'two words'"), &["enclos.toml:4", "cannot name a tool"]);
    let plain = scratch.write("plain.wasm", constant_component("run", 7));
    assert_has(check(&plain, "name = 'seven'"), &["enclos.toml:4", "is not one"]);
}

#[test]
#[ignore = "needs Rust's wasm32-wasip1 target and crates.io: run `just authors`"]
fn programs_built_for_wasip1() {
    let mut reader = Reader::of(guide::COMMANDS);
    reader.finish();
    let source = format!("{ROOT}/tests/guests/command/src/main.rs");
    let mut rustc = reader.shell("rustc -O --edition 2024 --target wasm32-wasip1 -o a.wasm \"$0\"");
    Finished::of(rustc.arg(source)).ok();
    let file = reader.scratch.path("work/a.wasm");
    takes_arguments_and_input(&file);
    reports_its_exit(&file);
    has_its_grant_and_the_history(&file);
}
