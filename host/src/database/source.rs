//! Where a database is, from what the operator typed. No message here repeats a password.

use super::postgres::Url;
use anyhow::{Context, Result, bail, ensure};
use std::fmt;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone)]
pub enum Source {
    Sqlite(PathBuf),
    Postgres(Box<Url>),
}

impl Source {
    /// Reads a path, a PostgreSQL URL, or `env:VARIABLE` holding either. Paths start at `base`.
    pub fn parse(text: &str, base: &Path) -> Result<Self> {
        let Some(variable) = text.strip_prefix("env:") else {
            return Self::parse_literal(text, base);
        };
        ensure!(
            !variable.contains([':', '/', '=']),
            "`env:` takes the name of a variable, not its value"
        );
        let value = std::env::var(variable)
            .with_context(|| format!("cannot read the database's address from ${variable}"))?;
        Self::parse_literal(value.trim(), base).with_context(|| format!("in ${variable}"))
    }

    fn parse_literal(text: &str, base: &Path) -> Result<Self> {
        ensure!(!text.is_empty(), "the database's path or URL is empty");
        match text.split_once("://") {
            Some(("postgres" | "postgresql", _)) => {
                Ok(Self::Postgres(Box::new(Url::parse(text, base)?)))
            }
            Some((scheme, _)) if !scheme.contains(['/', '=']) => bail!(
                "`{scheme}://` is not supported\n  \
                 help: give a postgres:// URL, or the plain path of a SQLite file"
            ),
            _ if text.contains("password=") || text.contains("dbname=") => bail!(
                "connection strings of `key=value` are not supported\n  \
                 help: write postgres://USER:PASSWORD@HOST:PORT/DATABASE"
            ),
            _ => Ok(Self::Sqlite(resolve_path(text, base)?)),
        }
    }

    /// The file's stem or the database's name, as an identifier.
    pub fn default_name(&self) -> String {
        let stem = match self {
            Self::Sqlite(path) => path.file_stem().unwrap_or_default().to_string_lossy(),
            Self::Postgres(url) => url.database().into(),
        };
        let name = stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        match name.trim_matches('_') {
            "" => "db".into(),
            name if name.starts_with(|first: char| first.is_ascii_digit()) => format!("db_{name}"),
            name => name.into(),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(formatter),
            Self::Postgres(url) => url.fmt(formatter),
        }
    }
}

pub(super) fn resolve_path(text: &str, base: &Path) -> Result<PathBuf> {
    let path = match Path::new(text).strip_prefix("~") {
        Ok(rest) => dirs::home_dir().context("there is no home folder for `~`")?.join(rest),
        Err(_) => base.join(text),
    };
    Ok(std::path::absolute(path)?)
}
