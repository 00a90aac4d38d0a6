//! `serve --watch`.

use super::*;
use sha2::{Digest, Sha256};
use std::fs;

const CHANGED: &str = "notifications/tools/list_changed";
const PLUGIN: &str = "build/subject.wasm";

fn edition(number: u8) -> Vec<u8> {
    patched(&guest("guest-scripted"), "edition_1", &format!("edition_{number}"))
}

/// A server that watches the first edition, and tells this client of changes.
fn watching(scratch: &Scratch, era: Era, keys: &str) -> Server {
    let plugin = scratch.write(PLUGIN, edition(1));
    let mount = format!("[mounts.signals]\npath = {:?}", scratch.mkdir("signals"));
    let arguments = configured(scratch, &plugin, &format!("read = [\"signals\"]\n{keys}\n{mount}"));
    let mut server = Server::launch(enclos(&["serve", "--watch"]).args(arguments), era, json!({}));
    assert_eq!(server.greeting["capabilities"]["tools"]["listChanged"], true);
    if era == Era::Stateless {
        let wanted = json!({ "notifications": { "toolsListChanged": true } });
        server.send("subscriptions/listen", wanted);
        notification(&mut server, "notifications/subscriptions/acknowledged");
    }
    assert_serves(&mut server, "edition_1");
    server
}

#[track_caller]
fn assert_serves(server: &mut Server, edition: &str) {
    assert_eq!(server.tool_names(), [edition, "wait_for"]);
    assert_eq!(server.call(edition, json!({})).ok(), edition);
}

#[track_caller]
fn assert_nothing_changed(server: &mut Server) {
    assert_serves(server, "edition_1");
    assert!(server.take_unclaimed().iter().all(|message| message["method"] != CHANGED));
}

#[test]
fn clients_of_both_eras_hear_of_a_rebuild_however_it_is_written() {
    for era in BOTH_ERAS {
        let scratch = Scratch::new();
        let mut server = watching(&scratch, era, "");
        scratch.write(PLUGIN, edition(2));
        notification(&mut server, CHANGED);
        assert_serves(&mut server, "edition_2");

        // As cargo does it.
        fs::remove_file(scratch.path(PLUGIN)).unwrap();
        fs::hard_link(scratch.write("deps/new.wasm", edition(3)), scratch.path(PLUGIN)).unwrap();
        notification(&mut server, CHANGED);
        assert_serves(&mut server, "edition_3");

        fs::rename(scratch.write("next.wasm", edition(1)), scratch.path(PLUGIN)).unwrap();
        notification(&mut server, CHANGED);
        assert_serves(&mut server, "edition_1");
    }
}

#[test]
fn a_call_in_flight_finishes_on_the_old_plugin() {
    for era in BOTH_ERAS {
        let scratch = Scratch::new();
        let mut server = watching(&scratch, era, "limits = { timeout = \"2m\" }");
        let signal = json!({ "path": scratch.path("signals/go") });
        let in_flight = server.begin("wait_for", signal.clone());
        wait_for_log(&server, "waiting");
        scratch.write(PLUGIN, edition(2));
        notification(&mut server, CHANGED);
        scratch.write("signals/go", "");
        assert_eq!(server.reply(in_flight).ok(), "edition_1");
        assert_eq!(server.call("wait_for", signal).ok(), "edition_2");
    }
}

#[test]
fn a_broken_build_keeps_the_old_plugin_until_it_is_mended() {
    for era in BOTH_ERAS {
        let scratch = Scratch::new();
        let mut server = watching(&scratch, era, "");
        let unlinkable = fs::read(guest("guest-stranger")).unwrap();
        for (broken, cause) in [(&edition(2)[..5000], "truncated"), (&unlinkable, "elsewhere:")] {
            scratch.write(PLUGIN, broken);
            wait_for_log(&server, cause);
            assert_nothing_changed(&mut server);
        }
        assert_has(server.stderr(), &["keeping the old plugin"]);
        fs::remove_file(scratch.path(PLUGIN)).unwrap();
        assert_nothing_changed(&mut server);

        scratch.write(PLUGIN, edition(2));
        notification(&mut server, CHANGED);
        assert_serves(&mut server, "edition_2");
    }
}

#[test]
fn a_digest_pin_still_binds() {
    let digest: String =
        Sha256::digest(edition(1)).iter().map(|byte| format!("{byte:02x}")).collect();
    for era in BOTH_ERAS {
        let scratch = Scratch::new();
        let mut server = watching(&scratch, era, &format!("sha256 = {digest:?}"));
        scratch.write(PLUGIN, edition(2));
        wait_for_log(&server, "not the pinned one");
        assert_nothing_changed(&mut server);
    }
}

/// Landlock grants a folder, not its name, and `cargo clean` makes a new one.
#[test]
fn a_replaced_folder_is_reloaded_from_or_asks_for_a_restart() {
    let scratch = Scratch::new();
    let mut server = watching(&scratch, Era::Handshake, "");
    let report: Value =
        serde_json::from_str(&run(&["check", "--json", "--no-builtins"]).ok()).unwrap();
    fs::rename(scratch.path("build"), scratch.path("old")).unwrap();
    scratch.write(PLUGIN, edition(2));
    if report["landlock"]["in_force"].as_bool().unwrap() {
        wait_for_log(&server, "restart the server");
        assert_nothing_changed(&mut server);
    } else {
        notification(&mut server, CHANGED);
        assert_serves(&mut server, "edition_2");
    }
}

#[test]
fn without_watch_the_file_is_read_once() {
    let scratch = Scratch::new();
    let plugin = scratch.write(PLUGIN, edition(1));
    let mut server = Server::start(&["--no-builtins", "--plugin", &plugin, &scratch.mkdir("in")]);
    scratch.write(PLUGIN, edition(2));
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_nothing_changed(&mut server);
}
