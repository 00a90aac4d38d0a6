//! Rich Text Format, as word processors and Outlook write it.

mod controls;
mod fonts;
mod math;
#[cfg(test)]
mod tests;
mod tokens;

use super::blocks::{self, Block, Paragraph, Writer};
use super::composer::{BULLET, Composer};
use super::line::Style;
use super::{Error, Flow, Output, Role, html};
use fonts::Fonts;
use std::collections::{BTreeMap, BTreeSet};
use tokens::{Token, Tokens};

/// The file is held whole. Most of a large one is pictures.
pub const MAX_SIZE: u64 = 128 << 20;
const MAX_DEPTH: usize = 1000;

/// Where a group's text goes.
#[derive(Clone, Copy, Default, PartialEq)]
enum Destination {
    #[default]
    Body,
    /// Nowhere, though a group inside may have a destination.
    Nowhere,
    Fonts,
    Styles,
    /// Into `Reader::captured`, for the group's `Ending`.
    Captured,
    Math,
    /// Markup of the web page that Outlook made this from.
    Tag,
}

/// What is done when a group ends.
#[derive(Clone, Copy, Default, PartialEq)]
enum Ending {
    #[default]
    Nothing,
    Style,
    Title,
    Label,
    Author,
    Instruction,
    Field,
    Object,
    Math,
    Aside,
}

#[derive(Clone, Copy, Default)]
struct Group {
    destination: Destination,
    ending: Ending,
    font: Option<i32>,
    style: Style,
    is_deleted: bool,
    /// How many characters stand in for each `\u`.
    substitutes: i32,
    /// Whether this is not in the web page that Outlook made this from.
    is_rtf_only: bool,
    paragraph: ParagraphFormat,
}

#[derive(Clone, Copy, Default)]
struct ParagraphFormat {
    style: i32,
    heading: Option<usize>,
    depth: usize,
    is_in_table: bool,
}

/// Text outside the main flow.
struct Aside {
    kind: AsideKind,
    blocks: Vec<Block>,
    /// The paragraph that it interrupts.
    outer: Paragraph,
    is_in_section: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum AsideKind {
    TextBox,
    Note,
    Comment,
    /// A header or a footer, with its label.
    Margin(&'static str),
}

#[derive(Default)]
struct Reader<'a> {
    group: Group,
    outer: Vec<Group>,
    fonts: Fonts,
    /// The level of each style that is a heading's.
    headings: BTreeMap<i32, usize>,
    /// Text that is not decoded yet, since a character may take several tokens.
    bytes: Vec<u8>,
    /// The first half of a character that takes two `\u`.
    high: Option<u16>,
    substitutes_left: usize,
    captured: String,
    author: String,
    /// What the open field shows if it has no result.
    field_text: Option<String>,
    is_checked: bool,
    math: Vec<math::Node<'a>>,
    paragraph: Paragraph,
    edges: Vec<i32>,
    /// Blocks of the main flow, ready to be written.
    ready: Vec<Block>,
    open_asides: Vec<Aside>,
    asides: Vec<Aside>,
    notes: usize,
    comments: usize,
    held: usize,
    page: Option<String>,
}

/// `bytes` from their first brace on, if they are RTF.
pub fn start(bytes: &[u8]) -> Option<&[u8]> {
    let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    bytes.starts_with(b"{\\rtf").then_some(bytes)
}

pub fn extract(bytes: &[u8], output: &mut Output) -> Flow {
    let mut reader = Reader { edges: vec![0], ..Reader::default() };
    reader.group.substitutes = 1;
    let mut writer = Writer::new(Composer::new(output));
    let mut tokens = Tokens(start(bytes).unwrap_or(bytes));
    let after_last_brace = bytes.len() - memchr::memrchr(b'}', bytes).unwrap_or(0);
    let mut is_whole = false;
    while let Some(token) = tokens.next() {
        let output = writer.composer.output();
        output.step()?;
        reader.take(token, &mut tokens, output)?;
        if !reader.ready.is_empty() {
            reader.ready.drain(..).try_for_each(|block| writer.push(block))?;
        }
        is_whole = reader.outer.is_empty();
        // Some programs close the outermost group early, so only its last brace ends the text.
        if is_whole && tokens.0.len() < after_last_brace {
            break;
        }
    }
    reader.decode()?;
    if let Some(page) = &reader.page {
        return html::extract(page, output);
    }
    while reader.close(writer.composer.output())? {}
    reader.end_paragraph()?;
    reader.ready.drain(..).try_for_each(|block| writer.push(block))?;
    writer.end_table()?;
    write_asides(reader.asides, &mut writer)?;
    if !is_whole {
        output.write_as(Role::Gap, "[Damaged: the file is cut short]\n")?;
    }
    Ok(())
}

fn write_asides(asides: Vec<Aside>, writer: &mut Writer) -> Flow {
    let (margins, notes): (Vec<_>, Vec<_>) =
        asides.into_iter().partition(|aside| matches!(aside.kind, AsideKind::Margin(_)));
    let mut seen = BTreeSet::new();
    for Aside { kind, blocks, is_in_section, .. } in notes.into_iter().chain(margins) {
        writer.composer.output().set_in_section(is_in_section);
        if let AsideKind::Margin(label) = kind {
            let text = String::from_iter(blocks.iter().map(|block| match block {
                Block::Paragraph(paragraph) => paragraph.text(),
                _ => String::new(),
            }));
            if text.trim().is_empty() || !seen.insert(text) {
                continue;
            }
            writer.composer.label(label)?;
        }
        blocks.into_iter().try_for_each(|block| writer.push(block))?;
        writer.end_table()?;
    }
    Ok(())
}

impl<'a> Reader<'a> {
    fn take(&mut self, token: Token<'a>, rest: &mut Tokens<'a>, output: &mut Output) -> Flow {
        let skipped = std::mem::take(&mut self.substitutes_left);
        match token {
            Token::Text(text) => {
                self.substitutes_left = skipped.saturating_sub(text.len());
                self.bytes.extend(text.get(skipped..).unwrap_or_default());
                return blocks::within_limit(self.bytes.len());
            }
            Token::Byte(_) if skipped > 0 => self.substitutes_left = skipped - 1,
            Token::Byte(byte) => self.bytes.push(byte),
            Token::Open => {
                self.decode()?;
                if self.outer.len() == MAX_DEPTH {
                    return Err(
                        Error::TooLarge(format!("its groups nest over {MAX_DEPTH} deep")).into()
                    );
                }
                self.outer.push(self.group);
                self.group.ending = Ending::Nothing;
                if self.group.destination == Destination::Styles {
                    (self.group.ending, self.group.paragraph) =
                        (Ending::Style, ParagraphFormat::default());
                }
            }
            Token::Close => drop(self.close(output)?),
            // A reader that does not know the word that follows must skip the group.
            Token::Symbol(b'*') => {
                self.decode()?;
                let mut after = Tokens(rest.0);
                match after.next() {
                    Some(Token::Word(word, _))
                        if self.open_destination(word, &mut after, output)? =>
                    {
                        *rest = after
                    }
                    Some(Token::Word("cs", _)) if self.group.destination == Destination::Body => {}
                    _ => rest.skip_group(),
                }
            }
            Token::Symbol(b'~') => self.text("\u{A0}")?,
            Token::Symbol(b'_') => self.text("-")?,
            Token::Symbol(b'\t') => self.text("\t")?,
            Token::Symbol(_) => {}
            Token::Word(word, number) => {
                self.decode()?;
                if !self.open_destination(word, rest, output)? {
                    self.control(word, number)?;
                }
            }
        }
        Ok(())
    }

    fn decode(&mut self) -> Flow {
        if self.bytes.is_empty() {
            return Ok(());
        }
        let bytes = std::mem::take(&mut self.bytes);
        match self.group.destination {
            Destination::Nowhere => Ok(()),
            Destination::Body | Destination::Math => {
                self.put(&self.fonts.decode(self.group.font, &bytes))
            }
            Destination::Captured if self.is_in(Ending::Label) => {
                self.put(&self.fonts.decode(self.group.font, &bytes))
            }
            _ => self.put(&self.fonts.decode_plain(&bytes)),
        }
    }

    fn is_in(&self, ending: Ending) -> bool {
        self.outer.iter().rev().take(4).chain([&self.group]).any(|group| group.ending == ending)
    }

    fn text(&mut self, text: &str) -> Flow {
        self.decode()?;
        self.put(text)
    }

    fn put(&mut self, text: &str) -> Flow {
        match (self.group.destination, &mut self.page) {
            (Destination::Fonts, _) => self.fonts.name(text),
            (Destination::Styles | Destination::Captured, _) => {
                self.captured
                    .extend(text.chars().take(1024_usize.saturating_sub(self.captured.len())));
            }
            _ if self.group.is_deleted || self.group.is_rtf_only => {}
            (Destination::Tag, Some(page)) => *page += text,
            (Destination::Body, Some(page)) => {
                *page += &text.replace('&', "&amp;").replace('<', "&lt;")
            }
            (Destination::Body, None) => {
                if !text.trim().is_empty() {
                    self.field_text = None;
                }
                // A note's mark is followed by one space.
                let is_after_lead = self.paragraph.ends_with("]: ");
                self.paragraph
                    .push(if is_after_lead { text.trim_start() } else { text }, self.group.style)?;
            }
            (Destination::Math, _) => {
                self.held += text.len() + size_of::<(&str, String)>();
                self.math
                    .last_mut()
                    .into_iter()
                    .for_each(|node| node.parts.push(("", text.into())));
            }
            (Destination::Tag | Destination::Nowhere, _) => {}
        }
        blocks::within_limit(self.held + self.page.as_ref().map_or(0, String::len))
    }

    /// Adds a mark of ours to the paragraph.
    fn mark(&mut self, mark: &str) -> Flow {
        match self.group.is_deleted || self.page.is_some() {
            true => Ok(()),
            false => self.paragraph.push(mark, Style::default()),
        }
    }

    /// Says whether a group was open.
    fn close(&mut self, output: &mut Output) -> Flow<bool> {
        self.decode()?;
        let ending = self.group.ending;
        if ending == Ending::Aside || self.outer.len() == 1 {
            self.end_paragraph()?;
        }
        let Some(outer) = self.outer.pop() else { return Ok(false) };
        let format = std::mem::replace(&mut self.group, outer).paragraph;
        let mut captured = || std::mem::take(&mut self.captured).trim().to_owned();
        match ending {
            Ending::Nothing => {}
            Ending::Style => {
                let name = captured().to_ascii_lowercase();
                let named = name
                    .strip_prefix("heading ")
                    .and_then(|rest| rest.trim_end_matches(';').parse().ok());
                if let Some(level) =
                    named.or(format.heading).filter(|_| self.headings.len() < 1 << 12)
                {
                    self.headings.insert(format.style, level);
                }
            }
            Ending::Title => output.title(&captured()),
            Ending::Author => self.author = captured(),
            Ending::Label => {
                let label = captured();
                let is_bullet = label == "o"
                    || (label.chars().count() == 1 && !label.contains(char::is_alphanumeric));
                self.paragraph.label = if is_bullet { BULLET.into() } else { label };
            }
            Ending::Object => {
                let kind = captured();
                self.mark(&format!("[Embedded object {kind}]"))?;
            }
            Ending::Instruction => {
                self.field_text = match &*captured() {
                    "FORMCHECKBOX" => {
                        Some(if std::mem::take(&mut self.is_checked) { "☑" } else { "☐" }.into())
                    }
                    instruction => blocks::field_text(instruction),
                }
            }
            Ending::Field => self.field_text.take().map_or(Ok(()), |text| self.put(&text))?,
            Ending::Math => {
                let Some(node) = self.math.pop() else { return Ok(true) };
                let text = node.text();
                self.held += text.len();
                match self.math.last_mut() {
                    Some(parent) => parent.parts.push((node.name, text)),
                    None => self.mark(&text)?,
                }
                blocks::within_limit(self.held)?;
            }
            Ending::Aside => {
                let Some(mut aside) = self.open_asides.pop() else { return Ok(true) };
                self.paragraph = std::mem::take(&mut aside.outer);
                self.asides.push(aside);
            }
        }
        Ok(true)
    }

    fn end_paragraph(&mut self) -> Flow {
        let (mut paragraph, format) = (std::mem::take(&mut self.paragraph), self.group.paragraph);
        paragraph.heading = format.heading.or(self.headings.get(&format.style).copied());
        (paragraph.depth, paragraph.is_in_table) = (format.depth, format.is_in_table);
        // An empty one still parts two tables.
        if !paragraph.is_empty() || (!format.is_in_table && self.open_asides.is_empty()) {
            self.push(Block::Paragraph(paragraph))?;
        }
        // A text box follows the paragraph that holds it.
        if !format.is_in_table && self.open_asides.is_empty() {
            let kept = self.asides.iter().rposition(|aside| aside.kind != AsideKind::TextBox);
            let boxes = self.asides.drain(kept.map_or(0, |last| last + 1)..);
            self.ready.extend(boxes.flat_map(|aside| aside.blocks));
        }
        Ok(())
    }

    fn push(&mut self, block: Block) -> Flow {
        match self.open_asides.last_mut() {
            _ if self.page.is_some() => {}
            Some(aside) => {
                self.held += block.weight();
                aside.blocks.push(block);
            }
            None => self.ready.push(block),
        }
        blocks::within_limit(self.held)
    }
}
