use super::*;
use crate::support::*;
use std::time::{Duration, Instant};

const WRITERS: [&str; 9] = [
    "write_file",
    "edit_file",
    "create_directory",
    "move_file",
    "copy_file",
    "delete_file",
    "list_changes",
    "undo_change",
    "export_query",
];

fn write(server: &mut Server, path: &str, content: &str) -> Reply {
    server.call("write_file", json!({ "path": path, "content": content }))
}

fn move_file(server: &mut Server, source: &str, destination: &str) -> Reply {
    server.call("move_file", json!({ "source": source, "destination": destination }))
}

#[test]
fn writers_are_listed_only_with_a_writable_mount() {
    let scratch = Scratch::new();
    let (read_only, writable) =
        (Server::start(&[&scratch.root]).tool_names(), serve(&scratch, &[]).tool_names());
    assert_eq!(Vec::from_iter(writable.iter().filter(|name| !read_only.contains(name))), WRITERS);
}

#[test]
fn a_write_makes_its_directories_and_works_under_an_extension_filter() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &["--ext", "md"]);
    assert_has(write(&mut server, "a/b/c.sh", "").error(), &["c.sh"]);
    assert_has(write(&mut server, "a/b/c.md", "[Cut after 9 characters.]").error(), &["cut"]);
    assert_eq!(scratch.names(""), [""; 0]);
    write(&mut server, "a/b/c.md", "").ok();
    for _ in 0..2 {
        assert_eq!(
            server.call("create_directory", json!({ "path": "a/b" })).ok(),
            "Successfully created directory a/b"
        );
        assert_eq!(write(&mut server, "a/b/c.md", "é\r\n").ok(), "Successfully wrote to a/b/c.md");
    }
    assert_has(write(&mut server, "a/b/c.sh", "").error(), &["c.sh"]);
    assert_eq!(
        (scratch.names("a/b"), scratch.text("a/b/c.md")),
        (vec!["c.md".into()], "é\r\n".into())
    );
}

#[test]
fn a_move_never_replaces_and_takes_a_link_not_its_target() {
    let scratch = Scratch::new();
    scratch.write("a.txt", "a");
    scratch.write("b.txt", "b");
    scratch.symlink("link", "a.txt");
    scratch.symlink("dangling", "nowhere");
    let mut server = serve(&scratch, &[]);
    assert_has(move_file(&mut server, "a.txt", "b.txt").error(), &["b.txt", "exists"]);
    assert_has(move_file(&mut server, "a.txt", "new/a.txt").error(), &["create_directory"]);
    assert_eq!(move_file(&mut server, "link", "moved").ok(), "Successfully moved link to moved");
    move_file(&mut server, "dangling", "still").ok();
    assert_eq!(std::fs::read_link(scratch.path("moved")).unwrap().to_str(), Some("a.txt"));
    assert_eq!(scratch.names(""), ["a.txt", "b.txt", "moved", "still"]);
    assert_eq!([scratch.text("a.txt"), scratch.text("b.txt")], ["a", "b"]);
}

#[test]
fn a_write_through_a_link_stays_inside() {
    let scratch = Scratch::new();
    scratch.mkdir("outside");
    scratch.symlink("mount/out", &scratch.path("outside/new.txt"));
    scratch.symlink("mount/in", "real.txt");
    scratch.write("mount/real.txt", "old");
    let mut server = Server::start(&["--rw", &scratch.path("mount")]);
    write(&mut server, "out", "x").error();
    assert_eq!(scratch.names("outside"), [""; 0]);
    write(&mut server, "in", "new").ok();
    assert_eq!(scratch.text("mount/real.txt"), "new");
}

#[test]
fn a_write_that_passes_its_quota_leaves_the_old_file_whole() {
    let scratch = Scratch::new();
    scratch.write("a.txt", "old");
    let long = "x".repeat(5 << 20);
    let mut server = serve(&scratch, &["--max-write", "4MiB"]);
    write(&mut server, "a.txt", &long).error();
    let edits = json!([{ "oldText": "old", "newText": long }]);
    server.call("edit_file", json!({ "path": "a.txt", "edits": edits })).error();
    assert_eq!((scratch.names(""), scratch.text("a.txt")), (vec!["a.txt".into()], "old".into()));
}

#[test]
fn a_server_killed_in_mid_write_leaves_a_whole_file() {
    let scratch = Scratch::new();
    let rest = "filler\n".repeat(1 << 20);
    let [old, new] = ["old\n", "new\n"].map(|first| first.to_owned() + &rest);
    let arguments = json!({ "path": "a.txt", "edits": [{ "oldText": "old", "newText": "new" }] });
    let mut whole_call = Duration::ZERO;
    // The first round times the call; the others kill it at points along the way.
    for tenths in [0, 3, 5, 6, 7, 8, 9] {
        scratch.write("a.txt", &old);
        let mut server = serve(&scratch, &[]);
        server.call("list_allowed_directories", json!({})).ok();
        let (start, call) = (Instant::now(), server.begin("edit_file", arguments.clone()));
        if tenths == 0 {
            server.reply(call).ok();
            whole_call = start.elapsed();
        }
        std::thread::sleep(whole_call * tenths / 10);
        server.kill();
        let text = scratch.text("a.txt");
        assert!(text == old || text == new, "killed after {tenths} tenths");
    }
}

#[test]
fn writes_and_moves_in_flight_together_all_land() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    let mut calls = Vec::new();
    for number in 0..20 {
        let source = scratch.write(&format!("from{number}"), "");
        calls.push(
            server.begin(
                "move_file",
                json!({ "source": source, "destination": format!("to{number}") }),
            ),
        );
        calls.push(
            server.begin("write_file", json!({ "path": format!("new{number}"), "content": "" })),
        );
    }
    for call in calls {
        server.reply(call).ok();
    }
    let names = scratch.names("");
    assert!(names.len() == 40 && !names.iter().any(|name| name.starts_with("from")), "{names:?}");
}

#[test]
fn writes_sent_together_land_in_the_order_sent() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    let (mut requests, mut ids) = (String::new(), 1000..);
    let mut add = |name: &str, arguments: Value| {
        let params = json!({ "name": name, "arguments": arguments });
        let request =
            json!({ "jsonrpc": "2.0", "id": ids.next(), "method": "tools/call", "params": params });
        requests += &format!("{request}\n");
    };
    add("write_file", json!({ "path": "count", "content": "<0>" }));
    for number in 0..50 {
        let edit =
            json!({ "oldText": format!("<{number}>"), "newText": format!("<{}>", number + 1) });
        add("edit_file", json!({ "path": "count", "edits": [edit] }));
        add("list_directory", json!({ "path": "." }));
    }
    server.write(requests.as_bytes());
    for id in 1000..ids.start {
        server.reply(id).ok();
    }
    assert_eq!(scratch.text("count"), "<50>");
}
