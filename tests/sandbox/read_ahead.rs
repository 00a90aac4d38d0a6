//! Files and walks that a guest announces before it reads them.

use crate::support::*;

fn announcing<'a>(paths: &'a [String], meanwhile: &[&'a str]) -> Value {
    let announcement = ["host-read-ahead"].into_iter().chain(paths.iter().map(String::as_str));
    let mut steps = vec![Vec::from_iter(announcement), meanwhile.to_vec()];
    steps.extend(paths.iter().map(|path| vec!["host-read", path]));
    json!({ "steps": steps })
}

#[cfg(unix)]
#[test]
fn announcing_a_file_changes_no_answer() {
    let scratch = Scratch::new();
    let paths = [
        scratch.write("mount/first.txt", "first"),
        scratch.write("mount/.env", "SECRET"),
        scratch.write("mount/.git/config.txt", "SECRET"),
        scratch.write("mount/unlisted.key", "SECRET"),
        scratch.write("outside/secret.txt", "SECRET"),
        scratch.path("mount/../outside/secret.txt"),
        scratch.path("mount/out/secret.txt"),
        scratch.fifo("mount/fifo.txt"),
        scratch.path("mount/missing.txt"),
        scratch.write("mount/long.txt", "x".repeat(70_000)),
        scratch.path("mount/first.txt"),
        scratch.write("mount/last.txt", "last"),
    ];
    scratch.symlink("mount/out", "../outside");
    let mut server = hazards(&["--dir", &scratch.path("mount"), "--ext", "txt"]);

    let mut script = announcing(&paths, &["list", "."]);
    let announced = server.call("as_reader", script.clone()).json();
    script["steps"][0] = json!(["host-read-ahead"]);
    assert_eq!(announced, server.call("as_reader", script).json());
    assert_eq!([&announced[2]["ok"], &announced[13]["ok"]], ["first", "last"]);
    assert!(!announced.to_string().contains("SECRET"));
}

#[test]
fn a_reader_gets_what_was_read_ahead_and_the_next_call_does_not() {
    let scratch = Scratch::new();
    let paths = ["a", "b"].map(|name| for_guest(&scratch.write(name, "old")));
    let mut server = hazards(&["--dir", &scratch.root]);
    let id = server.begin_and_see_running("as_reader", announcing(&paths, &["pause"]));
    scratch.write("b", "new");
    assert_eq!(server.reply(id).json()[3]["ok"], "old");
    assert_eq!(server.step_as("as_reader", &["host-read", &paths[1]]), Ok("new".into()));
}

#[test]
fn a_writer_reads_what_it_has_written() {
    let scratch = Scratch::new();
    let paths = ["a", "b"].map(|name| for_guest(&scratch.write(name, "old")));
    let mut server = hazards(&["--rw", &scratch.root]);
    let outcomes = server.call("as_writer", announcing(&paths, &["write", "b", "new"])).json();
    assert_eq!(outcomes[3]["ok"], "new");
}

#[test]
fn an_endless_path_is_refused_at_once() {
    let scratch = Scratch::new();
    let paths = ["a", "b"].map(|name| scratch.path(&format!("{name}/").repeat(200_000)) + "file");
    let mut server = hazards(&["--dir", &scratch.root, "--hide", "**/x*/y", "--timeout", "5s"]);
    let outcomes = server.call("as_reader", announcing(&paths, &["list", "."])).json();
    assert_has(outcomes[3]["error"].to_string(), &["too long"]);
}

fn folders(scratch: &Scratch) -> String {
    let paths = ('a'..='t').map(|folder| {
        for hidden in [".env", ".git/config"] {
            scratch.write(&format!("{folder}/{hidden}"), "");
        }
        scratch.write(&format!("{folder}/in/file"), "");
        scratch.write(&format!("{folder}.d/file"), "");
        format!("{folder} {folder}/in {folder}/in/file {folder}.d {folder}.d/file")
    });
    Vec::from_iter(paths).join(" ")
}

#[test]
fn a_walk_gets_what_was_listed_ahead_under_the_same_rules() {
    let scratch = Scratch::new();
    let (all, root) = (folders(&scratch), for_guest(&scratch.root));
    let mut server = hazards(&["--dir", &scratch.root]);
    let id = server
        .begin_and_see_running("as_reader", json!({ "steps": [["host-walk", root, "pause"]] }));
    scratch.write("t.d/new", "");
    assert_eq!(server.reply(id).json()[0]["ok"], all);
    let again = server.step_as("as_reader", &["host-walk", &root, "temp-dir"]);
    assert_eq!(again, Ok(all + " t.d/new"));
}

#[test]
fn a_writer_s_walk_sees_what_it_has_just_made() {
    let scratch = Scratch::new();
    let (all, root) = (folders(&scratch), for_guest(&scratch.root));
    let mut server = hazards(&["--rw", &scratch.root]);
    let step = ["host-walk", &root, "host-write", &format!("{root}/t.d/new"), ""];
    assert_eq!(server.allows(&step), all + " t.d/new");
}
