//! A depth-first walk in name order, which can be resumed in a later call.

use super::syntax::{file_name, join, relative_to};
use crate::context;
use crate::files::{self, Error, Kind, Order, SortedEntry};

/// How many names of one directory are asked for at first, and at most. A page needs few.
const FIRST_WINDOW: u32 = if cfg!(test) { 3 } else { 2048 };
const MAX_WINDOW: u32 = 16 * FIRST_WINDOW;

/// A file, directory or link that a [`Walk`] came to.
#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    /// Absolute.
    pub path: String,
    pub kind: Kind,
    /// 1 for what is directly in the root.
    pub depth: usize,
    root_length: usize,
}

impl Found {
    pub fn name(&self) -> &str {
        file_name(&self.path)
    }

    /// The path from the walk's root.
    pub fn relative(&self) -> &str {
        self.path[self.root_length..].trim_start_matches('/')
    }
}

/// Everything under some directories, each directory just before its contents. Links are reported
/// and not followed. A directory that cannot be listed gives one error, and the walk goes on.
pub struct Walk {
    roots: Vec<String>,
    next_root: usize,
    levels: Vec<Level>,
    /// The directory that was last reported, which the next step goes into.
    entering: Option<String>,
    /// The names on the way to where the walk resumes, outermost last.
    resume: Vec<String>,
    max_depth: usize,
    marker: Option<&'static str>,
}

struct Level {
    path: String,
    /// Each is followed by a slash.
    names: String,
    next_name_at: usize,
    kinds: std::vec::IntoIter<Kind>,
    /// The first name of the next window.
    more_from: Option<String>,
    window: u32,
    marked: bool,
}

impl Walk {
    /// `root` is absolute, and is not itself reported.
    pub fn new(root: &str) -> Self {
        Self::over(vec![root.into()])
    }

    /// Every mount, in order. One that lies inside another is walked once.
    pub fn mounts() -> Self {
        Self::over(context::mounts().into_iter().map(|mount| mount.path).collect())
    }

    fn over(roots: Vec<String>) -> Self {
        Self {
            roots,
            next_root: 0,
            levels: Vec::new(),
            entering: None,
            resume: Vec::new(),
            max_depth: usize::MAX,
            marker: None,
        }
    }

    /// Goes no deeper than `depth`; 1 lists only the root.
    pub fn max_depth(mut self, depth: usize) -> Self {
        self.max_depth = depth;
        self
    }

    /// Starts at `path`, which an earlier walk reported, or just after where it was if it has gone.
    /// The directories above it are not reported again.
    pub fn start_at(mut self, path: &str) -> Self {
        let inside = self.roots.iter().enumerate().filter_map(|(index, root)| {
            relative_to(path, root).filter(|rest| !rest.is_empty()).map(|rest| (index, rest))
        });
        if let Some((index, rest)) = inside.min_by_key(|(_, rest)| rest.len()) {
            self.next_root = index;
            self.resume = rest.rsplit('/').map(Into::into).collect();
        }
        self
    }

    /// Has the host list directories on other cores before the walk comes to them. For a walk that
    /// is long, and does little else.
    pub fn listing_ahead(self) -> Self {
        crate::host::files::list_ahead();
        self
    }

    /// Notes which directories hold an entry called `name`: see [`marked`](Self::marked).
    pub fn marker(mut self, name: &'static str) -> Self {
        self.marker = Some(name);
        self
    }

    /// The directories above the last entry that hold the marker, from the root down.
    pub fn marked(&self) -> impl Iterator<Item = &str> {
        self.levels.iter().filter(|level| level.marked).map(|level| level.path.as_str())
    }

    /// Does not go into the directory that was last reported.
    pub fn skip_contents(&mut self) {
        self.entering = None;
    }

    fn enter(&mut self, path: String, from: &str, window: u32) -> Result<(), Error> {
        let list = |from: &str, limit| {
            let start = SortedEntry { name: from.into(), kind: Kind::Other, size: 0 };
            files::sorted_page(&path, Order::Bytes, (!from.is_empty()).then_some(&start), limit)
        };
        let mut page = list(from, window + 1)?;
        let more_from = (page.kinds.len() > window as usize)
            .then(|| file_name(page.names.trim_end_matches('/')).to_owned());
        page.kinds.truncate(window as usize);
        let holds = |names: &str, marker: &str| {
            names.contains(marker) && names.split('/').any(|name| name == marker)
        };
        let marked = match self.marker {
            None => false,
            Some(marker) if from.is_empty() && more_from.is_none() => holds(&page.names, marker),
            Some(marker) => holds(&list(marker, 1)?.names, marker),
        };
        let (names, kinds) = (page.names, page.kinds.into_iter());
        self.levels.push(Level { path, names, next_name_at: 0, kinds, more_from, window, marked });
        Ok(())
    }

    fn step(&mut self) -> Result<Option<Found>, Error> {
        loop {
            let mut on_the_way = None;
            if let Some(path) = self.entering.take() {
                let from = self.resume.pop().unwrap_or_default();
                self.enter(path, &from, FIRST_WINDOW).inspect_err(|_| self.resume.clear())?;
                on_the_way = (!self.resume.is_empty()).then_some(from);
            }
            let depth = self.levels.len();
            let Some(level) = self.levels.last_mut() else {
                let Some(root) = self.roots.get(self.next_root) else { return Ok(None) };
                self.entering = Some(root.clone());
                self.next_root += 1;
                continue;
            };
            let Some(kind) = level.kinds.next() else {
                self.resume.clear();
                if let Some(Level { path, more_from: Some(from), window, .. }) = self.levels.pop() {
                    self.enter(path, &from, MAX_WINDOW.min(2 * window))?;
                }
                continue;
            };
            let rest = &level.names[level.next_name_at..];
            let name = &rest[..rest.bytes().position(|byte| byte == b'/').unwrap_or(rest.len())];
            level.next_name_at += name.len() + 1;
            let path = join(&level.path, name);
            if kind == Kind::Directory && depth < self.max_depth && !self.roots.contains(&path) {
                self.entering = Some(path.clone());
                if on_the_way.as_deref() == Some(name) {
                    continue;
                }
            }
            self.resume.clear();
            return Ok(Some(Found { path, kind, depth, root_length: self.levels[0].path.len() }));
        }
    }
}

impl Iterator for Walk {
    type Item = Result<Found, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.step().transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn a_walk_resumes_at_any_entry_across_windows() {
        let root = std::env::temp_dir().join(format!("enclos-walk-{}", std::process::id()));
        let mut expected = Vec::new();
        for directory in ["a", "a/e", "a.b", "z"] {
            fs::create_dir_all(root.join(directory)).unwrap();
            expected.push(root.join(directory));
            for name in "qwrtyuiopsdfg".chars() {
                expected.push(root.join(format!("{directory}/{name}")));
                fs::write(expected.last().unwrap(), "").unwrap();
            }
        }
        expected.sort();
        let expected = Vec::from_iter(expected.iter().map(|path| path.to_str().unwrap()));
        let walk = || Walk::new(root.to_str().unwrap());
        let paths = |walk: Walk| Vec::from_iter(walk.map(|found| found.unwrap().path));

        assert_eq!(paths(walk()), expected);
        for (index, path) in expected.iter().enumerate() {
            assert_eq!(paths(walk().start_at(path)), expected[index..], "{path}");
        }
        fs::remove_dir_all(root.join("a.b")).unwrap();
        let gone = root.join("a.b/q");
        assert_eq!(paths(walk().start_at(gone.to_str().unwrap())), expected[expected.len() - 14..]);
        fs::remove_dir_all(root).unwrap();
    }
}
