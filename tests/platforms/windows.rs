//! Windows' paths, names, access control lists and sharing.

use crate::support::*;
use std::fs::{self, File};
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::process::Command;
use std::time::Duration;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_HIDDEN, FILE_SHARE_READ, GetShortPathNameW,
};

fn native(path: &str) -> String {
    path.replace('/', r"\")
}

/// What `enclos ARGS` prints on both streams, with its slashes as they are.
fn printed(args: &[&str]) -> String {
    let output = enclos(args).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[allow(unsafe_code)]
fn short_name(path: &str) -> String {
    let (long, mut short) = (Vec::from_iter(native(path).encode_utf16().chain([0])), [0; 1024]);
    // SAFETY: the path ends with a NUL, and the buffer has the length that is given.
    let length = unsafe { GetShortPathNameW(long.as_ptr(), short.as_mut_ptr(), 1024) };
    let short = String::from_utf16(&short[..length as usize]).unwrap();
    let name = short.rsplit('\\').next().unwrap();
    assert!(name.contains('~'), "this volume has no 8.3 names");
    name.into()
}

#[test]
fn tools_take_and_show_windows_paths() {
    let scratch = Scratch::new();
    let (root, note) = (native(&scratch.root), native(&scratch.write("a b/été.md", "Prix")));
    let call =
        |tool, arguments: &[&str]| printed(&[&["call", tool, "--rw", &root], arguments].concat());
    let in_root = format!("path={root}");
    assert_has(call("list_allowed_directories", &[]), &[&root]);
    assert_has(call("search_files", &[&in_root, "pattern=*.md"]), &[&note]);
    assert_has(call("search_text", &["query=Prix"]), &[&format!("{note}:1:Prix")]);
    assert_has(call("search_documents", &["query=Prix"]), &[&note]);
    assert_has(
        call("read_text_file", &[r"path=C:\Windows\win.ini"]),
        &[r"C:\Windows\win.ini", &root],
    );
    scratch.write("d/1.csv", "n\n7\n");
    let query = format!(r"query=select n, _file from '{root}\d\*.csv'");
    assert_has(
        call("query_data", &[&query]),
        &[&format!("[[7,{}]]", json!(format!(r"{root}\d\1.csv")))],
    );
    let script = "code=import os\n[os.path.basename(p) for p in search_files(path='.', pattern='*.md').splitlines()]";
    assert_has(call("run_script", &[script]), &["['été.md']"]);
    assert_has(call("delete_file", &[&format!("path={note}")]), &[&note]);
    assert_has(printed(&["history", "--rw", &root]), &[&format!("removed {note}")]);
    assert_has(printed(&["check", &root]), &[&root, "no second wall"]);
}

#[test]
fn every_spelling_of_a_path_reaches_the_one_file() {
    let scratch = Scratch::new();
    let path = scratch.write("Long folder/Long name.txt", "text");
    let short =
        [scratch.path("Long folder"), path.clone()].map(|path| short_name(&path)).join(r"\");
    let (mut guest, mut tools) = (hazards(&[&scratch.root]), Server::start(&[&scratch.root]));
    let real = guest.step_as("as_reader", &["host-real", &path]).unwrap();
    assert!(real.starts_with('/') && real.ends_with("/Long folder/Long name.txt"), "{real}");
    for typed in [
        native(&path),
        path.to_uppercase(),
        native(&path).to_lowercase(),
        format!(r"\\?\{}", native(&path)),
        format!(r"\\.\{}", native(&path)),
        native(&scratch.path(&short)),
        real.clone(),
    ] {
        assert_eq!(guest.step_as("as_reader", &["host-real", &typed]).unwrap(), real, "{typed}");
        assert_eq!(guest.step_as("as_reader", &["read", &typed]).unwrap(), "text", "{typed}");
        assert_eq!(tools.call("read_text_file", json!({ "path": typed })).ok(), "text");
    }
    for typed in
        [r"long folder\long name.txt".into(), format!("file:///{}", path.replace(' ', "%20"))]
    {
        assert_eq!(tools.call("read_text_file", json!({ "path": typed })).ok(), "text");
    }
}

#[test]
fn no_spelling_gets_past_a_rule() {
    let scratch = Scratch::new();
    let secret = scratch.write("private notes/plan.txt", "SECRET");
    let (login, settings) =
        (scratch.write("production.env", "SECRET"), scratch.write(".mcp.json", "{}"));
    let hidden = native(&scratch.path("private notes"));
    let mut server = hazards(&["--rw", &scratch.root, "--hide", &hidden]);
    let in_short_folder = format!(r"{}\plan.txt", short_name(&hidden));
    for name in
        [&in_short_folder, &short_name(&login), r"x\..\PRODUCTION.ENV", r"Private Notes\plan.txt"]
    {
        scratch.mkdir("x");
        server.denies(&["host-read", &scratch.path(name)], "hides");
        server.denies(&["host-write", &scratch.path(name), "x"], "hides");
        server.denies(&["read", name], "hides");
    }
    for name in [&short_name(&settings), ".MCP.JSON"] {
        server.denies(&["host-write", &scratch.path(name), "x"], "protects");
        server.denies(&["write", name, "x"], "protects");
        server.denies(&["host-move", &scratch.path(name), &scratch.path("moved")], "protects");
    }
    let odd = "production.env.|production.env |production.env::$DATA|.mcp.json:extra|private notes./plan.txt\
        |private notes::$INDEX_ALLOCATION/plan.txt|produc*|NUL|con.txt|new/COM1/a";
    for name in odd.split('|') {
        server.denies(&["host-read", &scratch.path(name)], "on Windows a name cannot");
        server.denies(&["host-mkdir", &scratch.path(name)], "on Windows a name cannot");
        server.denies(&["write", name, "x"], "");
    }
    let by_share = format!(r"\\localhost\{}", native(&secret).replace(':', "$"));
    server.denies(&["host-read", &by_share], "outside the allowed directories");
    server.denies(&["host-read", r"\\.\pipe\x"], "on Windows a name cannot");
    assert_eq!(scratch.names(""), [".mcp.json", "private notes", "production.env", "x"]);
    assert_eq!([scratch.text(".mcp.json"), scratch.text("production.env")], ["{}", "SECRET"]);
}

#[test]
fn the_servers_own_files_stay_hidden_however_they_were_named() {
    let scratch = Scratch::new();
    let short = short_name(&scratch.mkdir("kept records"));
    let mut server = hazards(&[
        "--rw",
        &scratch.root,
        "--audit",
        &scratch.path(&format!("{short}/calls.jsonl")),
    ]);
    server.denies(&["host-read", &scratch.path("kept records/calls.jsonl")], "hides");
}

#[test]
fn a_write_under_another_spelling_keeps_the_name_and_is_undone() {
    let scratch = Scratch::new();
    scratch.write("Report.md", "old");
    let mut server = Server::start(&["--rw", &scratch.root]);
    server.call("write_file", json!({ "path": "REPORT.MD", "content": "new" })).ok();
    assert_eq!(
        (scratch.names(""), scratch.text("Report.md")),
        (vec!["Report.md".into()], "new".into())
    );
    let recasing = json!({ "source": "Report.md", "destination": "report.md" });
    assert_has(server.call("move_file", recasing).error(), &["third name"]);
    hazards(&["--rw", &scratch.root]).denies(&["rename", "Report.md", "report.md"], "third name");
    server.call("undo_change", json!({})).ok();
    assert_eq!(scratch.text("Report.md"), "old");
}

#[test]
fn a_file_that_another_program_holds_can_be_read_and_says_why_it_cannot_change() {
    let scratch = Scratch::new();
    let path = scratch.write("sales.csv", "old");
    // As Excel opens it.
    let held =
        File::options().read(true).write(true).share_mode(FILE_SHARE_READ).open(&path).unwrap();
    let mut server = Server::start(&["--rw", &scratch.root]);
    assert_eq!(server.call("read_text_file", json!({ "path": path })).ok(), "old");
    let write = json!({ "path": path, "content": "new" });
    for (tool, arguments) in [
        ("write_file", write.clone()),
        ("move_file", json!({ "source": path, "destination": "moved.csv" })),
        ("delete_file", json!({ "path": path })),
    ] {
        assert_has(server.call(tool, arguments).error(), &[&path, "another program has it open"]);
    }
    assert_eq!(
        (scratch.names(""), scratch.text("sales.csv")),
        (vec!["sales.csv".into()], "old".into())
    );
    drop(held);
    server.call("write_file", write).ok();
}

#[test]
fn a_hidden_file_stays_so_and_a_read_only_one_is_not_replaced() {
    let scratch = Scratch::new();
    let path = scratch.path("hidden.txt");
    File::options()
        .write(true)
        .create_new(true)
        .attributes(FILE_ATTRIBUTE_HIDDEN)
        .open(&path)
        .unwrap();
    let mut server = hazards(&["--rw", &scratch.root]);
    server.allows(&["host-write", &path, "new"]);
    assert_ne!(fs::metadata(&path).unwrap().file_attributes() & FILE_ATTRIBUTE_HIDDEN, 0);
    set_mode(&path, 0o444);
    server.denies(&["host-write", &path, "newer"], "permission denied");
}

#[test]
fn an_access_list_and_a_stream_survive_a_replacement_a_removal_and_their_undoing() {
    let scratch = Scratch::new();
    let path = native(&scratch.write("file", "old"));
    let icacls = |args: &[&str]| Finished::of(Command::new("icacls").arg(&path).args(args)).ok();
    icacls(&["/grant", "*S-1-5-32-546:R"]);
    fs::write(format!("{path}:Zone.Identifier"), "ZoneId=3").unwrap();
    let kept = || (icacls(&[]), fs::read(format!("{path}:Zone.Identifier")).unwrap());
    let (before, mut server) = (kept(), hazards(&["--rw", &scratch.root]));
    assert_has(&before.0, &["(R)"]);
    server.allows(&["host-write", &path, "new"]);
    assert_eq!(kept(), before);
    server.allows(&["remove", "file"]);
    run(&["undo", "--since", "1h", "--rw", &scratch.root]).ok();
    assert_eq!((kept(), scratch.text("file")), (before, "old".into()));
}

#[test]
fn a_junction_is_a_link_like_any_other() {
    let scratch = Scratch::new();
    for (link, target) in [("out", "outside"), ("keys", "mount/.ssh"), ("in", "mount/open")] {
        scratch.write(&format!("{target}/file"), target);
        scratch.mkdir("mount");
        let [target, link] =
            [target, &format!("mount/{link}")].map(|name| native(&scratch.path(name)));
        junction::create(target, link).unwrap();
    }
    let mount = scratch.path("mount");
    let mut server = hazards(&["--rw", &mount]);
    server.denies(&["read", "out/file"], "outside the allowed directories");
    server.denies(&["write", "keys/file", "x"], "hides");
    assert_eq!(server.allows(&["read", "in/file"]), "mount/open");
    server.allows(&["host-remove-tree", &format!("{mount}/out")]);
    assert_eq!(scratch.text("outside/file"), "outside");
    run(&["undo", "--rw", &mount]).ok();
    assert_eq!(scratch.text("mount/out/file"), "outside");
}

#[test]
fn a_worker_lets_go_of_its_database_when_idle_and_dies_with_the_server() {
    let scratch = Scratch::new();
    let shop = scratch.sqlite("shop.db", "create table t(a); insert into t values (1)");
    let copy = scratch.copy(&shop, "copy.db");
    let is_free = || fs::rename(&copy, &shop).is_ok();
    let mut server = Server::start(&["--db", &shop, "--timeout", "10m"]);
    server.call("read_query", json!({ "query": "select * from t" })).ok();
    eventually(Duration::from_secs(30), "the idle worker lets go", is_free);
    let endless =
        "with recursive c(n) as (select a from t union all select n from c) select count(*) from c";
    server.begin("read_query", json!({ "query": endless }));
    let owner = rusqlite::Connection::open(&shop).unwrap();
    owner.busy_timeout(Duration::ZERO).unwrap();
    let can_write = || owner.execute_batch("BEGIN EXCLUSIVE; COMMIT").is_ok();
    eventually(Duration::from_secs(30), "the query runs", || !can_write());
    server.kill();
    eventually(Duration::from_secs(30), "the worker ends", can_write);
}

#[test]
fn client_settings_have_windows_paths_and_powershells_quotes() {
    let scratch = Scratch::new();
    let folder = native(&scratch.mkdir("l'été $x"));
    let settings = |client| printed(&["client-config", client, &folder]);
    assert_has(
        settings("claude-code"),
        &[&format!("--dir '{}'", folder.replace('\'', "''")), "'--'"],
    );
    assert_has(settings("cursor"), &[&json!(folder).to_string(), r"\\enclos.exe"]);
}

#[test]
fn a_pattern_below_the_home_folder_binds_with_backslashes() {
    let scratch = Scratch::new();
    scratch.write("a/private/plan", "SECRET");
    for pattern in [r"~\a\private", r"'~\a\private'", r"a\private"] {
        let mut command = hazards_command(&["--rw", &scratch.root, "--hide", pattern]);
        let mut server =
            Server::launch(command.env(HOME, &scratch.root), Era::Handshake, json!({}));
        server.denies(&["read", "a/private/plan"], "hides");
    }
}

#[test]
fn a_folder_that_explorer_marks_read_only_can_be_emptied_and_removed() {
    let scratch = Scratch::new();
    scratch.write("Documents/a", "text");
    set_mode(scratch.path("Documents"), 0o555);
    hazards(&["--rw", &scratch.root]).allows(&["host-remove-tree", &scratch.path("Documents")]);
    assert!(scratch.names("").is_empty());
}

#[test]
fn a_script_removes_a_folder_with_no_history() {
    let scratch = Scratch::new();
    scratch.write("old/a", "text");
    let script = json!([["as_writer", { "steps": [["host-remove-tree", scratch.path("old")]], "strict": true }]]);
    let code = format!(
        "import json\nfor tool, arguments in json.loads({}): call_tool(tool, arguments)",
        json!(script.to_string())
    );
    let mut server = Server::start(&[
        "--rw",
        &scratch.root,
        "--no-history",
        "--rw-plugin",
        &guest("guest-hazards"),
    ]);
    server.call("run_script", json!({ "code": code })).ok();
    assert!(scratch.names("").is_empty());
}
