//! The part of the mounts that one call sees.

use super::{Denial, Mount, Mounts, paths};
use crate::os;
use std::{path::PathBuf, sync::Arc};

/// A mount, or the part of it that lies in one of the client's roots.
#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    pub root: String,
    pub writable: bool,
    mount: usize,
    /// Why the mount cannot be reached, as of the call's start.
    pub(super) missing: Option<Arc<str>>,
}

#[derive(Clone)]
pub struct View {
    pub(super) mounts: Arc<Mounts>,
    places: Arc<[Place]>,
}

impl View {
    /// `grant` says of each mount whether it is in view, and if so whether for writing.
    pub fn new(mounts: &Arc<Mounts>, grant: impl Fn(&Mount) -> Option<bool>) -> Self {
        let places = mounts.iter().enumerate().filter_map(|(index, mount)| {
            let writable = grant(mount)? && mount.spec.writable;
            Some(Place { root: mount.spec.path.clone(), writable, mount: index, missing: None })
        });
        Self::of(mounts, places)
    }

    fn of(mounts: &Arc<Mounts>, candidates: impl Iterator<Item = Place>) -> Self {
        let mut places: Vec<Place> = Vec::new();
        for candidate in candidates {
            match places.iter_mut().find(|place| place.root == candidate.root) {
                None => places.push(candidate),
                Some(place) => {
                    let rank =
                        |place: &Place| (mounts.all[place.mount].spec.path.len(), place.writable);
                    if rank(&candidate) > rank(place) {
                        *place = candidate;
                    }
                }
            }
        }
        Self { mounts: mounts.clone(), places: places.into() }
    }

    /// Only what also lies inside `roots`, which have no links. This never adds anything.
    pub fn within(&self, roots: &[PathBuf]) -> Self {
        let roots =
            Vec::from_iter(roots.iter().filter_map(|root| root.to_str().map(os::paths::to_guest)));
        let roots = || roots.iter().map(|root| &**root);
        let narrow = |place: &Place| -> Vec<Place> {
            if roots().any(|root| paths::is_within(&place.root, root)) {
                return vec![place.clone()];
            }
            let inside = |root: &&str| paths::is_within(root, &place.root) && self.may_hold(root);
            roots()
                .filter(inside)
                .map(|root| Place { root: root.into(), ..place.clone() })
                .collect()
        };
        Self::of(&self.mounts, self.places.iter().flat_map(narrow))
    }

    /// Only the places that `other` holds too, writable only where it is.
    pub fn limited_to(&self, other: &Self) -> Self {
        let places = self.places.iter().filter_map(|place| {
            let (holder, _) = other.holder(&place.root)?;
            Some(Place { writable: place.writable && holder.writable, ..place.clone() })
        });
        Self { mounts: self.mounts.clone(), places: places.collect() }
    }

    /// A root in a missing mount is kept, so that the call is told what became of it.
    fn may_hold(&self, root: &str) -> bool {
        let is_missing =
            self.holder(root).is_some_and(|(_, mount)| mount.require_present().is_err());
        is_missing || self.stat(root, true).is_ok()
    }

    /// With the mounts marked that are no longer where they were. It may block, like any file operation.
    pub fn refreshed(&self) -> Self {
        let missing = |place: &Place| match self.mounts.all[place.mount].require_present() {
            Err(Denial::Missing(reason)) => Some(reason),
            _ => None,
        };
        if self.places.iter().all(|place| missing(place).is_none()) {
            return self.clone();
        }
        let places =
            self.places.iter().map(|place| Place { missing: missing(place), ..place.clone() });
        Self { mounts: self.mounts.clone(), places: places.collect() }
    }

    pub fn may_write(&self) -> bool {
        self.places.iter().any(|place| place.writable)
    }

    pub fn places(&self) -> &[Place] {
        &self.places
    }

    /// Whether a file operation may take long: a sync, a wait for another call, a remote server.
    pub fn may_block(&self) -> bool {
        self.may_write() || self.is_remote()
    }

    pub fn is_remote(&self) -> bool {
        self.places.iter().any(|place| !self.mounts.all[place.mount].is_local)
    }

    /// The innermost place that holds `path`, and its mount.
    pub(super) fn holder(&self, path: &str) -> Option<(&Place, &Mount)> {
        let holders = self.places.iter().filter(|place| paths::is_within(path, &place.root));
        let held = holders.map(|place| (place, &self.mounts.all[place.mount]));
        held.max_by_key(|(place, mount)| (mount.spec.path.len(), place.writable))
    }

    /// Whether `path` is a place or on the way to one, and so known to be a real directory.
    pub(super) fn leads_to_place(&self, path: &str) -> bool {
        self.places.iter().any(|place| paths::is_within(&place.root, path))
    }

    /// The real path of a directory on the way to a place, if `path` is another name for it.
    pub(super) fn unalias(&self, path: &str) -> Option<String> {
        self.unalias_on(path, os::paths::IGNORES_CASE, os::paths::SYSTEM_LINKS)
    }

    /// No file is looked at, since that would tell a guest what exists outside.
    pub(super) fn unalias_on(
        &self,
        path: &str,
        ignores_case: bool,
        system_links: &[(&str, &str)],
    ) -> Option<String> {
        let folded = paths::fold(path);
        let is_same = |other: &str| other == path || (ignores_case && paths::fold(other) == folded);
        let specs = self.places.iter().map(|place| &self.mounts.all[place.mount].spec);
        let typed = specs.map(|spec| (&*spec.typed_path, &*spec.path));
        let ancestors = self.places.iter().flat_map(|place| paths::ancestors(&place.root));
        let mut aliases =
            typed.chain(system_links.iter().copied()).chain(ancestors.map(|real| (real, real)));
        aliases.find(|(alias, _)| is_same(alias)).map(|(_, real)| real.into())
    }
}
