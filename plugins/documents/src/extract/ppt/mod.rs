//! PowerPoint 97 to 2003, after [MS-PPT].

mod records;
mod shapes;
mod text;

use super::composer::Composer;
use super::compound::Compound;
use super::offsets::Offsets;
use super::symbols::Font;
use super::{Error, Flow, Output, Selection};
use records::{Directory, Record};
use shapes::Slide;
use std::collections::{BTreeMap, BTreeSet};
use text::Text;

pub const STREAM: &str = "PowerPoint Document";

const DOCUMENT: u16 = 0x03E8;
const SLIDE: u16 = 0x03EE;
const SLIDE_FACTS: u16 = 0x03EF;
const ENVIRONMENT: u16 = 0x03F2;
const LIST_ENTRY: u16 = 0x03F3;
const TRANSITION: u16 = 0x03F9;
const OBJECTS: u16 = 0x0409;
const EXTRAS: u16 = 0x07D0;
const FONTS: u16 = 0x07D5;
const OUTLINE_NUMBERING: u16 = 0x0FAE;
const FONT: u16 = 0x0FB7;
const EMBEDDED_OBJECT: u16 = 0x0FCC;
const FOOTERS: u16 = 0x0FD9;
const FOOTER_FLAGS: u16 = 0x0FDA;
const LIST: u16 = 0x0FF0;
const COMMENT: u16 = 0x2EE0;

const MAX_LISTED: usize = 100_000;
const MAX_TEXT_RECORDS: usize = 256;

struct Deck<'a> {
    directory: Directory<'a>,
    fonts: Vec<Option<Font>>,
    objects: BTreeMap<u32, Record<'a>>,
}

/// A slide, a page of notes or a master.
struct Page<'a> {
    id: u32,
    record: Record<'a>,
    outline: Vec<Text<'a>>,
}

pub fn extract(mut compound: Compound, output: &mut Output) -> Flow {
    let stream = compound.stream(STREAM)?;
    let directory = Directory::new(&stream, &compound.stream("Current User").unwrap_or_default())?;
    let document = directory.document;
    if document.kind != DOCUMENT {
        return Err(Error::damaged(
            "its list of slides is missing, or it is from before PowerPoint 97",
        ));
    }
    let fonts = document.child(ENVIRONMENT).child(FONTS).all(FONT).take(MAX_LISTED);
    let mut objects = BTreeMap::new();
    let embedded = document.child(OBJECTS).all(EMBEDDED_OBJECT).take(MAX_LISTED);
    objects.extend(embedded.map(|object| (shapes::object_id(object), object)));
    let fonts = fonts.map(|font| Font::named(&font.body.part(0, 64).wide_text())).collect();
    let deck = Deck { directory, fonts, objects };
    let [slides, masters, notes] = [0, 1, 2].map(|list| deck.pages(list));

    let range = output.pages("slide", slides.len())?;
    let mut composer = Composer::new(output);
    for index in range.clone() {
        let page = &slides[index];
        composer.output().begin_part(index as u64);
        let is_hidden = page.record.child(TRANSITION).body.u8_at(10) & 4 != 0;
        composer.section_if_hidden("Slide", &(index + 1).to_string(), is_hidden)?;
        if page.record.kind != SLIDE {
            composer.paragraph("[Damaged: this slide is missing]")?;
        }
        Slide { deck: &deck, number: index + 1, outline: &page.outline }
            .write(page.record, &mut composer)?;
        composer.paragraph(&footer(page.record.child(FOOTERS)))?;
        let notes_id = page.record.child(SLIDE_FACTS).body.u32_at(16);
        if let Some(notes) = notes.iter().find(|notes| notes.id == notes_id) {
            let slide = Slide { deck: &deck, number: index + 1, outline: &notes.outline };
            let all =
                shapes::shapes(shapes::root(notes.record)).map(|shape| (shape, slide.text(shape)));
            let typed =
                all.filter(|(shape, text)| text.is_notes() || !shapes::is_placeholder(*shape));
            for (count, (_, text)) in typed.filter(|(_, text)| !text.is_blank()).enumerate() {
                if count == 0 {
                    composer.label("[Notes]")?;
                }
                slide.write_text(&text, &mut composer)?;
            }
        }
        for comment in page.record.added(COMMENT) {
            composer.paragraph(&format!(
                "Comment by {}: {}",
                comment.string(0),
                comment.string(1)
            ))?;
        }
        if index + 1 < range.end {
            composer.end_part()?;
        }
    }
    match composer.output().selection() {
        Selection::All => deck.write_masters(&masters, &slides, &mut composer),
        _ => Ok(()),
    }
}

/// The footer and the fixed date, if they are shown.
fn footer(footers: Record) -> String {
    let flags = footers.child(FOOTER_FLAGS).body.u8_at(2);
    let shown = [(0x05, 0), (0x20, 2)].into_iter().filter(|(flag, _)| flags & flag == *flag);
    Vec::from_iter(shown.map(|(_, instance)| footers.string(instance))).join(" ").trim().into()
}

impl<'a> Deck<'a> {
    fn pages(&self, list: usize) -> Vec<Page<'a>> {
        let document = self.directory.document;
        let mut numberings = BTreeMap::new();
        let mut added = document
            .child(EXTRAS)
            .added(OUTLINE_NUMBERING)
            .flat_map(Record::children)
            .take(MAX_LISTED);
        while let (Some(header), Some(numbering)) = (added.next(), added.next()) {
            numberings.insert((header.body.u32_at(0), header.instance), numbering.body);
        }
        let mut pages: Vec<Page> = Vec::new();
        for record in document.instance(LIST, list).children().take(10 * MAX_LISTED) {
            match (record.kind, pages.last_mut()) {
                (LIST_ENTRY, _) => pages.push(Page {
                    id: record.body.u32_at(12),
                    record: self.directory.get(record.body.u32_at(0)),
                    outline: Vec::new(),
                }),
                (text::HEADER, Some(page)) => {
                    let numbering = numberings.get(&(page.id, page.outline.len())).copied();
                    page.outline.push(Text {
                        records: vec![record],
                        numbering: numbering.unwrap_or_default(),
                    });
                }
                (_, Some(page)) => {
                    let text = page
                        .outline
                        .last_mut()
                        .filter(|text| text.records.len() < MAX_TEXT_RECORDS);
                    text.into_iter().for_each(|text| text.records.push(record));
                }
                _ => {}
            }
        }
        pages
    }

    /// What every slide shows is written once.
    fn write_masters(
        &self,
        masters: &[Page<'a>],
        slides: &[Page],
        composer: &mut Composer,
    ) -> Flow {
        let mut used = BTreeSet::new();
        used.extend(slides.iter().map(|slide| slide.record.child(SLIDE_FACTS).body.u32_at(12)));
        let slide = Slide { deck: self, number: 0, outline: &[] };
        let mut texts = Vec::new();
        for master in masters.iter().filter(|master| used.remove(&master.id)) {
            let fixed = shapes::shapes(shapes::root(master.record))
                .filter(|shape| !shapes::is_placeholder(*shape));
            texts.extend(
                fixed.map(|shape| slide.text(shape)).filter(|text| !text.is_blank()).take(64),
            );
            composer.output().step()?;
        }
        let footer = footer(self.directory.document.instance(FOOTERS, 3));
        if !texts.is_empty() || !footer.is_empty() {
            composer.label("[On every slide]")?;
        }
        texts.iter().try_for_each(|text| slide.write_text(text, composer))?;
        composer.paragraph(&footer)
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::Selection;
    use crate::extract::testing::*;

    const FIRST: &str = "[Slide 1]\na) Receive the théière\nb) Rinse with 10^3 ml\n\nReturns\n\n\
        [Notes]\nShow the lid.\n\nComment by Editor: Closed on Mondays.\n";
    const SECOND: &str = "[Slide 2] (hidden)\nAccounts\n\n| Entry | Debit | Credit |\n\
        | Refund | | 120.00 |\n\nЧайник\n\nCup\n";

    #[test]
    fn slides_come_with_their_lists_tables_notes_and_comments() {
        assert_eq!(text("a.ppt", fixture("tour.ppt")).unwrap(), format!("{FIRST}\n{SECOND}"));
        assert_eq!(selected("a.ppt", fixture("tour.ppt"), Selection::Pages(2, 2)).unwrap(), SECOND);
    }

    #[test]
    fn no_mutation_panics() {
        survives_mutation("a.ppt", &fixture("tour.ppt"));
    }
}
