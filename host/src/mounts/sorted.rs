//! Lists a directory in order, a page at a time. A large one stays sorted between calls, or paging
//! through it would read all its names for every page.

use super::listing::MAX_QUICK_ENTRIES;
use super::{View, error::Result, paths, resolve::Resolved, stamps};
use crate::os::fs::{self as os, FileId, Kind, Time};
use parking_lot::Mutex;
use std::{sync::Arc, time::Duration};
use tokio::task::block_in_place;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

const MAX_PAGE_ENTRIES: usize = 1 << 16;
/// About 250,000 names. A larger directory is read again for each such part.
const MAX_WINDOW_BYTES: usize = if cfg!(test) { 300 } else { 24 << 20 };
/// What an entry takes besides its text.
const ENTRY_BYTES: usize = 80;
const USUAL_NAME_BYTES: usize = 24;
const USUAL_ENTRIES: usize = 16;
const MIN_KEPT_ENTRIES: usize = if cfg!(test) { 1 } else { 1000 };
const MAX_KEPT_WINDOWS: usize = 4;
const KEPT_TIME: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Bytes,
    Alphabetical,
    LargestFirst,
}

/// An entry's place in an order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    size: std::cmp::Reverse<u64>,
    plain_name: Box<str>,
    name: Box<str>,
}

impl Key {
    pub fn new(order: Order, name: String, size: impl FnOnce(&str) -> u64) -> Self {
        let letters = || name.nfd().filter(|mark| !is_combining_mark(*mark));
        let plain = (order == Order::Alphabetical).then(|| letters().flat_map(char::to_lowercase));
        Self {
            size: std::cmp::Reverse(if order == Order::LargestFirst { size(&name) } else { 0 }),
            plain_name: plain.map_or_else(Box::default, Box::from_iter),
            name: name.into(),
        }
    }

    fn bytes(&self) -> usize {
        ENTRY_BYTES + self.name.len() + self.plain_name.len()
    }
}

/// A run of one directory's entries, hidden ones too, so that any view can use it.
struct Window {
    version: Version,
    start: Option<Key>,
    entries: Vec<(Key, Kind)>,
    bytes: usize,
    /// The first that is left out, if any is.
    end: Option<Key>,
}

type Version = (FileId, Time, Time, Order);

#[derive(Default, Clone)]
pub struct Windows(Arc<Mutex<Vec<Arc<Window>>>>);

#[derive(Default)]
pub struct Page {
    /// Each is followed by a slash.
    pub names: String,
    pub kinds: Vec<Kind>,
    /// Empty unless the order is by size.
    pub sizes: Vec<u64>,
}

impl View {
    pub(super) fn list_sorted(
        &self,
        path: &str,
        order: Order,
        mut start: Option<Key>,
        limit: usize,
    ) -> Result<Page> {
        let found = self.resolve(path, true)?;
        if found.visible()? != Kind::Directory {
            return Err(os::Error::NOT_A_DIRECTORY.into());
        }
        let judge = self.judge_of(&found.path)?;
        let (limit, mut page) = (limit.min(MAX_PAGE_ENTRIES), Page::default());
        let mut path = paths::join(&found.path, "");
        let directory_length = path.len();
        loop {
            let window = self.mounts.sorted.get(&found, order, start.as_ref())?;
            let first = window.entries.partition_point(|(key, _)| Some(key) < start.as_ref());
            let expected = (window.entries.len() - first).min(limit);
            page.kinds.reserve(expected);
            page.names.reserve(expected * USUAL_NAME_BYTES);
            let mut fill = |entries: &[(Key, Kind)]| {
                let visible = entries.iter().filter(|(key, kind)| {
                    path.truncate(directory_length);
                    path.push_str(&key.name);
                    self.lists(&judge, &path, *kind)
                });
                for (key, kind) in visible.take(limit - page.kinds.len()) {
                    page.names.extend([&key.name, "/"]);
                    page.kinds.push(*kind);
                    page.sizes.extend((order == Order::LargestFirst).then_some(key.size.0));
                }
                page.kinds.len() == limit
            };
            let rest = &window.entries[first..];
            let (quick, slow) = rest.split_at(rest.len().min(MAX_QUICK_ENTRIES));
            // This thread may be the protocol's.
            let is_full = fill(quick) || (!slow.is_empty() && block_in_place(|| fill(slow)));
            start = window.end.clone().filter(|_| !is_full);
            if start.is_none() {
                return Ok(page);
            }
        }
    }
}

impl Windows {
    fn get(&self, directory: &Resolved, order: Order, start: Option<&Key>) -> Result<Arc<Window>> {
        let stat = directory.existing()?;
        let version = (stat.id, stat.modified, stat.changed, order);
        // A first page is always read anew, as not every file system keeps a directory's times.
        let serves = |window: &&Arc<Window>| {
            let is_before_end = |start| window.end.as_ref().is_none_or(|end| start < end);
            window.version == version
                && window.start.as_ref() <= start
                && start.is_some_and(is_before_end)
        };
        if let Some(window) = self.0.lock().iter().find(serves) {
            return Ok(window.clone());
        }
        let is_settled = stamps::is_settled(stat.changed);
        let window = Arc::new(Window::read(directory, version, start)?);
        if is_settled && window.entries.len() >= MIN_KEPT_ENTRIES {
            self.keep(window.clone());
        }
        Ok(window)
    }

    fn keep(&self, window: Arc<Window>) {
        let (windows, expiring) = (self.clone(), Arc::downgrade(&window));
        let mut kept = self.0.lock();
        kept.retain(|other| other.version.0 != window.version.0);
        kept.insert(0, window);
        kept.truncate(MAX_KEPT_WINDOWS);
        tokio::spawn(async move {
            tokio::time::sleep(KEPT_TIME).await;
            windows.0.lock().retain(|window| Arc::as_ptr(window) != expiring.as_ptr());
        });
    }
}

impl Window {
    fn read(found: &Resolved, version @ (.., order): Version, start: Option<&Key>) -> Result<Self> {
        let mut names = found.parent.list(found.name())?;
        let directory = (order == Order::LargestFirst).then(|| found.parent.child(found.name()));
        let directory = directory.transpose()?;
        let size =
            |name: &str| directory.iter().flat_map(|it| it.stat(name)).map(|of| of.size).sum();
        let mut window = Self {
            version,
            start: start.cloned(),
            entries: Vec::with_capacity(USUAL_ENTRIES),
            bytes: 0,
            end: None,
        };
        // True if it came to the end.
        let mut read = |max_names: usize| -> Result<bool> {
            for _ in 0..max_names {
                let Some((name, kind)) = names.next().transpose()? else {
                    window.sort();
                    return Ok(true);
                };
                if let Ok(name) = name.into_string() {
                    window.add(Key::new(order, name, size), kind);
                }
            }
            Ok(false)
        };
        if !read(MAX_QUICK_ENTRIES)? {
            block_in_place(|| read(usize::MAX))?;
        }
        Ok(window)
    }

    fn add(&mut self, key: Key, kind: Kind) {
        if Some(&key) >= self.start.as_ref() && self.end.as_ref().is_none_or(|end| key < *end) {
            self.bytes += key.bytes();
            self.entries.push((key, kind));
        }
        if self.bytes > 2 * MAX_WINDOW_BYTES {
            self.sort();
        }
    }

    fn sort(&mut self) {
        match self.version.3 {
            // The rest of their keys is the same.
            Order::Bytes => {
                self.entries.sort_unstable_by(|(left, _), (right, _)| left.name.cmp(&right.name))
            }
            _ => self.entries.sort_unstable_by(|(left, _), (right, _)| left.cmp(right)),
        }
        while self.bytes > MAX_WINDOW_BYTES
            && let Some((last, _)) = self.entries.pop()
        {
            self.bytes -= last.bytes();
            self.end = Some(last);
        }
    }
}
