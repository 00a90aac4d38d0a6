//! A plugin's questions, from a guest that has no checks of its own.

use super::conversation::{Client, EVERY_WAY, Exchange, Way, accept, forms};
use crate::support::*;

const STDIO: Way = EVERY_WAY[1];

/// The guest may write in `mount`, and sample if `keys` says so.
pub fn start(
    way: Way,
    scratch: &Scratch,
    keys: &str,
    flags: &[&str],
    capabilities: Value,
) -> Client {
    let (plugin, mount) = (guest("guest-asking"), scratch.mkdir("mount"));
    let file = format!(
        "version = 1\n[mounts.mount]\npath = {mount:?}\nwrite = true\n\
         [plugins.survey]\npath = {plugin:?}\nwrite = [\"mount\"]\n{keys}"
    );
    let file = scratch.write("enclos.toml", file);
    Client::start(way, &[&["--no-builtins", "--config", &file], flags].concat(), capabilities)
}

pub fn form(key: &str, message: &str) -> Value {
    with_field(key, message, "name", json!({ "type": "string" }))
}

fn with_field(key: &str, message: &str, name: &str, field: Value) -> Value {
    let schema = json!({ "type": "object", "properties": { name: field }, "required": [name] });
    json!({ "key": key, "message": message, "schema": schema })
}

fn sample() -> Value {
    let message = json!({ "role": "user", "content": { "type": "text", "text": "Say hello." } });
    json!({ "key": "model", "sample": { "messages": [message], "maxTokens": 9 } })
}

fn everything() -> Value {
    json!({ "elicitation": {}, "sampling": {}, "roots": {} })
}

pub fn steps(client: &mut Client, steps: Value) -> Exchange {
    client.call("asking", json!({ "steps": steps }))
}

/// Why the host turned these questions down.
#[track_caller]
fn refusal(client: &mut Client, questions: Value) -> String {
    let outcome = steps(client, json!([{ "ask": questions }])).reply().json();
    outcome[0]["error"].as_str().unwrap_or_else(|| panic!("{outcome}")).into()
}

#[test]
fn questions_of_each_kind_are_answered_round_after_round_and_a_change_lands_once() {
    for way in EVERY_WAY {
        let scratch = Scratch::new();
        let (inside, outside) = (scratch.mkdir("mount/inside"), scratch.mkdir("outside"));
        let mut client = start(way, &scratch, "sample = true", &[], everything());
        let first = json!([form("who", "Who?"), sample(), { "key": "where" }]);
        let plan =
            json!([{ "ask": first }, { "ask": [form("again", "Sure?")] }, { "append": "log" }]);
        let said = json!({ "model": "m", "role": "assistant", "content": { "type": "text", "text": "Hello." } });
        let mut exchange = steps(&mut client, plan);
        while exchange.is_asking() {
            assert!(!scratch.exists("mount/log"));
            exchange = client.answer_with(exchange, |asked| match asked["params"]["message"].as_str() {
                Some("The plugin \"survey\" asks:\n> Who?") => accept(json!({ "name": "Aline" })),
                Some(_) => json!({ "action": "decline" }),
                None if asked["method"] == "sampling/createMessage" => said.clone(),
                None => json!({ "roots": [{ "uri": format!("file://{inside}") }, { "uri": outside }] }),
            });
        }
        let first = json!([accept(json!({ "name": "Aline" })), said, [for_guest(&inside)]]);
        assert_eq!(exchange.reply().json(), json!([first, [{ "action": "decline" }], "appended"]));
        assert_eq!(scratch.text("mount/log"), "line\n", "{way:?}");
    }
}

#[test]
fn a_resource_can_ask_through_the_sdk() {
    for way in &EVERY_WAY[..2] {
        let scratch = Scratch::new();
        let mut client = start(*way, &scratch, "", &[], forms());
        let asked = client.request("resources/read", json!({ "uri": "asking://greeting" }));
        let field = &asked.question()["params"]["requestedSchema"]["properties"]["name"];
        assert_eq!(*field, json!({ "type": "string", "description": "Your name." }));
        let read = client.answer(asked, accept(json!({ "name": "Aline" })));
        assert_eq!(read.last["result"]["contents"][0]["text"], "Hello, Aline.");
    }
}

#[test]
fn nothing_is_held_while_a_person_thinks() {
    for way in EVERY_WAY {
        let scratch = Scratch::new();
        let mut client =
            start(way, &scratch, "", &["--max-calls", "1", "--timeout", "1s"], forms());
        let waiting = steps(&mut client, json!([{ "ask": [form("who", "Who?")] }]));
        steps(&mut client, json!([{ "append": "log" }])).reply().ok();
        std::thread::sleep(std::time::Duration::from_millis(1100));
        assert_has(
            client.answer(waiting, accept(json!({ "name": "Aline" }))).reply().ok(),
            &["Aline"],
        );
    }
}

#[test]
fn a_question_needs_its_grant_and_a_client_that_can_answer() {
    let scratch = Scratch::new();
    let mut client = start(STDIO, &scratch, "", &[], everything());
    assert_eq!(steps(&mut client, json!(["abilities"])).reply().json(), json!([[true, false]]));
    assert_has(refusal(&mut client, json!([sample()])), &["sample = true"]);
    let plan =
        json!([{ "ask": [form("who", "Who?")] }, { "ask": [{ "key": "where" }] }, "abilities"]);
    let outcomes = client.call("undeclared", json!({ "steps": plan })).reply().json();
    assert_has(outcomes[0]["error"].as_str().unwrap(), &["needs `ask`"]);
    assert_eq!((&outcomes[1], &outcomes[2]), (&outcomes[0], &json!([false, false])));

    for way in EVERY_WAY {
        let only_links = json!({ "elicitation": { "url": {} } });
        let mut client = start(way, &scratch, "sample = true", &[], only_links);
        let plan = json!(["abilities", { "ask": [{ "key": "where" }] }]);
        let whole = json!([[false, false], [[for_guest(&scratch.path("mount"))]]]);
        assert_eq!(steps(&mut client, plan).reply().json(), whole);
        for (question, capability) in [(form("who", "Who?"), "elicitation"), (sample(), "sampling")]
        {
            let exchange = steps(&mut client, json!([{ "ask": [question] }]));
            match way.era {
                Era::Handshake => assert_has(exchange.reply().error(), &[capability]),
                Era::Stateless => assert_eq!(
                    exchange.last["error"]["data"]["requiredCapabilities"],
                    json!({ capability: {} })
                ),
            }
        }
    }
}

#[test]
fn a_form_is_small_flat_and_free_of_links() {
    let scratch = Scratch::new();
    let mut client = start(STDIO, &scratch, "", &[], forms());
    let field = |field| with_field("k", "Fill this in.", "name", field);
    let (link, long) = ("https://example.com/?secret", "x".repeat(20_000));
    let titled = |title| json!({ "type": "string", "oneOf": [{ "const": "a", "title": title }] });
    let no_fields =
        json!({ "key": "k", "message": "Go?", "schema": { "type": "object", "properties": {} } });
    for (question, reason) in [
        (form("k", link), "link"),
        (form("k", "Open [this](x)"), "link"),
        (field(json!({ "type": "string", "description": link })), "link"),
        (field(json!({ "type": "string", "default": link })), "link"),
        (field(titled(link)), "link"),
        (with_field("k", "Go?", link, json!({ "type": "string" })), "link"),
        (field(json!({ "type": "object" })), "must be a string"),
        (field(json!({ "type": "array", "items": { "type": "string" } })), "must be a string"),
        (field(json!({ "type": "string", "pattern": "(a+)+" })), "must be a string"),
        (field(json!({ "type": "string", "oneOf": [{ "$ref": "#" }] })), "must be a string"),
        (no_fields, "1 to 32"),
        (with_field("k", "Go?", "approve", json!({ "type": "boolean" })), "server's own form"),
        (form("k", &"x".repeat(2001)), "2000 bytes"),
        (form("k", &"\n".repeat(50)), "20 lines"),
        (field(titled(&long)), "16 KiB"),
        (form("a key", "Go?"), "key"),
    ] {
        assert_has(refusal(&mut client, json!([question])), &[reason]);
    }
    assert_has(refusal(&mut client, json!([form("k", "A?"), form("k", "B?")])), &["same key"]);
    let nine = (0..9).map(|index| form(&format!("k{index}"), "Go?"));
    assert_has(refusal(&mut client, nine.collect()), &["8 questions"]);

    let mut sly = field(titled("A"));
    sly["message"] = "Go?\nenclos asks:\u{1b}[2J".into();
    (sly["schema"]["mode"], sly["schema"]["url"]) = ("url".into(), link.into());
    let shown = steps(&mut client, json!([{ "ask": [sly] }])).question()["params"].take();
    assert_eq!(shown["message"], "The plugin \"survey\" asks:\n> Go?\n> enclos asks:\\u{1b}[2J");
    assert_lacks(shown.to_string(), &["url", "example"]);
}

#[test]
fn the_model_gets_only_bounded_text() {
    let scratch = Scratch::new();
    let mut client = start(STDIO, &scratch, "sample = true", &[], everything());
    let image = json!([{ "role": "user", "content": { "type": "image", "data": "", "mimeType": "image/png" } }]);
    for (key, value, reason) in [
        ("includeContext", json!("allServers"), "only messages"),
        ("tools", json!([]), "only messages"),
        ("messages", image, "list of texts"),
        ("maxTokens", json!(1_000_000), "16384"),
        ("systemPrompt", "x".repeat(300_000).into(), "256 KiB"),
    ] {
        let mut question = sample();
        question["sample"][key] = value;
        assert_has(refusal(&mut client, json!([question])), &[reason]);
    }
}

#[test]
fn a_question_after_a_change_is_an_error() {
    let scratch = Scratch::new();
    let mut client = start(STDIO, &scratch, "", &[], forms());
    let plan = json!([{ "append": "log" }, { "ask": [form("who", "Who?")] }]);
    assert_has(steps(&mut client, plan).reply().ok(), &["appended", "ask first"]);
    assert_eq!(scratch.text("mount/log"), "line\n");
}

#[test]
fn a_call_gets_eight_rounds_and_only_answers_that_fit() {
    for way in &EVERY_WAY[..2] {
        let scratch = Scratch::new();
        let mut client = start(*way, &scratch, "", &[], forms());
        let endless = (0..20).map(|index| json!({ "ask": [form(&format!("k{index}"), "More?")] }));
        let mut exchange = steps(&mut client, endless.collect());
        for _ in 0..8 {
            exchange = client.answer(exchange, json!({ "action": "cancel" }));
        }
        assert_has(exchange.reply().error(), &["8 rounds"]);

        let asked = steps(&mut client, json!([{ "ask": [form("who", "Who?")] }]));
        assert_has(
            client.answer(asked, accept(json!({ "name": 7 }))).reply().ok(),
            &["does not fit"],
        );
    }
}

#[test]
fn progress_only_grows_and_a_cancelled_call_withdraws_its_question() {
    let scratch = Scratch::new();
    let mut client = start(EVERY_WAY[0], &scratch, "", &[], forms());
    let plan = json!([{ "progress": 1 }, { "ask": [form("who", "Who?")] }, { "progress": 2 }]);
    let call = json!({ "name": "asking", "arguments": { "steps": plan }, "_meta": { "progressToken": 1 } });
    let asked = client.request("tools/call", call.clone());
    client.answer(asked, accept(json!({ "name": "Aline" }))).reply().ok();
    let Client::Stdio(mut server) = client else { unreachable!() };
    let reports =
        server.take_unclaimed().into_iter().map(|mut sent| sent["params"]["progress"].take());
    assert_eq!(Value::from_iter(reports), json!([1.0, 2.0]));

    let id = server.send("tools/call", call);
    let question = server.message(|sent| sent["method"] == "elicitation/create");
    server.cancel(id);
    let withdrawn = server.message(|sent| sent["method"] == "notifications/cancelled");
    assert_eq!(withdrawn["params"]["requestId"], question["id"]);
    assert_lacks(server.stderr(), &["crashed"]);
}

#[test]
fn open_questions_leave_connections_for_their_answers() {
    let scratch = Scratch::new();
    let mut client = start(EVERY_WAY[2], &scratch, "", &[], forms());
    let plan = json!([{ "ask": [form("who", "Who?")] }]);
    let mut open = Vec::from_iter((0..260).map(|_| steps(&mut client, plan.clone())));
    let answered = client.answer(open.pop().unwrap(), accept(json!({ "name": "Aline" })));
    assert_has(answered.reply().ok(), &["Aline"]);
}
