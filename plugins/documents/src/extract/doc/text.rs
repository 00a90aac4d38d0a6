//! Goes through a stretch of the text, whose control characters mark its structure.

use super::file::{File, Piece, Story, Stretches, Table};
use super::format::{CharacterFormat, Formats};
use super::lists::Lists;
use crate::extract::blocks::{self, Block, Paragraph, Writer};
use crate::extract::line::Style;
use crate::extract::offsets::Offsets;
use crate::extract::{Flow, Input, compound::Compound, math::mtef, member};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

const MAX_OPEN_FIELDS: usize = 64;
const MAX_INSTRUCTION: usize = 1024;
/// In twentieths of a point. A smaller shape is a line or an ornament.
const LEAST_PICTURE_SIDE: u32 = 720;

pub struct Reader<'a, 'o, 's> {
    pub writer: Writer<'o, 's>,
    file: &'a File,
    compound: Compound,
    pieces: Vec<Piece<'a>>,
    formats: Formats<'a>,
    lists: Lists<'a>,
    /// Where notes are referred to, with each kind's letter.
    marks: [(&'static str, Stretches<'a>); 3],
    /// The marks in the selected section.
    shown_marks: BTreeSet<String>,
    /// Those not yet written, by the number of their shape.
    text_boxes: BTreeMap<u32, Range<usize>>,
}

/// One pass over a stretch.
#[derive(Default)]
struct Pass {
    paragraph: Paragraph,
    fields: Vec<Field>,
    /// The first half of a character that takes two units.
    high: Option<u16>,
    marks: Vec<String>,
    /// The folders of the objects that follow the paragraph.
    objects: Vec<String>,
    text_boxes: Vec<Range<usize>>,
}

#[derive(Default)]
struct Field {
    instruction: String,
    is_in_result: bool,
    data: u32,
}

impl<'a, 'o, 's> Reader<'a, 'o, 's> {
    pub fn new(file: &'a File, compound: Compound, writer: Writer<'o, 's>) -> Flow<Self> {
        let (boxes, story) = (file.stretches(Table::TextBoxes, 22), file.story(Story::TextBoxes));
        let mut text_boxes = BTreeMap::new();
        // The last is a spare, as are those flagged so.
        for index in
            (0..boxes.count.saturating_sub(1)).filter(|index| boxes.record(*index).u16_at(8) == 0)
        {
            let Range { start, end } = boxes.range(index);
            let shape = boxes.record(index).u32_at(14);
            let shape = if text_boxes.contains_key(&shape) { !(index as u32) } else { shape };
            text_boxes.insert(shape, story.start + start..story.end.min(story.start + end));
        }
        Ok(Self {
            writer,
            file,
            compound,
            pieces: file.pieces()?,
            formats: Formats::new(file),
            lists: Lists::new(file),
            marks: [
                ("", file.stretches(Table::FootnoteMarks, 2)),
                ("e", file.stretches(Table::EndnoteMarks, 2)),
                ("c", file.stretches(Table::CommentMarks, 30)),
            ],
            shown_marks: BTreeSet::new(),
            text_boxes,
        })
    }

    pub fn write_note(&mut self, text: Range<usize>, mark: &str, lead: &str) -> Flow {
        self.writer.composer.output().set_in_section(self.shown_marks.contains(mark));
        self.write(text, &[mark, lead].concat())
    }

    pub fn write_remaining_text_boxes(&mut self) -> Flow {
        std::mem::take(&mut self.text_boxes).into_values().try_for_each(|text| self.write(text, ""))
    }

    /// The start of a stretch as it is stored, to compare with others.
    pub fn raw(&mut self, range: Range<usize>) -> Flow<Vec<u16>> {
        self.writer.composer.output().step()?;
        Ok(range.take(MAX_INSTRUCTION).map_while(|position| Some(self.unit(position)?.0)).collect())
    }

    /// The character at `position`, its offset in the file, and its piece.
    fn unit(&self, position: usize) -> Option<(u16, usize, &Piece<'a>)> {
        let piece = self
            .pieces
            .get(self.pieces.partition_point(|piece| piece.characters.end <= position))?;
        let offset = piece.offset + position.checked_sub(piece.characters.start)? * piece.width;
        let unit = match self.file.main.u8_at(offset) {
            _ if piece.width == 2 => self.file.main.u16_at(offset),
            byte @ 0x80..0xA0 => {
                encoding_rs::WINDOWS_1252.decode(&[byte]).0.encode_utf16().next()?
            }
            byte => byte.into(),
        };
        Some((unit, offset, piece))
    }

    /// Writes `range`, with `lead` before its first word.
    pub fn write(&mut self, range: Range<usize>, mut lead: &str) -> Flow {
        let mut pass = Pass::default();
        let (mut format, mut formatted) = (CharacterFormat::default(), 0..0);
        for position in range {
            self.writer.composer.output().step()?;
            let Some((unit, offset, piece)) = self.unit(position) else { break };
            let (changes, width) = (piece.changes, piece.width);
            if !formatted.contains(&offset) || position == piece.characters.start {
                let (paragraph, paragraph_end) = self.formats.paragraph(offset, changes);
                let end;
                (format, end) = self.formats.character(offset, paragraph.style, changes);
                formatted = offset..end.min(paragraph_end);
            }
            if !lead.is_empty() && matches!(unit, 0x02 | 0x05 | 0x09 | 0x20) {
                continue;
            }
            if !lead.is_empty() {
                pass.paragraph.push(std::mem::take(&mut lead), Style::default())?;
            }
            // A page break is within a paragraph, but a section's end is also a paragraph's.
            let ends_section = || self.formats.paragraph(offset, changes).1 == offset + width;
            match unit {
                0x0D if format.is_deleted => {}
                0x07 | 0x0D => self.end_paragraph(&mut pass, unit, offset, changes)?,
                0x0C if ends_section() => self.end_paragraph(&mut pass, unit, offset, changes)?,
                0x13..=0x15 => self.field_mark(&mut pass, unit, format)?,
                _ if format.is_deleted => {}
                _ => self.character(&mut pass, position, unit, format)?,
            }
        }
        self.writer.push(Block::Paragraph(std::mem::take(&mut pass.paragraph)))?;
        self.write_objects(&mut pass)?;
        pass.text_boxes.into_iter().try_for_each(|text| self.write(text, ""))
    }

    fn character(
        &mut self,
        pass: &mut Pass,
        position: usize,
        unit: u16,
        format: CharacterFormat,
    ) -> Flow {
        let high = pass.high.take();
        let character = match unit {
            0xD800..0xDC00 => {
                pass.high = Some(unit);
                return Ok(());
            }
            _ => char::decode_utf16(high.into_iter().chain([unit])).last().and_then(Result::ok),
        };
        let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
        if let Some(field) = pass.fields.iter_mut().rfind(|field| !field.is_in_result) {
            match character {
                '\u{1}' => field.data = format.data,
                _ if field.instruction.len() < MAX_INSTRUCTION => field.instruction.push(character),
                _ => {}
            }
            return Ok(());
        }
        for (series, marks) in self.marks {
            if let Some(index) = marks.starting_at(position) {
                let mark = format!("[^{series}{}]", index + 1);
                pass.paragraph.push(&mark, Style::default())?;
                pass.marks.push(mark);
            }
        }
        let shown = match character {
            '\u{1}' => return self.picture(pass),
            '\u{8}' => return self.shape(pass, position),
            '\u{B}' | '\u{C}' | '\u{E}' => '\n',
            '\u{1E}' => '-',
            '\t' => '\t',
            ..' ' => return Ok(()),
            _ => format
                .symbol
                .or(format.font.and_then(|font| font.character(character.into())))
                .unwrap_or(character),
        };
        pass.paragraph.push(shown.encode_utf8(&mut [0; 4]), format.style)
    }

    /// An embedded object is shown by a picture, in a field that names it.
    fn picture(&mut self, pass: &mut Pass) -> Flow {
        let field = pass.fields.last();
        let kind = field
            .and_then(|field| field.instruction.trim().strip_prefix("EMBED ")?.split(' ').next());
        let folder = format!("/ObjectPool/_{}", field.map_or(0, |field| field.data as i32));
        let equation = format!("{folder}/Equation Native");
        let text = match kind {
            None => "[Image]".into(),
            Some(_) if self.compound.has(&equation) => {
                let stream = self.compound.stream(&equation).unwrap_or_default();
                mtef::render_stream(&stream).unwrap_or(mtef::UNREADABLE.into())
            }
            Some(kind) => {
                if kind.starts_with("Excel.") || kind.starts_with("Word.Document") {
                    pass.objects.push(folder);
                }
                format!("[Embedded object {kind}]")
            }
        };
        pass.paragraph.push(&text, Style::default())
    }

    fn write_objects(&mut self, pass: &mut Pass) -> Flow {
        for folder in pass.objects.drain(..) {
            let input = Input::memory("object", self.compound.copy(&folder).unwrap_or_default());
            self.writer.composer.insert(&mut |output| member::embed(output, input.clone()))?;
        }
        Ok(())
    }

    fn shape(&mut self, pass: &mut Pass, position: usize) -> Flow {
        let shapes = self.file.stretches(Table::Shapes, 26);
        let Some(shape) = shapes.starting_at(position).map(|index| shapes.record(index)) else {
            return Ok(());
        };
        let side = |at: usize| (shape.u32_at(at) as i32).abs_diff(shape.u32_at(at + 8) as i32);
        // A text box that starts in the main text cannot hold another, so this does not recurse.
        match self
            .text_boxes
            .remove(&shape.u32_at(0))
            .filter(|_| position < self.file.story(Story::Main).end)
        {
            Some(text) => pass.text_boxes.push(text),
            None if side(4).min(side(8)) >= LEAST_PICTURE_SIDE => {
                pass.paragraph.push("[Image]", Style::default())?
            }
            None => {}
        }
        Ok(())
    }

    fn field_mark(&mut self, pass: &mut Pass, unit: u16, format: CharacterFormat) -> Flow {
        match unit {
            0x13 if pass.fields.len() < MAX_OPEN_FIELDS => pass.fields.push(Field::default()),
            0x14 => {
                if let Some(field) = pass.fields.last_mut() {
                    field.is_in_result = true;
                    if field.data == 0 {
                        field.data = format.data;
                    }
                }
            }
            0x15 => {
                let Some(field) = pass.fields.pop().filter(|_| !format.is_deleted) else {
                    return Ok(());
                };
                let shown = match field.instruction.trim() {
                    kind @ ("FORMCHECKBOX" | "FORMDROPDOWN") => {
                        self.form_value(field.data, kind == "FORMCHECKBOX")
                    }
                    _ if field.is_in_result => None,
                    instruction => blocks::field_text(instruction),
                };
                if let Some(text) =
                    shown.filter(|_| pass.fields.iter().all(|field| field.is_in_result))
                {
                    pass.paragraph.push(&text, Style::default())?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The state of a check box, or the choice in a list.
    fn form_value(&self, data: u32, is_check_box: bool) -> Option<String> {
        const UNSET: usize = 25;
        let after_text = |bytes: &'a [u8]| bytes.tail(4 + 2 * bytes.short_size_at(0));
        let form = self.file.data.tail(data as usize).tail(68);
        let after_name = after_text(form.tail(10));
        let value = Some(form.short_size_at(4) >> 2 & 31).filter(|value| *value != UNSET);
        let value = value.unwrap_or(after_name.short_size_at(0));
        if is_check_box {
            return Some(if value == 0 { "☐" } else { "☑" }.into());
        }
        // A format, two tips and two macros come before the list.
        let list = (0..5).fold(after_name.tail(2), |rest, _| after_text(rest));
        let choice =
            (0..value).fold(list.tail(6), |rest, _| rest.tail(2 + 2 * rest.short_size_at(0)));
        (value < list.short_size_at(2))
            .then(|| choice.part(2, 2 * choice.short_size_at(0)).wide_text())
    }

    fn end_paragraph(&mut self, pass: &mut Pass, mark: u16, offset: usize, changes: &[u8]) -> Flow {
        let (format, _) = self.formats.paragraph(offset, changes);
        let mut paragraph = std::mem::take(&mut pass.paragraph);
        if format.ends_row && format.tables <= 1 {
            return self.writer.push(Block::RowEnd(format.edges));
        }
        let is_in_table = format.tables > 0 || mark == 0x07;
        if !format.ends_inner_row {
            paragraph.label = self.lists.next(format.list, format.depth).unwrap_or_default();
        }
        (paragraph.heading, paragraph.depth) = (format.heading, format.depth);
        paragraph.is_in_table = is_in_table;
        self.writer.push(Block::Paragraph(paragraph))?;
        let output = self.writer.composer.output();
        let is_shown = output.wants_headings() && output.is_showing();
        self.shown_marks.extend(pass.marks.drain(..).filter(|_| is_shown));
        if mark == 0x07 {
            self.writer.push(Block::CellEnd)?;
        } else if !is_in_table {
            self.write_objects(pass)?;
            std::mem::take(&mut pass.text_boxes)
                .into_iter()
                .try_for_each(|text| self.write(text, ""))?;
        }
        Ok(())
    }
}
