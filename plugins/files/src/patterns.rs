//! Glob patterns over the entries of a walk, in any Unicode form.

use enclos_sdk::files::Kind;
use enclos_sdk::paths::{self, Found};
use enclos_sdk::{Result, anyhow};
use globset::{Candidate, GlobBuilder, GlobMatcher};
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// Without a slash, it matches a name at any depth. With one, it matches the path from the root.
pub struct Pattern {
    glob: String,
    /// `None` for a name whose only wildcard is `*`, which is quicker to match than to compile.
    matcher: Option<GlobMatcher>,
    on_name: bool,
    only_directories: bool,
    any_case: bool,
}

impl Pattern {
    /// What to look for, in any letter case.
    pub fn wanted(typed: &str, root: &str) -> Result<Self> {
        Self::new(typed, root, true)
    }

    fn new(typed: &str, root: &str, any_case: bool) -> Result<Self> {
        let typed = &*paths::from_system(typed);
        let text = typed.trim_end_matches('/');
        let anchored =
            paths::relative_to(text, root).or(text.strip_prefix("./")).or(text.strip_prefix('/'));
        let path = anchored.unwrap_or(text);
        // `**/*.py` means the same as `*.py`, and a name is quicker to match than a path.
        let name = path.trim_start_matches("**/");
        let on_name = !name.contains('/') && (anchored.is_none() || name != path);
        let glob = GlobBuilder::new(&comparable(if on_name { name } else { path }, any_case))
            .literal_separator(true)
            .backslash_escape(true)
            .empty_alternates(true)
            .build()
            .map_err(|error| {
                anyhow!("the pattern {typed:?} is not a valid glob: {}", error.kind())
            })?;
        let is_simple = on_name && !glob.glob().contains(['?', '[', '{', '\\']);
        Ok(Self {
            glob: glob.glob().into(),
            matcher: (!is_simple).then(|| glob.compile_matcher()),
            on_name,
            only_directories: typed.ends_with('/'),
            any_case,
        })
    }

    pub fn matches(&self, found: &Found) -> bool {
        if self.only_directories && found.kind != Kind::Directory {
            return false;
        }
        let text =
            comparable(if self.on_name { found.name() } else { found.relative() }, self.any_case);
        let Some(matcher) = &self.matcher else { return fits_stars(&self.glob, &text) };
        // `[id].tsx` is a name as well as a glob.
        matcher.is_match_candidate(&Candidate::from_bytes(&*text)) || self.glob == text
    }
}

fn fits_stars(glob: &str, name: &str) -> bool {
    let (glob, name) = (glob.as_bytes(), name.as_bytes());
    let star = |byte: &u8| *byte == b'*';
    let Some((first, last)) = glob.iter().position(star).zip(glob.iter().rposition(star)) else {
        return glob == name;
    };
    let between =
        name.strip_suffix(&glob[last + 1..]).and_then(|it| it.strip_prefix(&glob[..first]));
    let mut pieces = glob[first..last].split(star).filter(|piece| !piece.is_empty());
    let after =
        |rest: &'_ [u8], piece: &[u8]| Some(memchr::memmem::find(rest, piece)? + piece.len());
    between
        .and_then(|rest| pieces.try_fold(rest, |rest, piece| Some(&rest[after(rest, piece)?..])))
        .is_some()
}

/// What to leave out. Each pattern applies at any depth, unless it starts with `/` or `./`.
pub struct Exclusions(Vec<Pattern>);

impl Exclusions {
    pub fn new(typed: &[String], root: &str) -> Result<Self> {
        let patterns = typed.iter().map(|typed| {
            let typed = &*paths::from_system(typed);
            let anchored = typed.starts_with('/') || typed.starts_with("./");
            match !anchored && typed.trim_end_matches('/').contains('/') {
                true => Pattern::new(&format!("**/{typed}"), root, false),
                false => Pattern::new(typed, root, false),
            }
        });
        Ok(Self(patterns.collect::<Result<_>>()?))
    }

    pub fn exclude(&self, found: &Found) -> bool {
        self.0.iter().any(|pattern| pattern.matches(found))
    }
}

fn comparable(text: &str, any_case: bool) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return text.into();
    }
    let composed: Cow<str> =
        if text.is_ascii() { text.into() } else { String::from_iter(text.nfc()).into() };
    if any_case && composed.contains(char::is_uppercase) {
        // Not `str::to_lowercase`, where a sigma depends on what follows it.
        return String::from_iter(composed.chars().flat_map(char::to_lowercase)).into();
    }
    composed
}
