//! `dryRun` judges and lists the changes, and makes none.

use super::changes::{anchored, every_change, furnished};
use super::*;

fn listed(reply: &str) -> Vec<&str> {
    reply.lines().filter_map(|line| line.strip_prefix("- ")).collect()
}

#[test]
fn it_lists_what_a_real_run_changes_and_changes_nothing() {
    let site = furnished();
    let (before, mut server) = (site.tree(), site.serve_caller(&[]));
    let calls = anchored(&site, every_change());
    let reply = server.call("relay", json!({ "calls": calls, "dryRun": "true" })).ok();
    assert_lacks(&reply, &["error"]);
    assert!(site.tree() == before && site.history().is_empty());
    assert!(site.audit().iter().all(|line| line["dry_run"] == true));

    server.call("relay", json!({ "calls": calls })).ok();
    let show = |change: &Value| {
        let to = change["to"].as_str().map(|to| format!(" to {to}")).unwrap_or_default();
        format!("{} {}{to}", change["action"].as_str().unwrap(), change["path"].as_str().unwrap())
    };
    let made = Vec::from_iter(site.history()[0]["changed"].as_array().unwrap().iter().map(show));
    assert_eq!(listed(&reply), made);
}

#[test]
fn the_host_holds_to_it_whatever_the_calls_say() {
    let site = Site::with(&[("a", "old")]);
    let (before, mut server) = (site.tree(), site.serve_caller(&[]));
    let path = format!("{}/a", site.mount);
    let edit =
        json!({ "path": "a", "edits": [{ "oldText": "old", "newText": "new" }], "dryRun": false });
    let mut calls = vec![inner("edit_file", edit)];
    for step in [
        &["touch", &path][..],
        &["resize", &path, "0"],
        &["truncate-read-only", &path],
        &["remove", &path],
    ] {
        calls.push(steps(&[step]));
    }
    server.call("relay", json!({ "calls": calls, "dryRun": true })).ok();
    assert!(site.tree() == before);
}

#[test]
fn reads_see_the_old_files() {
    let site = Site::with(&[("a", "old")]);
    let mut server = site.serve(&[]);
    let reply =
        server.dry_run("write_file(path='a', content='new')\nread_text_file(path='a')").ok();
    assert!(reply.starts_with("old\n[Dry run"), "{reply}");
    let reply =
        server.dry_run("write_file(path='b', content='')\nread_text_file(path='b')").error();
    assert_has(reply, &["saw the old files", "created"]);
    assert_has(server.dry_run("1").ok(), &["would change nothing"]);
}

#[test]
fn a_change_is_judged_after_the_earlier_ones() {
    let site = Site::with(&[("a", "1"), ("b", "2"), ("dir/c", "3"), ("kept", "")]);
    let (before, mut server) =
        (site.tree(), site.serve(&["--protect", "kept", "--max-write", "10"]));
    for (code, count) in [
        ("move_file('a', 'z'); move_file('b', 'a')", 2),
        ("create_directory('x/y'); move_file('a', 'x/y/a')", 3),
        ("move_file('dir/c', 'c'); delete_file('dir')", 2),
        (
            "write_file('n', 'x', append=True); write_file('n', 'x', append=True); write_file('n', 'y')",
            1,
        ),
    ] {
        assert_eq!(listed(&server.dry_run(code).ok()).len(), count, "{code}");
    }
    for (code, reason) in [
        ("move_file('a', 'z'); move_file('b', 'z')", "exists"),
        ("move_file('a', 'y'); move_file('a', 'z')", "no such file"),
        ("delete_file('a'); delete_file('a')", "no such file"),
        ("move_file('a', 'x/a')", "does not exist"),
        ("create_directory('x'); move_file('a', 'x/kept')", "protects"),
        ("write_file('kept', '')", "protects"),
        ("write_file('m', '123456'); write_file('n', '123456')", "--max-write"),
    ] {
        assert_has(server.dry_run(code).error(), &[reason]);
    }
    assert!(site.tree() == before);
}

#[test]
fn a_long_list_is_counted_and_fits_the_page() {
    let site = Site::new();
    let mut server = site.serve(&["--page-size", "4000"]);
    let reply = server.dry_run("for n in range(200): print(write_file(f'{n}.txt', ''))").ok();
    assert_has(&reply, &["would make: 200.", " more"]);
    assert!(json!(reply).to_string().len() <= 4000);
}
