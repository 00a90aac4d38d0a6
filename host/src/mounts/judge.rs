//! Applies the rules to paths that hold no link before their last name. Touches no file.

use super::{Denial, Mount, View, changes, paths};
use crate::os::fs::Kind;

/// The rules in force for paths that are reached through one mount.
pub struct Judge<'a> {
    view: &'a View,
    pub through: &'a Mount,
    writable: bool,
}

impl View {
    pub(super) fn judge_of(&self, path: &str) -> Result<Judge<'_>, Denial> {
        let (place, through) = self.holder(path).ok_or(Denial::Outside)?;
        if let Some(missing) = &place.missing {
            return Err(Denial::Missing(missing.clone()));
        }
        Ok(Judge { view: self, through, writable: place.writable })
    }
}

impl<'a> Judge<'a> {
    /// Whether the last name of `path` may be seen. Its parents must have been judged.
    pub fn may_see(&self, path: &str, kind: Kind) -> Result<(), Denial> {
        let folded = paths::fold(path);
        self.may_see_folded(&folded, kind)?;
        match self.missing_extension(&folded) {
            Some(allowed) if !matches!(kind, Kind::Directory | Kind::Symlink) => {
                Err(Denial::Unlisted { allowed, exists: true })
            }
            _ => Ok(()),
        }
    }

    /// Whether every directory between the mount and `path` may be seen.
    pub fn may_see_parents(&self, path: &str) -> Result<(), Denial> {
        let folded = paths::fold(path);
        self.parents(&folded).try_for_each(|parent| self.may_see_folded(parent, Kind::Directory))
    }

    /// Gives the answer for a missing file that an existing one would have got.
    pub fn may_miss(&self, path: &str) -> Result<(), Denial> {
        let folded = paths::fold(path);
        self.may_see_folded(&folded, Kind::Symlink)?;
        let unlisted = |allowed| Err(Denial::Unlisted { allowed, exists: false });
        self.missing_extension(&folded).map_or(Ok(()), unlisted)
    }

    /// Whether something of `kind` at `path` may be created, changed or removed.
    pub fn may_change(&self, path: &str, kind: Kind) -> Result<(), Denial> {
        self.may_see(path, kind).map_err(|denial| match denial {
            Denial::Unlisted { allowed, .. } => Denial::Extension(allowed),
            other => other,
        })?;
        let folded = paths::fold(path);
        let depth = self.through.folded_path.len();
        let read_only_inside =
            |(mount, _): (&Mount, _)| mount.folded_path.len() > depth && !mount.spec.writable;
        if !self.writable || self.holders(&folded).any(read_only_inside) {
            return Err(Denial::ReadOnly);
        }
        if self.protects(path, kind) {
            return Err(Denial::Protected);
        }
        Ok(())
    }

    /// Whether `path` may be moved, removed or replaced, beyond `may_change`.
    pub fn may_displace(&self, path: &str) -> Result<(), Denial> {
        let is_place = self.view.leads_to_place(path);
        if is_place || self.through.reserved.pins(&paths::fold(path)) {
            Err(Denial::Pinned)
        } else {
            Ok(())
        }
    }

    pub fn protects(&self, path: &str, kind: Kind) -> bool {
        let folded = paths::fold(path);
        let matches = |path, kind| self.matches(|mount| &mount.protect, path, kind);
        self.through.reserved.protects(&folded)
            || matches(&folded, kind)
            || self.parents(&folded).any(|parent| matches(parent, Kind::Directory))
    }

    /// The extensions that `path` would need, if it has none of them.
    pub fn missing_extension(&self, folded: &str) -> Option<String> {
        let has = |extension: &String| {
            folded.strip_suffix(extension).is_some_and(|stem| stem.ends_with('.'))
        };
        let depth = self.through.folded_path.len();
        let binding = self.holders(folded).filter(|(mount, _)| mount.folded_path.len() >= depth);
        let mut lists = binding.map(|(mount, _)| &mount.spec.extensions);
        let unmet = lists.find(|list| !list.is_empty() && !list.iter().any(has))?;
        Some(format!(".{}", unmet.join(", .")))
    }

    fn may_see_folded(&self, folded: &str, kind: Kind) -> Result<(), Denial> {
        let hidden = self.through.reserved.hides(folded)
            || paths::last_name(folded).starts_with(changes::NAME_PREFIX)
            || self.matches(|mount| &mount.hide, folded, kind);
        if hidden { Err(Denial::Hidden) } else { Ok(()) }
    }

    /// The patterns of every mount that holds the path apply, inner and outer, but only to names
    /// below `through`: mounting a directory is asking to see it.
    fn matches(&self, patterns: fn(&Mount) -> &super::Patterns, folded: &str, kind: Kind) -> bool {
        folded != self.through.folded_path
            && self.holders(folded).filter(|(_, relative)| !relative.is_empty()).any(
                |(mount, relative)| {
                    let matches =
                        |as_directory| patterns(mount).matches(folded, relative, as_directory);
                    match kind {
                        Kind::Directory => matches(true),
                        // A link may stand for either.
                        Kind::Symlink => matches(true) || matches(false),
                        _ => matches(false),
                    }
                },
            )
    }

    /// All of the operator's mounts that hold the path, in this call's view or not.
    fn holders<'p>(&self, folded: &'p str) -> impl Iterator<Item = (&'a Mount, &'p str)> {
        let mounts = self.view.mounts.iter();
        mounts.filter_map(move |mount| Some((mount, paths::below(folded, &mount.folded_path)?)))
    }

    fn parents<'p>(&self, folded: &'p str) -> impl Iterator<Item = &'p str> {
        let depth = self.through.folded_path.len();
        let ends = (depth + 1..folded.len()).filter(|end| folded.as_bytes()[*end] == b'/');
        ends.map(move |end| &folded[..end])
    }
}
