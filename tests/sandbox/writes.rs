//! The write quota, staged files and taking turns.

use crate::support::*;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;

#[test]
fn the_write_quota_counts_all_of_one_calls_writes_and_holes() {
    let scratch = Scratch::new();
    let mut server = hazards(&["--rw", &scratch.root, "--max-write", "1KiB"]);
    server.allows(&["fill", "a", "1024"]);
    server.allows(&["fill", "b", "1024"]);
    server.denies(&["fill", "c", "1025"], "may write 1.0 KiB");
    server.denies(&["resize", "a", "1000000000"], "may write");
    server.denies(&["write-at", "d", "1000000000"], "may write");
    server.denies(&["host-write", &scratch.path("a"), &"y".repeat(2000)], "may write");
    let twice = server
        .call("as_writer", json!({ "steps": [["fill", "e", "600"], ["fill", "f", "600"]] }))
        .json();
    assert!(twice[0]["ok"].is_string() && twice[1]["error"].is_string(), "{twice}");
    assert_eq!(
        ["a", "c", "d", "e", "f"].map(|name| scratch.bytes(name).len()),
        [1024, 0, 0, 600, 0]
    );
}

#[test]
fn one_call_cannot_use_up_the_inodes() {
    let scratch = Scratch::new();
    let mut server = hazards(&["--rw", &scratch.root, "--timeout", "2m"]);
    let steps = Vec::from_iter((0..10_001).map(|number| json!(["create", number.to_string()])));
    assert_has(
        server.call("as_writer", json!({ "steps": steps, "strict": true })).error(),
        &["create 10,000 files"],
    );
    assert_eq!(scratch.names("").len(), 10_000);
}

#[cfg(unix)]
#[test]
fn a_commit_keeps_the_mode_and_can_refuse_to_replace() {
    let scratch = Scratch::new();
    let script = scratch.write("run.sh", "old");
    std::fs::set_permissions(&script, PermissionsExt::from_mode(0o751)).unwrap();
    let mut server = hazards(&["--rw", &scratch.root]);
    server.denies(&["host-write-new", &script, "other"], "file exists");
    server.allows(&["host-write", &script, "new"]);
    server.allows(&["host-write-new", &scratch.path("fresh"), "x"]);
    server.denies(&["host-move", &scratch.path("fresh"), &script], "file exists");
    assert_eq!(
        (scratch.text("run.sh"), std::fs::metadata(&script).unwrap().permissions().mode() & 0o777),
        ("new".into(), 0o751)
    );
    assert_eq!(scratch.names(""), ["fresh", "run.sh"]);
}

#[test]
fn a_write_that_is_cut_off_leaves_the_old_file_and_nothing_else() {
    let scratch = Scratch::new();
    let arguments =
        json!({ "steps": [["host-write-and-hang", scratch.write("file", "old"), "new"]] });
    let mut server = hazards(&["--rw", &scratch.root, "--timeout", "300ms"]);
    assert_has(server.call("as_writer", arguments.clone()).error(), &["time limit"]);
    assert_eq!((scratch.names(""), scratch.text("file")), (vec!["file".into()], "old".into()));

    server.begin_and_see_running("as_writer", arguments);
    server.kill();
    assert_eq!(scratch.text("file"), "old");
    #[cfg(target_os = "linux")]
    assert_eq!(scratch.names(""), ["file"]);
}

#[test]
fn tools_that_take_turns_never_overlap_and_waiting_is_not_timed() {
    let scratch = Scratch::new();
    scratch.write("count", "0");
    let mut server = hazards(&["--rw", &scratch.root, "--timeout", "500ms"]);
    let calls = Vec::from_iter((0..120).map(|_| {
        server.begin("as_turn_taker", json!({ "steps": [["increment", "count"]], "strict": true }))
    }));
    for call in calls {
        server.reply(call).ok();
    }
    assert_eq!(scratch.text("count"), "120");
}

#[cfg(unix)]
#[test]
fn a_write_that_the_system_refuses_midway_leaves_the_old_file() {
    let scratch = Scratch::new();
    let file = scratch.write("file", "old");
    hazards(&[]).close();
    let server = hazards_command(&["--rw", &scratch.root]);
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", "ulimit -f 8 && exec \"$@\"", "sh"])
        .arg(server.get_program())
        .args(server.get_args());
    limited.envs(server.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let mut server = Server::launch(&mut limited, Era::Handshake, json!({}));
    server.denies(&["host-write", &file, &"x".repeat(100_000)], "file too large");
    assert_eq!((scratch.names(""), scratch.text("file")), (vec!["file".into()], "old".into()));
    server.allows(&["host-write", &file, "new"]);
}

#[test]
fn a_chain_of_directories_is_made_whole_or_not_at_all_and_promptly() {
    let scratch = Scratch::new();
    scratch.mkdir("i");
    let mut server = hazards(&["--rw", &scratch.root, "--timeout", "2s"]);
    let too_deep = scratch.path(&("i/../".repeat(400) + &"m/".repeat(950)));
    server.denies(&["host-mkdir", &too_deep], "too long");
    assert_eq!(scratch.names(""), ["i"]);
    server.allows(&["host-mkdir", &scratch.path(&format!("i/../{}", "m//./".repeat(100)))]);
    assert!(scratch.exists(&"m/".repeat(100)));
}
