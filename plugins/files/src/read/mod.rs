//! The tools that read text.

mod lines;
mod multiple;
mod page;

pub use multiple::read_multiple_files;
pub use page::Page;

use crate::contents::not_text;
use enclos_sdk::files::{self, ErrorKind};
use enclos_sdk::{Result, anyhow, arguments, bail, paths, tool};
use enclos_text::{Budget, TextFile};
use page::Position;

#[arguments]
pub struct ReadTextFile {
    /// Absolute, relative to an allowed directory, or a name that is unique in them.
    path: String,
    /// Only the first N lines.
    head: Option<u64>,
    /// Only the last N lines.
    tail: Option<u64>,
    /// The first line, from 1.
    #[schemars(range(min = 1))]
    offset: Option<u64>,
    /// How many lines from `offset`.
    #[schemars(range(min = 1))]
    limit: Option<u64>,
    /// From a cut reply, to go on.
    cursor: Option<String>,
}

/// Read a text file in any encoding: all of it, its `head`, its `tail`, or `limit` lines from
/// `offset`. A long read is cut, and ends with a `cursor` to go on.
#[tool(needs = "read", title = "Read Text File")]
pub fn read_text_file(args: ReadTextFile) -> Result<String> {
    // Clients that fill in every argument send 0 for "none".
    let (head, tail) = (args.head.filter(|lines| *lines > 0), args.tail.filter(|lines| *lines > 0));
    let ranged = args.offset.is_some() || args.limit.is_some();
    match (head, tail) {
        (Some(_), Some(_)) => bail!("give `head` or `tail`, not both"),
        (Some(_), _) | (_, Some(_)) if ranged => {
            bail!("give `head` or `tail`, or else `offset` and `limit`, not both kinds")
        }
        _ => {}
    }
    let mut file = open(&args.path)?;
    let position = match (Position::resume(&file, &args.cursor)?, tail) {
        (Some(position), _) => position,
        (None, Some(lines)) => {
            Position::lines_from_byte(lines::start_of_last(&file, lines)?, lines)
        }
        (None, None) if ranged || head.is_some() => {
            Position::lines(args.offset.unwrap_or(1), args.limit.or(head).unwrap_or(u64::MAX))
        }
        (None, None) => Position::WHOLE_FILE,
    };
    Ok(Page::read(&mut file, position, Budget::document())?.for_same_tool())
}

/// The older name of read_text_file, which is the one to use.
#[tool(needs = "read", title = "Read File (Deprecated)")]
pub fn read_file(args: ReadTextFile) -> Result<String> {
    read_text_file(args)
}

fn open(typed: &str) -> Result<TextFile> {
    let (path, file) = paths::locate_with(typed, TextFile::open).map_err(|error| {
        match error.downcast_ref::<files::Error>().map(|error| error.kind) {
            Some(ErrorKind::IsADirectory) => {
                anyhow!("{} is a directory: use list_directory", paths::one_line(typed))
            }
            _ => error,
        }
    })?;
    match file.binary() {
        Some(binary) => Err(not_text(&path, binary)),
        None => Ok(file),
    }
}
