//! PDF, page by page. hayro parses and decrypts the file; the modules here find the text in what
//! each page draws.

mod annotations;
mod content;
mod encoding;
mod font;
mod headings;
mod layout;
mod metrics;
mod outline;
mod paths;
mod program;
mod stream;
#[cfg(test)]
mod tests;

use super::output::check;
use super::{Error, Flow, Halt, Input, Output, Role, Selection};
use content::{Findings, Interpreter};
use hayro_syntax::{LoadPdfError, Pdf, page::Page};
use headings::Sizes;
use layout::Line;
use outline::Bookmark;
use std::{ops::Range, sync::Arc};

/// The file is held whole, beside its unpacked streams.
pub const MAX_SIZE: u64 = 128 << 20;

const CUT_SHORT: &str = "the file is cut short";

struct Reader<'a> {
    pages: &'a [Page<'a>],
    interpreter: Interpreter<'a>,
    is_whole: bool,
    sizes: Sizes,
}

pub fn extract(bytes: Vec<u8>, output: &mut Output) -> Flow {
    let is_whole = has_end_mark(&bytes);
    let pdf = open(bytes.into())?;
    if let Some(title) = &pdf.metadata().title {
        output.title(&encoding::text_string(title));
    }
    let pages = pdf.pages();
    let range = output.pages("page", pages.len())?;
    let interpreter = Interpreter::new(output.deadline());
    let mut reader = Reader { pages, interpreter, is_whole, sizes: Sizes::new() };
    let bookmarks = if output.wants_headings() { outline::bookmarks(&pdf) } else { Vec::new() };
    match output.selection().clone() {
        _ if bookmarks.is_empty() => reader.write_pages(range, output)?,
        Selection::Section(wanted) => reader.write_section(&bookmarks, &wanted, output)?,
        _ => {
            for Bookmark { level, title, page, .. } in &bookmarks {
                output.set_place(format!("page {}", page + 1));
                output.heading(*level, title)?;
            }
        }
    }
    if !is_whole {
        output
            .write_as(Role::Gap, &format!("[Damaged: {CUT_SHORT}, so pages may be missing]\n"))?;
    }
    Ok(())
}

pub fn count_pages(input: Input) -> Flow<(Arc<Vec<u8>>, usize)> {
    if memchr::memmem::find(&input.head(super::HEAD)?, b"%PDF-").is_none() {
        return Err(
            Error::Lacks("is not a PDF, so it has no pages to show as pictures".into()).into()
        );
    }
    let bytes = Arc::new(input.into_bytes(MAX_SIZE)?);
    Ok((bytes.clone(), open(bytes)?.pages().len()))
}

fn open(bytes: Arc<Vec<u8>>) -> Flow<Pdf> {
    stream::weigh_object_streams(&bytes)?;
    let damaged = |why| Error::damaged(if has_end_mark(&bytes) { why } else { CUT_SHORT });
    // hayro gives no cause if it had to rebuild the file's index first.
    let is_encrypted =
        || has_end_mark(&bytes) && memchr::memmem::rfind(&bytes, b"/Encrypt").is_some();
    match Pdf::new(bytes.clone()) {
        Ok(pdf) if !pdf.pages().is_empty() => Ok(pdf),
        Err(LoadPdfError::Decryption(_)) => Err(Error::Encrypted.into()),
        _ if is_encrypted() => Err(Error::Encrypted.into()),
        Ok(_) => Err(damaged("it has no pages")),
        Err(LoadPdfError::Invalid) => Err(damaged("its structure is corrupt")),
    }
}

fn has_end_mark(bytes: &[u8]) -> bool {
    let end = bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
    memchr::memmem::find(&bytes[end.saturating_sub(4096)..end], b"%%EOF").is_some()
}

impl Reader<'_> {
    fn write_pages(&mut self, range: Range<usize>, output: &mut Output) -> Flow {
        /// A title page alone does not show the size of the running text.
        const SAMPLED_PAGES: usize = 8;
        if output.wants_headings() {
            for page in self.pages.iter().step_by(self.pages.len().div_ceil(SAMPLED_PAGES)) {
                self.sizes.count(&self.interpreter.read(page)?.0);
            }
        }
        for index in range.clone() {
            let lines = self.begin_page(index, output)?;
            if !output.wants_headings() {
                self.sizes.count(&lines);
            }
            self.write_lines(&lines, true, output)?;
            if index + 1 < range.end {
                output.write_as(Role::Label, "\n")?;
                check(output.deadline())?;
            }
        }
        Ok(())
    }

    fn write_section(&mut self, all: &[Bookmark], wanted: &str, output: &mut Output) -> Flow {
        let mut rest = all.iter();
        let Some(first) = rest.find(|mark| output.finder.is_section(wanted, &mark.title)) else {
            return Ok(());
        };
        let next = rest.find(|next| next.level <= first.level && next.page >= first.page);
        output.set_in_section(true);
        for index in first.page..next.map_or(self.pages.len(), |next| next.page + 1) {
            let (lines, findings) = self.interpreter.read(&self.pages[index])?;
            let find =
                |mark: Option<&Bookmark>| mark.filter(|mark| mark.page == index)?.find(&lines);
            let start = find(Some(first)).unwrap_or(0);
            let end = match find(next) {
                Some(end) if end > start => end,
                _ if index > first.page && next.is_some_and(|next| next.page == index) => break,
                _ => lines.len(),
            };
            if index > first.page {
                output.write_as(Role::Label, "\n")?;
            }
            self.label(index, &lines, findings, output)?;
            self.write_lines(&lines[start..end], false, output)?;
            check(output.deadline())?;
        }
        Ok(())
    }

    fn begin_page(&mut self, index: usize, output: &mut Output) -> Flow<Vec<Line>> {
        output.begin_part(index as u64);
        let (lines, findings) = self.interpreter.read(&self.pages[index])?;
        if index == 0 && lines.is_empty() {
            match self.why_no_text(findings) {
                Ok(Some(_)) if !self.is_whole => return Err(Error::damaged(CUT_SHORT)),
                Ok(Some(error)) => return Err(error.into()),
                // The labels then tell of each page.
                Ok(None) | Err(Halt::OutOfTime) => {}
                Err(halt) => return Err(halt),
            }
        }
        self.label(index, &lines, findings, output)?;
        Ok(lines)
    }

    fn label(&self, index: usize, lines: &[Line], findings: Findings, output: &mut Output) -> Flow {
        output.set_place(format!("page {}", index + 1));
        let label = format!("Page {} of {}", index + 1, self.pages.len());
        match gap(lines, findings) {
            Some(gap) => output.write_as(Role::Gap, &format!("[{label}: {gap}]\n")),
            None => output.write_as(Role::Label, &format!("[{label}]\n")),
        }
    }

    fn write_lines(&self, lines: &[Line], finds_headings: bool, output: &mut Output) -> Flow {
        let usual_size = self.sizes.usual();
        // Lines of running text are written together.
        let (mut text, mut heading_lines) = (String::new(), 0);
        for (index, line) in lines.iter().enumerate() {
            if line.starts_paragraph && index > 0 {
                text.push('\n');
            }
            let is_first =
                index == 0 || line.starts_paragraph || line.size != lines[index - 1].size;
            if finds_headings
                && is_first
                && heading_lines == 0
                && let Some((level, length)) = headings::at_start(&lines[index..], usual_size)
            {
                output.write(&std::mem::take(&mut text))?;
                let title = Vec::from_iter(lines[index..][..length].iter().map(|line| &*line.text));
                output.heading(level, &title.join(" "))?;
                heading_lines = length;
            }
            let (role, line) = match &*line.text {
                "" => (Role::Label, "[Image]"),
                line if heading_lines > 0 => (Role::Heading, line),
                line => {
                    text.extend([line, "\n"]);
                    continue;
                }
            };
            heading_lines = heading_lines.saturating_sub(1);
            output.write(&std::mem::take(&mut text))?;
            output.write_as(role, &format!("{line}\n"))?;
        }
        output.write(&text)
    }

    /// What is wrong with a document whose first page has no text, unless another has some.
    fn why_no_text(&mut self, mut all: Findings) -> Flow<Option<Error>> {
        for page in &self.pages[1..] {
            let (lines, findings) = self.interpreter.read(page)?;
            if !lines.is_empty() {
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
}

/// What a reader of this page's text should know is missing from it.
fn gap(lines: &[Line], findings: Findings) -> Option<&'static str> {
    match findings {
        Findings { damaged: true, .. } => Some("damaged, so text may be missing"),
        Findings { too_large: true, .. } => Some("too large to read in full"),
        // Symbols and bullets often have no character.
        _ if findings.unmapped * 10 > findings.mapped => Some("some letters are only shapes"),
        Findings { images: true, .. } if lines.is_empty() => Some("an image or scan, with no text"),
        Findings { drawings: true, .. } if lines.is_empty() => Some("a drawing, with no text"),
        _ => None,
    }
}
