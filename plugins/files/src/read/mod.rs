//! The tools that read text.

mod lines;
mod page;

pub use page::Page;

use crate::budget::{Clock, Rows, Stop, reply_room, resume};
use crate::media::not_text;
use enclos_sdk::{Result, arguments, bail, paths, tool};
use enclos_text::TextFile;
use page::Position;

#[arguments]
pub struct ReadTextFile {
    /// Absolute, relative to an allowed directory, or a name that is unique in them.
    path: String,
    /// Read only this many lines from the start.
    head: Option<u64>,
    /// Read only this many lines from the end.
    tail: Option<u64>,
    /// The first line to read, counting from 1.
    #[schemars(range(min = 1))]
    offset: Option<u64>,
    /// How many lines to read from `offset`.
    #[schemars(range(min = 1))]
    limit: Option<u64>,
    /// The value that ended a cut reply, to go on from there.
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
    Ok(Page::read(&mut file, position)?.for_same_tool())
}

/// The older name of read_text_file, which is the one to use.
#[tool(needs = "read", title = "Read File (Deprecated)")]
pub fn read_file(args: ReadTextFile) -> Result<String> {
    read_text_file(args)
}

#[arguments]
pub struct ReadMultipleFiles {
    /// The text files to read.
    #[schemars(length(min = 1))]
    paths: Vec<String>,
    /// The value that ended a cut reply, to go on from there.
    cursor: Option<String>,
}

/// Read several text files in one call. A file that cannot be read does not stop the others.
#[tool(needs = "read", title = "Read Multiple Files")]
pub fn read_multiple_files(args: ReadMultipleFiles) -> Result<String> {
    let scope = ["read_multiple_files", &args.paths.join("\0")];
    let first = resume(&scope, &args.cursor)?.unwrap_or(0);
    let (mut rows, mut clock) = (Rows::separated_by("\n---\n", reply_room()), Clock::default());
    for (index, typed) in args.paths.iter().enumerate().skip(first) {
        // Looking for a name can be slow, so the clock is read for every file.
        if clock.is_short_after(usize::MAX) {
            return Ok(rows.into_text() + &Stop::OutOfTime.notice(&scope, &index));
        }
        let row = match open(typed).and_then(|mut file| Page::first(&mut file)) {
            Ok(page) => format!("{typed}:\n{}\n", page.for_other_tool()),
            Err(error) => format!("{typed}: Error - {error:#}"),
        };
        if !rows.push(&row) {
            return Ok(rows.into_text() + &Stop::Full.notice(&scope, &index));
        }
    }
    Ok(rows.into_text())
}

fn open(typed: &str) -> Result<TextFile> {
    let (path, file) = paths::locate_with(typed, TextFile::open).map_err(|error| {
        match error.downcast_ref::<enclos_sdk::files::Error>().map(|error| error.kind) {
            Some(enclos_sdk::files::ErrorKind::IsADirectory) => {
                enclos_sdk::anyhow!("{typed} is a directory: use list_directory")
            }
            _ => error,
        }
    })?;
    match file.binary() {
        Some(binary) => Err(not_text(&path, binary)),
        None => Ok(file),
    }
}
