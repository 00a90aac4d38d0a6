//! Gives out ids and keeps the history within its limits, for all the servers that share it.

use super::{Error, Header, History, ids};
use crate::os::fs::{self as os, Stat, Time};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// The file is rewritten in place, so its size is fixed.
const LEDGER_BYTES: usize = 128;

/// It spares each change a look at every entry. It is never synced: a stale one only prunes late.
#[derive(Default, Serialize, Deserialize)]
struct Ledger {
    next_id: u64,
    /// The size of all the entries, and what running calls have reserved.
    bytes: u64,
    /// When it is next worth looking for entries that have expired.
    next_expiry: Option<Time>,
}

impl History {
    fn with_ledger<T>(
        &self,
        work: impl FnOnce(&mut Ledger) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut options = os::private_options();
        let file = options.read(true).write(true).create(true).open(self.folder.join("ledger"))?;
        os::lock(&file)?;
        let stored = serde_json::from_slice(&os::read_at(&file, 0, LEDGER_BYTES)?);
        let mut ledger = stored.unwrap_or_else(|_| self.recount());
        let result = work(&mut ledger);
        let text = serde_json::to_string(&ledger).unwrap_or_default();
        os::write_at(&file, 0, format!("{text:LEDGER_BYTES$}").as_bytes())?;
        result
    }

    fn recount(&self) -> Ledger {
        let all = [ids(&self.folder), ids(&self.folder.join("open"))].concat();
        let mut ledger =
            Ledger { next_id: all.iter().max().map_or(1, |id| id + 1), ..Ledger::default() };
        self.prune(&mut ledger, 0);
        ledger
    }

    /// A new entry's id, and its file, locked.
    pub(super) fn create_entry(&self, expires: Time) -> Result<(u64, File), Error> {
        // The operator may have erased the history while this server ran.
        if !self.folder.join("open").exists() {
            os::create_private_directory(&self.folder.join("open"))?;
        }
        self.with_ledger(|ledger| {
            self.prune_expired(ledger);
            ledger.next_expiry = Some(ledger.next_expiry.map_or(expires, |next| next.min(expires)));
            loop {
                let id = ledger.next_id;
                ledger.next_id += 1;
                if self.log(id, false).exists() {
                    continue;
                }
                let mut options = os::private_options();
                match options.read(true).write(true).create_new(true).open(self.log(id, true)) {
                    Ok(file) => return Ok(os::lock(&file).map(|()| (id, file))?),
                    Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                    Err(error) => return Err(error.into()),
                }
            }
        })
    }

    /// `unused` is what the caller has reserved before and not yet written.
    pub(super) fn take_space(&self, bytes: u64, unused: u64) -> Result<(), Error> {
        let max_bytes = self.spec.max_bytes();
        let fits = |ledger: &Ledger| {
            let foreign = self.foreign_bytes.lock().unwrap_or(0);
            ledger.bytes.saturating_sub(foreign) + bytes <= max_bytes
        };
        self.with_ledger(|ledger| {
            if !fits(ledger) {
                // A tenth more goes, so that a full history is not gone through at every change.
                self.prune(ledger, bytes + unused + max_bytes / 10);
                ledger.bytes += unused;
            }
            if !fits(ledger) {
                return Err(Error::Full(max_bytes));
            }
            ledger.bytes += bytes;
            Ok(())
        })
    }

    pub(super) fn return_space(&self, bytes: u64) {
        let _ = self.with_ledger(|ledger| {
            ledger.bytes = ledger.bytes.saturating_sub(bytes);
            Ok(())
        });
    }

    /// Erases what has expired, for a server that may change nothing for days.
    pub fn tidy(&self) {
        if self.folder.join("ledger").exists() {
            let _ = self.with_ledger(|ledger| {
                self.prune_expired(ledger);
                Ok(())
            });
        }
    }

    fn prune_expired(&self, ledger: &mut Ledger) {
        let has_new_age = self.spec.max_age.is_some() && self.foreign_bytes.lock().is_none();
        if has_new_age || ledger.next_expiry.is_some_and(|next| next <= SystemTime::now().into()) {
            self.prune(ledger, 0);
        }
    }

    /// Erases what has expired, then the oldest entries until `free` more bytes fit.
    fn prune(&self, ledger: &mut Ledger, free: u64) {
        let (mut own, mut foreign) = (0, 0);
        for id in ids(&self.folder.join("open")) {
            let is_stale = |stat: Stat| !stat.modified.is_within(Duration::from_secs(3600));
            match self.read(id, true) {
                Ok(entry) if self.has_expired(&entry.header) && entry.try_lock() => {
                    self.erase(id, true)
                }
                // Its server was killed before it wrote anything.
                _ if self.size(id, true) == 0
                    && Stat::at(self.log(id, true)).is_ok_and(is_stale) =>
                {
                    self.erase(id, true)
                }
                _ => own += self.size(id, true),
            }
        }
        let (mut is_full, mut next_expiry) = (false, None);
        let spared = self.spared.lock().clone();
        own += spared.iter().map(|id| self.size(*id, false)).sum::<u64>();
        for id in ids(&self.folder).into_iter().filter(|id| !spared.contains(id)) {
            let size = self.size(id, false);
            // What cannot be read may be a newer enclos's.
            let Ok(entry) = self.read(id, false) else { continue };
            let is_own = self.may_prune(&entry.header);
            is_full |= is_own && own + size + free > self.spec.max_bytes();
            if (self.has_expired(&entry.header) || (is_own && is_full)) && entry.try_lock() {
                self.erase(id, false);
                continue;
            }
            *(if is_own { &mut own } else { &mut foreign }) += size;
            next_expiry = next_expiry.into_iter().chain([entry.header.expires]).min();
        }
        *self.foreign_bytes.lock() = Some(foreign);
        let soonest = Time::from(SystemTime::now() + self.spec.max_age() / 100);
        ledger.bytes = own + foreign;
        ledger.next_expiry = next_expiry.map(|next| next.max(soonest));
    }

    fn size(&self, id: u64, is_open: bool) -> u64 {
        let saved = fs::read_dir(self.saved_files(id)).into_iter().flatten().flatten();
        let paths = saved.map(|file| file.path()).chain([self.log(id, is_open)]);
        paths.filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum()
    }

    /// A small limit on one project must not cost another its history. It does apply to the earlier
    /// entries of the mounts that it was given for.
    fn may_prune(&self, header: &Header) -> bool {
        header.max_bytes <= self.spec.max_bytes()
            || (self.spec.max_bytes.is_some() && self.is_in_own_mount(header))
    }

    pub(super) fn has_expired(&self, header: &Header) -> bool {
        let is_too_old = |age| self.is_in_own_mount(header) && !header.time.is_within(age);
        header.expires <= SystemTime::now().into() || self.spec.max_age.is_some_and(is_too_old)
    }

    fn is_in_own_mount(&self, header: &Header) -> bool {
        self.mounts.iter().any(|mount| Path::new(&header.path).starts_with(mount))
    }
}
