//! Copies what a call can see, as a run of creations that is kept only if all of them land.

use super::StagedFile;
use super::confirm::Proposal;
use super::gate::{Change, Gate};
use crate::mounts::error::Result;
use crate::mounts::{Access, Denial, Error, paths};
use crate::os::fs::{self as os, Kind, Stat};
use crate::os::paths::to_system;
use std::io::{self, Read};

/// Between two pieces the copy notices a deadline or a cancellation.
const PIECE_BYTES: u64 = 64 << 20;

struct Item {
    source: String,
    destination: String,
    stat: Stat,
}

impl Access {
    /// Gives the links and special files that it left out.
    pub fn copy(&self, source: &str, destination: &str) -> Result<Vec<String>> {
        let from = self.view.resolve(source, true)?;
        let kind = from.visible()?;
        let to = self.view.target(destination, true, kind)?;
        if to.missing_parents.is_empty() {
            to.nearest.changeable(kind)?;
        }
        match kind {
            _ if to.nearest.stat.is_some() => return Err(os::Error::EXISTS.into()),
            Kind::Directory if paths::is_within(&to.path, &from.path) => {
                return Err(Error::Other("a directory cannot be copied into itself".into()));
            }
            Kind::File | Kind::Directory => {}
            _ => return Err(Denial::Special.into()),
        }

        // All is judged and charged first, so that a refusal comes before any copying.
        let top = Item { stat: from.existing()?, source: from.path, destination: to.path };
        let (mut items, mut left_out, mut next) = (vec![top], Vec::new(), 0);
        while let Some(Item { source, destination, stat }) = items.get(next) {
            next += 1;
            if stat.kind != Kind::Directory {
                continue;
            }
            let (source, destination) = (source.clone(), destination.clone());
            for (name, kind) in self.list(&source)?.next_batch(self.allowance.names_left() + 1)? {
                let [source, destination] =
                    [&source, &destination].map(|top| paths::join(top, &name));
                if matches!(kind, Kind::File | Kind::Directory) {
                    let may_create = to.nearest.judge.may_create_below(&destination, kind);
                    may_create.map_err(|error| {
                        Error::Other(format!("{}: {error}", to_system(&destination)))
                    })?;
                    items.push(Item { stat: self.view.stat(&source, false)?, source, destination });
                } else {
                    left_out.push(source);
                }
                self.allowance.require_names(items.len() + left_out.len())?;
            }
        }
        let files = items.iter().filter(|item| item.stat.kind == Kind::File);
        self.allowance.charge(files.map(|item| item.stat.size).sum())?;

        let mut gate = self.gate()?;
        let made = to.missing_parents.iter().chain(items.iter().map(|item| &item.destination));
        gate.confirm(|| Proposal::to_create(made.map(String::as_str)))?;
        gate.all_or_nothing(|gate| {
            gate.make_directories(&to.missing_parents)?;
            items.iter().try_for_each(|item| gate.copy_item(item))
        })?;
        Ok(left_out)
    }
}

impl Gate<'_> {
    fn copy_item(&mut self, Item { source, destination, stat }: &Item) -> Result<()> {
        self.require_open()?;
        let mode = stat.mode & 0o777;
        if stat.kind == Kind::Directory {
            // Its owner must be able to fill it.
            let mode = mode | 0o700;
            return self.apply(Change::MakeDirectory { path: destination, mode, attributes: None });
        }
        if self.access.changes.is_rehearsing() {
            return self.apply(Change::Create { path: destination });
        }
        let original = self.view.resolve_plain(source.clone())?.open()?;
        if Stat::of(&original)?.id != stat.id {
            return Err(Error::Conflict);
        }
        let directory = self.resolve(destination, false)?.parent;
        let mut file = StagedFile::new(self.access, directory, destination.clone(), mode)?;
        // No more than was charged, should the file be growing.
        let mut left = stat.size;
        while let copied @ 1.. =
            io::copy(&mut (&original).take(left.min(PIECE_BYTES)), &mut file.handle())?
        {
            left -= copied;
            self.require_open()?;
        }
        self.state.has_unsynced_files = true;
        self.apply(Change::Put { file: &mut file, overwrite: false })
    }
}
