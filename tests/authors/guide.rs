//! Follows docs/plugins.md and the pages that go on from it as a reader would.
//!
//! A `console` block holds commands after `$ `, each with the output that it must give, if any.
//! An error may start with a line of `…`, for what varies. Any other block says `file=PATH`,
//! `append=PATH` or, for a diff, `edit=PATH` after its language.

use crate::support::*;
use std::io::Write;
use std::{collections::VecDeque, env, fs, path::Path, path::PathBuf, process::Command};

/// The guide's `##` headings, by the test that follows them.
pub const RUST: &[&str] = &["Rust", "Reload on rebuild", "When a plugin does not load"];
pub const PYTHON: &[&str] = &["Python"];
pub const JAVASCRIPT: &[&str] = &["JavaScript"];
pub const PLAIN: &[&str] = &["Plain components"];
pub const COMMANDS: &[&str] = &["Commands"];
pub const REGISTRY: &[&str] = &["Publishing", "Pulling", "Inspecting"];

enum Step {
    Run { command: String, output: String },
    Write { path: String, text: String, append: bool },
    Edit { path: String, old: String, new: String },
}

/// Every step, with its heading.
fn steps() -> Vec<(String, Step)> {
    let read = |name| fs::read_to_string(format!("{ROOT}/docs/{name}.md")).unwrap();
    let page = ["plugins", "languages", "sharing"].map(read).concat();
    let (mut lines, mut heading, mut steps) = (page.lines(), "", Vec::new());
    while let Some(line) = lines.next() {
        heading = line.strip_prefix("## ").unwrap_or(heading);
        let Some(label) = line.strip_prefix("```") else { continue };
        let body = lines.by_ref().take_while(|line| *line != "```");
        let text: String = body.map(|line| format!("\n{line}")).collect();
        steps.extend(block(label, &text).into_iter().map(|step| (heading.to_owned(), step)));
    }
    steps
}

/// `text` has a line break before each line.
fn block(label: &str, text: &str) -> Vec<Step> {
    let write = |path: &str, text: &str, append| {
        vec![Step::Write { path: path.into(), text: format!("{text}\n"), append }]
    };
    let run = |entry: &str| {
        let (command, output) = entry.split_once('\n').unwrap_or((entry, ""));
        Step::Run { command: command.into(), output: output.into() }
    };
    match label.split_once(' ').and_then(|(_, directive)| directive.split_once('=')) {
        Some(("file", path)) => write(path, &text[1..], false),
        Some(("append", path)) => write(path, text, true),
        Some(("edit", path)) => {
            let side =
                |sign| Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix(sign)));
            vec![Step::Edit {
                path: path.into(),
                old: side('-').join("\n"),
                new: side('+').join("\n"),
            }]
        }
        _ if label == "console" && text.starts_with("\n$ ") => {
            text.split("\n$ ").skip(1).map(run).collect()
        }
        _ => panic!("nothing would test this block of the guide:\n{label}{text}"),
    }
}

pub struct Reader {
    pub scratch: Scratch,
    /// Where the guide's `cd` has led.
    pub folder: PathBuf,
    steps: VecDeque<Step>,
}

impl Reader {
    pub fn of(headings: &[&str]) -> Self {
        let mine = steps().into_iter().filter(|(heading, _)| headings.contains(&&**heading));
        let scratch = Scratch::new();
        let folder = scratch.mkdir("work").into();
        Self { scratch, folder, steps: mine.map(|(_, step)| step).collect() }
    }

    /// Takes the steps before the next command that starts with `start`.
    pub fn follow_until(&mut self, start: &str) {
        let is_next =
            |step: &Step| matches!(step, Step::Run { command, .. } if command.starts_with(start));
        let count = self.steps.iter().position(is_next).expect("the guide has that command");
        Vec::from_iter(self.steps.drain(..count)).into_iter().for_each(|step| self.take(step));
    }

    /// Changes the text of every command.
    pub fn rewrite(&mut self, change: impl Fn(&str) -> String) {
        for step in &mut self.steps {
            if let Step::Run { command, .. } = step {
                *command = change(command);
            }
        }
    }

    pub fn finish(&mut self) {
        std::mem::take(&mut self.steps).into_iter().for_each(|step| self.take(step));
    }

    pub fn write(&self, path: &str, text: &str, append: bool) {
        let mut options = fs::File::options();
        options.create(true).write(true).append(append).truncate(!append);
        options.open(self.folder.join(path)).unwrap().write_all(text.as_bytes()).unwrap();
    }

    /// A shell with the executable on its path, and an empty compile cache at first.
    pub fn shell(&self, line: &str) -> Command {
        let executables = Path::new(env!("CARGO_BIN_EXE_enclos")).parent().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(&self.folder);
        shell.env("PATH", format!("{}:{}", executables.display(), env::var("PATH").unwrap()));
        shell.env("XDG_CACHE_HOME", self.scratch.path("cache"));
        // Dependencies are compiled once for all runs, while results land where the guide says.
        shell.env("CARGO_BUILD_BUILD_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/authors"));
        shell.env_remove("CARGO_TARGET_DIR").env_remove("RUSTFLAGS");
        shell
    }

    fn take(&mut self, step: Step) {
        let (command, output) = match step {
            Step::Write { path, text, append } => return self.write(&path, &text, append),
            Step::Edit { path, old, new } => {
                let text = fs::read_to_string(self.folder.join(&path)).unwrap();
                assert_has(&text, &[&old]);
                return self.write(&path, &text.replace(&old, &new), false);
            }
            Step::Run { command, output } => (command, output),
        };
        if let Some(folder) = command.strip_prefix("cd ") {
            return self.folder.push(folder);
        }
        let finished = Finished::of(&mut self.shell(&command));
        let is_right = match finished.code {
            Some(0) => output.is_empty() || finished.stdout.trim_end() == output,
            _ => {
                let end = output.trim_start_matches('…');
                !end.is_empty() && finished.stderr.trim_end().ends_with(end)
            }
        };
        let Finished { stdout, stderr, .. } = finished;
        assert!(is_right, "$ {command}\nexpected:\n{output}\ngot:\n{stdout}{stderr}");
    }
}

#[test]
fn every_block_of_the_guide_is_followed_by_some_test() {
    let mut headings = Vec::from_iter(steps().into_iter().map(|(heading, _)| heading));
    headings.sort();
    headings.dedup();
    let mut followed = [RUST, PYTHON, JAVASCRIPT, PLAIN, COMMANDS, REGISTRY].concat();
    followed.sort();
    assert_eq!(headings, followed);
}
