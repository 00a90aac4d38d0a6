//! Where a database is, from what the operator typed. No message here repeats a password.

use super::engine::Engine;
use super::{Declared, ParamType, Spec, mysql, postgres, sqlite};
use anyhow::{Context, Result, bail, ensure};
use std::fmt;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone)]
pub enum Source {
    Sqlite(PathBuf),
    Postgres(Box<postgres::Url>),
    Mysql(Box<mysql::Url>),
}

impl Source {
    /// Reads a path, a URL, a `key=value` string, or `env:VARIABLE` holding one. Paths start at `base`.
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

    /// Whether `text` is libpq's `key=value` form, and not `NAME=` followed by an address.
    pub fn is_key_value(text: &str) -> bool {
        connection_pairs(text).is_some_and(|pairs| pairs.len() > 1)
    }

    /// `nullable` has the type of each of the statement's parameters that can be null.
    pub fn declare(&self, sql: &str, nullable: &[Option<ParamType>]) -> Declared {
        match self {
            Self::Postgres(_) => postgres::with_types(sql, nullable),
            Self::Mysql(_) => mysql::with_types(sql, nullable),
            Self::Sqlite(_) => Declared { sql: sql.into(), bound: (0..nullable.len()).collect() },
        }
    }

    pub(super) fn open(&self, spec: &Spec, landlock: bool) -> Result<Box<dyn Engine>> {
        Ok(match self {
            Self::Sqlite(path) => Box::new(sqlite::Sqlite::new(path, spec, landlock)?),
            Self::Mysql(url) => Box::new(mysql::Mysql::new(url, spec, landlock)?),
            Self::Postgres(url) => Box::new(postgres::Postgres::new(url, spec, landlock)?),
        })
    }

    fn parse_literal(text: &str, base: &Path) -> Result<Self> {
        ensure!(!text.is_empty(), "the database's path or URL is empty");
        if let Some(pairs) = connection_pairs(text).filter(|_| !base.join(text).exists()) {
            return Ok(Self::Postgres(Box::new(postgres::Url::from_pairs(pairs, base)?)));
        }
        match text.split_once("://") {
            Some(("postgres" | "postgresql", _)) => {
                Ok(Self::Postgres(Box::new(postgres::Url::parse(text, base)?)))
            }
            Some(("mysql" | "mariadb", _)) => {
                Ok(Self::Mysql(Box::new(mysql::Url::parse(text, base)?)))
            }
            Some((scheme, _)) if !scheme.contains(['/', '=']) => bail!(
                "`{scheme}://` is not supported\n  \
                 help: give a postgres://, mysql:// or mariadb:// URL, or the plain path of a SQLite file"
            ),
            // As a missing file, it would be shown with its password.
            _ if ["password=", "pwd=", "dbname="]
                .iter()
                .any(|key| text.to_lowercase().contains(key)) =>
            {
                bail!(
                    "this connection string cannot be read\n  \
                 help: write postgres://USER:PASSWORD@HOST:PORT/DATABASE, or `key=value` pairs as \
                 for psql, with a value that has spaces in single quotes"
                )
            }
            _ => Ok(Self::Sqlite(resolve_path(text, base)?)),
        }
    }

    /// The file's stem or the database's name, as an identifier.
    pub fn default_name(&self) -> String {
        let stem = match self {
            Self::Sqlite(path) => path.file_stem().unwrap_or_default().to_string_lossy(),
            Self::Postgres(url) => url.database().into(),
            Self::Mysql(url) => url.database().into(),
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
            Self::Mysql(url) => url.fmt(formatter),
        }
    }
}

/// A file's name can have a `=` too, so the first key must be one that such a string starts with.
fn connection_pairs(text: &str) -> Option<Vec<(String, String)>> {
    const KEYS: [&str; 7] = ["dbname", "host", "hostaddr", "password", "port", "sslmode", "user"];
    let pairs = postgres::key_value_pairs(text)?;
    // Such a string ends its first value with a blank; .NET's form, which this is not, with a `;`.
    let (key, value) = pairs.first()?;
    (KEYS.contains(&key.as_str()) && (key == "password" || !value.contains([';', '='])))
        .then_some(pairs)
}

pub(super) fn resolve_path(text: &str, base: &Path) -> Result<PathBuf> {
    let path = match Path::new(text).strip_prefix("~") {
        Ok(rest) => std::env::home_dir().context("there is no home folder for `~`")?.join(rest),
        Err(_) => base.join(text),
    };
    Ok(std::path::absolute(path)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Source> {
        Source::parse(text, "/base".as_ref())
    }

    #[cfg(unix)]
    #[test]
    fn each_form_is_recognised_and_gives_a_name() {
        for (text, shown, name) in [
            ("2026 sales.db", "/base/2026 sales.db", "db_2026_sales"),
            ("year=2026/é.db", "/base/year=2026/é.db", "db"),
            ("postgresql://me:pw@db/my-shop", "postgres://me@db:5432/my-shop", "my_shop"),
            ("host=db password=a://b dbname=crm", "postgres://db:5432/crm", "crm"),
        ] {
            let source = parse(text).unwrap();
            assert_eq!((&source.to_string()[..], &source.default_name()[..]), (shown, name));
        }
    }

    #[test]
    fn a_name_before_an_address_is_not_a_key() {
        assert!(Source::is_key_value("host=db dbname=shop"));
        for text in ["host=shop.db", "user=env:URL", "shop=host=db user=me", "user=host=db port=1"]
        {
            assert!(!Source::is_key_value(text), "{text}");
        }
    }

    #[test]
    fn an_error_never_shows_the_password() {
        for text in [
            "host=db password=a hunter2",
            "host=db;password=hunter2",
            "Server=db;Pwd=hunter2",
            "env:postgres://me:hunter2@db",
            "oracle://me:hunter2@db",
        ] {
            assert!(!format!("{:#}", parse(text).unwrap_err()).contains("hunter2"), "{text}");
        }
    }
}
