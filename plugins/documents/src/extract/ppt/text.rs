//! A shape's text, with the formatting that bears on its meaning: lists, exponents and symbols.

use super::records::Record;
use crate::extract::Flow;
use crate::extract::composer::{BULLET, Composer};
use crate::extract::line::{Script, Style};
use crate::extract::numerals::{self, Numerals};
use crate::extract::offsets::Offsets;
use crate::extract::symbols::{self, Font};

pub const HEADER: u16 = 0x0F9F;
const WIDE_TEXT: u16 = 0x0FA0;
const NARROW_TEXT: u16 = 0x0FA8;
const FORMATS: u16 = 0x0FA1;
const SLIDE_NUMBER: u16 = 0x0FD8;
/// Where a date, a header or a footer is shown.
const OTHER_FIELDS: [u16; 5] = [0x0FF7, 0x0FF8, 0x0FF9, 0x0FFA, 0x1015];
const LEVELS: usize = 9;

/// The optional fields of each kind of formatting, in order: the flags that announce it, and its size.
#[rustfmt::skip]
const PARAGRAPH_FIELDS: [(u32, usize); 12] = [
    (0xF, 2), (0x80, 2), (0x10, 2), (0x40, 2), (0x20, 4), (0x800, 2), (0x1000, 2), (0x2000, 2),
    (0x4000, 2), (0x100, 2), (0x400, 2), (0x8000, 2),
];
const AFTER_TABS: [(u32, usize); 3] = [(0x1_0000, 2), (0xE_0000, 2), (0x20_0000, 2)];
#[rustfmt::skip]
const CHARACTER_FIELDS: [(u32, usize); 8] = [
    (0xFFFF, 2), (0x1_0000, 2), (0x20_0000, 2), (0x40_0000, 2), (0x80_0000, 2), (0x2_0000, 2),
    (0x4_0000, 4), (0x8_0000, 2),
];
const NUMBERING_FIELDS: [(u32, usize); 3] = [(0x80_0000, 2), (0x200_0000, 2), (0x100_0000, 4)];
const LANGUAGE_FIELDS: [(u32, usize); 5] = [(1, 2), (2, 2), (4, 2), (0x40, 2), (0x20, 4)];

/// Each way of numbering, by its first number.
const SCHEMES: [&str; 16] = [
    "a.", "A.", "1)", "1.", "(i)", "i)", "i.", "I.", "(a)", "a)", "(A)", "A)", "(1)", "1", "(I)",
    "I)",
];

#[derive(Clone, Default)]
pub struct Text<'a> {
    /// Its header, and those that follow that.
    pub records: Vec<Record<'a>>,
    pub numbering: &'a [u8],
}

#[derive(Clone, Copy, Default)]
struct ParagraphFormat {
    depth: usize,
    has_bullet: Option<bool>,
}

#[derive(Clone, Copy, Default)]
struct CharacterFormat {
    script: Script,
    font: Option<Font>,
    symbol_font: Option<Font>,
    /// Its index in the text's numbering.
    numbering: usize,
}

impl Text<'_> {
    fn body(&self, kind: u16) -> &[u8] {
        self.records.iter().find(|record| record.kind == kind).map_or(&[], |record| record.body)
    }

    pub fn is_title(&self) -> bool {
        !self.records.is_empty() && matches!(self.body(HEADER).u32_at(0), 0 | 6)
    }

    pub fn is_notes(&self) -> bool {
        self.body(HEADER).u32_at(0) == 2
    }

    pub fn is_blank(&self) -> bool {
        self.units().iter().all(|unit| *unit <= 0x20 || *unit == u16::from(b'*'))
    }

    fn units(&self) -> Vec<u16> {
        let wide = self.body(WIDE_TEXT).as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair));
        wide.chain(self.body(NARROW_TEXT).iter().map(|byte| u16::from(*byte))).collect()
    }

    pub fn write(&self, slide: usize, fonts: &[Option<Font>], composer: &mut Composer) -> Flow {
        let units = self.units();
        let (paragraphs, characters) = formats(self.body(FORMATS), units.len(), fonts);
        let numbering = numbering(self.numbering);
        let fields = self
            .records
            .iter()
            .filter(|record| record.kind == SLIDE_NUMBER || OTHER_FIELDS.contains(&record.kind));
        let fields =
            Vec::from_iter(fields.take(64).map(|field| (field.body.size_at(0), field.kind)));
        let is_body = matches!(self.body(HEADER).u32_at(0), 1 | 7 | 8);
        let mut counts: [Option<((usize, u32), u32)>; LEVELS] = [None; LEVELS];
        let mut position = 0;
        if self.is_title() {
            composer.title();
        }
        for line in units.split(|unit| *unit == 0x0D) {
            composer.output().step()?;
            let ParagraphFormat { depth, has_bullet } = at(&paragraphs, position);
            let has_bullet = has_bullet.unwrap_or(is_body) && !self.is_title();
            let scheme = numbering
                .get(at(&characters, position).numbering)
                .copied()
                .flatten()
                .filter(|_| has_bullet);
            if !line.is_empty() {
                let last = counts[depth].filter(|(last, _)| Some(*last) == scheme);
                counts[depth..].fill(None);
                counts[depth] =
                    scheme.map(|scheme| (scheme, last.map_or(scheme.1, |(_, count)| count + 1)));
                match counts[depth] {
                    Some(((scheme, _), count)) => composer.item(depth, &label(scheme, count)),
                    None if has_bullet => composer.item(depth, BULLET),
                    None => {}
                }
            }
            for character in char::decode_utf16(line.iter().copied()) {
                let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
                let format = at(&characters, position);
                let font = if symbols::is_private(character) {
                    format.symbol_font.or(format.font)
                } else {
                    format.font
                };
                composer.style = Style { script: format.script, ..Style::default() };
                match (character, fields.iter().find(|(at, _)| *at == position)) {
                    ('*', Some((_, SLIDE_NUMBER))) => composer.text(&slide.to_string())?,
                    ('*', Some(_)) => {}
                    ('\u{B}', _) => composer.text(if self.is_title() { " " } else { "\n" })?,
                    _ => {
                        let shown = font.and_then(|font| font.character(character.into()));
                        composer.text(shown.unwrap_or(character).encode_utf8(&mut [0; 4]))?;
                    }
                }
                position += character.len_utf16();
            }
            position += 1;
            match self.is_title() {
                true => composer.space(),
                false => composer.end_item()?,
            }
        }
        composer.style = Style::default();
        composer.end_item()
    }
}

/// Each format with the position at which it ends.
type Runs<T> = Vec<(usize, T)>;

fn at<T: Copy + Default>(runs: &Runs<T>, position: usize) -> T {
    runs.get(runs.partition_point(|(end, _)| *end <= position)).map(|run| run.1).unwrap_or_default()
}

/// Takes the fields that `flags` announce off the start of `rest`.
fn take_fields<'a, const N: usize>(
    rest: &mut &'a [u8],
    flags: u32,
    fields: [(u32, usize); N],
) -> [Option<&'a [u8]>; N] {
    fields.map(|(flag, size)| {
        (flags & flag != 0).then(|| std::mem::replace(rest, rest.tail(size)).part(0, size))
    })
}

fn formats(
    mut rest: &[u8],
    length: usize,
    fonts: &[Option<Font>],
) -> (Runs<ParagraphFormat>, Runs<CharacterFormat>) {
    let (mut paragraphs, mut characters, mut end) = (Vec::new(), Vec::new(), 0);
    while end <= length && !rest.is_empty() {
        let (depth, flags) = (rest.short_size_at(4).min(LEVELS - 1), rest.u32_at(6));
        (end, rest) = (end + rest.size_at(0).max(1), rest.tail(10));
        let [bullet, ..] = take_fields(&mut rest, flags, PARAGRAPH_FIELDS);
        if flags & 0x10_0000 != 0 {
            rest = rest.tail(2 + 4 * rest.short_size_at(0));
        }
        take_fields(&mut rest, flags, AFTER_TABS);
        let has_bullet = bullet.filter(|_| flags & 1 != 0).map(|bullet| bullet.u8_at(0) & 1 != 0);
        paragraphs.push((end, ParagraphFormat { depth, has_bullet }));
    }
    end = 0;
    while end <= length && !rest.is_empty() {
        let flags = rest.u32_at(4);
        (end, rest) = (end + rest.size_at(0).max(1), rest.tail(8));
        let [style, font, _, _, symbol_font, _, _, rise] =
            take_fields(&mut rest, flags, CHARACTER_FIELDS);
        let [font, symbol_font] =
            [font, symbol_font].map(|index| *fonts.get(index?.short_size_at(0))?);
        let script = match rise.map_or(0, |rise| rise.u16_at(0) as i16) {
            ..0 => Script::Sub,
            0 => Script::Normal,
            1.. => Script::Super,
        };
        let numbering = style.map_or(0, |style| style.short_size_at(0) >> 10 & 0xF);
        characters.push((end, CharacterFormat { script, font, symbol_font, numbering }));
    }
    (paragraphs, characters)
}

/// For each index, the scheme and the first number, if it is numbered.
fn numbering(mut rest: &[u8]) -> [Option<(usize, u32)>; 16] {
    std::array::from_fn(|_| {
        let take_flags = |rest: &mut &[u8]| std::mem::replace(rest, rest.tail(4)).u32_at(0);
        let flags = take_flags(&mut rest);
        let [_, is_numbered, scheme] = take_fields(&mut rest, flags, NUMBERING_FIELDS);
        let flags = take_flags(&mut rest);
        take_fields(&mut rest, flags, [(0x10_0000, 4)]);
        let flags = take_flags(&mut rest);
        take_fields(&mut rest, flags, LANGUAGE_FIELDS);
        if flags & 0x200 != 0 {
            rest = rest.tail(4 + 4 * rest.size_at(0));
        }
        let scheme =
            scheme.map_or((3, 1), |scheme| (scheme.short_size_at(0), scheme.u16_at(2).into()));
        (is_numbered?.u16_at(0) != 0).then_some(scheme)
    })
}

fn label(scheme: usize, count: u32) -> String {
    let example = SCHEMES.get(scheme).unwrap_or(&"1.");
    let first = example.trim_matches(['(', ')', '.']);
    let numerals = match first {
        "a" => Numerals::LowerLetter,
        "A" => Numerals::UpperLetter,
        "i" => Numerals::LowerRoman,
        "I" => Numerals::UpperRoman,
        _ => Numerals::Decimal,
    };
    example.replace(first, &numerals::format(count, numerals))
}
