//! The `.gitignore` files that apply at each step of a walk.

use enclos_sdk::context;
use enclos_sdk::files::{self, Kind};
use enclos_sdk::paths::{self, Found, Walk};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

pub const NAME: &str = ".gitignore";
const LARGEST: u32 = 1 << 20;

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

        let verdicts = self.above.iter().chain(&self.within).rev().filter_map(|rules| {
            let relative = paths::relative_to(&found.path, &rules.directory)?;
            Some(rules.patterns.matched(relative, found.kind == Kind::Directory))
        });
        verdicts
            .into_iter()
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }
}

impl Rules {
    /// Like git, it passes over a file that it cannot read and a line that it cannot parse.
    fn of(directory: &str) -> Self {
        let chunk = files::read_at(&paths::join(directory, NAME), 0, LARGEST).ok();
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
