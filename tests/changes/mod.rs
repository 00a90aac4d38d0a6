//! Changes to mounts, their history and their undoing, by the guest that has no checks of its own.

mod attributes;
mod commands;
mod concurrency;
#[cfg(target_os = "linux")]
mod crashes;
mod grants;
mod limits;
mod meddling;
mod property;
mod undo;

use crate::support::*;
use std::collections::BTreeMap;
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

/// A mount, and beside it a history of its own.
struct Site {
    scratch: Scratch,
    mount: String,
}

/// For each path, its mode, a file's time, and its contents or its link's text.
type Tree = BTreeMap<String, (u32, Option<std::time::SystemTime>, Vec<u8>)>;

impl Site {
    fn new() -> Self {
        let scratch = Scratch::new();
        Self { mount: scratch.mkdir("mount"), scratch }
    }

    fn path(&self, relative: &str) -> String {
        format!("{}/{relative}", self.mount)
    }

    fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> String {
        self.scratch.write(&format!("mount/{relative}"), contents)
    }

    #[track_caller]
    fn text(&self, relative: &str) -> String {
        self.scratch.text(&format!("mount/{relative}"))
    }

    /// `enclos ARGS`, with this history and no mount.
    fn bare(&self, args: &[&str]) -> Command {
        let mut command = enclos(args);
        command.env("XDG_STATE_HOME", self.scratch.path("state"));
        command
    }

    fn run(&self, args: &[&str]) -> Finished {
        Finished::of(self.bare(args).args(["--rw", &self.mount]))
    }

    fn serve(&self, flags: &[&str]) -> Server {
        let mut command = self.bare(&["serve", "--no-builtins", "--rw", &self.mount]);
        command.args(["--rw-plugin", &guest("guest-hazards")]).args(flags);
        Server::launch(&mut command, Era::Handshake, json!({}))
    }

    fn history(&self) -> Vec<Value> {
        serde_json::from_str(&self.run(&["history", "--json"]).ok()).unwrap()
    }

    /// The error of an undo that must be refused, having changed nothing.
    #[track_caller]
    fn refused_undo(&self, args: &[&str]) -> String {
        let before = self.tree();
        let finished = self.run(&[&["undo"], args].concat());
        assert_eq!((finished.code, self.tree()), (Some(1), before), "{}", finished.stdout);
        finished.stderr
    }

    fn tree(&self) -> Tree {
        tree_of(&self.mount)
    }

    /// All the files of the history.
    fn stored(&self) -> Tree {
        tree_of(&self.scratch.path("state/enclos/history"))
    }
}

fn tree_of(root: &str) -> Tree {
    let (mut tree, mut pending) = (Tree::new(), vec![Path::new(root).to_owned()]);
    while let Some(directory) = pending.pop() {
        for path in std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
            let metadata = path.symlink_metadata().unwrap();
            let (time, contents) = match path.read_link() {
                Ok(target) => (None, target.into_os_string().into_encoded_bytes()),
                _ if metadata.is_file() => {
                    (metadata.modified().ok(), std::fs::read(&path).unwrap())
                }
                _ => Default::default(),
            };
            let relative = path.strip_prefix(root).unwrap().to_str().unwrap();
            tree.insert(
                relative.replace(std::path::MAIN_SEPARATOR, "/"),
                (mode_of(&metadata), time, contents),
            );
            pending.extend(metadata.is_dir().then_some(path));
        }
    }
    tree
}

/// One call that makes all these steps, and stops at the first error.
#[track_caller]
fn play(server: &mut Server, steps: Value) -> Reply {
    server.call("as_writer", json!({ "steps": steps, "strict": true }))
}

/// A folder on a file system other than the scratch folders'.
#[cfg(target_os = "linux")]
fn elsewhere() -> tempfile::TempDir {
    let folder = tempfile::tempdir_in("/dev/shm").unwrap();
    assert_ne!(
        folder.path().metadata().unwrap().dev(),
        std::env::temp_dir().metadata().unwrap().dev()
    );
    folder
}
