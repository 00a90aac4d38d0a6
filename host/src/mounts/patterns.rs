//! Hide and protect patterns: gitignore's syntax, in any letter case.

use super::{Spec, paths, spellings};
use anyhow::{Result, anyhow, ensure};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// Where credentials usually are.
pub const DEFAULT_HIDE: &[&str] = &[
    ".env",
    ".env.*",
    "!.env.example",
    ".git",
    ".ssh",
    ".aws",
    ".gnupg",
    ".netrc",
    ".npmrc",
    ".pypirc",
    "*.pem",
];

/// Files that decide what runs next, outside the sandbox.
pub const DEFAULT_PROTECT: &[&str] = &[
    ".mcp.json",
    ".claude",
    ".claude.json",
    ".cursor",
    ".vscode",
    ".codex",
    ".gemini",
    "claude_desktop_config.json",
    ".profile",
    ".bashrc",
    ".bash_profile",
    ".bash_login",
    ".bash_logout",
    ".bash_aliases",
    ".zshenv",
    ".zshrc",
    ".zprofile",
    ".zlogin",
    ".zlogout",
    ".kshrc",
    ".cshrc",
    ".tcshrc",
    ".login",
    ".logout",
    ".envrc",
    "config.fish",
    "**/fish/conf.d",
];

pub struct Patterns(Gitignore);

impl Patterns {
    pub fn new(patterns: &[String], mount: &Spec) -> Result<Self> {
        let mut builder = GitignoreBuilder::new(".");
        for pattern in patterns.iter().flat_map(|pattern| spellings::in_mount(pattern, mount)) {
            add(&mut builder, &pattern)?;
        }
        Ok(Self(builder.build()?))
    }

    /// Judges only the last name of `relative`, which is folded.
    pub fn matches(&self, relative: &str, is_directory: bool) -> bool {
        self.0.matched(relative, is_directory).is_ignore()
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
