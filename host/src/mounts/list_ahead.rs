//! Lists the directories that a guest's walk will come to, on other threads and under the same rules.
//!
//! They leave the nearest ones to the guest, so it never waits, and a thread that gets no core costs
//! nothing.

use super::{Access, Key, Order, Page, View, error::Result, paths, resolve};
use crate::os::{cores, fs::Kind};
use parking_lot::Mutex;
use std::collections::{BTreeMap, BTreeSet, btree_map::Entry};
use std::sync::Arc;

/// So many that a thread has nearly always finished a directory before the guest needs it.
const LEFT_TO_GUEST: usize = 3;
/// Fewer are listed before a thread has started.
const MIN_TO_START: usize = 8;
const MAX_ENTRIES: usize = 2048;
/// Of the directories to come, and again of those that have been listed.
const MAX_BYTES: usize = 1 << 20;
/// What a directory takes besides its text.
const PLACE_BYTES: usize = 128;

/// A path with a NUL for each slash, which sorts as a walk goes.
type Place = String;

/// `None` unless a walk has been announced.
#[derive(Default)]
pub struct Walk(Arc<Mutex<Option<Ahead>>>);

#[derive(Default)]
struct Ahead {
    /// What the guest listed last. All the others come after it.
    here: Place,
    to_come: BTreeSet<Place>,
    to_come_bytes: usize,
    listed: BTreeMap<Place, Page>,
    listed_bytes: usize,
}

impl Access {
    pub fn announce_walk(&self) {
        // A writer must see what it has just made, and a folder that the walk skips must not hang a thread.
        *self.walk.0.lock() = (!self.may_write && !self.view.is_remote()).then(Ahead::default);
    }

    pub fn list_sorted(
        &self,
        path: &str,
        order: Order,
        start: Option<Key>,
        limit: usize,
    ) -> Result<Page> {
        resolve::check_length(path)?;
        // A NUL in it would be taken for a slash.
        let is_step = order == Order::Bytes
            && start.is_none()
            && limit >= MAX_ENTRIES
            && !path.contains('\0');
        let take = |ahead: &mut Ahead| ahead.go_to(path.replace('/', "\0"));
        let listed = self.walk.0.lock().as_mut().filter(|_| is_step).and_then(take);
        let is_new = listed.is_none();
        let page = listed.map_or_else(|| self.view.list_sorted(path, order, start, limit), Ok)?;
        let has_work = |ahead: &mut Ahead| {
            if is_new {
                ahead.expect_directories(path, &page);
            }
            ahead.to_come.len() >= MIN_TO_START && ahead.listed_bytes < MAX_BYTES / 2
        };
        if order == Order::Bytes
            && self.walk.0.lock().as_mut().is_some_and(has_work)
            && let Some(permit) = cores::take_idle()
        {
            let (view, walk) = (self.view.clone(), self.walk.0.clone());
            tokio::task::spawn_blocking(move || {
                while list_one(&view, &walk).is_some() {}
                drop(permit);
            });
        }
        Ok(page)
    }
}

/// `None` if there is nothing to do.
fn list_one(view: &View, walk: &Mutex<Option<Ahead>>) -> Option<()> {
    let place = walk.lock().as_mut()?.claim()?;
    let path = place.replace('\0', "/");
    // The guest meets an error for itself, which puts a refusal in the audit log.
    let page = view.list_sorted(&path, Order::Bytes, None, MAX_ENTRIES).ok();
    if let Some(page) = page.filter(|page| page.kinds.len() < MAX_ENTRIES)
        && let Some(ahead) = walk.lock().as_mut().filter(|ahead| place > ahead.here)
    {
        ahead.expect_directories(&path, &page);
        if let Entry::Vacant(free) = ahead.listed.entry(place) {
            ahead.listed_bytes += weight(free.key(), &page);
            free.insert(page);
        }
    }
    Some(())
}

impl Ahead {
    /// Forgets what the walk has passed over.
    fn go_to(&mut self, place: Place) -> Option<Page> {
        if place < self.here {
            *self = Self::default();
        }
        while self.to_come.first().is_some_and(|first| *first <= place) {
            self.to_come_bytes -= PLACE_BYTES + self.to_come.pop_first()?.len();
        }
        self.here = place;
        loop {
            let (place, page) =
                self.listed.first_entry().filter(|first| *first.key() <= self.here)?.remove_entry();
            self.listed_bytes -= weight(&place, &page);
            if place == self.here {
                return Some(page);
            }
        }
    }

    fn expect_directories(&mut self, parent: &str, page: &Page) {
        let entries = page.names.split('/').zip(&page.kinds);
        for (name, _) in entries.filter(|(_, kind)| **kind == Kind::Directory) {
            let place = paths::join(parent, name).replace('/', "\0");
            let bytes = PLACE_BYTES + place.len();
            if place > self.here && self.to_come.insert(place) {
                self.to_come_bytes += bytes;
            }
            while self.to_come_bytes > MAX_BYTES
                && let Some(farthest) = self.to_come.pop_last()
            {
                self.to_come_bytes -= PLACE_BYTES + farthest.len();
            }
        }
    }

    fn claim(&mut self) -> Option<Place> {
        let has_room = self.listed_bytes < MAX_BYTES;
        let place = self.to_come.iter().nth(LEFT_TO_GUEST).filter(|_| has_room)?.clone();
        self.to_come_bytes -= PLACE_BYTES + place.len();
        self.to_come.take(&place)
    }
}

fn weight(place: &str, page: &Page) -> usize {
    PLACE_BYTES + place.len() + page.names.len() + page.kinds.len()
}

impl Drop for Walk {
    /// Stops the threads.
    fn drop(&mut self) {
        *self.0.lock() = None;
    }
}
