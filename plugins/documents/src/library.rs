//! Finds the documents under a path.

use crate::extract;
use enclos_sdk::files::{self, Info, Kind};
use enclos_sdk::{Result, paths, paths::Walk};
use enclos_text::{Clock, Deadline};

pub struct Document {
    pub path: String,
    pub file: Info,
}

pub enum Step<T = Document> {
    Document(T),
    /// A directory or a document that does not open, and why.
    Unreadable(String, String),
    /// Time ran out among other files. A later call can start at this path.
    OutOfTime(String),
}

impl<T> Step<T> {
    fn unreadable(path: String, error: &files::Error) -> Self {
        Self::Unreadable(path, paths::escape_controls(&error.message).into())
    }
}

/// The documents in one file, one directory or all mounts, in name order.
pub struct Library {
    /// The absolute path; empty for all mounts.
    pub root: String,
    only: Option<String>,
    walk: Option<Walk>,
    clock: Clock,
    /// Where to start in order to take the walk's next step again, should that step fail.
    retry_from: String,
}

impl Library {
    pub fn open(typed: Option<&str>, deadline: Deadline) -> Result<Self> {
        let retry_from = String::new();
        let Some(typed) = typed.filter(|typed| !matches!(*typed, "" | ".")) else {
            let walk = Some(Walk::mounts());
            return Ok(Self {
                root: String::new(),
                only: None,
                walk,
                retry_from,
                clock: Clock::new(deadline),
            });
        };
        let (root, file) = paths::locate_with(typed, files::stat)?;
        let (only, walk) = match file.kind {
            Kind::Directory => (None, Some(Walk::new(&root))),
            _ => (Some(root.clone()), None),
        };
        Ok(Self { root, only, walk, retry_from, clock: Clock::new(deadline) })
    }

    pub fn is_one_file(&self) -> bool {
        self.walk.is_none()
    }

    pub fn start_at(&mut self, path: &str) {
        self.retry_from = path.into();
        self.walk = self.walk.take().map(|walk| walk.start_at(path));
    }

    /// Goes by names alone, which spares a system call for each file.
    pub fn next_path(&mut self) -> Option<Step<String>> {
        let Some(walk) = &mut self.walk else { return self.only.take().map(Step::Document) };
        for found in walk {
            let found = match found {
                Ok(found) => found,
                Err(error) => return Some(Step::unreadable(self.retry_from.clone(), &error)),
            };
            if self.clock.is_short_after_entry() {
                return Some(Step::OutOfTime(found.path));
            }
            self.retry_from.clone_from(&found.path);
            if found.kind == Kind::Directory {
                continue;
            }
            // No name sorts between this and the file's own.
            self.retry_from.push('\0');
            if is_document(found.name()) {
                return Some(Step::Document(found.path));
            }
        }
        None
    }

    /// `None` for what has only the name of a document, such as a link to a directory.
    pub fn look_at(&self, path: String) -> Option<Step> {
        match files::stat(&path) {
            Ok(file) => (file.kind == Kind::File || self.is_one_file())
                .then_some(Step::Document(Document { path, file })),
            Err(error) => Some(Step::unreadable(path, &error)),
        }
    }
}

impl Iterator for Library {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        loop {
            let step = match self.next_path()? {
                Step::Document(path) => self.look_at(path),
                Step::Unreadable(path, why) => Some(Step::Unreadable(path, why)),
                Step::OutOfTime(path) => Some(Step::OutOfTime(path)),
            };
            if step.is_some() {
                return step;
            }
        }
    }
}

fn is_document(name: &str) -> bool {
    // Office's lock files and macOS's metadata files borrow the extension of their document.
    !name.starts_with("~$") && !name.starts_with("._") && extract::kind_by_name(name).is_some()
}
