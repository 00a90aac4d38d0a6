use super::{column, fixtures};
use crate::support::*;
use std::time::Duration;

const NOTES: &str = "note://notes/{name}";

fn read(server: &mut Server, uri: &str) -> Value {
    server.result("resources/read", json!({ "uri": uri }))["contents"][0].take()
}

#[test]
fn fixed_resources_are_listed_and_read() {
    for era in BOTH_ERAS {
        let mut server = fixtures(era, &[]);
        let listed = column(&server.result("resources/list", json!({}))["resources"], "uri");
        assert_eq!(
            listed,
            json!(["test://static-text", "test://static-binary", "test://watched-resource"])
        );
        let image = read(&mut server, "test://static-binary");
        assert_eq!(image["mimeType"], "image/png");
        assert!(image["blob"].as_str().unwrap().starts_with("iVBORw0KGgo"), "{image}");
    }
}

#[test]
fn a_template_gets_its_variables_decoded() {
    for era in BOTH_ERAS {
        let uri = "test://template/d%C3%A9j%C3%A0%20vu/data";
        let contents = read(&mut fixtures(era, &[]), uri);
        assert_eq!(contents["uri"], uri);
        assert_has(contents["text"].as_str().unwrap(), &[r#""id":"déjà vu""#]);
    }
}

#[test]
fn a_template_whose_needs_are_not_granted_is_not_listed() {
    let scratch = Scratch::new();
    let templates = |args: &[&str]| {
        let listed = fixtures(Era::Stateless, args).result("resources/templates/list", json!({}));
        column(&listed["resourceTemplates"], "uriTemplate")
    };
    assert_eq!(templates(&[]), json!(["test://template/{id}/data"]));
    assert_eq!(templates(&[&scratch.root]), json!(["test://template/{id}/data", NOTES]));
}

#[test]
fn a_missing_resource_has_its_eras_error_code() {
    let scratch = Scratch::new();
    for (era, code) in [(Era::Handshake, -32002), (Era::Stateless, -32602)] {
        let mut server = fixtures(era, &[&scratch.root]);
        for uri in ["test://absent", "test://template/a/b/data", "note://notes/absent"] {
            let error = server.request("resources/read", json!({ "uri": uri }))["error"].take();
            assert_eq!((&error["code"], &error["data"]["uri"]), (&json!(code), &json!(uri)));
        }
    }
}

#[test]
fn a_variable_is_completed_with_at_most_a_hundred_values() {
    let scratch = Scratch::new();
    for number in 100..250 {
        scratch.write(&format!("n{number}"), "");
    }
    for era in BOTH_ERAS {
        let mut server = fixtures(era, &[&scratch.root]);
        let mut complete = |typed: &str| {
            let params = json!({ "ref": { "type": "ref/resource", "uri": NOTES }, "argument": { "name": "name", "value": typed } });
            server.result("completion/complete", params)["completion"].take()
        };
        assert_eq!(complete("n249")["values"], json!(["n249"]));
        let many = complete("n");
        assert_eq!(many["values"].as_array().unwrap().len(), 100);
        assert_eq!((&many["total"], &many["hasMore"]), (&json!(150), &json!(true)));
    }
}

/// Gives the id of the request.
fn subscribe(server: &mut Server, uri: &str) -> u64 {
    if server.era == Era::Handshake {
        let id = server.send("resources/subscribe", json!({ "uri": uri }));
        assert_eq!(server.response(id)["result"], json!({}));
        return id;
    }
    let id = server.send(
        "subscriptions/listen",
        json!({ "notifications": { "resourceSubscriptions": [uri] } }),
    );
    server.message(|message| message["method"] == "notifications/subscriptions/acknowledged");
    id
}

fn next_update(server: &mut Server) -> Value {
    server.message(|message| message["method"] == "notifications/resources/updated")["params"]["uri"].take()
}

#[test]
fn a_subscriber_hears_of_changes_until_it_leaves() {
    let (first, second) = ("note://notes/first", "note://notes/second");
    for era in BOTH_ERAS {
        let scratch = Scratch::new();
        scratch.write("first", "1");
        scratch.write("second", "1");
        let mut server = fixtures(era, &[&scratch.root]);
        read(&mut server, first);
        let id = subscribe(&mut server, first);
        subscribe(&mut server, second);
        // Past a poll, at which nothing has changed.
        std::thread::sleep(Duration::from_millis(1500));
        server.tools();
        assert_eq!(server.take_unclaimed(), [] as [Value; 0]);

        scratch.write("first", "2");
        assert_eq!(next_update(&mut server), first);
        assert_eq!(read(&mut server, first)["text"], "2");

        match era {
            Era::Handshake => drop(server.result("resources/unsubscribe", json!({ "uri": first }))),
            Era::Stateless => server.cancel(id),
        }
        server.tools();
        scratch.write("first", "3");
        std::fs::remove_file(scratch.path("second")).unwrap();
        assert_eq!(next_update(&mut server), second);
        scratch.write("second", "back");
        assert_eq!(next_update(&mut server), second);
    }
}

#[test]
fn a_resource_that_appears_counts_as_changed() {
    let scratch = Scratch::new();
    let mut server = fixtures(Era::Handshake, &[&scratch.root]);
    subscribe(&mut server, "note://notes/new");
    scratch.write("new", "1");
    assert_eq!(next_update(&mut server), "note://notes/new");
}

#[test]
fn an_open_subscription_does_not_delay_the_exit() {
    for era in BOTH_ERAS {
        let mut server = fixtures(era, &[]);
        read(&mut server, "test://watched-resource");
        subscribe(&mut server, "test://watched-resource");
        let start = std::time::Instant::now();
        assert!(server.close().success());
        assert!(start.elapsed() < Duration::from_secs(3), "{:?}", start.elapsed());
    }
}
