//! Copying, deleting, and the history's tools.

use super::*;
use crate::support::*;

fn copy(server: &mut Server, source: &str, destination: &str) -> Reply {
    server.call("copy_file", json!({ "source": source, "destination": destination }))
}

/// The ids in a reply of `list_changes`.
fn ids(listing: &str) -> Vec<String> {
    let rows = listing.lines().filter_map(|row| row.strip_prefix("change ")?.split_once(": "));
    rows.map(|(id, _)| id.into()).collect()
}

#[test]
fn a_copy_comes_from_any_mount_and_never_replaces() {
    let scratch = Scratch::new();
    scratch.write("docs/album/a.png", PNG);
    scratch.write("docs/album/.env", "TOKEN=1");
    scratch.symlink("docs/album/link", "a.png");
    scratch.write("out/taken", "mine");
    let mut server = Server::start(&[&scratch.path("docs"), "--rw", &scratch.path("out")]);

    assert_has(copy(&mut server, "a.png", "b.png").ok(), &["album/a.png to ", "out/b.png"]);
    assert_has(copy(&mut server, "album", "again").ok(), &["Left out", "link"]);
    assert_has(copy(&mut server, "b.png", "taken").error(), &["taken", "exists"]);
    assert_has(copy(&mut server, "b.png", &scratch.path("docs/b.png")).error(), &["read-only"]);
    assert_eq!([scratch.bytes("out/b.png"), scratch.bytes("out/again/a.png")], [PNG; 2]);
    assert_eq!(
        (scratch.names("out/again"), scratch.text("out/taken")),
        (vec!["a.png".into()], "mine".into())
    );
}

#[test]
fn deleting_never_guesses_and_takes_a_link_not_its_target() {
    let scratch = Scratch::new();
    scratch.write("out/folder/a.txt", "a");
    scratch.symlink("out/link", "folder");
    let mut server = Server::start(&["--rw", &scratch.path("out")]);
    let mut delete = |path, recursive| {
        server.call("delete_file", json!({ "path": path, "recursive": recursive }))
    };
    assert_has(delete("a.txt", false).error(), &["Nothing was changed", "folder/a.txt"]);
    assert_has(delete("folder", false).error(), &["`recursive: true`"]);
    for mount in [".", "out"] {
        delete(mount, true).error();
    }
    delete("link", true).ok();
    assert_eq!(
        (scratch.names("out"), scratch.text("out/folder/a.txt")),
        (vec!["folder".into()], "a".into())
    );
    delete("folder", true).ok();
    assert_eq!(scratch.names("out"), [""; 0]);
}

#[cfg(unix)]
#[test]
fn changes_are_listed_and_taken_back_from_the_newest() {
    let scratch = Scratch::new();
    scratch.write("folder/a\nb.txt", "old");
    let mut server = serve(&scratch, &[]);
    assert_eq!(server.call("list_changes", json!({})).ok(), "No changes found");
    server.call("write_file", json!({ "path": "folder/a\nb.txt", "content": "new" })).ok();
    copy(&mut server, "folder/a\nb.txt", "c.txt").ok();
    server.call("move_file", json!({ "source": "c.txt", "destination": "d.txt" })).ok();
    server.call("delete_file", json!({ "path": "folder", "recursive": true })).ok();

    let all = server.call("list_changes", json!({})).ok().replace(&scratch.path(""), "");
    assert_has(
        &all,
        &["delete_file", "\n  moved c.txt to d.txt", "\n  replaced \"folder/a\\nb.txt\""],
    );
    let of_folder = server.call("list_changes", json!({ "path": "folder" })).ok();
    let all = ids(&all);
    assert_eq!((all.len(), ids(&of_folder)), (4, vec![all[0].clone(), all[3].clone()]));

    for id in &all {
        assert_has(server.call("undo_change", json!({})).ok(), &[&format!("undid change {id}:")]);
    }
    assert_eq!(
        (scratch.names(""), scratch.text("folder/a\nb.txt")),
        (vec!["folder".into()], "old".into())
    );
    assert_has(server.call("list_changes", json!({})).ok(), &["undoes", "undone by"]);
}

#[test]
fn an_undo_leaves_a_file_that_has_changed_since() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    server.call("write_file", json!({ "path": "a.txt", "content": "ours" })).ok();
    let id = ids(&server.call("list_changes", json!({})).ok()).remove(0);
    scratch.write("a.txt", "someone else's");
    assert_has(server.call("undo_change", json!({ "id": id })).error(), &["a.txt"]);
    assert_eq!(scratch.text("a.txt"), "someone else's");
}

#[test]
fn a_long_history_comes_in_pages_that_miss_nothing() {
    let scratch = Scratch::new();
    let mut writer = serve(&scratch, &[]);
    let names = Vec::from_iter((0..60).map(|number| format!("{number}.txt")));
    for name in names.iter().rev() {
        writer.call("write_file", json!({ "path": name, "content": "" })).ok();
    }
    for page_size in [1000, 36_000] {
        let mut server = serve(&scratch, &["--page-size", &page_size.to_string()]);
        let pages = pages(&mut server, "list_changes", json!({}));
        assert!(pages.len() > 1 && pages.iter().all(|page| page.len() < page_size));
        let rows = rows(&scratch, &pages.join("\n"));
        assert_eq!(
            Vec::from_iter(rows.iter().filter_map(|row| row.strip_prefix("  created "))),
            names
        );
    }
}
