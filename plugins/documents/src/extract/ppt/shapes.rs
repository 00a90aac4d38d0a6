//! What is drawn on a slide: text, tables, pictures and embedded objects.

use super::Deck;
use super::records::Record;
use super::text::{HEADER, Text};
use crate::extract::composer::Composer;
use crate::extract::offsets::Offsets;
use crate::extract::{Flow, Input, member};
use std::collections::{BTreeMap, BTreeSet};

const DRAWING: u16 = 0x040C;
const CANVAS: u16 = 0xF002;
const GROUP: u16 = 0xF003;
const SHAPE: u16 = 0xF004;
const PROPERTIES: [u16; 2] = [0xF00B, 0xF122];
const TEXT_BOX: u16 = 0xF00D;
const POSITION: u16 = 0xF00F;
const CLIENT_DATA: u16 = 0xF011;
const OUTLINE_REFERENCE: u16 = 0x0F9E;
pub const NUMBERING: u16 = 0x0FAC;
const PLACEHOLDER: u16 = 0x0BC3;
const OBJECT_REFERENCE: u16 = 0x0BC1;
const OBJECT: u16 = 0x0FC3;

// Properties of a shape.
const WORD_ART: u16 = 0x00C0;
const PICTURE: u16 = 0x0104;
const DESCRIPTION: u16 = 0x0381;
const IS_TABLE: u16 = 0x039F;

const MAX_GROUP_DEPTH: usize = 32;

pub struct Slide<'d, 'a> {
    pub deck: &'d Deck<'a>,
    pub number: usize,
    /// The text of its placeholders, which the file keeps apart for the outline view.
    pub outline: &'d [Text<'a>],
}

/// The outermost group of a slide, of its notes or of a master.
pub fn root(page: Record) -> Record {
    page.child(DRAWING).child(CANVAS).child(GROUP)
}

pub fn is_placeholder(shape: Record) -> bool {
    shape.child(CLIENT_DATA).find(PLACEHOLDER).is_some()
}

pub fn shapes(group: Record) -> impl Iterator<Item = Record> {
    group.all(SHAPE)
}

impl<'a> Slide<'_, 'a> {
    pub fn text(&self, shape: Record<'a>) -> Text<'a> {
        let holder = shape.child(TEXT_BOX);
        let mut text = match holder.find(OUTLINE_REFERENCE) {
            Some(index) => self.outline.get(index.body.size_at(0)).cloned().unwrap_or_default(),
            None if holder.find(HEADER).is_none() => Text::default(),
            None => Text {
                records: holder.children().take(super::MAX_TEXT_RECORDS).collect(),
                numbering: &[],
            },
        };
        if let Some(numbering) = shape.child(CLIENT_DATA).added(NUMBERING).next() {
            text.numbering = numbering.body;
        }
        text
    }

    pub fn write_text(&self, text: &Text, composer: &mut Composer) -> Flow {
        text.write(self.number, &self.deck.fonts, composer)
    }

    /// The title comes first, wherever it is in the drawing order.
    pub fn write(&self, page: Record<'a>, composer: &mut Composer) -> Flow {
        for text in shapes(root(page)).map(|shape| self.text(shape)).filter(Text::is_title) {
            self.write_text(&text, composer)?;
        }
        self.write_group(root(page), 0, composer)
    }

    fn write_group(&self, group: Record<'a>, depth: usize, composer: &mut Composer) -> Flow {
        if property(group.child(SHAPE), IS_TABLE).is_some_and(|flags| flags.u8_at(0) & 1 != 0) {
            return self.write_table(group, composer);
        }
        for child in group.children() {
            composer.output().step()?;
            match child.kind {
                GROUP if depth == MAX_GROUP_DEPTH => {
                    composer.paragraph("[Shapes grouped too deeply to read]")?
                }
                GROUP => self.write_group(child, depth + 1, composer)?,
                SHAPE if depth == 0 && self.text(child).is_title() => {}
                SHAPE => self.write_shape(child, composer)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn write_shape(&self, shape: Record<'a>, composer: &mut Composer) -> Flow {
        self.write_text(&self.text(shape), composer)?;
        composer.paragraph(&property(shape, WORD_ART).unwrap_or_default().wide_text())?;
        let reference = shape.child(CLIENT_DATA).find(OBJECT_REFERENCE);
        if let Some(object) = reference.and_then(|id| self.deck.objects.get(&id.body.u32_at(0))) {
            return self.write_object(*object, composer);
        }
        if property(shape, PICTURE).is_some() {
            composer.image(&property(shape, DESCRIPTION).unwrap_or_default().wide_text())?;
        }
        composer.end_paragraph()
    }

    /// A workbook, a document or an equation is read. Anything else is named.
    fn write_object(&self, object: Record, composer: &mut Composer) -> Flow {
        let kind = object.string(2);
        composer.paragraph(&format!("[Embedded object {kind}]"))?;
        if !["Excel.", "Word.Document", "Equation."].iter().any(|known| kind.starts_with(known)) {
            return Ok(());
        }
        let stored = self.deck.directory.get(object.child(OBJECT).body.u32_at(16));
        let bytes = match stored.instance {
            0 => stored.body.to_vec(),
            _ => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(
                stored.body.tail(4),
                member::MAX_SIZE as usize,
            )
            .unwrap_or_else(|cut| cut.output),
        };
        let input = Input::memory("object", bytes);
        composer.insert(&mut |output| member::embed(output, input.clone()))
    }

    /// A table is a group of boxes, whose positions give their rows and columns.
    fn write_table(&self, group: Record<'a>, composer: &mut Composer) -> Flow {
        let (mut cells, mut lefts) = (BTreeMap::new(), BTreeSet::new());
        for (index, shape) in shapes(group).enumerate().skip(1) {
            composer.output().step()?;
            let [left, top, right, bottom] =
                [0, 4, 8, 12].map(|at| shape.child(POSITION).body.u32_at(at) as i32);
            // The others are borders.
            if (left < right && top < bottom) || shape.find(TEXT_BOX).is_some() {
                cells.insert((top, left, index), shape);
                lefts.insert(left);
            }
        }
        let lefts = Vec::from_iter(lefts);
        let (mut row, mut free) = (None, 0);
        composer.start_table()?;
        for ((top, left, _), shape) in cells {
            if row.replace(top) != Some(top) {
                composer.end_row(1)?;
                free = 0;
            }
            let column = lefts.partition_point(|other| *other < left);
            if column > free {
                composer.start_cell(column - free)?;
            }
            composer.start_cell(1)?;
            self.write_text(&self.text(shape), composer)?;
            free = column + 1;
        }
        composer.end_table()
    }
}

pub fn object_id(object: Record) -> u32 {
    object.child(OBJECT).body.u32_at(8)
}

/// A long value follows the list, which then gives its length.
fn property(shape: Record<'_>, wanted: u16) -> Option<&[u8]> {
    for list in PROPERTIES.map(|kind| shape.child(kind)) {
        let mut long = list.body.tail(6 * list.instance);
        for entry in list.body.chunks_exact(6).take(list.instance) {
            let value = match entry.u16_at(0) & 0x8000 {
                0 => entry.tail(2),
                _ => {
                    let (value, length) = (long, entry.size_at(2));
                    long = long.tail(length);
                    value.part(0, length)
                }
            };
            if entry.u16_at(0) & 0x3FFF == wanted {
                return Some(value);
            }
        }
    }
    None
}
