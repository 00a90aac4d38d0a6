//! Paths and names as people type them.

use super::*;
use crate::support::*;

const DECOMPOSED: &str = "re\u{301}sume\u{301}.md";
const SCREENSHOT: &str = "Screenshot 9.41\u{202F}AM.txt";

fn read(server: &mut Server, path: &str) -> Reply {
    server.call("read_text_file", json!({ "path": path }))
}

#[test]
fn every_form_of_path_reads_the_file() {
    let scratch = Scratch::new();
    let path = scratch.write("docs/deep/50% é#1.txt", "here");
    let mut command = enclos(&["serve", &scratch.path("docs")]);
    let mut server = Server::launch(command.env(HOME, &scratch.root), Era::Handshake, json!({}));
    let escaped = in_uri(&scratch.path("docs/deep/50%25%20%C3%A9%231.txt"));
    for typed in [
        &path,
        "~/docs/deep/50% é#1.txt",
        &format!("file://{escaped}"),
        &format!("file://localhost{escaped}"),
        "deep/50% é#1.txt",
        "./deep//../deep/50% é#1.txt",
        "docs/deep/50% é#1.txt",
        "50% é#1.txt",
    ] {
        assert_eq!(read(&mut server, typed).ok(), "here", "{typed}");
    }
}

#[test]
fn a_relative_path_is_found_in_the_third_mount_unless_two_have_it() {
    let scratch = Scratch::new();
    scratch.write("three/sub/only.txt", "third");
    let twice = ["one/sub/both.txt", "two/sub/both.txt"].map(|path| scratch.write(path, ""));
    let mut server =
        Server::start(&[&scratch.path("one"), &scratch.path("two"), &scratch.path("three")]);
    assert_eq!(read(&mut server, "sub/only.txt").ok(), "third");
    assert_eq!(read(&mut server, "only.txt").ok(), "third");
    for typed in ["sub/both.txt", "both.txt"] {
        assert_has(read(&mut server, typed).error(), &["ambiguous", &twice[0], &twice[1]]);
    }
}

#[test]
fn a_file_under_two_nested_mounts_is_one_file() {
    let scratch = Scratch::new();
    scratch.write("inner/deep/a.txt", "needle");
    let mut server = Server::start(&[&scratch.root, "--rw", &scratch.path("inner")]);
    assert_eq!(read(&mut server, "a.txt").ok(), "needle");
    let found = server.call("search_text", json!({ "query": "needle" })).ok();
    assert_eq!(rows(&scratch, &found), ["inner/deep/a.txt:1:needle"]);
}

#[test]
fn another_unicode_form_or_a_look_alike_is_found() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    for (stored, typed) in [
        (DECOMPOSED, "résumé.md"),
        ("café.md", "cafe\u{301}.md"),
        (SCREENSHOT, "Screenshot 9.41 AM.txt"),
        ("l’été.txt", "l'été.txt"),
        ("it's.txt", "it’s.txt"),
    ] {
        scratch.write(&format!("e\u{301}te\u{301}/{stored}"), stored);
        for path in [typed, &format!("été/{typed}"), &scratch.path(&format!("été/{typed}"))] {
            assert_eq!(read(&mut server, path).ok(), stored, "{path}");
        }
    }
    let found = server.call("search_files", json!({ "path": ".", "pattern": "*résumé*" })).ok();
    assert_eq!(rows(&scratch, &found), [format!("e\u{301}te\u{301}/{DECOMPOSED}")]);
}

#[test]
fn an_exact_name_wins_over_its_look_alike() {
    let scratch = Scratch::new();
    scratch.write("it's.txt", "straight");
    scratch.write("it’s.txt", "curly");
    let mut server = serve(&scratch, &[]);
    assert_eq!(read(&mut server, "it's.txt").ok(), "straight");
    assert_eq!(read(&mut server, "it’s.txt").ok(), "curly");
}

#[test]
fn a_missing_file_offers_near_names() {
    let scratch = Scratch::new();
    let report = scratch.write("sub/Report.md", "");
    scratch.write("unrelated.txt", "");
    let mut server = serve(&scratch, &[]);
    // Elsewhere another case is the file itself.
    let near = if cfg!(target_os = "linux") { "sub/report.md" } else { "sub/repor.md" };
    for typed in ["reprot.md", near, "Report", "other/Report.md", &scratch.path("sub/Report.txt")] {
        let error = read(&mut server, typed).error();
        assert_has(&error, &[typed, &report]);
        assert_lacks(error, &["unrelated"]);
    }
}

#[test]
fn the_hosts_refusal_is_passed_on_and_nothing_hidden_is_offered() {
    let scratch = Scratch::new();
    scratch.write("secret.txt", "s3cret");
    scratch.write("docs/sub/.env", "s3cret");
    let docs = scratch.path("docs");
    let mut server = Server::start(&[&docs]);
    for typed in ["../secret.txt", &scratch.path("secret.txt")] {
        assert_has(read(&mut server, typed).error(), &[&docs]);
    }
    for typed in [".env", "sub/.env", "sub/.emv"] {
        assert_lacks(read(&mut server, typed).error(), &["s3cret", "Near names"]);
    }
}

#[test]
fn ordinary_calls_leave_no_denial_in_the_audit_log() {
    let scratch = Scratch::new();
    scratch.write("one/.git/config", "");
    scratch.write("one/.gitignore", "");
    scratch.symlink("one/out", "..");
    scratch.write("two/sub/a-b.txt", "needle");
    let (one, two, log) = (scratch.path("one"), scratch.path("two"), scratch.path("audit.jsonl"));
    let mut server =
        Server::start(&["--rw", &one, "--rw", &two, "--hide", ".gitignore", "--audit", &log]);
    read(&mut server, "a-b.txt").ok();
    server.call("search_text", json!({ "query": "needle" })).ok();
    server.call("search_text", json!({ "query": "needle", "path": "sub" })).ok();
    server.call("list_directory_with_sizes", json!({ "path": one })).ok();
    server.call("write_file", json!({ "path": "sub/c-d.txt", "content": "" })).ok();
    server.close();
    let log = scratch.text("audit.jsonl");
    assert_eq!(log.lines().count(), 5);
    for line in log.lines() {
        let denied = &serde_json::from_str::<Value>(line).unwrap()["denied"];
        assert!(denied.is_null() || *denied == json!([]), "{line}");
    }
}

#[test]
fn the_target_of_a_write_is_never_guessed() {
    let scratch = Scratch::new();
    let deep = scratch.write("sub/notes.txt", "old");
    scratch.write(DECOMPOSED, "old");
    let mut server = serve(&scratch, &[]);
    let edits = json!([{ "oldText": "old", "newText": "new" }]);

    assert_has(
        server.call("edit_file", json!({ "path": "notes.txt", "edits": edits })).error(),
        &[&deep],
    );
    assert_has(
        server.call("move_file", json!({ "source": "notes.txt", "destination": "b" })).error(),
        &[&deep],
    );
    let twin = server.call("write_file", json!({ "path": "résumé.md", "content": "new" })).error();
    let uri = format!("file://{}", in_uri(&scratch.path("re%CC%81sume%CC%81.md")));
    assert_has(twin, &[DECOMPOSED, &uri]);
    assert_eq!(scratch.names(""), [DECOMPOSED, "sub"]);

    server.call("edit_file", json!({ "path": uri, "edits": edits })).ok();
    server.call("write_file", json!({ "path": "notes.txt", "content": "top" })).ok();
    assert_eq!(
        [DECOMPOSED, "notes.txt", "sub/notes.txt"].map(|path| scratch.text(path)),
        ["new", "top", "old"]
    );
}

#[test]
fn a_file_can_be_renamed_to_its_look_alike() {
    let scratch = Scratch::new();
    scratch.write(SCREENSHOT, "");
    let plain = "Screenshot 9.41 AM.txt";
    serve(&scratch, &[])
        .call("move_file", json!({ "source": SCREENSHOT, "destination": plain }))
        .ok();
    assert_eq!(scratch.names(""), [plain]);
}

#[test]
fn a_relative_write_needs_one_possible_mount() {
    let scratch = Scratch::new();
    let [read_only, one, two] = ["ro", "one", "two"].map(|name| scratch.mkdir(name));
    scratch.mkdir("two/sub");
    let write = |server: &mut Server, path| {
        server.call("write_file", json!({ "path": path, "content": "x" }))
    };

    write(&mut Server::start(&[&read_only, "--rw", &one]), "a.txt").ok();
    let mut server = Server::start(&["--rw", &one, "--rw", &two]);
    write(&mut server, "a.txt").ok();
    write(&mut server, "sub/b.txt").ok();
    assert_has(
        write(&mut server, "c.txt").error(),
        &[&scratch.path("one/c.txt"), &scratch.path("two/c.txt")],
    );
    server.call("move_file", json!({ "source": "a.txt", "destination": "d.txt" })).ok();
    assert_eq!(
        ["one", "two", "two/sub"].map(|path| scratch.names(path)),
        [["d.txt"], ["sub"], ["b.txt"]]
    );
}

#[test]
fn a_write_that_starts_with_a_mount_s_name_goes_there_or_is_an_error() {
    let scratch = Scratch::new();
    let (out, docs) = (scratch.mkdir("out"), scratch.mkdir("docs"));
    let mut server = Server::start(&["--rw", &out, &docs]);
    let mut write =
        |path: &str| server.call("write_file", json!({ "path": path, "content": "new" }));
    write("out/x.md").ok();
    assert_has(write("docs/x.md").error(), &["read-only"]);
    assert_eq!(scratch.names("out"), ["x.md"]);

    scratch.write("out/out/deep/old.md", "old");
    assert_has(write("out/y.md").error(), &[&format!("{out}/y.md"), &format!("{out}/out/y.md")]);
    write("out/deep/old.md").ok();
    write("out/deep/z.md").ok();
    assert_eq!(scratch.names("out"), ["out", "x.md"]);
    assert_eq!(scratch.names("out/out/deep"), ["old.md", "z.md"]);
}
