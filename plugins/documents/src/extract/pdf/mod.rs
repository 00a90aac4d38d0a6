//! PDF, page by page. hayro parses and decrypts the file; the modules here find the text in what
//! each page draws.

mod content;
mod encoding;
mod font;
mod layout;
mod metrics;
mod stream;

use super::output::check;
use super::{Error, Flow, Halt, Output, Role};
use content::{Findings, Interpreter};
use hayro_syntax::{DecryptionError, LoadPdfError, Pdf, page::Page};

/// The file is held whole, beside its unpacked streams.
pub const MAX_SIZE: u64 = 128 << 20;

const CUT_SHORT: &str = "the file is cut short";

pub fn extract(bytes: Vec<u8>, output: &mut Output) -> Flow {
    stream::weigh_object_streams(&bytes)?;
    let is_whole = has_end_mark(&bytes);
    let damaged = |why| Error::damaged(if is_whole { why } else { CUT_SHORT });
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::InvalidEncryption) | LoadPdfError::Invalid => {
            damaged("its structure is corrupt")
        }
        LoadPdfError::Decryption(_) => Error::Encrypted.into(),
    })?;
    let pages = pdf.pages();
    if pages.is_empty() {
        return Err(damaged("it has no pages"));
    }

    let mut interpreter = Interpreter::new(output.deadline());
    for (index, page) in pages.iter().enumerate().skip(output.first_part() as usize) {
        output.begin_part(index as u64);
        output.set_place(format!("page {}", index + 1));
        let (text, findings) = interpreter.read(page)?;
        if index == 0 && text.is_empty() {
            match why_no_text(&pages[1..], findings, &mut interpreter) {
                Ok(Some(_)) if !is_whole => return Err(Error::damaged(CUT_SHORT)),
                Ok(Some(error)) => return Err(error.into()),
                // The labels then tell of each page.
                Ok(None) | Err(Halt::OutOfTime) => {}
                Err(halt) => return Err(halt),
            }
        }
        let label = format!("Page {} of {}", index + 1, pages.len());
        match gap(&text, findings) {
            Some(gap) => output.write_as(Role::Gap, &format!("[{label}: {gap}]\n"))?,
            None => output.write_as(Role::Label, &format!("[{label}]\n"))?,
        }
        output.write(&text)?;
        if index + 1 < pages.len() {
            output.write_as(Role::Label, "\n")?;
            check(output.deadline())?;
        }
    }
    if !is_whole {
        output
            .write_as(Role::Gap, &format!("[Damaged: {CUT_SHORT}, so pages may be missing]\n"))?;
    }
    Ok(())
}

fn has_end_mark(bytes: &[u8]) -> bool {
    let end = bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
    memchr::memmem::find(&bytes[end.saturating_sub(4096)..end], b"%%EOF").is_some()
}

/// What is wrong with a document whose first page has no text, unless one of the `rest` has some.
fn why_no_text<'a>(
    rest: &[Page<'a>],
    mut all: Findings,
    interpreter: &mut Interpreter<'a>,
) -> Flow<Option<Error>> {
    for page in rest {
        let (text, findings) = interpreter.read(page)?;
        if !text.is_empty() {
            return Ok(None);
        }
        all = all.and(findings);
    }
    Ok(match all {
        Findings { damaged: true, .. } => Some(Error::Damaged("its pages are corrupt".into())),
        Findings { too_large: true, .. } => Some(Error::TooLarge(stream::TOO_LARGE.into())),
        Findings { unmapped: 1.., .. } => Some(Error::Unmapped),
        Findings { images: true, .. } => Some(Error::Scanned),
        Findings { drawings: true, .. } => Some(Error::Unmapped),
        _ => None,
    })
}

/// What a reader of this page's text should know is missing from it.
fn gap(text: &str, findings: Findings) -> Option<&'static str> {
    match findings {
        Findings { damaged: true, .. } => Some("damaged, so text may be missing"),
        Findings { too_large: true, .. } => Some("too large to read in full"),
        // Symbols and bullets often have no character.
        _ if findings.unmapped * 10 > text.len() => Some("some letters are only shapes"),
        Findings { images: true, .. } if text.is_empty() => Some("an image or scan, with no text"),
        _ => None,
    }
}
