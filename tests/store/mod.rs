//! The store's guards, tried by a guest that has no checks of its own.

mod caches;
mod statements;

use crate::support::*;
use std::path::PathBuf;

/// A mount with one file, a database, and a compile cache of its own.
struct Site {
    scratch: Scratch,
    source: String,
}

impl Site {
    fn new() -> Self {
        let scratch = Scratch::new();
        scratch.sqlite("shop.db", "create table clients(name); insert into clients values ('Ada')");
        Self { source: scratch.write("mount/data/sales.csv", "old"), scratch }
    }

    fn command(&self, verb: &str, keys: &str, flags: &[&str]) -> std::process::Command {
        let plugin = json!(guest("guest-store"));
        let text = format!(
            "version = 1\nroots = true\n[mounts.mount]\npath = 'mount'\n[databases.shop]\nurl = 'shop.db'\n\
             [plugins.keeper]\npath = {plugin}\n{keys}"
        );
        let config = self.scratch.write("enclos.toml", text);
        let mut command = enclos(&[verb, "--config", &config, "--no-builtins"]);
        command.args(flags).env("XDG_CACHE_HOME", self.scratch.path("cache"));
        command
    }

    fn serve(&self, flags: &[&str]) -> Server {
        self.serve_with(GRANTED, flags, json!({}))
    }

    fn serve_with(&self, keys: &str, flags: &[&str], capabilities: Value) -> Server {
        Server::launch(&mut self.command("serve", keys, flags), BOTH_ERAS[0], capabilities)
    }

    /// Puts a table in the cache of the source.
    fn fill(&self, server: &mut Server) {
        let attach = ["attach", "c", "rows", &self.source];
        let fill = ["execute", "create table c.t as select 'kept' as word"];
        assert_eq!(steps(server, &[&attach, &fill])[0], "true");
    }

    fn is_filled(&self, server: &mut Server) -> bool {
        let attach = ["attach", "c", "rows", &self.source];
        steps(server, &[&attach, &["query", "select word from c.t"]])[1] == KEPT
    }

    /// Every file in the store.
    fn files(&self) -> Vec<PathBuf> {
        let entries = |folder: PathBuf| {
            folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path())
        };
        entries(self.scratch.path("cache/enclos/store").into()).flat_map(entries).collect()
    }
}

const GRANTED: &str = "read = ['mount']\ndatabases = ['shop']\nstore = true";
const KEPT: &str = r#"[[Text("kept")]]"#;

fn steps(server: &mut Server, steps: &[&[&str]]) -> Vec<String> {
    outcomes(server.call("with_store", json!({ "steps": steps })))
}

fn outcomes(reply: Reply) -> Vec<String> {
    serde_json::from_value(reply.json()["outcomes"].take()).unwrap()
}
