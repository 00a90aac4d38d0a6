//! `--confirm`, from the client's side.

use super::asking::{self, form, steps};
use super::conversation::{Client, EVERY_WAY, Way, accept, forms, retry};
use crate::http::wire::{Request, Site};
use crate::support::*;

const STATELESS: [Way; 2] = [EVERY_WAY[1], EVERY_WAY[3]];

fn yes() -> Value {
    accept(json!({ "approve": true }))
}

fn start(way: Way, scratch: &Scratch, flags: &[&str], capabilities: Value) -> Client {
    scratch.write("mount/note.txt", "old line\n");
    let (mount, audit) = (scratch.path("mount"), scratch.path("audit.jsonl"));
    Client::start(
        way,
        &[&["--rw", &mount, "--confirm", "--audit", &audit], flags].concat(),
        capabilities,
    )
}

fn rewrite() -> Value {
    json!({ "path": "note.txt", "content": "new line\n" })
}

#[test]
fn nothing_lands_before_the_yes_and_other_calls_go_on() {
    for way in EVERY_WAY {
        let scratch = Scratch::new();
        let mut client = start(way, &scratch, &["--max-calls", "1"], forms());
        let asked = client.call("write_file", rewrite());
        assert_has(asked.message(), &[&scratch.path("mount/note.txt"), "-old line", "+new line"]);
        let schema = &asked.question()["params"]["requestedSchema"];
        assert_eq!(schema["required"], json!(["approve"]));
        assert_eq!(schema["properties"]["approve"]["type"], "boolean");

        let other = client.call("create_directory", json!({ "path": "folder" }));
        assert_eq!(scratch.names("mount"), ["note.txt"]);
        client.answer(other, yes()).reply().ok();
        let read = client.call("read_text_file", json!({ "path": "note.txt" }));
        assert_eq!(read.reply().ok(), "old line\n");

        client.answer(asked, yes()).reply().ok();
        assert_eq!(scratch.text("mount/note.txt"), "new line\n", "{way:?}");
        assert!(
            client.call("write_file", json!({ "path": "note.txt", "content": "" })).is_asking()
        );
    }
}

#[test]
fn whatever_is_not_a_yes_changes_nothing_and_is_audited() {
    for way in EVERY_WAY {
        let scratch = Scratch::new();
        let mut client = start(way, &scratch, &[], forms());
        for no in [
            json!({ "action": "decline" }),
            json!({ "action": "cancel", "content": { "approve": true } }),
            accept(json!({ "approve": false })),
            accept(json!({})),
        ] {
            let asked = client.call("write_file", rewrite());
            client.answer(asked, no).reply().error();
            let log = scratch.text("audit.jsonl");
            let line: Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
            assert!(!line["denied"].as_array().unwrap().is_empty(), "{line}");
        }
        assert_eq!(scratch.text("mount/note.txt"), "old line\n");
    }
}

#[test]
fn a_client_that_cannot_ask_is_refused_and_told_why() {
    for way in EVERY_WAY {
        let scratch = Scratch::new();
        let mut client = start(way, &scratch, &[], json!({}));
        assert_has(client.call("write_file", rewrite()).reply().error(), &["--confirm"]);
        assert_eq!(scratch.text("mount/note.txt"), "old line\n");
    }
}

#[test]
fn a_session_that_takes_only_json_cannot_be_asked() {
    let scratch = Scratch::new();
    let Client::Http { site, session, .. } = start(EVERY_WAY[2], &scratch, &[], forms()) else {
        unreachable!()
    };
    let params = json!({ "name": "write_file", "arguments": rewrite() });
    let call = json!({ "id": 2, "method": "tools/call", "params": params });
    let call = Request::in_session(&session.unwrap(), call).with("Accept", "application/json");
    assert_has(Reply(site.send(&call).result()).error(), &["--confirm"]);
}

#[test]
fn a_yes_serves_one_call_once() {
    for way in STATELESS {
        let scratch = Scratch::new();
        let mut client = start(way, &scratch, &[], forms());
        let approved = client.call("write_file", rewrite()).retry(|_| yes());
        let mut send = |change: &dyn Fn(&mut Value)| {
            let mut params = approved.clone();
            change(&mut params);
            client.request("tools/call", params)
        };
        assert!(
            send(&|params| drop(params.as_object_mut().unwrap().remove("requestState")))
                .is_asking()
        );
        let longer = format!("{}A", approved["requestState"].as_str().unwrap());
        for altered in [
            send(&|params| params["requestState"] = longer.clone().into()),
            send(&|params| params["arguments"]["content"] = "other\n".into()),
            send(&|params| params["name"] = "edit_file".into()),
        ] {
            assert_eq!(altered.last["error"]["code"], -32602, "{}", altered.last);
        }
        assert_eq!(scratch.text("mount/note.txt"), "old line\n");

        let reordered = json!({ "content": "new line\n", "path": "note.txt" });
        send(&|params| params["arguments"] = reordered.clone()).reply().ok();
        scratch.write("mount/note.txt", "old line\n");
        assert_has(send(&|_| {}).last["error"]["message"].as_str().unwrap(), &["has been used"]);
        assert_eq!(scratch.text("mount/note.txt"), "old line\n");
    }
}

#[test]
fn a_yes_is_not_spent_on_a_file_that_has_changed_since() {
    for way in &EVERY_WAY[..2] {
        let scratch = Scratch::new();
        let mut client = start(*way, &scratch, &[], forms());
        let asked = client.call("write_file", rewrite());
        scratch.write("mount/note.txt", "saved by an editor\n");
        assert_has(client.answer(asked, yes()).message(), &["-saved by an editor"]);
        assert_eq!(scratch.text("mount/note.txt"), "saved by an editor\n");
    }
}

#[test]
fn roots_still_bind_after_the_yes() {
    let scratch = Scratch::new();
    let mut client =
        start(EVERY_WAY[1], &scratch, &["--roots"], json!({ "elicitation": {}, "roots": {} }));
    let roots = json!({ "roots": [{ "uri": scratch.mkdir("mount/project") }] });
    let asked = client.call("write_file", rewrite());
    let asked = client.answer(asked, roots);
    client.answer(asked, yes()).reply().ok();
    assert_eq!(scratch.text("mount/project/note.txt"), "new line\n");
    assert_eq!(scratch.text("mount/note.txt"), "old line\n");
}

#[test]
fn a_plugin_can_neither_answer_the_confirmation_nor_join_it() {
    for way in &EVERY_WAY[..2] {
        let scratch = Scratch::new();
        let mut client = asking::start(*way, &scratch, "", &["--confirm"], forms());
        let plan = json!([{ "ask": [form("confirm", "Go on?")] }, { "append": "log" }, { "ask": [form("more", "And?")] }]);
        let own = steps(&mut client, plan);
        let hosts = client.answer(own, accept(json!({ "name": "yes", "approve": true })));
        assert!(!scratch.exists("mount/log"));
        assert_has(hosts.message(), &[&scratch.path("mount/log")]);
        assert_lacks(hosts.last.to_string(), &["And?"]);
        assert_has(client.answer(hosts, yes()).reply().ok(), &["appended", "ask first"]);
        assert_eq!(scratch.text("mount/log"), "line\n");
    }
}

/// Sends the call as `token`, and gives the whole response.
fn post(site: &Site, token: Option<&str>, params: &Value) -> Value {
    let request = Request::stateless_as("tools/call", params.clone(), forms());
    let bearer = |token| request.clone().with("Authorization", &format!("Bearer {token}"));
    site.send(&token.map_or(request.clone(), bearer)).message().unwrap()
}

#[test]
fn replicas_on_one_machine_take_each_others_answers_once() {
    let scratch = Scratch::new();
    let [first, second] = [(); 2].map(|()| match start(EVERY_WAY[3], &scratch, &[], forms()) {
        Client::Http { site, .. } => site,
        Client::Stdio(_) => unreachable!(),
    });
    let call = json!({ "name": "write_file", "arguments": rewrite() });
    let approved = retry(&call, &post(&first, None, &call)["result"], |_| yes());
    Reply(post(&second, None, &approved)["result"].take()).ok();
    assert_eq!(scratch.text("mount/note.txt"), "new line\n");
    assert_eq!(post(&first, None, &approved)["error"]["code"], -32602);
}

#[test]
fn replicas_that_share_only_their_tokens_take_each_others_answers_from_the_same_person() {
    let scratch = Scratch::new();
    let file =
        scratch.write("enclos.toml", "version = 1\n[http.tokens]\nann = \"ANN\"\nbob = \"BOB\"");
    let [first, second] = ["first", "second"].map(|machine| {
        let mut command =
            enclos(&["serve", "--http", "127.0.0.1:0", "--confirm", "--config", &file]);
        command.args(["--no-builtins", "--rw-plugin", &guest("guest-asking")]);
        command
            .args(["--rw", &scratch.mkdir("mount")])
            .env("XDG_CACHE_HOME", scratch.path(machine));
        Site::launch(command.env("ANN", "token-a").env("BOB", "token-b"))
    });
    let call = json!({ "name": "asking", "arguments": { "steps": [{ "append": "log" }] } });
    let approved = retry(&call, &post(&first, Some("token-a"), &call)["result"], |_| yes());
    assert_eq!(post(&second, Some("token-b"), &approved)["error"]["code"], -32602);
    assert!(!scratch.exists("mount/log"));
    Reply(post(&second, Some("token-a"), &approved)["result"].take()).ok();
    assert_eq!(post(&second, Some("token-a"), &approved)["error"]["code"], -32602);
    assert_eq!(scratch.text("mount/log"), "line\n");
}

#[test]
fn a_yes_does_not_serve_for_losing_something_that_was_not_shown() {
    let scratch = Scratch::new();
    let mut client = start(EVERY_WAY[0], &scratch, &[], forms());
    let create = |client: &mut Client, name: &str| {
        let asked = client.call("write_file", json!({ "path": name, "content": "" }));
        client.answer(asked, yes()).reply().ok();
    };
    create(&mut client, "first.txt");
    let asked = client.call("undo_change", json!({}));
    create(&mut client, "second.txt");
    assert_has(client.answer(asked, yes()).message(), &["second.txt"]);

    scratch.mkdir("mount/folder");
    let asked = client.call("delete_file", json!({ "path": "folder", "recursive": true }));
    scratch.write("mount/folder/late.txt", "");
    assert_has(client.answer(asked, yes()).message(), &["late.txt"]);
    assert_eq!(scratch.names("mount"), ["first.txt", "folder", "note.txt", "second.txt"]);
}
