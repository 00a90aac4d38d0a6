//! `read_document`.

use crate::extract::{self, Ending, Flow, Halt, Piece, Position, Sink};
use crate::{bookmark, deadline::Deadline};
use enclos_sdk::files::{self, Kind};
use enclos_sdk::{Result, anyhow, arguments, bail, context, ensure, paths, tool};
use enclos_text::cursor;

#[arguments]
pub struct ReadDocument {
    /// The document: an absolute or relative path, or just its name if no other file has it.
    path: String,
    /// Where to start: the value that ended a cut read, or one from search_documents.
    cursor: Option<String>,
}

/// Read the text of a PDF, Word, Excel, PowerPoint, OpenDocument, HTML, Markdown, CSV or text
/// document. A long one comes in parts, each ending with the cursor of the next.
#[tool(needs = "read", title = "Read a document")]
pub fn read_document(args: ReadDocument) -> Result<String> {
    let deadline = Deadline::for_this_call();
    let (path, file) = paths::locate_with(&args.path, files::stat)?;
    ensure!(file.kind != Kind::Directory, "{path} is a directory: use list_documents");
    let version = bookmark::version(&file);
    let from = match &args.cursor {
        Some(cursor) => bookmark::decode(&path, version, cursor)?,
        None => Position::START,
    };

    let limit = context::max_chars();
    let mut excerpt = Excerpt { text: String::new(), room: limit };
    let ending = extract::extract(&path, from, deadline, &mut excerpt)
        .map_err(|problem| anyhow!(problem.message(&path)))?;
    let text = excerpt.text;
    let (why, next) = match ending {
        Ending::Finished if text.trim().is_empty() && from == Position::START => {
            return Ok(format!("[{path} holds no text.]"));
        }
        Ending::Finished => return Ok(text),
        Ending::Full(next) => (format!("Cut after {limit} characters."), next),
        Ending::OutOfTime(next) if !text.is_empty() => ("Time ran short.".into(), next),
        Ending::OutOfTime(_) => bail!("{path} {}", extract::TOO_SLOW),
    };
    Ok(text + &cursor::notice(&why, &bookmark::encode(&path, version, next)))
}

struct Excerpt {
    text: String,
    /// In characters.
    room: usize,
}

impl Sink for Excerpt {
    fn accept(&mut self, piece: Piece) -> Flow {
        if let Some((cut, _)) = piece.text.char_indices().nth(self.room) {
            self.text += &piece.text[..cut];
            return Err(Halt::Full(piece.at.advanced(cut)));
        }
        self.room -= piece.text.chars().count();
        self.text += piece.text;
        Ok(())
    }
}
