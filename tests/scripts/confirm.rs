//! Under `--confirm` the person is asked once about a script, before anything lands.

use super::*;
use crate::clients::conversation::{Client, EVERY_WAY, accept, forms};

fn code(code: &str) -> Value {
    json!({ "code": code })
}

const JOB: &str = "write_file('a', 'new')\nmove_file('b', 'c')\n'done'";

#[test]
fn one_question_names_all_the_changes() {
    for way in EVERY_WAY {
        let site = Site::with(&[("a", "old"), ("b", "")]);
        let before = site.tree();
        let mut client =
            Client::start(way, &["--rw", &site.mount, "--confirm", "--max-calls", "1"], forms());
        let asked = client.call("run_script", code(JOB));
        let mount = &site.mount;
        assert_has(
            asked.message(),
            &["run_script", &format!("replace {mount}/a"), &format!("move {mount}/b to")],
        );
        let declined = client.answer(asked, json!({ "action": "decline" }));
        assert_has(declined.reply().error(), &["did not allow"]);
        assert!(site.tree() == before);

        let asked = client.call("run_script", code(JOB));
        assert_eq!(client.answer(asked, accept(json!({ "approve": true }))).reply().ok(), "done");
        assert_eq!((site.text("a"), site.names("")), ("new".into(), vec!["a".into(), "c".into()]));
    }
}

#[test]
fn only_a_script_that_would_change_something_asks() {
    let site = Site::with(&[("a", "old"), ("b", "")]);
    let mut client = Client::start(EVERY_WAY[0], &["--rw", &site.mount, "--confirm"], forms());
    assert_eq!(client.call("run_script", code("read_text_file('a')")).reply().ok(), "old");
    assert_has(
        client.call("run_script", json!({ "code": JOB, "dryRun": true })).reply().ok(),
        &["replaced"],
    );

    let asked = client.call("run_script", code("write_file('n', 'x')\nread_text_file('n')"));
    assert_has(asked.message(), &["create", "perhaps more"]);
    assert_eq!(client.answer(asked, accept(json!({ "approve": true }))).reply().ok(), "x");
}

#[test]
fn a_client_that_cannot_ask_gets_a_refusal_that_the_script_cannot_catch() {
    let site = Site::new();
    let reply = site
        .serve_caller(&["--confirm"])
        .call("relay", json!({ "calls": [steps(&[&["write", "a", "x"]])] }));
    assert_has(reply.error(), &["cannot ask", "Nothing was changed"]);
    assert!(site.names("").is_empty());
}
