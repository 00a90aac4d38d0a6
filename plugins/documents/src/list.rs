//! `list_documents`.

use crate::library::{Document, Library, Step};
use crate::{deadline::Deadline, extract};
use enclos_sdk::{Result, arguments, context, paths, tool};
use enclos_text::cursor;

#[arguments]
pub struct ListDocuments {
    /// The directory to list, with all below it. By default, every allowed directory.
    path: Option<String>,
    /// The value that ended a cut listing, to go on from there.
    cursor: Option<String>,
}

/// List the documents that can be read and searched (PDF, Word, Excel, PowerPoint, OpenDocument,
/// HTML, Markdown, CSV and text), with the format and size of each.
#[tool(needs = "read", title = "List documents")]
pub fn list_documents(args: ListDocuments) -> Result<String> {
    let deadline = Deadline::for_this_call();
    let mut library = Library::open(args.path.as_deref(), deadline)?;
    let root = library.root.clone();
    let scope = ["list_documents", &root];
    if let Some(cursor) = &args.cursor {
        library.start_at(&cursor::decode::<String>(&scope, cursor)?);
    }

    let (mut rows, mut room) = (Vec::new(), context::max_chars());
    let mut rest = None;
    for step in library {
        let row = match step {
            Step::Document(document) if rows.is_empty() || room > 0 && !deadline.has_passed() => {
                describe(&document)
            }
            Step::Document(Document { path, .. }) | Step::OutOfTime(path) => {
                rest = Some(path);
                break;
            }
            Step::Failure(error) => format!("[Not listed: {error}]"),
        };
        room = room.saturating_sub(row.chars().count() + 1);
        rows.push(row);
    }
    let listing = if rows.is_empty() { "No documents found.".into() } else { rows.join("\n") };
    Ok(match rest {
        Some(path) => {
            listing + &cursor::notice("The list is cut here.", &cursor::encode(&scope, &path))
        }
        None => listing,
    })
}

fn describe(Document { path, file }: &Document) -> String {
    let kind = extract::kind_by_name(paths::file_name(path)).unwrap_or("unknown format");
    let size = match file.size {
        bytes @ ..1_000 => format!("{bytes} B"),
        bytes @ ..999_500 => format!("{} kB", (bytes + 500) / 1_000),
        bytes => format!("{:.1} MB", bytes as f64 / 1e6),
    };
    format!("{path} ({kind}, {size})")
}
