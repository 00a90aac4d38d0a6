//! The `tables` tools on files. Their use of databases is tested in `database/tables.rs`.

mod exports;
mod formats;
mod grants;
mod loading;
mod messy;
mod queries;
mod unreadable;

use crate::support::*;

/// What `SALES` and most fixtures hold.
fn sales() -> Value {
    json!({
        "columns": ["id", "name", "day", "amount", "zip", "paid"],
        "rows": [
            [1, "Zoé", "2026-01-15", 1234.5, "01234", 1],
            [2, "Lee, Ann", "2026-02-03", -20.25, "75001", 0],
            [3, "Bob", "2026-11-30", null, "10115", 1],
        ],
        "truncated": false,
    })
}

const SALES: &str = "id,name,day,amount,zip,paid
1,Zoé,2026-01-15,1234.5,01234,true
2,\"Lee, Ann\",2026-02-03,-20.25,75001,false
3,Bob,2026-11-30,,10115,true
";

/// A server with one writable folder.
struct Desk {
    scratch: Scratch,
    server: Server,
}

impl Desk {
    fn new() -> Self {
        Self::with(&[])
    }

    fn with(flags: &[&str]) -> Self {
        let scratch = Scratch::new();
        let server = Server::start(&[&["--rw", &scratch.root], flags].concat());
        Self { scratch, server }
    }

    fn add_fixture(&self, name: &str) {
        self.scratch.copy(&format!("{ROOT}/tests/tables/fixtures/{name}"), name);
    }

    fn query(&mut self, sql: &str) -> Reply {
        self.server.call("query_data", json!({ "query": sql }))
    }

    #[track_caller]
    fn rows(&mut self, sql: &str) -> Value {
        self.query(sql).json()["rows"].take()
    }

    fn all(&mut self, name: &str) -> Reply {
        self.query(&format!("select * from \"{name}\""))
    }

    /// All that a file with these contents holds.
    fn read(&mut self, name: &str, contents: impl AsRef<[u8]>) -> Reply {
        self.scratch.write(name, contents);
        self.all(name)
    }

    fn describe(&mut self, path: &str) -> Reply {
        self.server.call("describe_data", json!({ "path": path }))
    }

    fn export(&mut self, sql: &str, path: &str) -> Reply {
        self.server.call("export_query", json!({ "query": sql, "path": path }))
    }
}

/// Takes the notice out of an answer.
#[track_caller]
fn take_notice(answer: &mut Value) -> String {
    let notice = answer.as_object_mut().unwrap().remove("notice");
    notice.unwrap_or_else(|| panic!("{answer} has no notice")).as_str().unwrap().into()
}
