//! Where the tools are listed, and that an upgrade to them widens no set-up.

use super::*;

const ALL: &str = "describe_data query_data export_query";

/// Two writable mounts with a file each, and two databases.
struct Site(Scratch);

impl Site {
    fn new() -> Self {
        let scratch = Scratch::new();
        for name in ["a", "b"] {
            scratch.write(&format!("{name}/{name}.csv"), "n\n1\n");
            scratch.sqlite(&format!("db/{name}.db"), "create table t(n); insert into t values (1)");
        }
        Self(scratch)
    }

    fn serve(&self, tables: &str, flags: &[&str]) -> Server {
        let grants = |name| {
            format!(
                "[mounts.{name}]\npath = '{name}'\nwrite = true\n[databases.{name}]\nurl = 'db/{name}.db'\n"
            )
        };
        let config = self
            .0
            .write("enclos.toml", format!("version = 1\n{}{}{tables}", grants("a"), grants("b")));
        Server::start(&[&["--config", &config], flags].concat())
    }

    /// Which files can be read, which databases queried, and which mounts written.
    fn reach(&self, tables: &str, flags: &[&str]) -> String {
        let mut server = self.serve(tables, flags);
        let mut works = |tool: &str, arguments: Value| {
            let response =
                server.request("tools/call", json!({ "name": tool, "arguments": arguments }));
            response.get("result").is_some_and(|result| result["isError"] != true)
        };
        let mut reached = Vec::new();
        for name in ["a", "b"] {
            let (file, out) = (
                self.0.path(&format!("{name}/{name}.csv")),
                self.0.path(&format!("{name}/out.csv")),
            );
            let reads = works("query_data", json!({ "query": format!("select * from '{file}'") }));
            assert_eq!(works("describe_data", json!({ "path": file })), reads);
            let queries =
                works("query_data", json!({ "query": format!("select * from {name}.t") }));
            let inputs = json!([{ "name": "i", "database": name, "query": "select 1" }]);
            assert_eq!(
                works("query_data", json!({ "query": "select * from i", "inputs": inputs })),
                queries
            );
            let writes = works("export_query", json!({ "query": "select 1", "path": out }));
            assert_eq!(std::fs::remove_file(out).is_ok(), writes);
            let all = [(reads, "read"), (queries, "query"), (writes, "write")];
            reached.extend(
                all.iter().filter(|(works, _)| *works).map(|(_, what)| format!("{what}-{name}")),
            );
        }
        reached.join(" ")
    }
}

fn listed(mut server: Server) -> String {
    let mut names = server.tool_names();
    names.retain(|name| ALL.split(' ').any(|tool| tool == name));
    names.join(" ")
}

#[test]
fn each_tool_is_listed_where_it_has_something_to_work_on() {
    let site = Site::new();
    let (folder, database) = (site.0.path("a"), site.0.path("db/a.db"));
    let with = |flags: &[&str]| listed(Server::start(flags));
    assert_eq!(with(&["--dir", &folder]), "describe_data query_data");
    assert_eq!(with(&["--db", &database]), "query_data");
    assert_eq!(with(&["--rw", &folder]), ALL);
    assert_eq!(with(&["--dir", &folder, "--deny-tools", "read_text_file"]), "");
    assert_eq!(with(&["--db", &database, "--deny-tools", "read_query"]), "");
    assert_eq!(listed(site.serve("", &["--tools", "list_directory,*_data"])), "");
    assert_eq!(listed(site.serve("[plugins.files]\nenabled = false", &[])), "query_data");
}

#[test]
fn they_reach_no_further_than_the_older_tools_were_let() {
    let site = Site::new();
    assert_eq!(site.reach("", &[]), "read-a query-a write-a read-b query-b write-b");
    assert_eq!(site.reach("", &["--deny-tools", "read_query,write_file"]), "read-a read-b");
    assert_eq!(site.reach("", &["--deny-tools", "read_text_file"]), "query-a query-b");
    let narrowed = "[plugins.files]\nread = ['a']\n[plugins.sql]\ndatabases = ['b']\n";
    assert_eq!(site.reach(narrowed, &[]), "read-a write-a query-b");
    assert_eq!(
        site.reach(&format!("{narrowed}[plugins.tables]\nprefix = ''"), &[]),
        "read-a write-a query-b"
    );

    let arguments = json!({ "query": "select * from t", "database": "a", "path": "out.csv" });
    assert_has(
        site.serve(narrowed, &[]).call("export_query", arguments).error(),
        &["no database named `a`"],
    );
}

#[test]
fn naming_a_tool_or_granting_its_plugin_lifts_that() {
    let site = Site::new();
    let everything = "read-a query-a write-a read-b query-b write-b";
    assert_eq!(site.reach("", &["--tools", &ALL.replace(' ', ",")]), everything);
    let granting = |grant: &str| {
        site.reach(&format!("[plugins.files]\nenabled = false\n[plugins.sql]\nenabled = false\n[plugins.tables]\n{grant}"), &[])
    };
    assert_eq!(granting("read = ['a']"), "read-a");
    assert_eq!(granting("databases = ['b']"), "query-b");
    assert_eq!(granting("read = []\nwrite = ['b']\ndatabases = ['a']"), "query-a read-b write-b");
}

#[test]
fn a_table_from_before_the_upgrade_grants_newer_tools_nothing() {
    let site = Site::new();
    let mut server = site.serve("[plugins.files]\nwrite = ['a']\ndeny-tools = ['write_file']", &[]);
    assert_lacks(server.tool_names().join(" "), &["copy_file", "delete_file", "export_query"]);
}

#[test]
fn rules_on_files_hold() {
    let mut desk = Desk::with(&["--hide", "secret*", "--protect", "kept.csv"]);
    desk.scratch.write("open.csv", "n\n1\n");
    assert_lacks(desk.read("secret.csv", "n\n4242\n").error(), &["4242"]);
    assert_eq!(desk.rows("select n from '*.csv'"), json!([[1]]));
    for name in ["kept.csv", "secret2.csv"] {
        desk.export("select 1", name).error();
        assert!(!desk.scratch.exists(name));
    }
}
