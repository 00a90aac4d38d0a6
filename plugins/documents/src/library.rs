//! Finds the documents under a path.

use crate::extract;
use enclos_sdk::files::{self, Info, Kind};
use enclos_sdk::{Result, paths, paths::Walk};
use enclos_text::{Clock, Deadline};

pub struct Document {
    pub path: String,
    pub file: Info,
}

pub enum Step {
    Document(Document),
    /// A directory or a document that does not open, and why.
    Unreadable(String, String),
    /// Time ran out among other files. A later call can start at this path.
    OutOfTime(String),
}

impl Step {
    fn unreadable(path: String, error: &files::Error) -> Self {
        Self::Unreadable(path, paths::escape_controls(&error.message).into())
    }
}

/// The documents in one file, one directory or all mounts, in name order.
pub struct Library {
    /// The absolute path; empty for all mounts.
    pub root: String,
    only: Option<Document>,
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
            _ => (Some(Document { path: root.clone(), file }), None),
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
}

impl Iterator for Library {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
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
            if !is_document(found.name()) {
                continue;
            }
            match files::stat(&found.path) {
                Ok(file) if file.kind == Kind::File => {
                    return Some(Step::Document(Document { path: found.path, file }));
                }
                Ok(_) => {}
                Err(error) => return Some(Step::unreadable(found.path, &error)),
            }
        }
        None
    }
}

fn is_document(name: &str) -> bool {
    // Office's lock files and macOS's metadata files borrow the extension of their document.
    !name.starts_with("~$") && !name.starts_with("._") && extract::kind_by_name(name).is_some()
}
