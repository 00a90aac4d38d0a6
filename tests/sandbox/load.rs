//! One slow or scarce resource must not stop the rest.

use crate::support::*;
use std::process::Command;

#[test]
fn files_do_not_wait_for_a_database_that_does_not_answer() {
    let scratch = Scratch::new();
    let (note, shop) =
        (scratch.write("mount/note.txt", "text"), scratch.sqlite("shop.db", "create table t(a)"));
    let mut server = Server::start(&[
        &scratch.path("mount"),
        "--db",
        &shop,
        "--max-calls",
        "4",
        "--timeout",
        "10m",
    ]);
    server.call("read_query", json!({ "query": "select 1" })).ok();
    let writer = rusqlite::Connection::open(&shop).unwrap();
    writer.execute_batch("BEGIN EXCLUSIVE").unwrap();
    let queries =
        [(); 16].map(|()| server.begin("read_query", json!({ "query": "select * from t" })));
    assert_eq!(server.call("read_text_file", json!({ "path": note })).ok(), "text");
    assert_eq!(server.take_unclaimed(), [] as [Value; 0]);
    drop(writer);
    queries.into_iter().for_each(|query| drop(server.reply(query).ok()));
}

#[test]
fn the_protocol_goes_on_while_a_listing_passes_over_hidden_names() {
    let scratch = Scratch::new();
    for thousand in 0..60 {
        let first = scratch.write(&format!("{thousand}.log"), "");
        (0..1000).for_each(|link| std::fs::hard_link(&first, format!("{first}.{link}")).unwrap());
    }
    let mut server = hazards(&[&scratch.root, "--ext", "md", "--timeout", "5m"]);
    server.step_as("as_reader", &["stat", &scratch.root]).unwrap();
    let listing = server.begin("as_reader", json!({ "steps": [["host-list", scratch.root]] }));
    // The first may be read before the listing begins.
    (0..3).for_each(|_| drop(server.result("ping", json!({}))));
    assert_eq!(server.take_unclaimed(), [] as [Value; 0]);
    server.reply(listing).ok();
}

#[test]
#[cfg(target_os = "linux")]
fn calls_work_in_four_gibibytes_of_address_space() {
    let scratch = Scratch::new();
    let note = scratch.write("note.txt", "text");
    let inner = hazards_command(&[&scratch.root]);
    let mut command = Command::new("sh");
    command
        .args(["-c", "ulimit -v 4194304 && exec \"$@\"", "sh"])
        .arg(inner.get_program())
        .args(inner.get_args());
    command.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let mut server = Server::launch(&mut command, Era::Handshake, json!({}));
    let calls = [(); 64].map(|()| server.begin("as_reader", json!({ "steps": [["read", note]] })));
    calls.into_iter().for_each(|call| assert_has(server.reply(call).ok(), &["text"]));
    assert_has(server.stderr(), &["calls will be slower"]);
}
