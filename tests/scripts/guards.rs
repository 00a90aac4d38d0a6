//! A script can do what the listed tools can, and no more.

use super::*;

fn read(path: &str) -> Value {
    json!({ "path": path })
}

fn is_read_only(server: &mut Server, name: &str) -> bool {
    let tool = server.tools().into_iter().find(|tool| tool["name"] == name).unwrap();
    tool["annotations"]["readOnlyHint"] == true
}

#[test]
fn only_a_tool_that_declares_it_and_is_granted_it_can_call_others() {
    let site = Site::with(&[("a.txt", "text")]);
    let plan = json!({ "calls": [inner("read_text_file", read("a.txt"))] });
    let mut by_flag = site.serve(&["--rw-plugin", &guest("guest-caller")]);
    let mut by_table = site.serve_guests("write = ['site']", &[]);
    for server in [&mut by_flag, &mut by_table] {
        assert!(!server.tool_names().contains(&"relay".into()));
        let outcome = server.call("relay_undeclared", plan.clone()).json();
        assert_has(error_of(&outcome[0]), &["not granted", "call-tools"]);
    }
    let mut granted = site.serve_caller(&[]);
    assert_has(
        error_of(&granted.call("relay_undeclared", plan.clone()).json()[0]),
        &["not granted"],
    );
    assert_eq!(granted.call("relay", plan).json()[0]["ok"], "text");
}

#[test]
fn a_script_holds_no_mount_and_no_database_and_cannot_start_a_script() {
    let site = Site::new();
    let database = site.scratch.sqlite("shop.db", "create table t(a)");
    let keys = "call-tools = true\nwrite = ['site']\ndatabases = ['shop']";
    let mut server = site.serve_guests(keys, &["--db", &database]);
    let held = server.call("holdings", json!({})).json();
    assert_eq!((&held["mounts"], &held["database"]), (&json!(0), &json!(false)));
    let mut others = server.tool_names();
    others.retain(|name| !["relay", "holdings", "run_script"].contains(&&**name));
    assert_eq!(held["tools"], json!(others));

    for (tool, arguments) in
        [("relay", json!({ "calls": [] })), ("run_script", json!({ "code": "1" }))]
    {
        assert_has(error_of(&server.relay(tool, arguments)), &["cannot start a script"]);
    }
    assert_has(server.script("run_script(code='1')").error(), &["cannot start a script"]);
}

#[test]
fn filters_rules_and_schemas_hold() {
    let site = Site::with(&[("a.txt", "text"), (".env", "SECRET"), ("kept.txt", "kept")]);
    site.scratch.write("outside.txt", "SECRET");
    let before = site.tree();
    let mut server = site.serve_caller(&["--deny-tools", "move_file", "--protect", "kept.txt"]);
    let moving = json!({ "source": "a.txt", "destination": "b.txt" });
    for (tool, arguments, reason) in [
        ("move_file", moving, "Unknown tool"),
        ("declared_query", json!({}), "Unknown tool"),
        ("read_text_file", read(".env"), "hides"),
        ("read_text_file", read("../outside.txt"), "outside the allowed"),
        ("read_text_file", json!({ "path": "a.txt", "mode": 1 }), "Invalid arguments"),
        ("read_text_file", json!(["a.txt"]), "not a JSON object"),
        ("write_file", json!({ "path": "kept.txt", "content": "" }), "protects"),
        ("as_reader", json!({ "steps": [["write", "b.txt", ""]], "strict": true }), "read-only"),
    ] {
        assert_has(error_of(&server.relay(tool, arguments)), &[reason]);
    }
    assert!(site.tree() == before);
    assert_eq!(server.relay("read_text_file", read("a.txt"))["ok"], "text");
}

#[test]
fn hidden_tables_stay_hidden_and_declared_queries_run() {
    let site = Site::new();
    site.scratch.sqlite(
        "shop.db",
        "create table pay(n); create table item(n); insert into item values (7)",
    );
    let mut server = site.serve_guests(
        "call-tools = true\ndatabases = ['shop']\n[databases.shop]\nurl = 'shop.db'\nhide = ['pay']\n\
         [queries.above]\ndatabase = 'shop'\ndescription = 'Items'\nsql = 'select n from item where n > $1'\n\
         params = [{ name = 'least', type = 'integer' }]",
        &[],
    );
    for sql in ["select * from pay", "delete from item"] {
        error_of(&server.relay("read_query", json!({ "query": sql })));
    }
    assert_eq!(server.relay("above", json!({ "least": 1 }))["ok"]["rows"], json!([[7]]));
    assert_eq!(server.script("above(least=1)['rows'][0][0] + 1").ok(), "8");
}

#[test]
fn its_calls_reach_no_further_than_its_own_plugin_is_granted() {
    let site = Site::with(&[("a.txt", "text")]);
    let other = site.scratch.write("other/b.txt", "SECRET");
    let database = site.scratch.sqlite("shop.db", "create table t(a)");
    let flags = ["--dir", &site.scratch.path("other"), "--db", &database];
    let mut server = site.serve_guests("call-tools = true\nread = ['site']", &flags);
    assert_eq!(server.relay("read_text_file", read("a.txt"))["ok"], "text");
    assert_has(error_of(&server.relay("read_text_file", read(&other))), &["outside"]);
    error_of(&server.relay("read_query", json!({ "query": "select 1" })));
    error_of(&server.relay("write_file", json!({ "path": "c.txt", "content": "" })));
    server.call("write_file", json!({ "path": "d.txt", "content": "" })).ok();
    error_of(&server.relay("undo_change", json!({})));
    assert_eq!(site.names(""), ["a.txt", "d.txt"]);
    assert!(is_read_only(&mut server, "relay") && !is_read_only(&mut server, "run_script"));
}

#[test]
fn the_clients_roots_hold() {
    let site = Site::with(&[("in/a.txt", "text"), ("out/b.txt", "SECRET")]);
    let mut server = site.serve_caller(&["--roots"]);
    let path = |name| format!("{}/{name}", site.mount);
    let calls = [
        inner("read_text_file", read(&path("in/a.txt"))),
        inner("read_text_file", read(&path("out/b.txt"))),
        steps(&[&["write", &path("out/c.txt"), ""]]),
    ];
    let id = server.begin("relay", json!({ "calls": calls }));
    let question = server.message(|sent| sent["method"] == "roots/list");
    let roots = json!({ "roots": [{ "uri": format!("file://{}", path("in")) }] });
    server.write_message(json!({ "id": question["id"], "result": roots }));
    let outcomes = server.reply(id).json();
    assert_eq!(outcomes[0]["ok"], "text");
    assert_has(error_of(&outcomes[1]), &["outside"]);
    error_of(&outcomes[2]);
    assert_eq!(site.names("out"), ["b.txt"]);
}

#[test]
fn it_is_read_only_when_all_that_it_can_call_is() {
    let site = Site::new();
    assert!(!is_read_only(&mut site.serve(&[]), "run_script"));
    assert!(is_read_only(&mut Server::start(&[&site.mount]), "run_script"));
    assert!(is_read_only(&mut site.serve(&["--tools", "run_script,read_text_file"]), "run_script"));
    let config = site.configure("[plugins.script]\nwrite = []");
    assert!(is_read_only(&mut Server::start(&["--config", &config]), "run_script"));
}

#[test]
fn a_narrowed_set_up_does_not_gain_it_unasked() {
    let site = Site::new();
    let is_listed = |flags: &[&str]| site.serve(flags).tool_names().contains(&"run_script".into());
    assert!(is_listed(&[]) && is_listed(&["--tools", "run_script,list_directory"]));
    assert!(!is_listed(&["--tools", "read_text_file"]));
    assert!(!is_listed(&["--deny-tools", "read_text_file,write_file"]));
    assert!(!is_listed(&["--tools", "run_script"]), "it has nothing to call");

    let narrowed = "[plugins.files]\ntools = ['list_directory']\n";
    for (tables, expected) in [("", false), ("[plugins.script]", true)] {
        let config = site.configure(&format!("{narrowed}{tables}"));
        let names = Server::start(&["--config", &config]).tool_names();
        assert_eq!(names.contains(&"run_script".into()), expected);
    }
}

#[test]
fn each_call_has_an_audit_line_that_names_its_script() {
    let site = Site::with(&[("a.txt", "text")]);
    let mut server = site.serve_caller(&["--timeout", "1s"]);
    let calls = [
        inner("write_file", json!({ "path": "b.txt", "content": "" })),
        inner("read_text_file", read(".env")),
        inner("absent", json!({})),
    ];
    server.call("relay", json!({ "calls": calls })).ok();
    server.call("relay", json!({ "calls": [inner("spin", json!({}))] })).error();

    let log = site.audit();
    let column = |key| Value::from_iter(log.iter().map(|line| line[key].clone()));
    assert_eq!(
        column("tool"),
        json!(["write_file", "read_text_file", "absent", "relay", "spin", "relay"])
    );
    assert_eq!(column("outcome"), json!(["ok", "error", "refused", "ok", "timeout", "timeout"]));
    let (first, second) = (&log[3]["id"], &log[5]["id"]);
    assert!(first.is_string() && first != second);
    assert_eq!(column("script"), json!([first, first, first, null, second, null]));
    assert_eq!(
        (&log[0]["arguments"]["path"], &log[0]["client"]),
        (&json!("b.txt"), &json!("test"))
    );
    assert_has(log[1]["denied"].to_string(), &["hides"]);
    assert_has(log[3]["changed"].to_string(), &["created", "b.txt"]);
    let table = run(&["audit", &site.scratch.path("audit.jsonl")]).ok();
    assert_has(table, &[&format!("(in script {})", first.as_str().unwrap())]);
}
