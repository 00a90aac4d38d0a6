//! Reads the files that a guest has announced, on a second thread and under the same rules.
//!
//! That thread starts at the last file while the guest starts at the first, so neither ever waits
//! for the other, and a thread that gets no core costs nothing.

use super::{Access, LastDirectory, resolve};
use crate::os::cores;
use parking_lot::Mutex;
use std::sync::Arc;

const MAX_FILES: usize = 256;
const MAX_FILE_BYTES: usize = 64 << 10;
const MAX_HELD_BYTES: usize = 2 << 20;

/// The files that the guest has not come to, the next one last.
#[derive(Default)]
pub struct Announced(Arc<Mutex<Vec<File>>>);

struct File {
    path: String,
    contents: Option<Vec<u8>>,
}

impl Access {
    /// Gives the work for the second thread, if there is any.
    pub fn announce(&self, mut paths: Vec<String>) -> Option<impl FnOnce() + Send + use<>> {
        self.announced.forget();
        // A writer must read what it has just written.
        let has_thread = Arc::strong_count(&self.announced.0) > 1;
        if self.may_write || has_thread || paths.len() < 2 {
            return None;
        }
        let permit = cores::take_idle()?;
        paths.truncate(MAX_FILES);
        paths.retain(|path| resolve::check_length(path).is_ok());
        let files = self.announced.0.clone();
        *files.lock() = paths.into_iter().rev().map(|path| File { path, contents: None }).collect();
        let view = self.view.clone();
        Some(move || {
            let (mut index, mut held, mut last) = (0, 0, LastDirectory::default());
            let path_at = |index| files.lock().get(index).map(|file: &File| file.path.clone());
            while let Some(path) = path_at(index).filter(|_| held < MAX_HELD_BYTES) {
                let read = view.read_plain(&path, 0, MAX_FILE_BYTES, &mut last);
                let contents =
                    read.filter(|(_, size)| *size <= MAX_FILE_BYTES as u64).map(|(whole, _)| whole);
                held += contents.as_ref().map_or(0, Vec::len);
                if let Some(file) = files.lock().get_mut(index) {
                    file.contents = contents;
                }
                index += 1;
            }
            drop(permit);
        })
    }
}

impl Announced {
    /// The contents of `path`, if they are here. Files announced before it are dropped.
    pub(super) fn take(&self, path: &str) -> Option<Vec<u8>> {
        let mut waiting = self.0.lock();
        let index = waiting.iter().rposition(|file| file.path == path)?;
        waiting.drain(index..).next()?.contents
    }

    /// This also stops the second thread.
    fn forget(&self) {
        self.0.lock().clear();
    }
}

impl Drop for Announced {
    fn drop(&mut self) {
        self.forget();
    }
}
