//! Word 97 to 2003, after [MS-DOC]; and the bare text of Word 6 and 95.

mod file;
mod format;
mod lists;
#[cfg(test)]
mod tests;
mod text;

use super::blocks::Writer;
use super::composer::Composer;
use super::compound::Compound;
use super::offsets::Offsets;
use super::{Error, Flow, Output};
use file::{File, Story, Stretches, Table};
use std::collections::BTreeSet;
use std::ops::Range;
use text::Reader;

pub const STREAM: &str = "WordDocument";
const FIRST_OF_WORD_97: u16 = 106;

pub fn extract(mut compound: Compound, output: &mut Output) -> Flow {
    let main = compound.stream(STREAM)?;
    if main.u16_at(10) & 0x100 != 0 {
        return Err(Error::Encrypted.into());
    }
    if main.u8_at(1) != 0xA5 {
        return Err(Error::damaged("its header is not Word's"));
    }
    if main.u16_at(2) < FIRST_OF_WORD_97 {
        return word_95(&main, output);
    }
    let file = File::open(main, &mut compound)?;
    let mut reader = Reader::new(&file, compound, Writer::new(Composer::new(output)))?;
    reader.write(file.story(Story::Main), "")?;
    reader.writer.composer.output().set_in_section(false);
    reader.write_remaining_text_boxes()?;

    let within = |story: Story, range: Range<usize>| {
        let story = file.story(story);
        story.start + range.start..story.end.min(story.start + range.end)
    };
    for (series, story, marks, texts) in [
        ("", Story::Footnotes, Table::FootnoteMarks, Table::FootnoteTexts),
        ("e", Story::Endnotes, Table::EndnoteMarks, Table::EndnoteTexts),
    ] {
        for index in 0..file.stretches(marks, 2).count {
            let text = within(story, file.stretches(texts, 0).range(index));
            reader.write_note(text, &format!("[^{series}{}]", index + 1), ": ")?;
        }
    }
    let (comments, authors) = (file.stretches(Table::CommentMarks, 30), authors(&file));
    for index in 0..comments.count {
        let text = within(Story::Comments, file.stretches(Table::CommentTexts, 0).range(index));
        let author = authors.get(comments.record(index).short_size_at(20));
        let author = author.map_or(String::new(), |author| format!("Comment by {author}: "));
        reader.write_note(text, &format!("[^c{}]", index + 1), &format!(": {author}"))?;
    }

    // Six separators of notes come first. Then each section has three headers and three footers.
    let (margins, mut seen) = (file.stretches(Table::Headers, 0), BTreeSet::new());
    reader.writer.composer.output().set_in_section(false);
    for index in 6..margins.count {
        let text = within(Story::Headers, margins.range(index));
        let label = if matches!(index % 6, 0 | 1 | 4) { "Header:" } else { "Footer:" };
        let raw = reader.raw(text.clone())?;
        if raw.iter().any(|unit| *unit > 0x20) && seen.insert(raw) {
            reader.writer.composer.label(label)?;
            reader.write(text, "")?;
        }
    }
    reader.write(file.story(Story::HeaderTextBoxes), "")?;
    reader.writer.composer.finish()
}

fn authors(file: &File) -> Vec<String> {
    let (mut rest, mut authors) = (file.table(Table::Commenters), Vec::new());
    while !rest.is_empty() && authors.len() <= usize::from(u16::MAX) {
        authors.push(rest.part(2, 2 * rest.short_size_at(0).min(255)).wide_text());
        rest = rest.tail(2 + 2 * rest.short_size_at(0));
    }
    authors
}

/// Its formatting is not read, so a row is told from a cell by its second mark.
fn word_95(main: &[u8], output: &mut Output) -> Flow {
    let mut stored = main.part(0, main.size_at(0x1C)).tail(main.size_at(0x18)).to_vec();
    if main.u16_at(10) & 4 != 0 {
        let mut index = main.part(main.size_at(0x160), main.size_at(0x164));
        while index.u8_at(0) == 1 {
            index = index.tail(3 + index.short_size_at(1));
        }
        let pieces = Stretches::new(index.part(5, index.size_at(1)), 8);
        let piece = |at| main.part(pieces.record(at).size_at(2), pieces.range(at).len());
        stored = (0..pieces.count).flat_map(piece).copied().take(main.len()).collect();
    }
    let (mut bytes, mut in_instruction) = (Vec::new(), false);
    for byte in stored {
        match byte {
            0x13..=0x15 => in_instruction = byte == 0x13,
            _ if in_instruction => {}
            0x07 if bytes.pop_if(|last| *last == b'\t').is_some() => bytes.push(b'\n'),
            0x07 | b'\t' => bytes.push(b'\t'),
            0x0B..=0x0E => bytes.push(b'\n'),
            0x1E => bytes.push(b'-'),
            0x20.. => bytes.push(byte),
            _ => {}
        }
    }
    let mut composer = Composer::new(output);
    enclos_text::decode(&bytes)?.lines().try_for_each(|line| composer.paragraph(line))?;
    composer
        .label("[Saved by Word 95 or earlier: list numbers, pictures and formatting are not read]")
}
