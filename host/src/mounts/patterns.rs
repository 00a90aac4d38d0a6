//! Hide and protect patterns: gitignore's syntax, in any letter case.

use super::{Spec, defaults::Defaults, paths, spellings};
use anyhow::{Result, anyhow, ensure};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::sync::LazyLock;

pub struct Patterns {
    own: Gitignore,
    /// For what the operator's patterns say nothing of.
    defaults: Option<&'static LazyLock<Defaults>>,
}

impl Patterns {
    pub fn new(
        patterns: &[String],
        mount: &Spec,
        defaults: &'static LazyLock<Defaults>,
    ) -> Result<Self> {
        let defaults = mount.has_default_rules.then_some(defaults);
        Ok(Self { defaults, ..Self::alone(patterns, mount)? })
    }

    pub fn alone(patterns: &[String], mount: &Spec) -> Result<Self> {
        let mut builder = GitignoreBuilder::new(".");
        for pattern in patterns.iter().flat_map(|pattern| spellings::in_mount(pattern, mount)) {
            add(&mut builder, &pattern)?;
        }
        Ok(Self { own: builder.build()?, defaults: None })
    }

    /// Judges only the last name of `folded`, of which `relative` is the part below the mount.
    pub fn matches(&self, folded: &str, relative: &str, is_directory: bool) -> bool {
        let own = self.own.matched(relative, is_directory);
        if own.is_none() { self.default_for(folded).is_some() } else { own.is_ignore() }
    }

    pub fn default_for(&self, folded: &str) -> Option<&'static str> {
        self.defaults?.find(folded)
    }

    /// Whether a pattern or an exception names it.
    pub fn mentions(&self, relative: &str, is_directory: bool) -> bool {
        !self.own.matched(relative, is_directory).is_none()
    }
}

/// Says what is wrong with a pattern, if anything.
pub fn check_pattern(pattern: &str) -> Result<()> {
    ensure!(!pattern.trim().is_empty(), "a pattern cannot be empty");
    ensure!(
        !pattern.split('/').any(|name| name == ".."),
        "the pattern `{pattern}` would never match: patterns start at a mount's root, and have no `..`"
    );
    add(&mut GitignoreBuilder::new("."), pattern)
}

fn add(builder: &mut GitignoreBuilder, pattern: &str) -> Result<()> {
    // Folding both sides, rather than asking for case-insensitive globs, lets plain names match
    // by hash and not by regular expression.
    let folded = paths::fold(pattern);
    let not_a_comment = if folded.starts_with('#') { "\\" } else { "" };
    builder
        .add_line(None, &format!("{not_a_comment}{folded}"))
        .map_err(|error| anyhow!("`{pattern}` is not a valid pattern: {error}"))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mounts::defaults::HIDDEN;

    fn hides(patterns: &[&str], relative: &str) -> bool {
        let patterns = Vec::from_iter(patterns.iter().map(|pattern| pattern.to_string()));
        let patterns = Patterns::new(&patterns, &Spec::at("/srv/mount"), &HIDDEN).unwrap();
        let relative = paths::fold(relative);
        patterns.matches(&format!("/srv/mount/{relative}"), &relative, false)
    }

    #[test]
    fn a_pattern_binds_however_it_was_pasted() {
        for (pattern, path) in [
            ("app/[id]/key.ts", "app/[id]/key.ts"),
            ("app/[id]/key.ts", "app/i/key.ts"),
            ("app/[[...slug]]/*.ts", "app/[[...slug]]/key.ts"),
            ("{draft}.md", "{draft}.md"),
            ("'*.key'", "a.key"),
            ("\"/srv/mount/a b\"", "a b"),
            ("“notes.md”", "notes.md"),
            (" notes.md", "notes.md"),
            (r"private\keys.txt", "private/keys.txt"),
            (r".\private\*.txt", "private/keys.txt"),
            ("#notes", "#notes"),
            ("PRIVÉ", "prive\u{301}"),
        ] {
            assert!(hides(&[pattern], path), "{pattern}");
            assert!(!hides(&[pattern], "app/x/other.md"), "{pattern}");
        }
    }

    #[test]
    fn an_exception_lifts_a_default_and_opens_only_what_it_plainly_says() {
        assert!(hides(&[], ".env.test") && !hides(&["!.env.test"], ".env.test"));
        assert!(hides(&[".env.example"], ".env.example"));
        assert!(hides(&["*.ts", "!app/[id]/key.ts"], "app/[id]/key.ts"));
        assert!(hides(&["'!.env.test'"], ".env.test"));
    }

    #[test]
    fn a_pattern_that_could_never_match_is_refused() {
        for pattern in ["", " ", "../x", "a/../b", "{a"] {
            assert!(check_pattern(pattern).is_err(), "{pattern:?}");
        }
        assert!(check_pattern("a..b/*.md").is_ok());
    }
}
