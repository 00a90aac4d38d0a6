//! The formatting at a place in the text, from its style and from the changes made to that.

use super::file::{File, Stretches, Table};
use crate::extract::line::{Script, Style};
use crate::extract::offsets::Offsets;
use crate::extract::symbols::Font;
use std::ops::Range;

const PAGE: usize = 512;
/// A style may be based on itself.
const MAX_BASES: usize = 12;

#[derive(Clone, Default)]
pub struct ParagraphFormat {
    pub style: usize,
    pub heading: Option<usize>,
    /// Counted from 1; 0 is none.
    pub list: usize,
    pub depth: usize,
    /// How many tables it is in.
    pub tables: u32,
    pub ends_row: bool,
    pub ends_inner_row: bool,
    pub edges: Vec<i32>,
}

#[derive(Clone, Copy, Default)]
pub struct CharacterFormat {
    pub style: Style,
    pub is_deleted: bool,
    pub font: Option<Font>,
    /// What an inserted symbol shows.
    pub symbol: Option<char>,
    /// Where a form field's data is, or the number of an embedded object.
    pub data: u32,
}

#[derive(Default)]
struct Definition<'a> {
    base: usize,
    heading: Option<usize>,
    paragraph: &'a [u8],
    character: &'a [u8],
}

pub struct Formats<'a> {
    file: &'a File,
    styles: Vec<Definition<'a>>,
    fonts: Vec<Option<Font>>,
}

impl<'a> Formats<'a> {
    pub fn new(file: &'a File) -> Self {
        let table = file.table(Table::Fonts);
        let (mut rest, mut fonts) = (table.tail(4), Vec::new());
        while !rest.is_empty() && fonts.len() < table.short_size_at(0) {
            let length = 1 + usize::from(rest[0]);
            fonts.push(Font::named(&rest.part(0, length).tail(40).wide_text()));
            rest = rest.tail(length);
        }
        Self { file, styles: styles(file.table(Table::Styles)), fonts }
    }

    /// That of the paragraph that holds the byte at `offset`, and the offset of its end.
    pub fn paragraph(&self, offset: usize, added: &[u8]) -> (ParagraphFormat, usize) {
        let (page, start, range) = self.entry(Table::ParagraphPages, 13, offset);
        let entry = match usize::from(page.u8_at(start)) {
            _ if start == 0 => &[],
            0 => page.part(start + 2, 2 * usize::from(page.u8_at(start + 1))),
            words => page.part(start + 1, 2 * words - 1),
        };
        let mut format =
            ParagraphFormat { style: entry.short_size_at(0), ..ParagraphFormat::default() };
        for style in self.family(format.style) {
            self.change_paragraph(&mut format, style.paragraph, true);
            format.heading = style.heading.or(format.heading);
        }
        self.change_paragraph(&mut format, entry.tail(2), true);
        self.change_paragraph(&mut format, added, true);
        (format, range.end)
    }

    /// That of the character at `offset`, and the offset up to which it holds.
    pub fn character(
        &self,
        offset: usize,
        paragraph_style: usize,
        added: &[u8],
    ) -> (CharacterFormat, usize) {
        let (page, start, range) = self.entry(Table::CharacterPages, 1, offset);
        let own = if start == 0 { &[] } else { page.part(start + 1, page.u8_at(start).into()) };
        let style =
            changes(own).find(|(code, _)| *code == 0x4A30).map(|(_, style)| style.short_size_at(0));
        let styles = self.family(paragraph_style).chain(self.family(style.unwrap_or(usize::MAX)));
        let mut format = CharacterFormat::default();
        for (code, value) in
            styles.map(|style| style.character).chain([own, added]).flat_map(changes)
        {
            let switch = |state: &mut bool| match value.u8_at(0) {
                0x80 => {}
                0x81 => *state = !*state,
                set => *state = set != 0,
            };
            let font = || self.fonts.get(value.short_size_at(0)).copied().flatten();
            match code {
                0x0800 => switch(&mut format.is_deleted),
                0x0837 => switch(&mut format.style.is_struck),
                0x2A53 => format.style.is_struck |= value.u8_at(0) & 1 == 1,
                0x083C => switch(&mut format.style.is_hidden),
                0x2A48 => format.style.script = script(value.u8_at(0)),
                // Raised or lowered by so many half points.
                0x4845 if value.u16_at(0) as i16 >= 6 => format.style.script = Script::Super,
                0x4A4F => format.font = font(),
                0x6A03 => format.data = value.u32_at(0),
                0x6A09 => {
                    let code = value.u16_at(2).into();
                    format.symbol =
                        font().and_then(|font| font.character(code)).or(char::from_u32(code));
                }
                _ => {}
            }
        }
        (format, range.end)
    }

    fn change_paragraph(&self, format: &mut ParagraphFormat, list: &[u8], may_refer: bool) {
        for (code, value) in changes(list) {
            let first = value.u8_at(0);
            match code {
                0x2416 => format.tables = format.tables.max(first.into()),
                0x6649 => format.tables = value.u32_at(0),
                0x2417 => format.ends_row = first != 0,
                0x244C => format.ends_inner_row = first != 0,
                0x260A => format.depth = first.into(),
                0x460B => format.list = (value.u16_at(0) as i16).unsigned_abs().into(),
                0x2640 => format.heading = (first < 9).then(|| usize::from(first) + 1),
                0xD608 => {
                    let edges =
                        (0..=usize::from(first)).map(|edge| value.u16_at(1 + 2 * edge) as i16);
                    format.edges = edges.map(i32::from).collect();
                }
                // A long list is kept in the other stream.
                0x6646 | 0x646B if may_refer => {
                    let list = self.file.data.tail(value.size_at(0));
                    self.change_paragraph(format, list.part(2, list.short_size_at(0)), false);
                }
                _ => {}
            }
        }
    }

    /// A style after those that it is based on.
    fn family(&self, style: usize) -> impl Iterator<Item = &Definition<'a>> {
        let family =
            std::iter::successors(self.styles.get(style), |style| self.styles.get(style.base));
        Vec::from_iter(family.take(MAX_BASES)).into_iter().rev()
    }

    /// The page that has the formatting at `offset`, where in it that starts, and what it covers.
    fn entry(
        &self,
        table: Table,
        record_size: usize,
        offset: usize,
    ) -> (&'a [u8], usize, Range<usize>) {
        let pages = self.file.stretches(table, 4);
        let number = pages.find(offset).map(|index| pages.record(index).size_at(0) & 0x3F_FFFF);
        let page = number.map_or(&[][..], |number| self.file.main.part(number * PAGE, PAGE));
        let count = usize::from(page.u8_at(PAGE - 1));
        let runs = Stretches::new(page.part(0, 4 + count * (4 + record_size)), record_size);
        match runs.find(offset).filter(|run| offset < runs.range(*run).end) {
            Some(run) => (page, 2 * usize::from(runs.record(run).u8_at(0)), runs.range(run)),
            None => (&[], 0, offset..offset + 1),
        }
    }
}

fn script(code: u8) -> Script {
    match code {
        1 => Script::Super,
        2 => Script::Sub,
        _ => Script::Normal,
    }
}

fn styles(table: &[u8]) -> Vec<Definition<'_>> {
    const PARAGRAPH: usize = 1;
    const CHARACTER: usize = 2;
    let (count, name_at) = (table.short_size_at(2), table.short_size_at(4));
    let mut rest = table.tail(2 + table.short_size_at(0));
    let styles = (0..count.min(0xFFF)).map(|_| {
        let style = rest.part(2, rest.short_size_at(0));
        rest = rest.tail(2 + rest.short_size_at(0));
        let sets = style.tail(name_at + 4 + 2 * style.short_size_at(name_at));
        let first = sets.part(2, sets.short_size_at(0));
        let second = sets.tail(2 + first.len().next_multiple_of(2));
        let (paragraph, character) = match style.short_size_at(2) & 0xF {
            PARAGRAPH => (first.tail(2), second.part(2, second.short_size_at(0))),
            CHARACTER => (&[][..], first),
            _ => return Definition { base: usize::MAX, ..Definition::default() },
        };
        // The built-in headings are styles 1 to 9 in every language.
        let heading = Some(style.short_size_at(0) & 0xFFF).filter(|id| (1..=9).contains(id));
        Definition { base: style.short_size_at(2) >> 4, heading, paragraph, character }
    });
    styles.collect()
}

/// Each change is a code, whose top bits give the size of the value that follows.
fn changes(mut list: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let code = u16::from_le_bytes(*list.first_chunk()?);
        let (start, length) = match code >> 13 {
            _ if code == 0xD608 => (4, list.short_size_at(2).saturating_sub(1)),
            0 | 1 => (2, 1),
            3 => (2, 4),
            6 => (3, list.u8_at(2).into()),
            7 => (2, 3),
            _ => (2, 2),
        };
        let value = list.part(start, length);
        list = list.tail(start + length);
        Some((code, value))
    })
}
