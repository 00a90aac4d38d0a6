//! The `.gitignore` files that apply at each step of a walk.

use enclos_sdk::context;
use enclos_sdk::files::{self, Kind};
use enclos_sdk::paths::{self, Found, Walk};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::collections::BTreeSet;

pub const NAME: &str = ".gitignore";
const MAX_BYTES: u32 = 1 << 20;

#[derive(Default)]
pub struct Ignores {
    /// From the directories between the mount and where the walk starts, outermost first.
    above: Vec<Rules>,
    /// From the directories that the walk is in, outermost first.
    within: Vec<Rules>,
}

struct Rules {
    directory: String,
    patterns: Gitignore,
}

impl Ignores {
    /// For a walk that starts at `root`.
    pub fn under(root: &str) -> Self {
        let mounts = context::mounts();
        let in_a_mount =
            |path: &str| mounts.iter().any(|mount| paths::relative_to(path, &mount.path).is_some());
        let (mut directory, mut above) = (root, Vec::new());
        while directory != "/" && in_a_mount(paths::parent(directory)) {
            directory = paths::parent(directory);
            // Asking for the file outright would be logged as a refusal where it is hidden.
            if files::list(directory)
                .into_iter()
                .flatten()
                .flatten()
                .any(|entry| entry.name == NAME)
            {
                above.insert(0, Rules::of(directory));
            }
        }
        Self { above, within: Vec::new() }
    }

    /// `found` is the last entry of `walk`, whose marker is [`NAME`].
    pub fn ignore(&mut self, walk: &Walk, found: &Found) -> bool {
        let pairs = self.within.iter().zip(walk.marked());
        let kept = pairs.take_while(|(rules, directory)| rules.directory == *directory).count();
        self.within.truncate(kept);
        self.within.extend(walk.marked().skip(kept).map(Rules::of));

        self.matches(&found.path, found.kind == Kind::Directory)
    }

    /// The innermost rule decides.
    fn matches(&self, path: &str, is_directory: bool) -> bool {
        let mut verdicts = self.above.iter().chain(&self.within).rev().filter_map(|rules| {
            let relative = paths::relative_to(path, &rules.directory)?;
            (!relative.is_empty()).then(|| rules.patterns.matched(relative, is_directory))
        });
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

/// `respectGitignore`, for the tools where it is off by default.
pub enum Filter {
    On(Ignores),
    /// Keeps what it takes to advise turning it on. No rule is read unless the reply is cut.
    Off {
        root: String,
        directories_with_rules: BTreeSet<String>,
        shown: Vec<Found>,
    },
}

impl Filter {
    pub fn new(is_on: bool, root: &str) -> Self {
        if is_on {
            return Self::On(Ignores::under(root));
        }
        Self::Off { root: root.into(), directories_with_rules: BTreeSet::new(), shown: Vec::new() }
    }

    /// `found` is the last entry of `walk`, whose marker is [`NAME`].
    pub fn excludes(&mut self, walk: &Walk, found: &Found) -> bool {
        match self {
            Self::On(ignores) => ignores.ignore(walk, found),
            Self::Off { .. } => false,
        }
    }

    pub fn note_shown(&mut self, walk: &Walk, found: Found) {
        if let Self::Off { directories_with_rules, shown, .. } = self {
            directories_with_rules.extend(walk.marked().map(Into::into));
            shown.push(found);
        }
    }

    /// What to add to the notice of a cut reply.
    pub fn advice(self) -> &'static str {
        let Self::Off { root, directories_with_rules, shown } = self else { return "" };
        let within = directories_with_rules.iter().map(|directory| Rules::of(directory)).collect();
        let ignores = Ignores { within, ..Ignores::under(&root) };
        let ignored = shown.iter().filter(|found| {
            let above = std::iter::successors(Some(&*found.path), |path| Some(paths::parent(path)));
            let mut steps = above.take(found.depth).enumerate();
            steps.any(|(up, path)| ignores.matches(path, up > 0 || found.kind == Kind::Directory))
        });
        match ignored.count() > shown.len() / 2 {
            true => {
                " Git ignores most of these: to leave them out, start again with respectGitignore: true."
            }
            false => "",
        }
    }
}

impl Rules {
    /// Like git, it passes over a file that it cannot read and a line that it cannot parse.
    fn of(directory: &str) -> Self {
        let chunk = files::read_at(&paths::join(directory, NAME), 0, MAX_BYTES).ok();
        let text =
            chunk.and_then(|chunk| enclos_text::decode(&chunk.bytes).ok()).unwrap_or_default();
        let mut builder = GitignoreBuilder::new(".");
        for line in text.lines() {
            let _ = builder.add_line(None, line);
        }
        Self {
            directory: directory.into(),
            patterns: builder.build().unwrap_or_else(|_| Gitignore::empty()),
        }
    }
}
