//! `list_documents`.

use crate::extract;
use crate::library::{Document, Library, Step};
use enclos_sdk::{Result, arguments, context, paths, tool};
use enclos_text::{Deadline, Rows, Stop, Waypoint, cursor};

#[arguments]
pub struct ListDocuments {
    /// The directory to list, with all below it. By default, every allowed directory.
    path: Option<String>,
    /// From a cut reply, to go on.
    cursor: Option<String>,
}

/// List the documents that can be read and searched (PDF, Word, Excel, PowerPoint, OpenDocument,
/// EPUB, email, ZIP, HTML, Markdown, CSV and text), with the format and size of each.
#[tool(needs = "read", title = "List documents")]
pub fn list_documents(args: ListDocuments) -> Result<String> {
    let deadline = Deadline::for_this_call();
    let mut library = Library::open(args.path.as_deref(), deadline)?;
    let root = library.root.clone();
    let scope = ["list_documents", &root];
    let first: Waypoint = cursor::decode(&scope, &args.cursor)?.unwrap_or_default();
    library.start_at(&first.path(&root)?);

    let mut rows = Rows::default().with_max_chars(context::max_chars());
    for step in library {
        let (row, path) = match step {
            Step::Document(document) if rows.is_empty() || !deadline.has_passed() => {
                (describe(&document), document.path)
            }
            Step::Document(Document { path, .. }) | Step::OutOfTime(path) => {
                rows.stop(Stop::OutOfTime, Waypoint::new(&root, &path));
                break;
            }
            Step::Unreadable(path, why) => (format!("[Not listed: {why}]"), path),
        };
        if !rows.push(&row, Waypoint::new(&root, &path)) {
            break;
        }
    }
    let nothing = if rows.is_empty() { "No documents found." } else { "" };
    Ok(rows.finish(|next| {
        let notice = next
            .map(|(_, at)| cursor::notice("The list is cut here.", &cursor::encode(&scope, at)));
        nothing.to_owned() + &notice.unwrap_or_default()
    }))
}

fn describe(Document { path, file }: &Document) -> String {
    let kind = extract::kind_by_name(paths::file_name(path)).unwrap_or("unknown format");
    let size = match file.size {
        bytes @ ..1_000 => format!("{bytes} B"),
        bytes @ ..999_500 => format!("{} kB", (bytes + 500) / 1_000),
        bytes => format!("{:.1} MB", bytes as f64 / 1e6),
    };
    format!("{} ({kind}, {size})", paths::shown(path))
}
