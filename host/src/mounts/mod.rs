//! The directories that the operator granted, and every rule on them.
//!
//! One invariant holds throughout: a path is first resolved to one without links, that path is
//! judged, and the operation then acts on (parent handle, last name) without following links.

mod access;
mod changes;
mod copies;
mod defaults;
mod denied;
mod error;
mod file;
mod judge;
mod list_ahead;
mod listing;
mod matches;
mod paths;
mod patterns;
mod read;
mod read_ahead;
mod reserved;
mod resolve;
mod sorted;
mod spellings;
mod stamps;
#[cfg(test)]
mod tests;
mod view;
pub mod wasi;

pub use access::Access;
pub use changes::{ChangeSet, Confirm, Halt, Policy, Removal, Report, ScriptPolicy, StagedFile};
pub use defaults::{DEFAULT_HIDE, DEFAULT_PROTECT};
pub use denied::{Denied, as_shown};
pub use error::{Denial, Error};
pub use listing::Listing;
pub use matches::Matches;
pub use patterns::check_pattern;
pub use read::LastDirectory;
pub use reserved::{Reserved, as_stored};
pub use sorted::{Key, Order, Page};
pub use spellings::{doubt, meant_instead};
pub use stamps::{KERNEL_TICK, Stamp};
pub use view::{Place, View};

use crate::os::file_systems::FileSystems;
use crate::os::fs::{Directory, FileId, Stat};
use crate::os::paths::to_system;
use anyhow::{Context, Result};
use patterns::Patterns;
use std::{borrow::Cow, path::Path, sync::Arc};

/// A mount as the operator described it.
#[derive(Debug, Clone, Default)]
pub struct Spec {
    pub name: String,
    /// Absolute and without links. Like every path in this module, it is in a guest's form.
    pub path: String,
    /// Absolute, but as typed.
    pub typed_path: String,
    pub writable: bool,
    /// Why it cannot be opened, if it cannot. Its rules hold all the same.
    pub missing: Option<String>,
    /// In lower case, without the dot. Empty admits all.
    pub extensions: Vec<String>,
    /// Whether the default lists come before these two.
    pub has_default_rules: bool,
    pub hide: Vec<String>,
    pub protect: Vec<String>,
}

impl Spec {
    pub fn system_path(&self) -> Cow<'_, str> {
        to_system(&self.path)
    }
}

pub struct Mount {
    pub spec: Spec,
    /// `None` if it was missing at start-up.
    directory: Option<(Directory, FileId)>,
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
    writers: changes::Writers,
    sorted: sorted::Windows,
}

impl Mounts {
    /// Opens each directory, once and for all.
    pub fn open(specs: &[Spec], mut reserved: Reserved) -> Result<Arc<Self>> {
        for spec in specs {
            reserved.pin(Path::new(&*to_system(&spec.typed_path)));
        }
        let file_systems = FileSystems::read();
        let open = |spec: &Spec| {
            let open = || {
                Directory::open(&spec.path).and_then(|opened| Ok((opened.stat(".")?.id, opened)))
            };
            let directory = spec
                .missing
                .is_none()
                .then(open)
                .transpose()
                .with_context(|| format!("cannot open the directory {}", spec.system_path()))?;
            let folded_path = paths::fold(&spec.path).into_owned();
            Ok(Mount {
                spec: spec.clone(),
                directory: directory.map(|(id, directory)| (directory, id)),
                is_local: file_systems.are_local(&spec.path),
                hide: Patterns::new(&spec.hide, spec, &defaults::HIDDEN)?,
                protect: Patterns::new(&spec.protect, spec, &defaults::PROTECTED)?,
                reserved: reserved.touching(&folded_path),
                folded_path,
            })
        };
        let all = specs.iter().map(open).collect::<Result<_>>()?;
        let (changing_names, writers, sorted) = Default::default();
        Ok(Arc::new(Self { all, changing_names, writers, sorted }))
    }

    /// All that the operator granted to the server.
    pub fn whole(self: &Arc<Self>) -> View {
        View::new(self, |_| Some(true)).refreshed()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Mount> {
        self.all.iter()
    }
}

impl Mount {
    fn directory(&self) -> Result<&Directory, Denial> {
        self.directory.as_ref().map(|(directory, _)| directory).ok_or_else(|| self.missing())
    }

    /// The handle would follow the directory to wherever it was moved, and list it as empty if it
    /// was deleted. It is not opened again, as Landlock granted the old one.
    fn require_present(&self) -> Result<(), Denial> {
        match (&self.directory, Stat::at(&*self.spec.system_path())) {
            (Some((_, id)), Ok(now)) if now.id == *id => Ok(()),
            _ => Err(self.missing()),
        }
    }

    fn missing(&self) -> Denial {
        let state = match (&self.directory, Stat::at(&*self.spec.system_path()).is_ok()) {
            (None, false) => "is missing",
            (None, true) => "was missing when the server started; restart the server to use it",
            (Some(_), false) => "is missing: it has been moved or deleted",
            (Some(_), true) => {
                "has been replaced since the server started; restart the server to use the new one"
            }
        };
        Denial::Missing(format!("the directory {} {state}", self.spec.system_path()).into())
    }
}

#[cfg(test)]
impl Spec {
    /// A writable mount with the default rules.
    fn at(path: &str) -> Self {
        let (name, typed_path) = (path.into(), path.into());
        Self {
            name,
            path: path.into(),
            typed_path,
            writable: true,
            has_default_rules: true,
            ..Self::default()
        }
    }
}
