//! Just enough of an HTTP client to send exactly the bytes that a test means to.

use crate::support::*;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::time::Duration;

pub const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Site {
    pub process: Server,
    pub address: String,
}

impl Site {
    /// A server on a free port, with the conformance plugin alone.
    pub fn command(more: &[&str]) -> Command {
        let mut command =
            enclos(&["serve", "--http", "127.0.0.1:0", "--no-builtins", "--timeout", "5m"]);
        command.args(["--plugin", &guest("guest-conformance")]).args(more);
        command
    }

    pub fn start(more: &[&str]) -> Self {
        Self::launch(&mut Self::command(more))
    }

    pub fn launch(command: &mut Command) -> Self {
        let process = Server::spawn(command, Era::Stateless, json!({}));
        let mut address = None;
        eventually(TIMEOUT, "the server listens", || {
            let log = process.stderr();
            assert_lacks(&log, &["error:"]);
            address = log
                .split_once("listening on http://")
                .map(|(_, rest)| rest.split('/').next().unwrap().to_owned());
            address.is_some()
        });
        let site = Self { process, address: address.unwrap() };
        eventually(TIMEOUT, "the server is ready", || {
            site.send(&Request::get("/healthz")).status == 200
        });
        site
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        stream
    }

    /// Returns once the response's head has come.
    pub fn send(&self, request: &Request) -> Response {
        let mut stream = self.connect();
        stream.write_all(&request.bytes()).unwrap();
        Response::from(stream)
    }

    /// Shakes hands in the `initialize` era, and gives the session's id.
    pub fn open_session(&self) -> String {
        self.open(&Request::initialize())
    }

    pub fn open(&self, initialize: &Request) -> String {
        let mut response = self.send(initialize);
        assert_has(&initialize.body, &[response.result()["protocolVersion"].as_str().unwrap()]);
        let session = response.header("mcp-session-id").unwrap().to_owned();
        let initialized =
            Request::in_session(&session, json!({ "method": "notifications/initialized" }));
        assert_eq!(self.send(&initialized).status, 202);
        session
    }

    /// Returns once a call that lasts `ms` is running in its plugin.
    pub fn begin_waiting(&self, session: Option<&str>, ms: u64) -> Response {
        let params =
            json!({ "name": "wait", "arguments": { "ms": ms }, "_meta": { "progressToken": 1 } });
        let mut response = self.send(&match session {
            Some(session) => Request::in_session(
                session,
                json!({ "id": 7, "method": "tools/call", "params": params }),
            ),
            None => Request::stateless("tools/call", params),
        });
        assert_eq!(response.message().unwrap()["params"]["message"], "begun");
        response
    }
}

#[derive(Clone)]
pub struct Request {
    line: String,
    headers: Vec<(String, String)>,
    pub body: String,
}

impl Request {
    pub fn bare(method: &str, path: &str) -> Self {
        let request = Self {
            line: format!("{method} {path} HTTP/1.1"),
            headers: Vec::new(),
            body: String::new(),
        };
        request.with("Host", "localhost").with("Accept", "application/json, text/event-stream")
    }

    pub fn get(path: &str) -> Self {
        Self::bare("GET", path)
    }

    pub fn post(body: String) -> Self {
        let request = Self::bare("POST", "/mcp").with("Content-Length", &body.len().to_string());
        Self { body, ..request.with("Content-Type", "application/json") }
    }

    fn message(mut message: Value) -> Self {
        message["jsonrpc"] = "2.0".into();
        Self::post(message.to_string())
    }

    pub fn initialize() -> Self {
        Self::initialize_as("2025-11-25", json!({}))
    }

    pub fn initialize_as(version: &str, capabilities: Value) -> Self {
        let params = json!({ "protocolVersion": version, "capabilities": capabilities, "clientInfo": { "name": "test", "version": "1" } });
        Self::message(json!({ "id": 1, "method": "initialize", "params": params }))
    }

    pub fn in_session(session: &str, message: Value) -> Self {
        Self::message(message)
            .with("Mcp-Session-Id", session)
            .with("Mcp-Protocol-Version", "2025-11-25")
    }

    pub fn stateless(method: &str, params: Value) -> Self {
        Self::stateless_as(method, params, json!({}))
    }

    pub fn stateless_as(method: &str, mut params: Value, capabilities: Value) -> Self {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = capabilities;
        let request = Self::message(json!({ "id": 1, "method": method, "params": params }));
        let request = request.with("Mcp-Protocol-Version", "2026-07-28").with("Mcp-Method", method);
        params["name"]
            .as_str()
            .into_iter()
            .fold(request, |request, name| request.with("Mcp-Name", name))
    }

    /// A call whose text starts with "This is a simple".
    pub fn simple_call() -> Self {
        Self::stateless("tools/call", json!({ "name": "test_simple_text" }))
    }

    pub fn at(self, path: &str) -> Self {
        Self { line: self.line.replace("/mcp", path), ..self }
    }

    pub fn without(mut self, name: &str) -> Self {
        self.headers.retain(|(other, _)| other != name);
        self
    }

    pub fn with(self, name: &str, value: &str) -> Self {
        let mut request = self.without(name);
        request.headers.push((name.into(), value.into()));
        request
    }

    pub fn bytes(&self) -> Vec<u8> {
        let headers = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n"));
        format!("{}\r\n{}\r\n{}", self.line, String::from_iter(headers), self.body).into()
    }
}

/// Dropping it closes the connection.
pub struct Response {
    pub status: u16,
    head: Vec<String>,
    stream: BufReader<TcpStream>,
    unparsed: Vec<u8>,
}

impl From<TcpStream> for Response {
    fn from(stream: TcpStream) -> Self {
        let mut stream = BufReader::new(stream);
        let lines = stream.by_ref().lines().map(Result::unwrap);
        let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
        let status = head.first().expect("a response").split(' ').nth(1).unwrap().parse().unwrap();
        Self { status, head, stream, unparsed: Vec::new() }
    }
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    /// A body that is not a stream.
    pub fn text(&mut self) -> String {
        let length = self.header("content-length").unwrap().parse().unwrap();
        std::io::read_to_string(self.stream.by_ref().take(length)).unwrap()
    }

    /// The next JSON-RPC message, or `None` at the clean end of an event stream.
    pub fn message(&mut self) -> Option<Value> {
        if self.header("content-type") != Some("text/event-stream") {
            return Some(serde_json::from_str(&self.text()).unwrap());
        }
        loop {
            while let Some(end) = self.unparsed.iter().position(|byte| *byte == b'\n') {
                let line = String::from_utf8(self.unparsed.drain(..=end).collect()).unwrap();
                if let Some(data) =
                    line.strip_prefix("data:").filter(|data| !data.trim().is_empty())
                {
                    return Some(serde_json::from_str(data).unwrap());
                }
            }
            if !self.read_chunk() {
                return None;
            }
        }
    }

    /// An event stream as it was sent, to its end.
    pub fn events(&mut self) -> String {
        while self.read_chunk() {}
        String::from_utf8(std::mem::take(&mut self.unparsed)).unwrap()
    }

    /// False for the last.
    fn read_chunk(&mut self) -> bool {
        let mut size = String::new();
        self.stream.read_line(&mut size).unwrap();
        let size = usize::from_str_radix(size.trim(), 16).expect("the stream was cut off");
        let mut chunk = vec![0; size + "\r\n".len()];
        self.stream.read_exact(&mut chunk).unwrap();
        self.unparsed.extend(&chunk[..size]);
        size > 0
    }

    #[track_caller]
    pub fn result(&mut self) -> Value {
        let status = self.status;
        assert_eq!(status, 200, "{}", self.text());
        let mut message = self.message().unwrap();
        assert!(message.get("result").is_some(), "{message}");
        message["result"].take()
    }

    /// The text of a successful call.
    #[track_caller]
    pub fn ok(&mut self) -> String {
        Reply(self.result()).ok()
    }
}
