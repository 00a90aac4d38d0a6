//! One blocking MCP client on stdio, for every server. A call's time runs from writing its request
//! to reading its reply's last byte, so the client's own JSON work is no part of it.

use crate::call::{Answer, Call};
use crate::process;
use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::{fd::OwnedFd, unix::net::UnixStream};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

static WAITING: AtomicBool = AtomicBool::new(false);
static HEARD: AtomicBool = AtomicBool::new(false);

/// Reads have no timeout, which would cost a system call each, so one thread watches over them.
pub fn give_up_on_silence() {
    const ANSWER_TIMEOUT: Duration = Duration::from_secs(180);
    thread::spawn(|| {
        loop {
            HEARD.store(false, Ordering::Relaxed);
            let was_waiting = WAITING.load(Ordering::Relaxed);
            thread::sleep(ANSWER_TIMEOUT);
            if was_waiting && !HEARD.load(Ordering::Relaxed) {
                eprintln!("Error: a server has left a call unanswered for {ANSWER_TIMEOUT:?}");
                std::process::exit(1);
            }
        }
    });
}

pub struct Client {
    child: Child,
    requests: File,
    replies: Replies,
    last_id: u64,
    spawned: Instant,
    has_database_url: bool,
}

struct Replies {
    stdout: BufReader<File>,
    stderr: File,
    line: Vec<u8>,
    /// When the latest one had been read whole.
    arrived: Instant,
}

impl Client {
    /// Starts a server and shakes hands with it.
    pub fn start(mut command: Command, sockets: bool) -> Result<Self> {
        let is_url = |argument: &OsStr| {
            ["postgres://", "mysql://", "mariadb://"]
                .iter()
                .any(|scheme| argument.to_string_lossy().contains(scheme))
        };
        let has_database_url = command.get_args().any(is_url);
        let ((stdin, requests), (replies, stdout)) = (channel(sockets)?, channel(sockets)?);
        let stderr = tempfile::tempfile()?;
        command.stdin(stdin).stdout(stdout).stderr(stderr.try_clone()?);
        let spawned = Instant::now();
        let child =
            command.spawn().with_context(|| format!("cannot start {:?}", command.get_program()))?;
        // It holds the server's ends, which would hide the server's exit.
        drop(command);

        let stdout = BufReader::with_capacity(64 << 10, replies.into());
        let replies = Replies { stdout, stderr, line: Vec::new(), arrived: spawned };
        let mut client = Self {
            child,
            requests: requests.into(),
            replies,
            last_id: 0,
            spawned,
            has_database_url,
        };
        let about = json!({ "name": "enclos-bench", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": about });
        client.request("initialize", &hello)?;
        client
            .requests
            .write_all(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n")?;
        Ok(client)
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn spawn_to_latest_reply(&self) -> Duration {
        self.replies.arrived - self.spawned
    }

    pub fn tool_names(&mut self) -> Result<Vec<String>> {
        let (reply, _) = self.request("tools/list", &json!({}))?;
        let tools = reply["result"]["tools"].as_array().context("tools/list gave no tools")?;
        Ok(tools.iter().filter_map(|tool| Some(tool["name"].as_str()?.into())).collect())
    }

    /// Makes a call, follows its cursors, checks the whole answer, and gives the time of all pages.
    pub fn call(&mut self, call: &Call) -> Result<Duration> {
        let (mut params, mut whole, mut time) = (params(call), Answer::default(), Duration::ZERO);
        loop {
            let (reply, taken) = self.request("tools/call", &params)?;
            let mut page = Answer::of(&reply)?;
            let cursor = page.take_cursor();
            whole = Answer { text: whole.text + &page.text, is_error: page.is_error };
            time += taken;
            match cursor {
                Some(cursor) => params["arguments"]["cursor"] = cursor.into(),
                None => return call.check(&whole).map(|()| time),
            }
        }
    }

    /// Like [`call`](Self::call), but it follows no cursor.
    pub fn call_for_one_page(&mut self, call: &Call) -> Result<Duration> {
        let (reply, time) = self.request("tools/call", &params(call))?;
        call.check(&Answer::of(&reply)?).map(|()| time)
    }

    /// The first page of an answer, checked.
    pub fn text(&mut self, call: &Call) -> Result<String> {
        let answer = Answer::of(&self.request("tools/call", &params(call))?.0)?;
        call.check(&answer).map(|()| answer.text)
    }

    /// Keeps `in_flight` calls unanswered until all are made. Their requests must fit in a pipe.
    pub fn call_overlapping(&mut self, calls: &[Call], in_flight: usize) -> Result<Duration> {
        let (lines, mut unanswered) = self.number(calls);
        let (mut lines, started) = (lines.iter(), Instant::now());
        for line in lines.by_ref().take(in_flight) {
            self.requests.write_all(line.as_bytes())?;
        }
        while !unanswered.is_empty() {
            self.replies.check_next(&mut unanswered)?;
            if let Some(line) = lines.next() {
                self.requests.write_all(line.as_bytes())?;
            }
        }
        Ok(started.elapsed())
    }

    /// Sends all the calls in one write.
    pub fn call_at_once(&mut self, calls: &[Call]) -> Result<Duration> {
        let (lines, mut unanswered) = self.number(calls);
        let (mut requests, lines, started) =
            (self.requests.try_clone()?, lines.concat(), Instant::now());
        let writer = thread::spawn(move || requests.write_all(lines.as_bytes()));
        while !unanswered.is_empty() {
            self.replies.check_next(&mut unanswered)?;
        }
        writer.join().expect("writing does not panic")?;
        Ok(started.elapsed())
    }

    /// Ends the server, once it is seen to have kept to stdio, or to its database server.
    pub fn finish(self) -> Result<()> {
        if self.has_database_url { Ok(()) } else { process::require_no_network(self.pid()) }
    }

    fn request(&mut self, method: &str, params: &Value) -> Result<(Value, Duration)> {
        let line = self.next_line(method, params);
        let sent = Instant::now();
        self.requests.write_all(line.as_bytes()).map_err(|_| self.replies.ended())?;
        let reply = self.replies.next()?;
        ensure!(reply["id"] == self.last_id && reply["result"].is_object(), "{method} got {reply}");
        Ok((reply, self.replies.arrived - sent))
    }

    fn next_line(&mut self, method: &str, params: &Value) -> String {
        self.last_id += 1;
        format!(
            "{}\n",
            json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params })
        )
    }

    /// The calls' requests, and the calls by their ids.
    fn number<'a>(&mut self, calls: &'a [Call]) -> (Vec<String>, HashMap<u64, &'a Call>) {
        calls
            .iter()
            .map(|call| (self.next_line("tools/call", &params(call)), (self.last_id, call)))
            .unzip()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Replies {
    /// The next message that is not a notification.
    fn next(&mut self) -> Result<Value> {
        loop {
            self.line.clear();
            WAITING.store(true, Ordering::Relaxed);
            let length = self.stdout.read_until(b'\n', &mut self.line);
            self.arrived = Instant::now();
            WAITING.store(false, Ordering::Relaxed);
            if !matches!(length, Ok(1..)) {
                return Err(self.ended());
            }
            let message: Value = serde_json::from_slice(&self.line).with_context(|| {
                format!("not JSON: {:.2000}", String::from_utf8_lossy(&self.line))
            })?;
            if message.get("id").is_some() {
                HEARD.store(true, Ordering::Relaxed);
                return Ok(message);
            }
        }
    }

    fn check_next(&mut self, unanswered: &mut HashMap<u64, &Call>) -> Result<()> {
        let reply = self.next()?;
        let call = reply["id"].as_u64().and_then(|id| unanswered.remove(&id));
        call.with_context(|| format!("no call was waiting for {reply}"))?
            .check(&Answer::of(&reply)?)
    }

    fn ended(&mut self) -> anyhow::Error {
        let mut log = String::new();
        let _ = self.stderr.rewind().and_then(|()| self.stderr.read_to_string(&mut log));
        anyhow!(
            "the server ended. Its stderr:\n{}",
            &log[log.floor_char_boundary(log.len().saturating_sub(4000))..]
        )
    }
}

fn params(call: &Call) -> Value {
    json!({ "name": call.tool, "arguments": call.arguments })
}

/// The end to read, and the end to write.
fn channel(sockets: bool) -> io::Result<(OwnedFd, OwnedFd)> {
    match sockets {
        true => UnixStream::pair().map(|(reader, writer)| (reader.into(), writer.into())),
        false => io::pipe().map(|(reader, writer)| (reader.into(), writer.into())),
    }
}
