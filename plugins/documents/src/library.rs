//! Finds the documents under a path.

use crate::{deadline::Deadline, extract};
use enclos_sdk::files::{self, Info, Kind};
use enclos_sdk::{Result, paths, paths::Walk};

/// How many entries pass between two looks at the clock.
const ENTRIES_PER_CHECK: usize = 256;

pub struct Document {
    pub path: String,
    pub file: Info,
}

pub enum Step {
    Document(Document),
    /// A directory or a document that does not open.
    Failure(files::Error),
    /// Time ran out among other files. A later call can start at this path.
    OutOfTime(String),
}

/// The documents in one file, one directory or all mounts, in name order.
pub struct Library {
    /// The absolute path; empty for all mounts.
    pub root: String,
    only: Option<Document>,
    walk: Option<Walk>,
    deadline: Deadline,
}

impl Library {
    pub fn open(typed: Option<&str>, deadline: Deadline) -> Result<Self> {
        let Some(typed) = typed.filter(|typed| !matches!(*typed, "" | ".")) else {
            let walk = Some(Walk::mounts());
            return Ok(Self { root: String::new(), only: None, walk, deadline });
        };
        let (root, file) = paths::locate_with(typed, files::stat)?;
        let (only, walk) = match file.kind {
            Kind::Directory => (None, Some(Walk::new(&root))),
            _ => (Some(Document { path: root.clone(), file }), None),
        };
        Ok(Self { root, only, walk, deadline })
    }

    pub fn is_one_file(&self) -> bool {
        self.walk.is_none()
    }

    pub fn start_at(&mut self, path: &str) {
        self.walk = self.walk.take().map(|walk| walk.start_at(path));
    }
}

impl Iterator for Library {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        let Some(walk) = &mut self.walk else { return self.only.take().map(Step::Document) };
        for (passed, found) in (1..).zip(walk) {
            let found = match found {
                Ok(found) => found,
                Err(error) => return Some(Step::Failure(error)),
            };
            if passed % ENTRIES_PER_CHECK == 0 && self.deadline.has_passed() {
                return Some(Step::OutOfTime(found.path));
            }
            if found.kind == Kind::Directory || !is_document(found.name()) {
                continue;
            }
            match files::stat(&found.path) {
                Ok(file) if file.kind == Kind::File => {
                    return Some(Step::Document(Document { path: found.path, file }));
                }
                Ok(_) => {}
                Err(error) => return Some(Step::Failure(error)),
            }
        }
        None
    }
}

fn is_document(name: &str) -> bool {
    // Office's lock files and macOS's metadata files borrow the extension of their document.
    !name.starts_with("~$") && !name.starts_with("._") && extract::kind_by_name(name).is_some()
}
