//! The directories that the operator granted, and every rule on them.
//!
//! One invariant holds throughout: a path is first resolved to one without links, that path is
//! judged, and the operation then acts on (parent handle, last name) without following links.

mod access;
mod beneath;
mod change;
mod error;
mod file;
mod judge;
mod listing;
mod locality;
mod paths;
mod patterns;
mod read;
mod read_ahead;
mod rename;
mod reserved;
mod resolve;
mod spellings;
mod staged;
mod view;
pub mod wasi;

pub use access::{Access, Denied, Metadata};
pub use error::{Denial, Error};
pub use listing::Listing;
pub use patterns::{DEFAULT_HIDE, DEFAULT_PROTECT, check_pattern};
pub use reserved::Reserved;
pub use spellings::meant_instead;
pub use staged::StagedFile;
pub use view::{Place, View};

use anyhow::{Context, Result};
use patterns::Patterns;
use std::{os::fd::OwnedFd, sync::Arc};

/// A mount as the operator described it.
#[derive(Debug, Clone)]
pub struct Spec {
    pub name: String,
    /// Absolute and without links.
    pub path: String,
    /// Absolute, but as typed.
    pub typed_path: String,
    pub writable: bool,
    /// In lower case, without the dot. Empty admits all.
    pub extensions: Vec<String>,
    pub hide: Vec<String>,
    pub protect: Vec<String>,
}

pub struct Mount {
    pub spec: Spec,
    handle: OwnedFd,
    folded_path: String,
    is_local: bool,
    hide: Patterns,
    protect: Patterns,
    /// The part of the host's own files that touches this mount.
    reserved: Reserved,
}

pub struct Mounts {
    all: Vec<Mount>,
    /// Held while names are judged and changed, so that one call cannot slip a file into a
    /// directory whose move another call has just had approved.
    changing_names: parking_lot::Mutex<()>,
}

impl Mounts {
    /// Opens each directory, once and for all.
    pub fn open(specs: &[Spec], mut reserved: Reserved) -> Result<Arc<Self>> {
        for spec in specs {
            reserved.pin(spec.typed_path.as_ref());
        }
        let file_systems = locality::FileSystems::read();
        let open = |spec: &Spec| {
            let handle = beneath::open_mount(&spec.path)
                .with_context(|| format!("cannot open the directory {}", spec.path))?;
            let folded_path = paths::fold(&spec.path).into_owned();
            Ok(Mount {
                spec: spec.clone(),
                handle,
                is_local: file_systems.are_local(&spec.path),
                hide: Patterns::new(&spec.hide, spec)?,
                protect: Patterns::new(&spec.protect, spec)?,
                reserved: reserved.touching(&folded_path),
                folded_path,
            })
        };
        let all = specs.iter().map(open).collect::<Result<_>>()?;
        Ok(Arc::new(Self { all, changing_names: parking_lot::Mutex::new(()) }))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Mount> {
        self.all.iter()
    }
}

#[derive(Default)]
pub struct ChangeSet;
