//! Undoing after other programs, or the system, have had their say.

use super::*;
use std::fs::{self, File, Permissions};
use std::io::Write;
#[cfg(unix)]
use std::os::unix::{fs::PermissionsExt, process::CommandExt};

#[test]
fn undoing_many_changes_in_a_full_history_prunes_none_that_is_still_to_come() {
    let site = Site::new();
    let names = ["a", "b", "c", "d"];
    names.iter().for_each(|name| drop(site.write(name, name.repeat(200_000))));
    let (before, mut server) = (site.tree(), site.serve(&["--history-size", "1MB"]));
    for name in names {
        server.allows(&["host-write", &site.path(name), &"x".repeat(100_000)]);
    }
    site.run(&["undo", "--since", "1h", "--history-size", "1MB"]).ok();
    assert!(site.tree() == before);
}

#[cfg(unix)]
#[test]
fn a_removal_that_the_system_would_refuse_changes_and_prunes_nothing() {
    const NOBODY: u32 = 65_534;
    let site = Site::new();
    site.write("small", "s".repeat(300_000));
    site.write("tree/locked/large", "l".repeat(800_000));
    fs::hard_link(site.write("tree/linked", "text"), site.path("twin")).unwrap();
    // Root ignores permissions, so then it runs as another user, who must be able to reach all this.
    let (program, plugin) =
        (site.scratch.path("enclos"), site.scratch.copy(&guest("guest-hazards"), "hazards.wasm"));
    fs::copy(env!("CARGO_BIN_EXE_enclos"), &program).unwrap();
    let mut command = Command::new(program);
    if rustix::process::geteuid().is_root() {
        Finished::of(Command::new("chown").args(["-R", &NOBODY.to_string(), &site.scratch.root]))
            .ok();
        command.uid(NOBODY);
    }
    let set_mode =
        |mode| fs::set_permissions(site.path("tree/locked"), Permissions::from_mode(mode)).unwrap();
    set_mode(0o555);
    command.args([
        "serve",
        "--no-builtins",
        "--rw",
        &site.mount,
        "--rw-plugin",
        &plugin,
        "--history-size",
        "1MB",
    ]);
    command.env_clear().env("HOME", site.scratch.path("."));
    let mut server = Server::launch(&mut command, Era::Handshake, json!({}));

    server.allows(&["host-remove", &site.path("small")]);
    let reason = format!("{} cannot be changed", site.path("tree/locked"));
    server.denies(&["host-remove", &site.path("tree/locked/large")], &reason);
    server.denies(&["host-remove-tree", &site.path("tree")], &reason);
    assert_eq!(fs::metadata(site.path("tree/linked")).unwrap().nlink(), 2);
    assert!(site.scratch.exists(".local/state/enclos/history/1.log"));
    set_mode(0o755);
}

#[test]
fn a_removed_file_that_a_program_went_on_writing_comes_back_only_by_force_and_whole() {
    let site = Site::new();
    let mut log =
        File::options().append(true).open(site.write("log", "x".repeat(100_000))).unwrap();
    site.serve(&[]).allows(&["remove", "log"]);
    log.write_all(b"later").unwrap();
    assert_has(site.refused_undo(&[]), &[&site.path("log"), "held", "--force"]);
    site.run(&["undo", "--force"]).ok();
    assert!(site.text("log") == "x".repeat(100_000) + "later");
}

#[test]
fn a_forced_undo_of_an_append_never_cuts_another_text() {
    let site = Site::new();
    site.write("file", "start");
    site.serve(&[]).allows(&["append", "file", " and more"]);
    site.write("file", "a wholly different text");
    assert_has(site.refused_undo(&["--force"]), &[&site.path("file"), "has been rewritten", "IDs"]);
    site.write("file", "start and something else");
    site.run(&["undo", "--force"]).ok();
    assert_eq!(site.text("file"), "start");
}

#[test]
fn a_change_whose_files_were_deleted_does_not_bar_the_way_to_earlier_ones() {
    for (step, result) in [
        (&["write", "new", "x"][..], "new"),
        (&["append", "other", "x"], "other"),
        (&["rename", "other", "moved"], "moved"),
        (&["touch", "other"], "other"),
    ] {
        let site = Site::new();
        ["first", "other"].iter().for_each(|name| drop(site.write(name, "old")));
        let mut server = site.serve(&[]);
        server.allows(&["write", "first", "new"]);
        server.allows(step);
        fs::remove_file(site.path(result)).unwrap();
        assert_has(site.refused_undo(&[]), &["--force"]);
        site.run(&["undo", "--force"]).ok();
        site.run(&["undo"]).ok();
        assert_eq!(site.text("first"), "old", "{step:?}");
        assert_has(site.refused_undo(&[]), &["nothing left to undo"]);
    }
}

#[test]
fn undoing_a_touch_does_not_backdate_a_later_edit() {
    let site = Site::new();
    site.write("file", "old");
    site.serve(&[]).allows(&["touch", "file"]);
    site.write("file", "new");
    assert_has(site.refused_undo(&[]), &["has changed since"]);
}

#[test]
fn a_diff_follows_a_file_whose_folder_moved() {
    let site = Site::new();
    site.write("d/x", "kept\n");
    let steps =
        json!([["append", "d/x", "one\n"], ["rename", "d", "e"], ["append", "e/x", "two\n"]]);
    play(&mut site.serve(&[]), steps).ok();
    let shown = site.run(&["history", "1"]).ok();
    assert_has(&shown, &["+one", "+two"]);
    assert_lacks(shown, &["+kept"]);
}
