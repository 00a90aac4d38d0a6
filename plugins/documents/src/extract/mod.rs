//! Turns a document into text, piece by piece, from any position.
//!
//! Plugins cannot unwind, so a panic or an exhausted memory would end a whole search. Every reader
//! here returns its errors, bounds what it decompresses and watches the clock.

mod composer;
mod error;
mod html;
mod odf;
mod ooxml;
mod output;
mod package;
mod pdf;
mod plain;
mod xlsx;

pub use error::{Error, TOO_SLOW};
pub use output::{Flow, Halt, Piece, Position, Role, Sink};

use enclos_sdk::{files, paths};
use enclos_text::Deadline;
use output::Output;
use package::Package;

/// How much of a file's start tells its format. A PDF may have this much before its header.
const HEAD: u32 = 1024;

/// What an extension announces. The contents have the last word.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Pdf,
    Office,
    Html,
    Text,
    Legacy,
}

const KINDS: &[(&[&str], &str, Family)] = &[
    (&["pdf"], "PDF", Family::Pdf),
    (&["docx", "docm", "dotx"], "Word", Family::Office),
    (&["xlsx", "xlsm", "xltx"], "Excel", Family::Office),
    (&["pptx", "pptm", "ppsx"], "PowerPoint", Family::Office),
    (&["odt", "ott", "ods", "odp"], "OpenDocument", Family::Office),
    (&["html", "htm", "xhtml"], "HTML", Family::Html),
    (&["md", "markdown", "mdx"], "Markdown", Family::Text),
    (&["csv", "tsv"], "CSV", Family::Text),
    (&["txt", "text", "rst", "adoc", "org", "tex"], "text", Family::Text),
    (&["doc", "xls", "ppt", "rtf"], "old format, not readable", Family::Legacy),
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
    let mut output = Output::new(from, deadline, sink);
    match dispatch(path, &mut output) {
        Ok(()) => Ok(Ending::Finished),
        Err(Halt::Full(next)) => Ok(Ending::Full(next)),
        Err(Halt::OutOfTime) => Ok(Ending::OutOfTime(output.reached())),
        Err(Halt::Unreadable(error)) => Err(error),
    }
}

fn dispatch(path: &str, output: &mut Output) -> Flow {
    let family = by_name(paths::file_name(path)).map(|(_, family)| family);
    let files::Chunk { bytes: head, size } = files::read_at(path, 0, HEAD)?;
    let has_pdf_header = memchr::memmem::find(&head, b"%PDF-");
    match family {
        _ if has_pdf_header == Some(0) => {
            pdf::extract(read_whole(path, size, pdf::MAX_SIZE)?, output)
        }
        _ if head.starts_with(b"PK\x03\x04") => office(path, family, output),
        _ if head.starts_with(b"\xD0\xCF\x11\xE0") => Err(match xlsx::is_encrypted_package(path) {
            true => Error::Encrypted.into(),
            false => Error::Legacy.into(),
        }),
        _ if head.starts_with(b"{\\rtf") => Err(Error::Legacy.into()),
        Some(Family::Pdf) if has_pdf_header.is_some() => {
            pdf::extract(read_whole(path, size, pdf::MAX_SIZE)?, output)
        }
        Some(Family::Pdf | Family::Office) if size == 0 => Err(Error::damaged("it is empty")),
        Some(Family::Pdf | Family::Office) => {
            Err(Error::damaged("its contents are not what its extension says"))
        }
        // Many programs export a web page or a CSV file under the name of an old format.
        None | Some(Family::Legacy) if html::is_page(&head) => web_page(path, size, output),
        Some(Family::Html) => web_page(path, size, output),
        _ => plain::extract(path, output),
    }
}

fn web_page(path: &str, size: u64, output: &mut Output) -> Flow {
    let text = enclos_text::decode(&read_whole(path, size, html::MAX_SIZE)?)?;
    html::extract(&text, output)
}

fn office(path: &str, family: Option<Family>, output: &mut Output) -> Flow {
    let mut package = Package::open(path, output.deadline())?;
    if package.has(odf::MANIFEST) && !package.has(ooxml::CONTENT_TYPES) {
        return odf::extract(&mut package, output);
    }
    match ooxml::main_part(&mut package)? {
        Some(part) if part.starts_with("xl/") => xlsx::extract(package, output),
        Some(part) if part.starts_with("ppt/") => ooxml::slides(&mut package, &part, output),
        Some(part) if part.starts_with("word/") => ooxml::word(&mut package, &part, output),
        None if family == Some(Family::Office) => Err(Error::damaged("its main part is missing")),
        _ => Err(Error::NotADocument("a ZIP archive".into()).into()),
    }
}

/// For the formats whose parsers need the whole file in memory.
fn read_whole(path: &str, size: u64, limit: u64) -> Flow<Vec<u8>> {
    const STEP: u32 = 1 << 20;
    let mut bytes = Vec::new();
    if size > limit {
        return Err(Error::TooLarge(format!("it is over {} MiB", limit >> 20)).into());
    }
    if bytes.try_reserve_exact(size as usize).is_err() {
        return Err(Error::TooLarge("it does not fit in the call's memory".into()).into());
    }
    loop {
        let wanted = (size - bytes.len() as u64).min(STEP.into()) as u32;
        let chunk = files::read_at(path, bytes.len() as u64, wanted)?.bytes;
        bytes.extend_from_slice(&chunk);
        if chunk.len() < STEP as usize {
            return Ok(bytes);
        }
    }
}
