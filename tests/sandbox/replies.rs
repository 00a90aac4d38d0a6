//! The size and shape of what reaches the client.

use crate::support::*;

const NOTICE: &str = "[Cut by the server";

#[test]
fn text_is_cut_at_five_times_max_chars_with_a_notice() {
    let mut server = hazards(&["--max-chars", "1000"]);
    assert_eq!(server.call("text", json!({ "piece": "é", "times": 5000 })).ok(), "é".repeat(5000));
    for arguments in [
        json!({ "piece": "é", "times": 5001 }),
        json!({ "piece": "é", "times": 3000, "blocks": 50 }),
    ] {
        let text = server.call("text", arguments).ok();
        assert!((4800..=5000).contains(&text.chars().count()), "{}", text.chars().count());
        assert_eq!(text.matches(NOTICE).count(), 1);
    }
    let error = server.call("fail", json!({ "amount": 1_000_000 })).error();
    assert!(error.len() <= 5000 && error.contains(NOTICE));
}

#[test]
fn no_reply_passes_eight_mebibytes_even_when_escapes_swell_it() {
    let mut server = hazards(&["--max-chars", "10000000", "--timeout", "2m"]);
    let reply = server.call("text", json!({ "piece": "\u{1}", "times": 2_000_000 }));
    assert!(reply.ok().contains(NOTICE) && reply.0.to_string().len() <= 8 << 20);
    assert_has(
        server.call("text", json!({ "piece": "0123456789", "times": 5_000_000 })).error(),
        &["more than 32.0 MiB at once"],
    );
}

#[test]
fn oversized_media_or_structured_content_is_an_error() {
    let mut server = hazards(&["--timeout", "2m"]);
    assert_eq!(
        server.call("sound", json!({ "amount": 6_000_000 })).0["content"][0]["data"]
            .as_str()
            .unwrap()
            .len(),
        8_000_000
    );
    assert_has(server.call("sound", json!({ "amount": 6_300_000 })).error(), &["over 8 MiB"]);
    assert_eq!(
        server.call("structured", json!({ "amount": 3 })).0["structuredContent"],
        json!({ "text": "xxx" })
    );
    assert_has(
        server.call("structured", json!({ "amount": 100_000 })).error(),
        &["over 100000 characters"],
    );
    assert_has(
        server.call("text", json!({ "piece": "", "times": 0, "blocks": 100_000 })).error(),
        &["100000 parts"],
    );
}

#[test]
fn a_raw_block_is_checked_and_counted() {
    let mut server = hazards(&[]);
    let mut send = |block: Value| server.call("raw_block", json!({ "json": block.to_string() }));
    assert_eq!(send(json!({ "type": "text", "text": "fine" })).ok(), "fine");
    assert_has(
        send(json!({ "type": "text", "text": "x".repeat(200_000) })).error(),
        &["too large"],
    );
    assert_has(send(json!({ "type": "hologram" })).error(), &["malformed"]);
}

#[test]
fn an_old_client_gets_only_blocks_that_it_knows() {
    let mut server = Server::spawn(&mut hazards_command(&[]), Era::Handshake, json!({}));
    server.initialize("2024-11-05");
    let link = json!({ "type": "resource_link", "uri": "notes://one", "name": "One" });
    assert_eq!(
        server.call("raw_block", json!({ "json": link.to_string() })).ok(),
        "One: notes://one"
    );
}
