//! Turns a document into text, piece by piece, from any position.
//!
//! Plugins cannot unwind, so a panic or an exhausted memory would end a whole search. Every reader
//! here returns its errors, bounds what it decompresses and watches the clock.

mod archive;
mod blocks;
mod bytes;
mod composer;
mod compound;
mod doc;
mod epub;
mod error;
mod html;
mod input;
mod line;
mod mail;
mod markup;
mod math;
mod member;
mod numerals;
mod odf;
mod offsets;
mod ooxml;
mod output;
mod package;
mod pdf;
mod plain;
mod ppt;
mod rtf;
mod selection;
mod sheets;
mod symbols;
mod table;
#[cfg(test)]
mod testing;
mod xml;

pub use error::{Error, TOO_SLOW};
pub use input::Input;
pub use output::{Flow, Halt, Piece, Position, Role, Sink};
pub use selection::Selection;

use enclos_text::Deadline;
use output::Output;
use package::Package;
use selection::Finder;
use sheets::xml_2003;
use std::sync::Arc;

/// How much of a file's start tells its format. A PDF may have this much before its header.
const HEAD: u64 = 1024;

/// What an extension announces. The contents have the last word.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Pdf,
    Office,
    Archive,
    Mail,
    Html,
    Text,
    Legacy,
}

const KINDS: &[(&[&str], &str, Family)] = &[
    (&["pdf"], "PDF", Family::Pdf),
    (&["docx", "docm", "dotx", "dotm"], "Word", Family::Office),
    (&["xlsx", "xlsm", "xlsb", "xltx", "xltm"], "Excel", Family::Office),
    (&["xls", "xlt"], "Excel", Family::Legacy),
    (&["pptx", "pptm", "ppsx", "ppsm", "potx", "potm"], "PowerPoint", Family::Office),
    (&["odt", "ott", "ods", "ots", "odp", "otp", "odg"], "OpenDocument", Family::Office),
    (&["epub"], "EPUB", Family::Office),
    (&["zip"], "ZIP", Family::Archive),
    (&["html", "htm", "xhtml"], "HTML", Family::Html),
    (&["md", "markdown", "mdx"], "Markdown", Family::Text),
    (&["csv", "tsv"], "CSV", Family::Text),
    (&["txt", "text", "rst", "adoc", "org", "tex"], "text", Family::Text),
    (&["doc"], "Word", Family::Legacy),
    (&["ppt", "pps"], "PowerPoint", Family::Legacy),
    (&["rtf"], "RTF", Family::Legacy),
    (&["eml"], "email", Family::Mail),
    (&["msg"], "email", Family::Legacy),
    (&["mht", "mhtml"], "HTML", Family::Mail),
];

/// Why extraction stopped.
pub enum Ending {
    Finished,
    /// The sink wants no more; this is where the rest starts.
    Full(Position),
    OutOfTime(Position),
}

/// The name of a file's format, if its extension is that of a document.
pub fn kind_by_name(name: &str) -> Option<&'static str> {
    by_name(name).map(|(kind, _)| kind)
}

fn by_name(name: &str) -> Option<(&'static str, Family)> {
    let extension = name.rsplit_once('.')?.1.to_ascii_lowercase();
    let known = KINDS.iter().find(|(extensions, ..)| extensions.contains(&extension.as_str()));
    known.map(|&(_, kind, family)| (kind, family))
}

/// Gives `sink` the text of the document at `path`, starting at `from`.
pub fn extract(
    path: &str,
    from: Position,
    deadline: Deadline,
    sink: &mut dyn Sink,
) -> Result<Ending, Error> {
    run(
        Input::file(path).map_err(Error::File)?,
        &mut Output::new(from, &Selection::All, deadline, sink),
    )
}

/// The file at `path` or, unless `member` is empty, what that names inside it: `a/b.eml#c.pdf`.
pub fn open(path: &str, member: &str, deadline: Deadline) -> Result<Input, Error> {
    find_member(Input::file(path).map_err(Error::File)?, member, deadline)
}

fn find_member(mut input: Input, member: &str, deadline: Deadline) -> Result<Input, Error> {
    struct Nowhere;
    impl Sink for Nowhere {
        fn accept(&mut self, _: Piece) -> Flow {
            Ok(())
        }
    }
    let mut rest = member.to_owned();
    for _ in 0..member::MAX_NESTING {
        if !rest.is_empty() {
            let selection = Selection::Member(rest);
            let (_, found) = find(input, &selection, Position::START, deadline, &mut Nowhere)?;
            (input, rest) = found.ok_or_else(|| Error::Lacks(TOO_SLOW.into()))?;
        }
    }
    if rest.is_empty() { Ok(input) } else { Err(member::too_deep()) }
}

/// The bytes of a PDF that opens, and how many pages it has.
pub fn open_pdf(input: Input) -> Result<(Arc<Vec<u8>>, usize), Error> {
    pdf::count_pages(input).map_err(|halt| match halt {
        Halt::Unreadable(error) => error,
        _ => Error::Lacks(TOO_SLOW.into()),
    })
}

/// Like [`extract`], for a share of the document. `from` must come from the same selection.
pub fn select(
    input: Input,
    selection: &Selection,
    from: Position,
    deadline: Deadline,
    sink: &mut dyn Sink,
) -> Result<Ending, Error> {
    find(input, selection, from, deadline, sink).map(|(ending, _)| ending)
}

fn find(
    input: Input,
    selection: &Selection,
    from: Position,
    deadline: Deadline,
    sink: &mut dyn Sink,
) -> Result<(Ending, Option<(Input, String)>), Error> {
    let mut output = Output::new(from, selection, deadline, sink);
    if let Selection::All | Selection::Outline = selection {
        return Ok((run(input, &mut output)?, None));
    }
    let mut ending = run(input.clone(), &mut output)?;
    if matches!(ending, Ending::Finished) && output.finder.may_retry() {
        output = Output::new(from, selection, deadline, sink);
        output.finder = Finder::loose();
        ending = run(input, &mut output)?;
    }
    match output.finder.error(selection) {
        Some(error) if matches!(ending, Ending::Finished) => Err(error),
        _ => Ok((ending, output.member)),
    }
}

fn run(input: Input, output: &mut Output) -> Result<Ending, Error> {
    match dispatch(input, output) {
        Ok(()) | Err(Halt::Done) => Ok(Ending::Finished),
        Err(Halt::Full(next)) => Ok(Ending::Full(next)),
        Err(Halt::OutOfTime) => Ok(Ending::OutOfTime(output.reached())),
        Err(Halt::Unreadable(error)) => Err(error),
    }
}

fn dispatch(input: Input, output: &mut Output) -> Flow {
    let family = by_name(input.name()).map(|(_, family)| family);
    let head = input.head(HEAD)?;
    let has_pdf_header = memchr::memmem::find(&head, b"%PDF-");
    match family {
        _ if has_pdf_header == Some(0) => pdf::extract(input.into_bytes(pdf::MAX_SIZE)?, output),
        _ if package::SIGNATURES.iter().any(|start| head.starts_with(start)) => {
            zipped(&input, family, output)
        }
        _ if head.starts_with(compound::SIGNATURE) => compound::extract(input, output),
        _ if rtf::start(&head).is_some() => rtf::extract(&input.into_bytes(rtf::MAX_SIZE)?, output),
        Some(Family::Mail) => mail::eml::extract(input, output),
        Some(Family::Legacy) if mail::eml::is_message(&head) => mail::eml::extract(input, output),
        Some(Family::Pdf) if has_pdf_header.is_some() => {
            pdf::extract(input.into_bytes(pdf::MAX_SIZE)?, output)
        }
        Some(Family::Pdf | Family::Office | Family::Archive) if head.is_empty() => {
            Err(Error::damaged("it is empty"))
        }
        Some(Family::Pdf | Family::Office | Family::Archive) => {
            Err(Error::damaged("its contents are not what its extension says"))
        }
        // Many programs export XML, a web page or a CSV file under the name of an old format.
        Some(Family::Legacy) if xml_2003::is_workbook(&head) => {
            xml_2003::extract(&html::decode(&input.into_bytes(html::MAX_SIZE)?)?, output)
        }

        None | Some(Family::Legacy) if html::is_page(&head) => web_page(input, output),
        Some(Family::Html) => web_page(input, output),
        _ => plain::extract(input, output),
    }
}

fn web_page(input: Input, output: &mut Output) -> Flow {
    let text = html::decode(&input.into_bytes(html::MAX_SIZE)?)?;
    html::extract(&text, output)
}

fn zipped(input: &Input, family: Option<Family>, output: &mut Output) -> Flow {
    let package = Package::open(input, output.deadline())?;
    match () {
        _ if ooxml::extract(&package, output)? => Ok(()),
        _ if package.has(odf::MANIFEST) && package.has("content.xml") => {
            odf::extract(&package, output)
        }
        _ if package.has(epub::CONTAINER) => epub::extract(&package, output),
        _ if family == Some(Family::Office) => Err(Error::damaged("its main part is missing")),
        _ => archive::extract(&package, output),
    }
}
