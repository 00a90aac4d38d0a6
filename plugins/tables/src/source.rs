//! The files that a name in `FROM` stands for.

use crate::names::cited;
use crate::read::extension;
use enclos_sdk::files::{self, Kind};
use enclos_sdk::paths::{self, Walk};
use enclos_sdk::{Result, anyhow, context, ensure};
use glob::{MatchOptions, Pattern};
use unicode_normalization::UnicodeNormalization;

const MAX_FILES: usize = 10_000;
/// A `#` after any other is part of the file's name.
const WITH_PARTS: [&str; 6] = ["xlsx", "xlsm", "xlsb", "xls", "ods", "json"];

#[derive(Clone, PartialEq)]
pub struct Source {
    pub files: Vec<File>,
    /// A sheet, or a list in JSON.
    pub part: Option<String>,
    pub is_glob: bool,
}

#[derive(Clone, PartialEq)]
pub struct File {
    pub path: String,
    /// For a glob, the value of `_file`: the path in the form in which the glob was typed.
    pub label: String,
}

impl Source {
    pub fn locate(typed: &str) -> Result<Self> {
        let mut splits = typed.match_indices('#').map(|(at, _)| (&typed[..at], &typed[at + 1..]));
        let split =
            splits.find(|(path, _)| WITH_PARTS.contains(&&*extension(path)) || path.ends_with('*'));
        let (typed, part) =
            split.map_or((typed, None), |(path, part)| (path, Some(part.to_owned())));
        let typed = &*paths::from_system(typed);

        let matched = typed.find(['*', '?']).map(|wildcard| matching(typed, wildcard));
        // A file's own name may have a wildcard in it, and brackets that mean nothing.
        let is_itself = |file: &File| paths::file_name(&file.path) == paths::file_name(typed);
        let no_match = match matched {
            Some(Ok(files)) if !files.iter().any(is_itself) => {
                return Ok(Self { files, part, is_glob: true });
            }
            Some(Err(error)) => Some(error),
            _ => None,
        };
        let (path, info) =
            paths::locate_with(typed, files::stat).map_err(|error| no_match.unwrap_or(error))?;
        ensure!(
            info.kind != Kind::Directory,
            "{} is a directory; for its files, write {}",
            cited(&paths::to_system(typed)),
            cited(&paths::to_system(&paths::join(typed, "*.csv")))
        );
        Ok(Self { files: vec![File { path, label: String::new() }], part, is_glob: false })
    }

    /// Tells its cache from all others.
    pub fn key(&self) -> String {
        let files = self.files.iter().map(|file| [&file.path, &file.label]);
        serde_json::json!([Vec::from_iter(files), self.part]).to_string()
    }
}

fn matching(typed: &str, wildcard: usize) -> Result<Vec<File>> {
    let (directory, rest) =
        typed.split_at(typed[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
    let pattern = Pattern::new(&String::from_iter(rest.nfc())).map_err(|error| {
        anyhow!("{} is not a valid glob: {}", cited(&paths::to_system(typed)), error.msg)
    })?;
    let walk = match directory {
        "" | "./" => Walk::mounts(),
        _ => Walk::new(&paths::locate(directory)?),
    };
    let has_one_root = !matches!(directory, "" | "./") || context::mounts().len() == 1;
    let depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
    let options = MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    let mut files = Vec::new();
    for found in walk.max_depth(depth) {
        // To pass over a directory would be to answer from part of the data.
        let found = found?;
        // Excel keeps a `~$` file beside each open workbook.
        let is_wanted = pattern.matches_with(&String::from_iter(found.relative().nfc()), options)
            && !found.name().starts_with("~$");
        let is_file = || {
            found.kind == Kind::File
                || files::stat(&found.path).is_ok_and(|info| info.kind == Kind::File)
        };
        if is_wanted && is_file() {
            ensure!(
                files.len() < MAX_FILES,
                "{} matches more than {MAX_FILES} files",
                cited(&paths::to_system(typed))
            );
            let label = if has_one_root {
                [directory, found.relative()].concat()
            } else {
                found.path.clone()
            };
            files.push(File { path: found.path, label: paths::to_system(&label).into() });
        }
    }
    ensure!(!files.is_empty(), "no file matches {}", cited(&paths::to_system(typed)));
    Ok(files)
}
