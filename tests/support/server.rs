//! A plain JSON-RPC client for `enclos serve` on stdio.

use super::{enclos, make_paths_portable, with_portable_paths};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

/// Long enough for an unoptimised build to compile a large plugin.
const PATIENCE: Duration = Duration::from_secs(300);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Era {
    /// 2025-11-25, which starts with `initialize`.
    Handshake,
    /// 2026-07-28, where each request describes its client.
    Stateless,
}

pub const BOTH_ERAS: [Era; 2] = [Era::Handshake, Era::Stateless];

pub struct Server {
    pub era: Era,
    /// The result of `initialize` or `server/discover`.
    pub greeting: Value,
    capabilities: Value,
    child: Child,
    stdin: Option<ChildStdin>,
    incoming: mpsc::Receiver<String>,
    unclaimed: Vec<Value>,
    stderr: Arc<Mutex<String>>,
    last_id: u64,
}

impl Server {
    /// Starts `enclos serve ARGS` and shakes hands.
    pub fn start(args: &[&str]) -> Self {
        Self::start_in(Era::Handshake, args)
    }

    pub fn start_in(era: Era, args: &[&str]) -> Self {
        Self::launch(enclos(&["serve"]).args(args), era, json!({}))
    }

    pub fn launch(command: &mut Command, era: Era, capabilities: Value) -> Self {
        let mut server = Self::spawn(command, era, capabilities);
        server.greeting = match era {
            Era::Stateless => server.result("server/discover", json!({})),
            Era::Handshake => server.initialize("2025-11-25"),
        };
        server
    }

    /// Starts the process and says nothing to it.
    pub fn spawn(command: &mut Command, era: Era, capabilities: Value) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (sender, incoming) = mpsc::channel();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        std::thread::spawn(move || lines.try_for_each(|line| sender.send(line.unwrap())));
        let stderr = Arc::new(Mutex::new(String::new()));
        let (log, lines) = (stderr.clone(), BufReader::new(child.stderr.take().unwrap()).lines());
        std::thread::spawn(move || {
            lines.for_each(|line| log.lock().unwrap().push_str(&(line.unwrap() + "\n")));
        });
        let (stdin, greeting, unclaimed) = (child.stdin.take(), Value::Null, Vec::new());
        Self { era, greeting, capabilities, child, stdin, incoming, unclaimed, stderr, last_id: 0 }
    }

    pub fn initialize(&mut self, version: &str) -> Value {
        let client = json!({ "name": "test", "version": "1" });
        let params = json!({ "protocolVersion": version, "capabilities": self.capabilities, "clientInfo": client });
        let result = self.result("initialize", params);
        self.notify("notifications/initialized", json!({}));
        result
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// The log so far.
    pub fn stderr(&self) -> String {
        with_portable_paths(&self.stderr.lock().unwrap())
    }

    #[track_caller]
    pub fn write(&mut self, bytes: &[u8]) {
        if let Err(error) = self.stdin.as_mut().unwrap().write_all(bytes) {
            panic!("{error}; the log is:\n{}", self.stderr());
        }
    }

    pub fn write_message(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write(format!("{message}\n").as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write_message(json!({ "method": method, "params": params }));
    }

    /// Sends a request and gives its id, without waiting.
    pub fn send(&mut self, method: &str, mut params: Value) -> u64 {
        if self.era == Era::Stateless {
            let meta = &mut params["_meta"];
            meta["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
            meta["io.modelcontextprotocol/clientInfo"] = json!({ "name": "test", "version": "1" });
            meta["io.modelcontextprotocol/clientCapabilities"] = self.capabilities.clone();
        }
        self.last_id += 1;
        self.write_message(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    /// The first message that fits, among those received and those to come.
    #[track_caller]
    pub fn message(&mut self, fits: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unclaimed.iter().position(&fits) {
            return self.unclaimed.remove(index);
        }
        loop {
            let Ok(line) = self.incoming.recv_timeout(PATIENCE) else {
                std::thread::sleep(Duration::from_millis(100));
                panic!("the server did not answer; its log is:\n{}", self.stderr());
            };
            let mut message = serde_json::from_str(&line).expect("stdout holds only JSON-RPC");
            make_paths_portable(&mut message);
            if fits(&message) {
                return message;
            }
            self.unclaimed.push(message);
        }
    }

    /// Takes the messages that were passed over while waiting for others.
    pub fn take_unclaimed(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.unclaimed)
    }

    /// The whole response to a request.
    #[track_caller]
    pub fn response(&mut self, id: u64) -> Value {
        self.message(|message| message["id"] == id && message.get("method").is_none())
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.response(id)
    }

    /// The result of a request that must succeed.
    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.request(method, params);
        assert!(response.get("result").is_some(), "{response}");
        response["result"].take()
    }

    #[track_caller]
    pub fn tools(&mut self) -> Vec<Value> {
        self.result("tools/list", json!({}))["tools"].as_array().unwrap().clone()
    }

    #[track_caller]
    pub fn tool_names(&mut self) -> Vec<String> {
        self.tools().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
    }

    /// Starts a call and gives its id, for `reply` or `cancel`.
    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    #[track_caller]
    pub fn reply(&mut self, id: u64) -> Reply {
        let mut response = self.response(id);
        assert!(response.get("result").is_some(), "{response}");
        Reply(response["result"].take())
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let id = self.begin(tool, arguments);
        self.reply(id)
    }

    pub fn cancel(&mut self, id: u64) {
        self.notify("notifications/cancelled", json!({ "requestId": id }));
    }

    /// Closes stdin and waits for the exit.
    pub fn close(&mut self) -> ExitStatus {
        self.stdin = None;
        self.child.wait().unwrap()
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

/// The result of a `tools/call`.
#[derive(Debug)]
pub struct Reply(pub Value);

impl Reply {
    pub fn is_error(&self) -> bool {
        self.0["isError"] == true
    }

    /// The text blocks, one to a line.
    pub fn text(&self) -> String {
        let blocks = self.0["content"].as_array().unwrap();
        Vec::from_iter(blocks.iter().filter_map(|block| block["text"].as_str())).join("\n")
    }

    /// The text of a success.
    #[track_caller]
    pub fn ok(&self) -> String {
        assert!(!self.is_error(), "the call failed: {}", self.text());
        self.text()
    }

    /// The text of a tool error.
    #[track_caller]
    pub fn error(&self) -> String {
        assert!(self.is_error(), "the call succeeded: {}", self.text());
        self.text()
    }

    /// The text of a success, parsed.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }
}
