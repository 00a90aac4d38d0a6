//! Who sees which entries, and that an undo is bound like any other change.

use super::*;

fn historian(site: &Site, keys: &str, capabilities: Value) -> Server {
    let plugin = guest("guest-hazards");
    let config = format!(
        "roots = true\n[mounts.mount]\npath = 'mount'\nwrite = true\n[mounts.other]\npath = 'other'\nwrite = true\n\
         [plugins.hazards]\npath = '{plugin}'\n{keys}"
    );
    let config = site.scratch.write("enclos.toml", config);
    Server::launch(
        &mut site.bare(&["serve", "--no-builtins", "--config", &config]),
        Era::Handshake,
        capabilities,
    )
}

/// Entry 1 is in `mount/a`, 2 in `mount/b`, 3 in `other`, and 4 in both mounts.
fn site_with_entries() -> Site {
    let site = Site::new();
    for name in ["mount/a/file", "mount/b/file", "other/file", "other/moving"] {
        site.scratch.write(name, "old");
    }
    let other = site.scratch.path("other");
    let mut server = site.serve(&["--rw", &other]);
    for path in [site.path("a/file"), site.path("b/file"), format!("{other}/file")] {
        server.allows(&["host-write", &path, "new"]);
    }
    server.allows(&["host-move", &format!("{other}/moving"), &site.path("moved")]);
    site
}

#[test]
fn a_plugin_sees_and_undoes_only_inside_the_mounts_that_it_writes_to() {
    let site = site_with_entries();
    let mut server =
        historian(&site, "write = ['mount']\nread = ['other']\nhistory = true", json!({}));
    let mut step = |step: &[&str]| server.step_as("with_history", step);
    assert_eq!(step(&["changes"]).unwrap(), "1 2");
    for id in ["3", "4", "99"] {
        assert_has(step(&["undo", id]).unwrap_err(), &["no such change"]);
    }
    assert_eq!(step(&["undo"]).unwrap(), "2");
    assert_eq!(
        (site.text("b/file"), site.scratch.text("other/file")),
        ("old".into(), "new".into())
    );
}

#[test]
fn the_history_is_reached_only_if_it_is_declared_and_granted() {
    let site = site_with_entries();
    for (keys, tool) in
        [("write = ['mount']", "with_history"), ("write = ['mount']\nhistory = true", "as_writer")]
    {
        let mut server = historian(&site, keys, json!({}));
        for step in ["changes", "undo"] {
            assert_has(server.step_as(tool, &[step]).unwrap_err(), &["not granted the history"]);
        }
    }
    assert_eq!(site.history().len(), 2);
}

#[test]
fn roots_narrow_the_history() {
    let site = site_with_entries();
    let mut server =
        historian(&site, "write = ['mount', 'other']\nhistory = true", json!({ "roots": {} }));
    let call =
        server.begin("with_history", json!({ "steps": [["changes"], ["undo", "2"], ["undo"]] }));
    let question = server.message(|message| message["method"] == "roots/list");
    let roots = json!([{ "uri": format!("file://{}", site.path("a")) }]);
    server.write_message(json!({ "id": question["id"], "result": { "roots": roots } }));
    let outcomes = server.reply(call).json();
    assert_eq!(
        json!([outcomes[0]["ok"], outcomes[1]["ok"], outcomes[2]["ok"]]),
        json!(["1", null, "1"])
    );
    assert_eq!([site.text("a/file"), site.text("b/file")], ["old", "new"]);
}

#[test]
fn an_undo_obeys_the_rules_of_today_even_when_forced() {
    let site = site_with_entries();
    assert_has(site.refused_undo(&["2", "--force", "--protect", "b/"]), &["protects"]);
    assert_has(site.refused_undo(&["2", "--force", "--hide", "b/"]), &["no such change"]);
    assert_has(site.refused_undo(&["2", "--force", "--dir", &site.path("b")]), &["no such change"]);
    assert_lacks(site.run(&["history", "--hide", "b/"]).ok(), &["b/file"]);
    assert_has(
        Finished::of(&mut site.bare(&["undo", "--dir", &site.mount])).refused(),
        &["--rw DIR", &site.path("b")],
    );
}

#[test]
fn the_history_is_out_of_reach_and_for_its_owner_alone() {
    let site = Site::new();
    site.write("large", "x".repeat(100_000));
    let mut server = site.serve(&["--rw", &site.scratch.root, "--no-default-rules"]);
    server.allows(&["remove", &site.path("large")]);
    let entry = site.scratch.path("state/enclos/history/1.log");
    server.denies(&["read", &entry], "hides this name");
    server.denies(&["write", &entry, ""], "hides this name");
    server.denies(&["rename", &site.scratch.path("state"), &site.path("state")], "must stay");
    assert!(site.stored().contains_key("1/1"));
    assert!(tree_of(&site.scratch.path("state")).values().all(|(mode, ..)| mode & 0o077 == 0));
}

#[test]
fn a_newer_tool_reaches_no_further_than_the_older_ones_were_let() {
    let site = Site::new();
    let newer = |flags: &[&str]| {
        let report: Value =
            serde_json::from_str(&site.run(&[&["check", "--json"], flags].concat()).ok()).unwrap();
        let names =
            report["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap());
        let is_newer = |name: &&str| {
            ["copy_file", "delete_file", "list_changes", "undo_change"].contains(name)
        };
        Vec::from_iter(names.filter(is_newer)).join(" ")
    };
    assert_eq!(newer(&[]), "copy_file delete_file list_changes undo_change");
    assert_eq!(newer(&["--no-history"]), "copy_file");
    assert_eq!(newer(&["--deny-tools", "write_file"]), "");
    assert_eq!(newer(&["--deny-tools", "read_text_file"]), "");
    assert_eq!(newer(&["--tools", "read_text_file,*_change*"]), "");
    assert_eq!(newer(&["--tools", "delete_file"]), "delete_file");
    let config = |keys| site.scratch.write("enclos.toml", format!("[plugins.files]\n{keys}"));
    assert_eq!(newer(&["--config", &config("deny-tools = ['write_file']")]), "");
    assert_eq!(newer(&["--config", &config("write = []")]), "");
    assert_eq!(newer(&["--config", &config("tools = ['copy_file']")]), "copy_file");
}
