//! `--roots`, in both eras.

use crate::support::*;

fn start(era: Era, scratch: &Scratch, flags: &[&str], capabilities: Value) -> Server {
    for name in [
        "mount/top",
        "mount/mon dossier é/file",
        "mount/other/file",
        "mount/.git/file",
        "outside/file",
    ] {
        scratch.write(name, "text");
    }
    Server::launch(
        &mut hazards_command(&[&["--rw", &scratch.path("mount")], flags].concat()),
        era,
        capabilities,
    )
}

fn with_roots() -> Value {
    json!({ "roots": { "listChanged": true } })
}

/// Which of `paths` a call can read when the client's roots are `roots`.
fn readable<'a>(
    server: &mut Server,
    scratch: &Scratch,
    roots: &[&str],
    paths: &[&'a str],
) -> Vec<&'a str> {
    let roots = json!({ "roots": Vec::from_iter(roots.iter().map(|root| json!({ "uri": format!("file://{}", scratch.path(root)) }))) });
    let steps = paths
        .iter()
        .flat_map(|path| ["read", "host-read"].map(|verb| json!([verb, scratch.path(path)])));
    let mut call = json!({ "name": "as_reader", "arguments": { "steps": Vec::from_iter(steps) } });
    let reply = match server.era {
        Era::Handshake => {
            server.notify("notifications/roots/list_changed", json!({}));
            let id = server.send("tools/call", call);
            let question = server.message(|sent| sent["method"] == "roots/list");
            server.write_message(json!({ "id": question["id"], "result": roots }));
            server.reply(id)
        }
        Era::Stateless => {
            let first = server.result("tools/call", call.clone());
            let (key, question) =
                first["inputRequests"].as_object().unwrap().iter().next().unwrap();
            assert_eq!(
                (&first["resultType"], &question["method"]),
                (&json!("input_required"), &json!("roots/list"))
            );
            call["inputResponses"] = json!({ key: roots });
            Reply(server.result("tools/call", call))
        }
    };
    let outcomes = reply.json();
    let was_read = |index: usize| {
        outcomes[2 * index]["ok"] == "text" || outcomes[2 * index + 1]["ok"] == "text"
    };
    paths.iter().enumerate().filter(|(index, _)| was_read(*index)).map(|(_, path)| *path).collect()
}

#[test]
fn roots_only_narrow_and_changes_are_followed() {
    const PATHS: [&str; 7] = [
        "mount/top",
        "mount/mon dossier é/file",
        "mount/other/file",
        "mount/other/up",
        "mount/other/../top",
        "mount/.git/file",
        "outside/file",
    ];
    for era in BOTH_ERAS {
        let scratch = Scratch::new();
        scratch.symlink("shortcut", "mount/other");
        scratch.symlink("mount/other/up", "../top");
        let mut server = start(era, &scratch, &["--roots"], with_roots());
        let mut under = |roots: &[&str]| readable(&mut server, &scratch, roots, &PATHS);
        assert_eq!(under(&["mount/mon%20dossier%20%C3%A9"]), ["mount/mon dossier é/file"]);
        assert_eq!(under(&["shortcut"]), ["mount/other/file"]);
        assert_eq!(under(&[""]), PATHS[..5]);
        assert_eq!(under(&["outside", "mount/.git", "absent"]), [""; 0]);
        assert_eq!(under(&[]), [""; 0]);
    }
}

#[test]
fn the_mounts_stay_whole_without_the_flag_or_without_the_capability() {
    for era in BOTH_ERAS {
        for (flags, capabilities) in [(&[][..], with_roots()), (&["--roots"], json!({}))] {
            let scratch = Scratch::new();
            let mut server = start(era, &scratch, flags, capabilities);
            assert_eq!(server.allows(&["read", "top"]), "text");
            assert!(server.take_unclaimed().is_empty());
        }
    }
}

#[test]
fn a_client_that_fails_to_give_its_roots_gets_no_files() {
    let scratch = Scratch::new();
    let mut server = start(Era::Handshake, &scratch, &["--roots"], with_roots());
    server.call("remember", json!({})).ok();
    let id = server.begin("as_reader", json!({ "steps": [["read", "top"]] }));
    let question = server.message(|sent| sent["method"] == "roots/list");
    server.write_message(
        json!({ "id": question["id"], "error": { "code": -32603, "message": "broken" } }),
    );
    assert_has(server.reply(id).error(), &["did not give its roots"]);
}

#[test]
fn a_root_may_be_a_bare_path_but_not_a_relative_or_remote_one() {
    let scratch = Scratch::new();
    let mut server = start(Era::Stateless, &scratch, &["--roots"], with_roots());
    let folder = scratch.mkdir(&legal("mount/100%25 #1?"));
    let file = scratch.write(&legal("mount/100%25 #1?/file"), "text");
    scratch.mkdir("mount/100%25 ");
    let encoded = in_uri(&folder)
        .replace('%', "%25")
        .replace(' ', "%20")
        .replace('#', "%23")
        .replace('?', "%3F");
    for (uri, is_root) in [
        (folder.clone(), true),
        (format!("file://{encoded}"), true),
        (format!("FILE://localhost{encoded}/"), true),
        (format!("file:{encoded}"), true),
        (format!("file://{folder}"), true),
        (format!("file://other.example{encoded}"), false),
        (format!("https://localhost{encoded}"), false),
        ("../../../../../../../..".into(), false),
        (String::new(), false),
    ] {
        let arguments = json!({ "steps": [["read", file]] });
        let responses = json!({ "roots": { "roots": [{ "uri": uri }] } });
        let call =
            json!({ "name": "as_reader", "arguments": arguments, "inputResponses": responses });
        assert_eq!(
            Reply(server.result("tools/call", call)).json()[0]["ok"] == "text",
            is_root,
            "{uri}"
        );
    }
}
