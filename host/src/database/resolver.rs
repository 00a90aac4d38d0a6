//! Looks up a server's name, each time in a new process, which sees the resolver's files as they are.

use super::workers::{self, Confinement};
use crate::os::confine::{Right, Rule};
use crate::os::worker::Launcher;
use std::ffi::OsStr;
use std::io::{self, Write};
use std::net::{IpAddr, ToSocketAddrs};

pub const WORKER_COMMAND: &str = "__resolver";

const DNS_PORT: u16 = 53;
const MAX_ANSWER_BYTES: usize = 16 << 10;

type Answer = Result<Vec<IpAddr>, String>;

pub enum Resolver {
    Fixed(IpAddr),
    ByName(Launcher),
}

impl Resolver {
    pub fn new(host: &str, landlock: bool) -> anyhow::Result<Self> {
        Ok(match host.parse() {
            Ok(ip) => Self::Fixed(ip),
            Err(_) => Self::ByName(workers::launcher(WORKER_COMMAND, &[host.as_ref()], landlock)?),
        })
    }

    pub fn worker_rule(&self) -> Option<Rule> {
        matches!(self, Self::ByName(_)).then(rule)
    }

    pub async fn addresses(&self) -> io::Result<Vec<IpAddr>> {
        let worker = match self {
            Self::Fixed(ip) => return Ok(vec![*ip]),
            Self::ByName(launcher) => launcher.launch()?,
        };
        let mut answer = Vec::with_capacity(MAX_ANSWER_BYTES);
        loop {
            match worker.try_read(&mut answer) {
                Ok(0) => break,
                Ok(_) => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    worker.readable().await?
                }
                Err(error) => return Err(error),
            }
        }
        let answer: Answer = postcard::from_bytes(&answer)
            .unwrap_or_else(|_| Err("the lookup of its name stopped unexpectedly".into()));
        answer.map_err(io::Error::other)
    }
}

/// The system's resolver loads modules of its own choosing, which read what they like.
fn rule() -> Rule {
    Rule {
        right: Right::Read,
        path: "/".into(),
        why: "to look up its host, for which they may use DNS too",
    }
}

pub fn run_worker(host: &OsStr, confinement: Confinement) -> io::Result<()> {
    confinement.apply([rule()], &[DNS_PORT]);
    let answer: Answer = match (&*host.to_string_lossy(), 0).to_socket_addrs() {
        Ok(addresses) => Ok(addresses.map(|address| address.ip()).collect()),
        Err(error) => Err(error.to_string()),
    };
    let mut output = io::stdout();
    output.write_all(&postcard::to_stdvec(&answer).map_err(io::Error::other)?)?;
    output.flush()
}
