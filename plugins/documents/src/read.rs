//! `read_document`.

use crate::bookmark;
use crate::extract::{self, Ending, Flow, Halt, Piece, Position, Sink};
use enclos_sdk::files::{self, Kind};
use enclos_sdk::{Result, anyhow, arguments, bail, ensure, paths, tool};
use enclos_text::{Budget, Deadline, cursor};

#[arguments]
pub struct ReadDocument {
    /// Absolute, relative, or a name that is unique.
    path: String,
    /// Where to start: from a cut read, or from search_documents.
    cursor: Option<String>,
}

/// Read the text of a PDF, Word, Excel, PowerPoint, OpenDocument, HTML, Markdown, CSV or text
/// document. A long one comes in parts, each ending with the cursor of the next.
#[tool(needs = "read", title = "Read a document")]
pub fn read_document(args: ReadDocument) -> Result<String> {
    let deadline = Deadline::for_this_call();
    let (path, file) = paths::locate_with(&args.path, files::stat)?;
    let name = paths::one_line(&path);
    ensure!(file.kind != Kind::Directory, "{name} is a directory: use list_documents");
    let version = bookmark::version(&file);
    let from = bookmark::decode(&path, version, &args.cursor)?;

    let mut excerpt = Excerpt { text: String::new(), left: Budget::document() };
    let ending = extract::extract(&path, from, deadline, &mut excerpt)
        .map_err(|error| anyhow!(error.message(&path)))?;
    let text = excerpt.text;
    let (why, next) = match ending {
        Ending::Finished if text.trim().is_empty() && from == Position::START => {
            return Ok(Budget::reply().clip(format!("[{name} holds no text.]")));
        }
        Ending::Finished => return Ok(text),
        Ending::Full(next) => (format!("Cut after {} characters.", text.chars().count()), next),
        Ending::OutOfTime(next) if !text.is_empty() => ("Time ran short.".into(), next),
        Ending::OutOfTime(_) => bail!("{name} {}", extract::TOO_SLOW),
    };
    Ok(text + &cursor::notice(&why, &bookmark::encode(&path, version, next)))
}

struct Excerpt {
    text: String,
    left: Budget,
}

impl Sink for Excerpt {
    fn accept(&mut self, piece: Piece) -> Flow {
        let start = self.left.prefix(piece.text);
        self.text += start;
        if start.len() < piece.text.len() {
            return Err(Halt::Full(piece.at.advanced(start.len())));
        }
        self.left = self.left.after(start);
        Ok(())
    }
}
