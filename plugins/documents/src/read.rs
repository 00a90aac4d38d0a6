//! `read_document`.

use crate::extract::{self, Ending, Flow, Halt, Piece, Position, Selection, Sink};
use crate::{bookmark, picture};
use enclos_sdk::files::{self, Info, Kind};
use enclos_sdk::{Content, Context, Result, anyhow, arguments, bail, ensure, paths, tool};
use enclos_text::{Budget, Deadline, cursor};

#[arguments]
pub struct ReadDocument {
    /// Absolute, relative, or a name that is unique. box.zip#a/b.pdf is a member or attachment.
    path: String,
    /// List only its headings, sheets or members.
    outline: Option<bool>,
    /// Only these pages or slides: "7" or "7-9".
    pages: Option<String>,
    /// Only this sheet.
    sheet: Option<String>,
    /// Only the text under this heading.
    section: Option<String>,
    /// Show one page of a PDF as a picture: the first, or that in `pages`.
    image: Option<bool>,
    /// Where to start: from a cut read, or from search_documents.
    cursor: Option<String>,
}

/// Read the text of a PDF, Word, Excel, PowerPoint, OpenDocument, EPUB, email, ZIP, HTML, Markdown,
/// CSV or text document. A long one comes in parts, each ending with the cursor of the next.
#[tool(needs = "read", title = "Read a document")]
pub fn read_document(args: ReadDocument) -> Result<Content> {
    let deadline = Deadline::for_this_call();
    let selection = selection(&args)?;
    let (path, member, file) = locate(&args.path)?;
    let full_path = if member.is_empty() { path.clone() } else { format!("{path}#{member}") };
    let name = paths::shown(&full_path);
    ensure!(file.kind != Kind::Directory, "{name} is a directory: use list_documents");
    let version = bookmark::version(&file);
    // A position means something only within the selection that gave it.
    let scope = match selection {
        Selection::All => full_path.clone(),
        _ => format!("{full_path} ({selection:?})"),
    };
    let from = bookmark::decode(&scope, version, &args.cursor)?;

    let input = extract::open(&path, member, deadline).map_err(|error| match error {
        extract::Error::Lacks(_) => anyhow!(error.message(&path)),
        _ => anyhow!(error.message(&full_path)),
    })?;
    if args.image == Some(true) {
        return picture::hand_over(input, &path, &full_path, &selection);
    }
    let mut excerpt = Excerpt { text: String::new(), left: Budget::document() };
    let ending = extract::select(input, &selection, from, deadline, &mut excerpt)
        .map_err(|error| anyhow!(error.message(&full_path)))?;
    let text = excerpt.text;
    let (why, next) = match ending {
        Ending::Finished if text.trim().is_empty() && from == Position::START => {
            let what = if selection == Selection::Outline { "headings" } else { "text" };
            return Ok(Content::text(Budget::reply().clip(format!("[{name} holds no {what}.]"))));
        }
        Ending::Finished => return Ok(Content::text(text)),
        Ending::Full(next) => (format!("Cut after {} characters.", text.chars().count()), next),
        Ending::OutOfTime(next) if !text.is_empty() => ("Time ran short.".into(), next),
        Ending::OutOfTime(_) => bail!("{name} {}", extract::TOO_SLOW),
    };
    Ok(Content::text(text + &cursor::notice(&why, &bookmark::encode(&scope, version, next))))
}

fn selection(args: &ReadDocument) -> Result<Selection> {
    // Some clients send an empty text for none.
    let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
    let choices = [
        (args.outline == Some(true)).then_some(Selection::Outline),
        given(&args.pages).map(|pages| page_range(&pages)).transpose()?,
        given(&args.sheet).map(Selection::Sheet),
        given(&args.section).map(Selection::Section),
    ];
    let mut chosen = choices.into_iter().flatten();
    let selection = chosen.next().unwrap_or(Selection::All);
    ensure!(chosen.next().is_none(), "give only one of `outline`, `pages`, `sheet` and `section`");
    Ok(selection)
}

fn page_range(typed: &str) -> Result<Selection> {
    let (first, last) = typed.split_once(['-', '–']).unwrap_or((typed, typed));
    let last = if last.trim().is_empty() { Ok(usize::MAX) } else { last.trim().parse() };
    let range = first.trim().parse().ok().zip(last.ok());
    range
        .filter(|(first, last)| (1..=*last).contains(first))
        .map(|(first, last)| Selection::Pages(first, last))
        .context("`pages` must be one page or one range, counted from 1: \"7\", \"7-9\" or \"7-\"")
}

/// The file that `typed` names, and the member after its `#`. A file's own name may have one too.
fn locate(typed: &str) -> Result<(String, &str, Info)> {
    let whole = || paths::locate_with(typed, files::stat).map(|(path, file)| (path, "", file));
    let mut marks = typed.match_indices('#').map(|(at, _)| at);
    let Some(at) = marks.find(|at| extract::kind_by_name(&typed[..*at]).is_some()) else {
        return whole();
    };
    match paths::locate_with(&typed[..at], files::stat) {
        Ok((path, file)) if file.kind == Kind::File => {
            let namesake = [&path, &typed[at..]].concat();
            Ok(match files::stat(&namesake) {
                Ok(file) => (namesake, "", file),
                Err(_) => (path, &typed[at + 1..], file),
            })
        }
        Ok(_) => whole(),
        Err(error) => whole().map_err(|_| error),
    }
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
