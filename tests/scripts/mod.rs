//! `run_script`, and the import behind it.

mod changes;
mod command;
mod confirm;
mod dry_runs;
mod guards;
mod jobs;
mod limits;
mod python;
mod whole;

use crate::support::*;
use std::collections::BTreeMap;
use std::path::Path;

/// A writable mount, with a history and an audit log of its own beside it.
struct Site {
    scratch: Scratch,
    mount: String,
}

impl Site {
    fn new() -> Self {
        let scratch = Scratch::new();
        Self { mount: scratch.mkdir("mount"), scratch }
    }

    fn with(files: &[(&str, &str)]) -> Self {
        let site = Self::new();
        files.iter().for_each(|(name, text)| drop(site.write(name, text)));
        site
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        self.scratch.write(&format!("mount/{name}"), contents)
    }

    #[track_caller]
    fn text(&self, name: &str) -> String {
        self.scratch.text(&format!("mount/{name}"))
    }

    #[track_caller]
    fn names(&self, folder: &str) -> Vec<String> {
        self.scratch.names(&format!("mount/{folder}"))
    }

    fn command(&self, args: &[&str]) -> std::process::Command {
        let mut command = enclos(args);
        command.env("XDG_STATE_HOME", self.scratch.path("state"));
        command
    }

    fn serve(&self, flags: &[&str]) -> Server {
        self.serve_to(json!({}), &[&["--rw", &self.mount], flags].concat())
    }

    fn serve_to(&self, capabilities: Value, flags: &[&str]) -> Server {
        let mut command = self.command(&["serve", "--audit", &self.scratch.path("audit.jsonl")]);
        Server::launch(command.args(flags), Era::Handshake, capabilities)
    }

    /// The mount is `site`, and `tables` follow it in the file.
    fn configure(&self, tables: &str) -> String {
        let start = "version = 1\n[mounts.site]\npath = 'mount'\nwrite = true\n";
        self.scratch.write("enclos.toml", format!("{start}{tables}"))
    }

    /// With the two guests that have no checks: one that calls tools, and one for it to call.
    /// `keys` go in the first one's table.
    fn serve_guests(&self, keys: &str, flags: &[&str]) -> Server {
        let config = self.configure(&format!(
            "[plugins.hazards]\npath = '{}'\nwrite = ['site']\n[plugins.caller]\npath = '{}'\n{keys}",
            guest("guest-hazards"),
            guest("guest-caller"),
        ));
        self.serve_to(json!({ "roots": {} }), &[&["--config", &config], flags].concat())
    }

    fn serve_caller(&self, flags: &[&str]) -> Server {
        self.serve_guests("call-tools = true\nwrite = ['site']\n", flags)
    }

    fn history(&self) -> Vec<Value> {
        let mut command = self.command(&["history", "--json", "--rw", &self.mount]);
        serde_json::from_str(&Finished::of(&mut command).ok()).unwrap()
    }

    fn audit(&self) -> Vec<Value> {
        let log = self.scratch.text("audit.jsonl");
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Each path in the mount, with a file's contents and time.
    fn tree(&self) -> BTreeMap<String, Option<(Vec<u8>, std::time::SystemTime)>> {
        let (mut tree, mut folders) = (BTreeMap::new(), vec![Path::new(&self.mount).to_owned()]);
        while let Some(folder) = folders.pop() {
            for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                let modified = path.metadata().unwrap().modified().unwrap();
                let file = std::fs::read(&path).ok().map(|bytes| (bytes, modified));
                folders.extend(file.is_none().then(|| path.clone()));
                tree.insert(path.display().to_string(), file);
            }
        }
        tree
    }
}

impl Server {
    #[track_caller]
    fn script(&mut self, code: &str) -> Reply {
        self.call("run_script", json!({ "code": code }))
    }

    #[track_caller]
    fn dry_run(&mut self, code: &str) -> Reply {
        self.call("run_script", json!({ "code": code, "dryRun": true }))
    }

    /// One call from the guest with no checks: `{"ok"}` or `{"error"}`.
    #[track_caller]
    fn relay(&mut self, tool: &str, arguments: Value) -> Value {
        self.call("relay", json!({ "calls": [inner(tool, arguments)] })).json()[0].take()
    }
}

fn inner(tool: &str, arguments: Value) -> Value {
    json!({ "tool": tool, "arguments": arguments })
}

/// File operations by the other guest with no checks.
fn steps(steps: &[&[&str]]) -> Value {
    inner("as_writer", json!({ "steps": steps, "strict": true }))
}

#[track_caller]
fn error_of(outcome: &Value) -> &str {
    outcome["error"].as_str().unwrap_or_else(|| panic!("the call succeeded: {outcome}"))
}
