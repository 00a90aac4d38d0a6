//! What every test needs: the executable, a client for it, scratch folders and guests.
#![allow(dead_code, unused_imports)]

mod guests;
mod hazards;
mod scratch;
mod server;
mod system;

pub use guests::{constant_component, guest};
pub use hazards::{hazards, hazards_command};
pub use scratch::Scratch;
pub use serde_json::{Value, json};
pub use server::{BOTH_ERAS, Era, Reply, Server};
pub use system::*;

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// The repository's root.
pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// The executable, with a compile cache and a history that all tests share.
pub fn enclos(args: &[&str]) -> Command {
    // Another build, such as the static one or that for Arm.
    let other = std::env::var_os("ENCLOS_UNDER_TEST");
    let mut command = Command::new(portable(other.unwrap_or(env!("CARGO_BIN_EXE_enclos").into())));
    command
        .args(args)
        .env("XDG_CACHE_HOME", portable(concat!(env!("CARGO_TARGET_TMPDIR"), "/cache")));
    command.env("XDG_STATE_HOME", portable(concat!(env!("CARGO_TARGET_TMPDIR"), "/state")));
    command.env_remove("RUST_BACKTRACE").env_remove("ENCLOS_TOKEN");
    command
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn of(command: &mut Command) -> Self {
        let output = command.stdin(Stdio::null()).output().unwrap();
        Self {
            code: output.status.code(),
            stdout: with_portable_paths(&String::from_utf8_lossy(&output.stdout)),
            stderr: with_portable_paths(&String::from_utf8_lossy(&output.stderr)),
        }
    }

    /// The standard output of a success.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}\n{}", self.stdout, self.stderr);
        self.stdout
    }

    /// The message of a start-up error.
    #[track_caller]
    pub fn refused(self) -> String {
        assert_eq!((self.code, &*self.stdout), (Some(2), ""), "{}", self.stderr);
        self.stderr
    }
}

/// Runs `enclos ARGS` to its end.
pub fn run(args: &[&str]) -> Finished {
    Finished::of(&mut enclos(args))
}

#[track_caller]
pub fn assert_has(text: impl AsRef<str>, parts: &[&str]) {
    let text = text.as_ref();
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: impl AsRef<str>, parts: &[&str]) {
    let text = text.as_ref();
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}

/// Waits until `condition` holds, and fails after `limit`.
#[track_caller]
pub fn eventually(limit: Duration, what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < limit, "not within {limit:?}: {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
