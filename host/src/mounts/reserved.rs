//! The host's own files, which no mount exposes whatever its rules.

use super::{copies, paths};
use crate::os::paths::to_guest;
use std::path::{Path, PathBuf};

/// As many as Linux follows.
pub const MAX_LINKS: usize = 40;

/// All paths are folded and have no link before their last name.
#[derive(Debug, Default, Clone)]
pub struct Reserved {
    hidden: Vec<String>,
    /// Those of `hidden` whose backups and rotated copies are hidden too.
    copied: Vec<String>,
    protected: Vec<String>,
    /// These and their parents stay where they are.
    pinned: Vec<String>,
}

impl Reserved {
    /// Hides a file or a directory, which need not exist.
    pub fn hide(&mut self, path: &Path) {
        let place = self.pin(path);
        self.hidden.push(place);
    }

    pub fn hide_with_copies(&mut self, path: &Path) {
        self.hide(path);
        self.copied.extend(self.hidden.last().cloned());
    }

    pub fn protect(&mut self, path: &Path) {
        let place = self.pin(path);
        self.protected.push(place);
    }

    /// Pins where `path` leads and every link on its way: with one of those replaced, the next
    /// start would load something else. Gives the place.
    pub(super) fn pin(&mut self, path: &Path) -> String {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let mut links_left = MAX_LINKS;
        let place = key(&as_stored(&self.follow(PathBuf::new(), &path, &mut links_left)));
        self.pinned.push(place.clone());
        place
    }

    fn follow(&mut self, mut here: PathBuf, path: &Path, links_left: &mut usize) -> PathBuf {
        for component in path.components() {
            match component.as_os_str().to_str() {
                Some(".") => continue,
                Some("..") => {
                    self.pinned.push(key(&here));
                    here.pop();
                    continue;
                }
                _ => here.push(component),
            }
            if let (Ok(target), 1..) = (here.read_link(), *links_left) {
                *links_left -= 1;
                let name = here.file_name().unwrap_or_default().to_owned();
                here.pop();
                self.pinned.push(key(&as_stored(&here).join(name)));
                here = self.follow(here, &target, links_left);
            }
        }
        here
    }

    /// Only what lies in or around `root`, so that judging a name costs little.
    pub(super) fn touching(&self, root: &str) -> Self {
        let keep = |places: &[String]| {
            let touches =
                |place: &&String| paths::is_within(place, root) || paths::is_within(root, place);
            places.iter().filter(touches).cloned().collect()
        };
        Self {
            hidden: keep(&self.hidden),
            copied: keep(&self.copied),
            protected: keep(&self.protected),
            pinned: keep(&self.pinned),
        }
    }

    pub(super) fn hidden(&self) -> &[String] {
        &self.hidden
    }

    pub(super) fn hides(&self, folded: &str) -> bool {
        self.hidden.iter().any(|place| paths::is_within(folded, place))
            || self.copied.iter().any(|place| {
                paths::parent(place) == paths::parent(folded)
                    && copies::is_copy_of(paths::last_name(folded), paths::last_name(place))
            })
    }

    pub(super) fn protects(&self, folded: &str) -> bool {
        self.protected.iter().any(|place| place == folded)
    }

    pub(super) fn pins(&self, folded: &str) -> bool {
        self.pinned.iter().any(|place| paths::is_within(place, folded))
    }
}

/// `path` may not exist yet, and on Windows may hold 8.3 names.
pub fn as_stored(path: &Path) -> PathBuf {
    let real = |known: &Path| {
        let rest = path.strip_prefix(known).ok()?;
        Some(PathBuf::from_iter(known.canonicalize().ok()?.components().chain(rest.components())))
    };
    path.ancestors().find_map(real).unwrap_or_else(|| path.into())
}

fn key(path: &Path) -> String {
    paths::fold(&to_guest(&path.to_string_lossy())).into_owned()
}
