//! Counts list items as Word does.

use super::file::{File, Table};
use crate::extract::composer::BULLET;
use crate::extract::numerals::{self, Numerals};
use crate::extract::offsets::Offsets;

const LEVELS: usize = 9;
const MAX_LISTS: usize = 0x7FF;
const MAX_PATTERN: usize = 255;
const BULLETS: usize = 23;

/// The names of the kinds of number, in the order of their codes.
const KINDS: &str = "decimal upperRoman lowerRoman upperLetter lowerLetter ordinal cardinalText \
    ordinalText hex chicago ideographDigital japaneseCounting aiueo iroha decimalFullWidth \
    decimalHalfWidth japaneseLegal japaneseDigitalTenThousand decimalEnclosedCircle \
    decimalFullWidth2 aiueoFullWidth irohaFullWidth decimalZero bullet ganada chosung \
    decimalEnclosedFullstop decimalEnclosedParen decimalEnclosedCircleChinese \
    ideographEnclosedCircle ideographTraditional ideographZodiac ideographZodiacTraditional \
    taiwaneseCounting ideographLegalTraditional taiwaneseCountingThousand taiwaneseDigital \
    chineseCounting chineseLegalSimplified chineseCountingThousand decimal koreanDigital \
    koreanCounting koreanLegal koreanDigital2 hebrew1 arabicAlpha hebrew2 arabicAbjad hindiVowels \
    hindiConsonants hindiNumbers hindiCounting thaiLetters thaiNumbers thaiCounting \
    vietnameseCounting numberInDash russianLower russianUpper";

#[derive(Clone, Copy, Default)]
struct Level<'a> {
    start: u32,
    kind: usize,
    /// Whether it shows the numbers of all levels in digits.
    is_legal: bool,
    /// It starts again after an item of a level above this one.
    restart_limit: usize,
    /// UTF-16, where a unit below 9 stands for the number at that level.
    pattern: &'a [u8],
}

/// What a paragraph refers to: a list, with some of its levels changed.
struct Instance<'a> {
    list: Option<usize>,
    levels: [Level<'a>; LEVELS],
    /// The levels that start again when it first uses them.
    restarts: [bool; LEVELS],
}

pub struct Lists<'a> {
    instances: Vec<Instance<'a>>,
    /// For each list, the number of the last item at each level.
    counts: Vec<[Option<u32>; LEVELS]>,
}

impl<'a> Lists<'a> {
    pub fn new(file: &'a File) -> Self {
        let table = file.table(Table::Lists);
        let count = table.short_size_at(0);
        let mut rest = file.table_onwards(Table::Lists).tail(2 + 28 * count);
        let lists =
            Vec::from_iter(table.tail(2).chunks_exact(28).take(count.min(MAX_LISTS)).map(|list| {
                let mut levels = [Level::default(); LEVELS];
                let used = if list[26] & 1 == 1 { 1 } else { LEVELS };
                levels[..used].fill_with(|| level(&mut rest));
                (list.u32_at(0), levels)
            }));

        let table = file.table(Table::ListInstances);
        let count = table.size_at(0).min(MAX_LISTS);
        let mut rest = table.tail(4 + 16 * count);
        let instances = table.tail(4).chunks_exact(16).take(count).map(|instance| {
            let list = lists.iter().position(|(id, _)| *id == instance.u32_at(0));
            let mut levels = list.map(|list| lists[list].1).unwrap_or_default();
            let mut restarts = [false; LEVELS];
            rest = rest.tail(4);
            for _ in 0..instance[12] {
                let (start, flags) = (rest.u32_at(0), rest.u8_at(4));
                let depth = usize::from(flags & 0xF).min(LEVELS - 1);
                rest = rest.tail(8);
                restarts[depth] = flags & 0x10 != 0;
                if flags & 0x20 != 0 {
                    levels[depth] = level(&mut rest);
                } else if restarts[depth] {
                    levels[depth].start = start;
                }
            }
            Instance { list, levels, restarts }
        });
        Self { instances: instances.collect(), counts: vec![[None; LEVELS]; lists.len()] }
    }

    /// Counts an item, and gives its label. `instance` is counted from 1.
    pub fn next(&mut self, instance: usize, depth: usize) -> Option<String> {
        let Instance { list, levels, restarts } =
            self.instances.get_mut(instance.checked_sub(1)?)?;
        let (counts, level) = (&mut self.counts[(*list)?], *levels.get(depth)?);
        let last = counts[depth].filter(|_| !std::mem::take(&mut restarts[depth]));
        (counts[depth], restarts[depth]) =
            (Some(last.map_or(level.start, |last| last.saturating_add(1))), false);
        for (other, count) in counts.iter_mut().enumerate() {
            if other < depth {
                count.get_or_insert(levels[other].start);
            } else if other > depth && depth < levels[other].restart_limit {
                *count = None;
            }
        }
        if level.kind == BULLETS {
            return Some(BULLET.into());
        }
        let mut label = String::new();
        for unit in level.pattern.chunks(2).map(|unit| unit.short_size_at(0)) {
            let Some(shown) = levels.get(unit) else {
                label.extend(char::from_u32(unit as u32));
                continue;
            };
            let name = KINDS.split(' ').nth(shown.kind).unwrap_or("none");
            let kind = Numerals::from_word(if level.is_legal && name != "decimalZero" {
                "decimal"
            } else {
                name
            });
            label += &numerals::format(counts[unit].unwrap_or(shown.start), kind);
        }
        Some(label.trim().into())
    }
}

/// Takes one level off the start of `rest`.
fn level<'a>(rest: &mut &'a [u8]) -> Level<'a> {
    let bytes = *rest;
    let text = bytes.tail(28 + usize::from(bytes.u8_at(24)) + usize::from(bytes.u8_at(25)));
    *rest = text.tail(2 + 2 * text.short_size_at(0));
    Level {
        start: bytes.u32_at(0),
        kind: bytes.u8_at(4).into(),
        is_legal: bytes.u8_at(5) & 4 != 0,
        restart_limit: if bytes.u8_at(5) & 8 == 0 { LEVELS } else { bytes.u8_at(26).into() },
        pattern: text.part(2, 2 * text.short_size_at(0).min(MAX_PATTERN)),
    }
}
