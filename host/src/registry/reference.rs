//! Where an artifact is: `HOST/REPOSITORY:TAG`, or `HOST/REPOSITORY@DIGEST`.

use anyhow::{Context, Result, ensure};
use regex::Regex;
use std::fmt;

/// The grammar of the OCI distribution specification.
const SYNTAX: &str = r"(?x) ^ (?:oci://)?
    (?<host> (?: [A-Za-z0-9.-]+ | \[[0-9A-Fa-f:]+\] ) (?: :[0-9]{1,5} )? )
    (?<repository> (?: / [a-z0-9]+ (?: (?:\.|_|__|-+) [a-z0-9]+ )* )+ )
    (?: : (?<tag> [A-Za-z0-9_] [A-Za-z0-9._-]{0,127} ) )?
    (?: @ (?<digest> sha256:[0-9a-f]{64} ) )? $";
const HELP: &str = "help: write one such as registry.example.com/team/shop:1.2.0, in lower case, with no https:// and no password";

pub struct Reference {
    pub(super) host: String,
    pub(super) repository: String,
    tag: String,
    /// Of the manifest. It overrides the tag.
    pub(super) digest: Option<String>,
}

impl Reference {
    pub fn parse(text: &str) -> Result<Self> {
        let parts = Regex::new(SYNTAX)?.captures(text.trim());
        let parts = parts.with_context(|| format!("that is not an OCI reference\n  {HELP}"))?;
        let host = &parts["host"];
        ensure!(
            host == "localhost" || host.contains(['.', ':']),
            "the reference names no registry, and there is no default one\n  {HELP}"
        );
        Ok(Self {
            host: host.into(),
            repository: parts["repository"][1..].into(),
            tag: parts.name("tag").map_or("latest", |tag| tag.as_str()).into(),
            digest: parts.name("digest").map(|digest| digest.as_str().into()),
        })
    }

    /// The repository's last word, fit to name a file and a table.
    pub fn short_name(&self) -> String {
        self.repository.rsplit('/').next().unwrap_or_default().replace('.', "-")
    }

    pub(super) fn version(&self) -> &str {
        self.digest.as_ref().unwrap_or(&self.tag)
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let separator = if self.digest.is_some() { '@' } else { ':' };
        write!(formatter, "{}/{}{separator}{}", self.host, self.repository, self.version())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_is_optional_and_a_digest_overrides_it() {
        let digest = format!("sha256:{}", "a".repeat(64));
        for (typed, meant) in [
            ("example.com/a/b.c", "example.com/a/b.c:latest".into()),
            ("oci://localhost/a:V1.0", "localhost/a:V1.0".into()),
            (&format!("[::1]:5000/a:1@{digest}"), format!("[::1]:5000/a@{digest}")),
        ] {
            assert_eq!(Reference::parse(typed).unwrap().to_string(), meant);
        }
        assert_eq!(Reference::parse("example.com/a/b.c").unwrap().short_name(), "b-c");
    }

    #[test]
    fn nothing_else_reaches_a_url_or_a_file_name() {
        for typed in [
            "shop",
            "team/shop",
            "example.com/../shop",
            "example.com/a?b",
            "example.com/Shop",
            "example.com/a@sha256:12",
            "https://example.com/a",
            "me:hunter2@example.com/a",
        ] {
            let message = Reference::parse(typed).err().unwrap().to_string();
            assert!(message.contains("help: ") && !message.contains("hunter2"), "{typed}");
        }
    }
}
