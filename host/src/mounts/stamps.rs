//! What a plugin's caches depend on: the view that they were made in, and their files' versions.

use super::{Access, DEFAULT_HIDE, View, error::Result};
use crate::os::fs::{self as os, Kind, Stat, Time};
use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};
use std::time::Duration;

/// File times come from a clock that ticks at least this often.
pub const KERNEL_TICK: Duration = Duration::from_millis(20);

/// Some file systems keep times so coarsely that a second change within this does not show.
pub(super) const COARSEST_TICK: Duration = Duration::from_secs(2);

/// One version of a file.
pub struct Stamp {
    /// The real path.
    pub path: String,
    pub number: u64,
    /// False while the file is so new that a further change might not show. Then `number` is one
    /// that nothing will ever match.
    pub is_settled: bool,
}

/// Whether a further change would show in a file that last changed then.
pub(super) fn is_settled(changed: Time) -> bool {
    !changed.is_within(if changed.1 == 0 { COARSEST_TICK } else { KERNEL_TICK })
}

impl Access {
    pub fn stamp(&self, path: &str) -> Result<Stamp> {
        let found = self.view.resolve(path, true)?;
        match found.visible()? {
            Kind::File => {}
            Kind::Directory => return Err(os::Error::IS_A_DIRECTORY.into()),
            _ => return Err(os::Error::NOT_FOUND.into()),
        }
        let Stat { id, size, modified, changed, .. } = found.existing()?;
        let is_settled = is_settled(changed);
        let mut hasher =
            if is_settled { DefaultHasher::new() } else { RandomState::new().build_hasher() };
        (id, size, modified.0, modified.1, changed.0, changed.1).hash(&mut hasher);
        Ok(Stamp { path: found.path, number: hasher.finish(), is_settled })
    }
}

impl View {
    /// The same text for two views only if they can read the same files. The rules of every mount
    /// count, since those of an inner one hold in the outer one too.
    pub fn reach(&self) -> String {
        let roots = Vec::from_iter(self.places().iter().map(|place| &place.root));
        let rules = self.mounts.iter().map(|mount| {
            let spec = &mount.spec;
            let defaults = spec.has_default_rules.then_some(DEFAULT_HIDE);
            (&spec.path, &spec.extensions, defaults, &spec.hide, mount.reserved.hidden())
        });
        serde_json::json!([roots, Vec::from_iter(rules)]).to_string()
    }
}
