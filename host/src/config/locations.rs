//! Paths, patterns and names, as operators type them.

use crate::os::paths::{to_guest, to_system};
use crate::{database, mounts, suggest};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::path::{Path, PathBuf};

/// Expands `~` and starts a relative path at `base`. Clients start servers without a shell.
pub fn absolute(path: &Path, base: &Path) -> Result<PathBuf> {
    ensure!(!path.as_os_str().is_empty(), "a path cannot be empty");
    let path = match path.strip_prefix("~") {
        Ok(rest) => std::env::home_dir().context("there is no home folder for `~`")?.join(rest),
        Err(_) => base.join(path),
    };
    Ok(std::path::absolute(path)?.components().collect())
}

/// Splits `LABEL=REST`, unless the whole is a file's name or the `=` belongs to a database's address.
pub fn split_label(text: &str) -> (Option<&str>, &str) {
    match text.split_once('=') {
        Some(_) if database::Source::is_key_value(text) => (None, text),
        Some((label, rest)) if !label.contains(['/', '\\', ':']) && !Path::new(text).exists() => {
            (Some(label), rest)
        }
        _ => (None, text),
    }
}

pub fn mount(
    name: Option<&str>,
    typed: &Path,
    base: &Path,
    writable: bool,
) -> Result<mounts::Spec> {
    let typed_path = absolute(typed, base)?;
    let (path, missing) = match typed_path.canonicalize() {
        Ok(path) => (path, None),
        Err(error) => {
            // Its rules must hold there for other mounts.
            (
                mounts::as_stored(&typed_path),
                Some(missing("directory", &typed_path, &error).to_string()),
            )
        }
    };
    ensure!(
        path.is_dir() || missing.is_some(),
        "{} is not a directory\n  help: mount the folder that holds it; a database goes after --db",
        typed_path.display()
    );
    let text = |path: &Path| {
        path.to_str().map(|path| to_guest(path).into_owned()).ok_or_else(|| {
            anyhow!("the path {} is not UTF-8, which plugins require", path.display())
        })
    };
    Ok(mounts::Spec {
        name: name.map_or(to_system(&text(&path)?), Into::into).into_owned(),
        path: text(&path)?,
        typed_path: text(&typed_path)?,
        writable,
        missing,
        ..mounts::Spec::default()
    })
}

pub fn existing(what: &str, typed: &Path, base: &Path) -> Result<PathBuf> {
    let path = absolute(typed, base)?;
    path.metadata().map_err(|error| missing(what, &path, &error))?;
    Ok(path)
}

pub fn audit_log(typed: &Path, base: &Path) -> Result<PathBuf> {
    let path = absolute(typed, base)?;
    existing("audit log's folder", path.parent().unwrap_or(&path), base)?;
    Ok(path)
}

fn missing(what: &str, path: &Path, error: &std::io::Error) -> anyhow::Error {
    if error.kind() != std::io::ErrorKind::NotFound {
        return anyhow!("cannot open the {what} {}: {error}", path.display());
    }
    let siblings =
        path.parent().and_then(|parent| parent.read_dir().ok()).into_iter().flatten().flatten();
    let names = siblings.take(10_000).map(|entry| entry.file_name().to_string_lossy().into_owned());
    let help =
        match suggest::near_names(&path.file_name().unwrap_or_default().to_string_lossy(), names)
            .first()
        {
            Some(near) => format!("did you mean {}?", path.with_file_name(near).display()),
            None => "check the path; enclos creates nothing".into(),
        };
    anyhow!("the {what} {} does not exist\n  help: {help}", path.display())
}

pub fn database_flag(text: &str) -> Result<database::Spec> {
    let (name, location) = split_label(text);
    database(name, location, &std::env::current_dir().unwrap_or_default())
}

pub fn database(name: Option<&str>, location: &str, base: &Path) -> Result<database::Spec> {
    let source = database::Source::parse(location, base)?;
    if let database::Source::Sqlite(path) = &source {
        existing("database", path, base)?;
    }
    let name = name.map_or_else(|| source.default_name(), String::from);
    let starts_well = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
    if !starts_well || !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
        bail!(
            "\"{name}\" cannot name a database\n  help: use letters, digits and `_`, and start with a letter"
        );
    }
    Ok(database::Spec { name, source, hide: Vec::new(), immutable: false, allow_privileged: false })
}

pub fn pattern(text: &str) -> Result<String> {
    let (negation, glob) = text.strip_prefix('!').map_or(("", text), |glob| ("!", glob));
    let below_home =
        glob.strip_prefix('~').and_then(|rest| rest.strip_prefix(std::path::is_separator));
    let pattern = match (below_home.map(to_guest), std::env::home_dir()) {
        (Some(rest), Some(home)) => {
            format!("{negation}{}/{rest}", to_guest(&mounts::as_stored(&home).to_string_lossy()))
        }
        _ => text.into(),
    };
    mounts::check_pattern(&pattern)?;
    Ok(pattern)
}

/// Other flags take lists, so a comma is more likely a slip than part of a name.
pub fn one_pattern(text: &str) -> Result<()> {
    ensure!(
        !text.contains(',') || text.contains(['{', '[', '\\']),
        "`{text}` would be one pattern, not a list\n  help: repeat the flag for each, or write `\\,` for a comma in a name"
    );
    Ok(())
}

/// Accepts `md`, `.md` and `*.MD` alike.
pub fn extension(text: &str) -> Result<String> {
    let extension = text.trim().trim_start_matches('*').trim_start_matches('.').to_lowercase();
    ensure!(
        !extension.is_empty() && !extension.contains(['/', '*', ',', ' ']),
        "`{text}` is not a file extension\n  help: give each one by itself, such as md"
    );
    Ok(extension)
}
