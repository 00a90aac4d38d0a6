//! Several writers at once: no success is lost.

use super::*;
use std::io::Write;

#[test]
fn two_servers_editing_one_file_lose_no_edit() {
    for (verb, flags) in
        [("host-increment", &[][..]), ("host-increment", &["--no-history"]), ("increment", &[])]
    {
        let site = Site::new();
        let count = site.write("count", "0");
        let mut servers = [site.serve(flags), site.serve(flags)];
        let step = json!({ "steps": [[verb, count]], "strict": true });
        let calls = Vec::from_iter(
            (0..200).map(|number| servers[number % 2].begin("as_turn_taker", step.clone())),
        );
        let replies =
            calls.into_iter().enumerate().map(|(number, call)| servers[number % 2].reply(call));
        let successes = replies.filter(|reply| !reply.is_error()).count();
        assert_eq!(site.text("count"), successes.to_string(), "{verb} {flags:?}");
        // Plain WASI can catch the file between its truncation and its write, and fail on that.
        assert!(successes == 200 || (verb == "increment" && successes > 20), "{verb}: {successes}");
        assert_eq!(site.history().len(), if flags.is_empty() { successes } else { 0 });
    }
}

#[test]
fn an_edit_is_made_again_on_what_an_editor_saved_meanwhile() {
    let site = Site::new();
    let count = site.write("count", "1");
    let mut server = site.serve(&["--max-calls", "1"]);
    let steps = json!([["read", "count"], ["pause"], ["host-increment", count]]);
    let call = server.begin_and_see_running("as_writer", json!({ "steps": steps, "strict": true }));
    site.write("count", "7");
    assert_eq!(server.reply(call).json()[0]["ok"], "7");
    assert_eq!(site.text("count"), "8");
}

#[test]
fn a_call_that_cannot_be_made_again_is_refused_the_stale_change() {
    let site = Site::new();
    let mut server = site.serve(&[]);
    for last in [
        json!(["write", "file", "stale"]),
        json!(["rename", "draft", "file"]),
        json!(["remove", "file"]),
    ] {
        site.write("file", "old");
        let steps = json!([["read", "file"], ["write", "draft", "stale"], ["pause"], last]);
        let call =
            server.begin_and_see_running("as_writer", json!({ "steps": steps, "strict": true }));
        site.write("file", "new");
        assert_has(server.reply(call).error(), &["another program changed it"]);
        assert_eq!(site.text("file"), "new");
    }
}

#[cfg(unix)]
#[test]
fn saves_that_take_no_lock_survive_a_run_of_edits() {
    let site = Site::new();
    let file = site.write("file", "edit 0\n");
    let mut command = site.bare(&["serve", "--rw", &site.mount]);
    let mut server = Server::launch(&mut command, Era::Handshake, json!({}));
    let mut landed = 0;
    let saves = std::thread::scope(|scope| {
        let editor = scope.spawn(|| {
            for number in 0..300 {
                let mut opened = std::fs::File::options().append(true).open(&file).unwrap();
                opened.write_all(format!("save {number}\n").as_bytes()).unwrap();
                // An editor's own race, between opening and writing, is not the server's to close.
                if opened.metadata().unwrap().ino() != std::fs::metadata(&file).unwrap().ino() {
                    let _ = std::fs::File::options()
                        .append(true)
                        .open(&file)
                        .unwrap()
                        .write_all(format!("save {number}\n").as_bytes());
                }
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
        });
        while !editor.is_finished() {
            let edit = json!({ "oldText": format!("edit {landed}\n"), "newText": format!("edit {}\n", landed + 1) });
            landed += usize::from(
                !server.call("edit_file", json!({ "path": file, "edits": [edit] })).is_error(),
            );
        }
        300
    });
    let text = site.text("file");
    assert!(text.starts_with(&format!("edit {landed}\n")), "{landed}");
    assert_eq!((0..saves).find(|number| !text.contains(&format!("save {number}\n"))), None);
}

#[test]
fn calls_that_append_at_once_lose_no_line_and_no_undo_takes_anothers() {
    let site = Site::new();
    let mut servers = [site.serve(&["--timeout", "2m"]), site.serve(&["--timeout", "2m"])];
    let step = json!({ "steps": [["append-lines", "log", "5000"]], "strict": true });
    let calls =
        Vec::from_iter((0..8).map(|number| servers[number % 2].begin("as_writer", step.clone())));
    for (number, call) in calls.into_iter().enumerate() {
        servers[number % 2].reply(call).ok();
    }
    assert_eq!(site.text("log").lines().count(), 40_000);
    for entry in site.history() {
        let before = site.text("log").lines().count();
        let undone = site.run(&["undo", entry["id"].as_str().unwrap()]).code == Some(0);
        let left = std::fs::read_to_string(site.path("log")).map_or(0, |text| text.lines().count());
        assert_eq!(before - left, if undone { 5000 } else { 0 });
    }
}
