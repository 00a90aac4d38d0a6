//! The history's size, age and format.

use super::*;
use std::time::Duration;

fn stored_bytes(site: &Site) -> usize {
    site.stored().values().map(|(.., contents)| contents.len()).sum()
}

#[test]
fn the_oldest_entries_make_room_for_new_ones() {
    let site = Site::new();
    let mut server = site.serve(&["--history-size", "200KiB"]);
    for number in 0..30 {
        server.allows(&["host-write", &site.path("file"), &number.to_string().repeat(10_000)]);
        assert!(stored_bytes(&site) <= 200 << 10, "{number}");
    }
    let ids = Vec::from_iter(
        site.history().iter().map(|entry| entry["id"].as_str().unwrap().parse::<usize>().unwrap()),
    );
    assert!(ids.len() >= 7 && ids == Vec::from_iter((31 - ids.len()..=30).rev()), "{ids:?}");
    site.run(&["undo"]).ok();
    assert_eq!(site.text("file"), "28".repeat(10_000));
}

#[test]
fn what_cannot_be_saved_is_not_changed_and_the_error_gives_the_way_out() {
    let site = Site::new();
    let large = site.write("large", "x".repeat(300_000));
    site.write("small", "old");
    let mut server = site.serve(&["--history-size", "200KiB"]);
    server.allows(&["write", "small", "new"]);
    let before = site.tree();
    for step in [
        &["remove", "large"][..],
        &["write", "large", ""],
        &["host-write", &large, ""],
        &["patch", "large", "9", "y"],
        &["rename", "small", "large"],
    ] {
        server.denies(step, "raise --history-size");
        server.denies(step, "--no-history");
    }
    assert!(site.tree() == before);
    assert_eq!(site.history().len(), 1);

    // These lose little or nothing, so they need little or no room.
    play(
        &mut server,
        json!([
            ["append", "large", "more"],
            ["patch", "large", "300001", "y"],
            ["rename", "large", "moved"]
        ]),
    )
    .ok();
    site.run(&["undo"]).ok();
    assert!(site.tree() == before);
    site.serve(&["--no-history"]).allows(&["remove", "large"]);
    assert_eq!(site.history().len(), 3);
}

#[test]
fn an_append_and_its_undo_keep_only_the_end() {
    let site = Site::new();
    site.write("log", "x".repeat(3_000_000));
    site.serve(&[]).allows(&["host-append", &site.path("log"), "line\n"]);
    site.run(&["undo"]).ok();
    assert_eq!(site.text("log").len(), 3_000_000);
    assert!(stored_bytes(&site) < 3000);
}

#[test]
fn a_removed_file_is_linked_into_the_history_unless_it_has_another_name() {
    let site = Site::new();
    let [alone, shared] = ["alone", "shared"].map(|name| site.write(name, "x".repeat(100_000)));
    std::fs::hard_link(&shared, site.path("twin")).unwrap();
    let inode = |path: &str| identity(path).0;
    let inodes = [inode(&alone), inode(&shared)];
    play(&mut site.serve(&[]), json!([["remove", "alone"], ["remove", "shared"]])).ok();
    let saved = ["1/1", "1/2"]
        .map(|name| inode(&site.scratch.path(&format!("state/enclos/history/{name}"))));
    assert!(saved[0] == inodes[0] && saved[1] != inodes[1]);
}

#[test]
fn entries_expire_even_while_nothing_is_changed() {
    let site = Site::new();
    site.write("file", "private");
    site.serve(&["--history-age", "300ms"]).allows(&["remove", "file"]);
    std::thread::sleep(Duration::from_millis(400));
    assert!(site.history().is_empty());
    let _idle = site.serve(&[]);
    eventually(Duration::from_secs(20), "it is erased", || {
        !site.scratch.exists("state/enclos/history/1.log")
    });
}

#[test]
fn a_small_limit_on_one_project_leaves_anothers_history_alone() {
    let site = Site::new();
    site.write("file", "x".repeat(100_000));
    site.serve(&[]).allows(&["remove", "file"]);
    let other = site.scratch.mkdir("other");
    let mut command =
        site.bare(&["serve", "--rw", &other, "--history-size", "20KiB", "--history-age", "1ms"]);
    let mut server = Server::launch(&mut command, Era::Handshake, json!({}));
    for _ in 0..10 {
        server.call("write_file", json!({ "path": "file", "content": "y".repeat(5000) })).ok();
    }
    site.run(&["undo"]).ok();
    assert_eq!(site.text("file").len(), 100_000);
}

#[test]
fn a_history_that_cannot_be_kept_refuses_changes_and_one_that_was_erased_starts_again() {
    let site = Site::new();
    let mut server = site.serve(&[]);
    server.allows(&["write", "file", "one"]);
    for name in site.scratch.names("state/enclos/history") {
        let path = site.scratch.path(&format!("state/enclos/history/{name}"));
        std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path)).unwrap();
    }
    server.allows(&["write", "file", "two"]);
    assert_eq!(site.history().len(), 1);

    std::fs::remove_dir_all(site.scratch.path("state")).unwrap();
    site.scratch.write("state", "a file in its way");
    site.serve(&[]).denies(&["write", "file", "three"], "XDG_STATE_HOME");
    assert_eq!(site.text("file"), "two");
    assert_has(site.run(&["check"]).ok(), &["warning: every change will be refused"]);
}

/// Its paths are absolute, so the test puts its own mount in them. Offsets must not move, so that
/// has the same length.
#[cfg(unix)]
#[test]
fn a_history_of_version_1_still_opens_and_undoes() {
    const RECORDED: &str = "/tmp/enclos-history-v1-fixture/mount";
    let folder = tempfile::Builder::new()
        .prefix("enclos-history-v1-")
        .rand_bytes(7)
        .tempdir_in("/tmp")
        .unwrap();
    let mount = format!("{}/mount", folder.path().display());
    assert_eq!(mount.len(), RECORDED.len());
    let site = Site { scratch: Scratch::new(), mount };
    for (path, (mode, _, bytes)) in tree_of(&format!("{ROOT}/tests/fixtures/history-v1")) {
        if mode & 0o040000 == 0 {
            let text = String::from_utf8(bytes).unwrap().replace(RECORDED, &site.mount);
            site.scratch.write(&format!("state/enclos/history/{path}"), text);
        }
    }
    std::fs::create_dir_all(site.path("made")).unwrap();
    for (name, text) in
        [("replaced", "new\n"), ("log", "one\ntwo\n"), ("made/moved", "moving\n"), ("touched", "")]
    {
        std::fs::write(site.path(name), text).unwrap();
        std::fs::set_permissions(
            site.path(name),
            std::os::unix::fs::PermissionsExt::from_mode(0o644),
        )
        .unwrap();
    }
    assert_has(site.run(&["history", "1"]).ok(), &["-old\n+new\n", "+two\n", "moved "]);
    site.run(&["undo"]).ok();
    let tree = site.tree();
    assert_eq!(
        Vec::from_iter(tree.keys()),
        ["folder", "folder/large", "folder/link", "log", "moving", "replaced", "touched"]
    );
    let time = Some(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_700_000_000));
    assert_eq!(tree["replaced"], (0o100644, time, b"old\n".into()));
    assert_eq!(tree["folder/large"], (0o100640, time, b"0123456789\n".repeat(1500)));
    assert_eq!(
        (&*tree["log"].2, &*tree["folder/link"].2, tree["touched"].1),
        (&b"one\n"[..], &b"large"[..], time)
    );
}
