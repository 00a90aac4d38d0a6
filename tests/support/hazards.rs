//! Drives the guest that has no checks of its own.

use super::{Era, Server, Value, enclos, guest, json};
use std::process::Command;

/// `enclos serve ARGS` with that guest as its only plugin.
pub fn hazards_command(args: &[&str]) -> Command {
    let mut command = enclos(&["serve", "--no-builtins", "--rw-plugin", &guest("guest-hazards")]);
    command.args(args);
    command
}

pub fn hazards(args: &[&str]) -> Server {
    Server::launch(&mut hazards_command(args), Era::Handshake, json!({}))
}

impl Server {
    /// One file operation by the guest's tool `tool`; relative paths start at its first mount.
    #[track_caller]
    pub fn step_as(&mut self, tool: &str, step: &[&str]) -> Result<String, String> {
        let reply = self.call(tool, json!({ "steps": [step], "strict": true }));
        if reply.is_error() {
            Err(reply.text())
        } else {
            Ok(reply.json()[0]["ok"].as_str().unwrap().into())
        }
    }

    /// Several in one call. Gives what each gave, or `error: ` and why it failed.
    #[track_caller]
    pub fn steps_as(&mut self, tool: &str, steps: &[&[&str]]) -> Vec<String> {
        let outcomes = self.call(tool, json!({ "steps": steps })).json();
        let text = |outcome: &Value| match outcome["ok"].as_str() {
            Some(text) => text.into(),
            None => format!("error: {}", outcome["error"].as_str().unwrap()),
        };
        outcomes.as_array().unwrap().iter().map(text).collect()
    }

    #[track_caller]
    pub fn allows(&mut self, step: &[&str]) -> String {
        match self.step_as("as_writer", step) {
            Ok(text) => text,
            Err(error) => panic!("{step:?} failed: {error}"),
        }
    }

    /// The step must fail, with an error that holds `reason`.
    #[track_caller]
    pub fn denies(&mut self, step: &[&str], reason: &str) {
        match self.step_as("as_writer", step) {
            Ok(text) => panic!("{step:?} gave {text:?}"),
            Err(error) => {
                assert!(error.contains(reason), "{step:?} failed, but not for {reason:?}: {error}")
            }
        }
    }

    /// Starts a call that reports progress once it runs, and waits for that.
    pub fn begin_and_see_running(&mut self, tool: &str, arguments: Value) -> u64 {
        let id = self.send("tools/call", json!({ "name": tool, "arguments": arguments, "_meta": { "progressToken": fastrand::u32(..) } }));
        self.message(|message| message["method"] == "notifications/progress");
        id
    }
}
