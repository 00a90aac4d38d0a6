//! A mount that is not there is named, and never shown as empty.

use crate::support::*;

#[test]
fn a_server_starts_without_a_missing_mount_and_its_tools_say_so() {
    let scratch = Scratch::new();
    scratch.write("a/note.txt", "text");
    let (present, gone) = (scratch.path("a"), scratch.path("gone"));
    let mut server = Server::start(&[&gone, &present]);
    assert_has(server.call("read_text_file", json!({ "path": "note.txt" })).ok(), &["text"]);
    let missing = format!("{gone} is missing");
    assert_has(server.call("list_directory", json!({ "path": gone })).error(), &[&missing]);
    assert_has(
        server.call("search_text", json!({ "query": "text" })).ok(),
        &["note.txt", &missing],
    );
    assert_has(server.call("list_allowed_directories", json!({})).ok(), &[&present, &missing]);
    assert_has(server.stderr(), &[&format!("{gone} does not exist")]);

    scratch.write("gone/late.txt", "text");
    assert_has(
        server.call("list_directory", json!({ "path": gone })).error(),
        &["restart the server"],
    );
    let other = scratch.path("other");
    assert_has(run(&["check", &present, &other]).refused(), &["does not exist"]);
    assert_has(run(&["serve", &other]).refused(), &["does not exist"]);
}

#[test]
fn a_missing_mounts_rules_hold_inside_another() {
    let scratch = Scratch::new();
    let mut server = hazards(&["--rw", &scratch.root, "--dir", &scratch.path("docs")]);
    server.denies(&["host-mkdir", &scratch.path("docs")], "docs is missing");
    scratch.mkdir("docs");
    server.denies(&["write", &scratch.path("docs/new"), "x"], "restart the server");
    assert!(scratch.names("docs").is_empty());
}

#[test]
fn a_mount_that_is_moved_or_made_again_is_neither_listed_nor_written() {
    let scratch = Scratch::new();
    let (mount, moved) = (scratch.mkdir("mount"), scratch.path("moved"));
    let mut server = hazards(&["--rw", &mount]);
    let steps = json!([["pause"], ["write", "during", "x"]]);
    let call = server.begin_and_see_running("as_writer", json!({ "steps": steps, "strict": true }));
    std::fs::rename(&mount, &moved).unwrap();
    assert_has(server.reply(call).error(), &["moved or deleted"]);
    server.denies(&["list", &mount], "moved or deleted");

    scratch.write("mount/file", "");
    for step in [
        &["list", &*mount][..],
        &["host-list", &mount],
        &["host-write", &format!("{mount}/new"), "x"],
    ] {
        server.denies(step, "has been replaced");
    }
    assert_eq!((scratch.names("moved").len(), scratch.names("mount").len()), (0, 1));

    std::fs::remove_dir_all(&mount).unwrap();
    std::fs::rename(&moved, &mount).unwrap();
    server.allows(&["write", "back", "x"]);
}
