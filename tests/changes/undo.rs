//! What an entry holds, and when an undo is refused.

use super::*;

#[test]
fn one_call_is_one_entry_and_the_audit_line_names_its_real_paths() {
    let site = Site::new();
    for name in ["real/kept", "old", "gone"] {
        site.write(name, "text");
    }
    site.scratch.symlink("mount/link", "real");
    let (before, log) = (site.tree(), site.scratch.path("audit.jsonl"));
    let mut server = site.serve(&["--audit", &log]);
    let steps = json!([
        ["write", "link/kept", "x"],
        ["rename", "old", "new"],
        ["remove", "gone"],
        ["mkdir", "made"]
    ]);
    play(&mut server, steps).ok();
    play(&mut server, json!([["read", "new"]])).ok();

    let changed = json!([
        { "action": "removed", "path": site.path("gone") },
        { "action": "created", "path": site.path("made") },
        { "action": "moved", "path": site.path("old"), "to": site.path("new") },
        { "action": "replaced", "path": site.path("real/kept") },
    ]);
    let [entry] = &site.history()[..] else { panic!("{:?}", site.history()) };
    assert_eq!(
        json!([entry["id"], entry["tool"], entry["client"], entry["changed"]]),
        json!(["1", "as_writer", "test", changed])
    );
    site.run(&["undo", "--audit", &log]).ok();
    assert_eq!(site.tree(), before);

    let lines = site.scratch.text("audit.jsonl");
    let lines =
        Vec::from_iter(lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!(
        json!([lines[0]["changed"], lines[0]["change"], lines[0]["client"]]),
        json!([changed, "1", "test"])
    );
    assert_eq!(lines[1].get("changed"), None);
    assert_eq!(json!([lines[2]["tool"], lines[2]["change"]]), json!(["undo", "2"]));
}

#[test]
fn an_undo_is_refused_whole_if_anything_has_changed_since_and_names_it() {
    type Meddle = fn(&Site);
    let cases: [(Meddle, &str); 6] = [
        (|site| drop(site.write("written", "same")), "written has changed"),
        (|site| drop(site.write("staged", "same")), "staged has changed"),
        (|site| drop(site.write("removed", "newer")), "removed has been created"),
        (|site| drop(site.write("folder/newer", "")), "folder has had files put in it"),
        (|site| drop(site.write("moved", "newer")), "moved has changed"),
        (
            |site| std::fs::remove_file(site.path("staged")).unwrap(),
            "staged has been moved or removed",
        ),
    ];
    for (meddle, reason) in cases {
        let site = Site::new();
        for name in ["written", "staged", "removed", "moving"] {
            site.write(name, "old");
        }
        let steps = json!([
            ["write", "written", "text"],
            ["host-write", site.path("staged"), "text"],
            ["remove", "removed"],
            ["mkdir", "folder"],
            ["rename", "moving", "moved"],
        ]);
        play(&mut site.serve(&[]), steps).ok();
        meddle(&site);
        assert_has(site.refused_undo(&[]), &[&site.path(reason), "--force"]);

        let meddled = site.tree();
        site.run(&["undo", "--force"]).ok();
        assert_eq!(["written", "staged", "removed"].map(|name| site.text(name)), ["old"; 3]);
        assert_eq!(site.scratch.exists("mount/folder"), meddled.contains_key("folder/newer"));
        site.run(&["undo", "2"]).ok();
        assert_eq!(site.tree(), meddled, "{reason}");
    }
}

#[test]
fn repeating_an_undo_goes_further_back_and_an_entry_is_undone_once() {
    let site = Site::new();
    site.write("file", "0");
    let mut server = site.serve(&[]);
    for text in ["1", "2", "3"] {
        server.allows(&["host-write", &site.path("file"), text]);
    }
    assert_has(site.refused_undo(&["1"]), &["has changed since"]);
    for expected in ["2", "1"] {
        site.run(&["undo"]).ok();
        assert_eq!(site.text("file"), expected);
    }
    assert_has(site.refused_undo(&["2"]), &["change 5 has already"]);
    site.run(&["undo", "5"]).ok();
    assert_eq!(site.text("file"), "2");
    assert_eq!(site.run(&["undo", "--since", "1h"]).ok().matches("Undid").count(), 2);
    assert_eq!(site.text("file"), "0");
    assert_has(site.refused_undo(&[]), &["nothing left to undo"]);
    assert_has(site.refused_undo(&["99"]), &["no such change"]);
}

#[test]
fn a_removed_file_comes_back_even_if_its_folder_is_gone() {
    let site = Site::new();
    site.write("a/b/file", "text");
    site.serve(&[]).allows(&["remove", "a/b/file"]);
    std::fs::remove_dir_all(site.path("a")).unwrap();
    site.run(&["undo"]).ok();
    assert_eq!(site.text("a/b/file"), "text");
}

#[test]
fn a_link_in_a_folders_place_does_not_lead_an_undo_elsewhere() {
    let site = Site::new();
    site.write("a/file", "text");
    site.scratch.mkdir("mount/other");
    site.serve(&[]).allows(&["remove", "a/file"]);
    std::fs::remove_dir(site.path("a")).unwrap();
    site.scratch.symlink("mount/a", "other");
    site.refused_undo(&[]);
    site.refused_undo(&["--force"]);
}

#[test]
fn a_handle_kept_open_cannot_write_into_the_history() {
    let site = Site::new();
    site.write("file", "x".repeat(100_000));
    let before = site.tree();
    site.serve(&[]).allows(&["write-around", "file", "remove", "file"]);
    site.run(&["undo"]).ok();
    assert!(site.tree() == before);
}

#[test]
fn a_call_that_fails_says_exactly_what_it_had_changed() {
    let site = Site::new();
    let mut server = site.serve(&["--timeout", "500ms"]);
    let error = play(&mut server, json!([["write", "first", "x"], ["write", ".env", "x"]])).error();
    assert_has(
        error,
        &[
            "hides this name",
            &format!("(change 1 in the history):\n- created {}", site.path("first")),
        ],
    );
    let error = play(
        &mut server,
        json!([["remove", "first"], ["host-write-and-hang", site.path("never"), ""]]),
    )
    .error();
    assert_has(&error, &["time limit", &format!("- removed {}", site.path("first"))]);
    assert_lacks(error, &["never"]);
    assert_lacks(play(&mut server, json!([["write", ".env", "x"]])).error(), &["all the same"]);
}

#[test]
fn a_change_of_many_parts_is_refused_whole() {
    let site = Site::new();
    for name in ["tree/a", "tree/deep/.env", "tree/deep/b", "editor/settings.json"] {
        site.write(name, "text");
    }
    site.scratch.symlink("mount/tree/link", "../../outside");
    let (before, mut server) = (site.tree(), site.serve(&["--max-write", "6B"]));
    server.denies(&["host-remove-tree", &site.path("tree")], "holds something hidden");
    server.denies(&["host-remove-tree", &site.mount], "must stay where it is");
    server.denies(&["host-remove", &site.path("editor")], "not empty");
    server.denies(&["host-copy", &site.path("tree"), &site.path("new/copy")], "may write");
    server.denies(&["host-copy", &site.path("editor"), &site.path(".vscode")], "protects");
    server.denies(&["host-copy", &site.path("tree/deep/.env"), &site.path("open")], "hides");
    server.denies(&["host-copy", &site.path("editor"), &site.path("tree")], "exists");
    server.denies(&["host-copy", &site.path("tree"), &site.path("tree/deep/again")], "into itself");
    server.denies(&["host-write-with-parents", &site.path("x/y/.env"), ""], "hides");
    server.denies(&["host-write-with-parents", &site.path("x/y/z"), "too long"], "may write");
    server.denies(&["host-append", &site.path("x/y/z"), "too long"], "may write");
    assert_eq!((site.tree(), site.history()), (before, Vec::new()));

    let left_out =
        site.serve(&[]).allows(&["host-copy", &site.path("tree"), &site.path("new/copy")]);
    assert_eq!(left_out, site.path("tree/link"));
    assert_eq!(
        Vec::from_iter(tree_of(&site.path("new/copy")).into_keys()),
        ["a", "deep", "deep/b"]
    );
}
