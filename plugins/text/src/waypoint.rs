//! A place in a walk, for a cursor that must stay much shorter than a page however long the path.

use crate::cursor::checksum;
use enclos_sdk::paths::{self, Walk};
use enclos_sdk::{Context, Result, context};
use serde::{Deserialize, Serialize, Serializer};

/// A path from the walk's root. A long one is encoded as its start, and a checksum of the whole.
#[derive(Clone, Default, Deserialize)]
pub struct Waypoint(String, Option<u32>);

impl Waypoint {
    /// `root` is empty for a walk of every mount.
    pub fn new(root: &str, path: &str) -> Self {
        Self(paths::relative_to(path, root).unwrap_or_default().into(), None)
    }

    /// The absolute path to start at.
    pub fn path(&self, root: &str) -> Result<String> {
        let start = paths::join(root, &self.0);
        let Some(sum) = self.1 else { return Ok(start) };
        let walk = if root.is_empty() { Walk::mounts() } else { Walk::new(root) };
        let paths = walk.start_at(&start).flatten().map(|found| found.path);
        paths
            .skip_while(|path| !path.starts_with(&start))
            .take_while(|path| path.starts_with(&start))
            .find(|path| checksum(Self::new(root, path).0.bytes()) == sum)
            .context("the file at `cursor` has gone: leave `cursor` out to start again")
    }
}

impl Serialize for Waypoint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(path, sum) = self;
        let start = &path[..path.floor_char_boundary(context::page_bytes() / 8)];
        let sum = sum.or_else(|| (start.len() < path.len()).then(|| checksum(path.bytes())));
        (start, sum).serialize(serializer)
    }
}
