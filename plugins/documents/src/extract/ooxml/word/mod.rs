//! Word: the body, then its notes, comments, headers and footers. Tracked changes count as accepted.

mod fields;
mod inline;
mod notes;
mod numbering;
mod styles;
#[cfg(test)]
mod tests;

use super::{Part, chosen, comment_label, embed, include, or_mark};
use crate::extract::composer::{BULLET, Composer};
use crate::extract::xml::{Element, Node};
use crate::extract::{Flow, Output, math::omml};
use fields::Fields;
use notes::{Kind, Notes};
use numbering::Numbering;
use std::collections::BTreeSet;
use styles::{Properties, Styles, is_on};

/// What may hold any amount of a document.
const CONTAINERS: &[&str] = &["body", "tbl", "sdt", "sdtContent", "customXml"];

/// What holds from one part of a document to the next.
struct Document<'d> {
    main: &'d Part<'d>,
    styles: Styles,
    /// Read at the first list, since it can be larger than the text.
    numbering: Option<Numbering>,
    notes: Notes,
}

/// Reads the text of one part.
struct Story<'s, 'd> {
    document: &'s mut Document<'d>,
    part: &'s Part<'s>,
    fields: Fields,
    /// Whether the last paragraph goes on in the next, since its end is deleted or hidden.
    is_joined: bool,
    /// What the next paragraph starts with.
    prefix: String,
    /// Embedded files, with their programs. In a table they wait for the end of the row.
    objects: Vec<(Option<String>, Option<String>)>,
}

pub fn extract(main: &Part, output: &mut Output) -> Flow {
    let styles = Styles::read(main)?;
    let mut document = Document { main, styles, numbering: None, notes: Notes::default() };
    let composer = &mut Composer::new(output);
    Story::new(&mut document, main).read(composer)?;

    for (link, kind) in
        [("footnotes", Kind::Footnote), ("endnotes", Kind::Endnote), ("comments", Kind::Comment)]
    {
        for name in main.linked(link).take(1) {
            or_mark(name, composer, &mut |composer| {
                let part = Part::open(main.package, name)?;
                let mut story = Story::new(&mut document, &part);
                main.each_of(link, &mut |note| story.note(kind, note, composer))
            })?;
        }
    }
    composer.output().set_in_section(false);
    // Each section has its own, most often all alike.
    let mut seen = BTreeSet::new();
    for (link, label) in [("header", "Header:"), ("footer", "Footer:")] {
        for name in main.linked(link).filter(|name| seen.insert(main.package.checksum(name))) {
            or_mark(name, composer, &mut |composer| {
                let part = Part::open(main.package, name)?;
                Story { prefix: label.into(), ..Story::new(&mut document, &part) }.read(composer)
            })?;
        }
    }
    Ok(())
}

impl<'s, 'd> Story<'s, 'd> {
    fn new(document: &'s mut Document<'d>, part: &'s Part<'s>) -> Self {
        let (fields, prefix, objects) = Default::default();
        Self { document, part, fields, is_joined: false, prefix, objects }
    }

    fn read(&mut self, composer: &mut Composer) -> Flow {
        let part = self.part;
        part.package.walk(&part.name, CONTAINERS, &mut |node| match node {
            Node::Open(element) if element.name() == "tbl" => composer.start_table(),
            Node::Close("tbl") => composer.end_table(),
            Node::Whole(element) => self.block(element, composer),
            _ => Ok(()),
        })?;
        composer.finish()
    }

    fn note(&mut self, kind: Kind, note: Element, composer: &mut Composer) -> Flow {
        if !matches!(&*note.string("type"), "" | "normal") {
            return Ok(());
        }
        let mark = self.document.notes.get(kind, &note.string("id"));
        composer.output().set_in_section(mark.is_some_and(|mark| mark.is_selected));
        self.prefix = match (kind, mark.map(|mark| format!("{}: ", mark.text))) {
            (Kind::Comment, mark) => {
                mark.unwrap_or_default() + &comment_label("Comment", "", &note.string("author"))
            }
            (_, mark) => mark.unwrap_or("Note:".into()).trim_end().into(),
        };
        self.blocks(note, composer)?;
        composer.finish()
    }

    fn blocks(&mut self, parent: Element, composer: &mut Composer) -> Flow {
        parent.children().try_for_each(|child| self.block(child, composer))
    }

    fn block(&mut self, block: Element, composer: &mut Composer) -> Flow {
        composer.output().step()?;
        match block.name() {
            "p" => self.paragraph(block, composer)?,
            "tbl" => {
                composer.start_table()?;
                self.blocks(block, composer)?;
                composer.end_table()?;
            }
            "tr" if block.child("trPr").child("del").exists() => {}
            "tr" => {
                composer.start_cell(
                    block.child("trPr").child("gridBefore").number("val").unwrap_or(0),
                )?;
                self.blocks(block, composer)?;
                composer.end_row(1)?;
            }
            "tc" => {
                composer.start_cell(1)?;
                composer.span(block.child("tcPr").child("gridSpan").number("val").unwrap_or(1));
                self.is_joined = false;
                // The rest of a merged cell has an empty paragraph, whose number is not counted.
                let merge = block.child("tcPr").child("vMerge");
                if !merge.exists() || merge.string("val") == "restart" || block.find("t").exists() {
                    self.blocks(block, composer)?;
                }
            }
            "altChunk" => {
                self.objects.push((self.part.target(block, "id").map(String::from), None))
            }
            "AlternateContent" => self.blocks(chosen(block), composer)?,
            "oMath" | "oMathPara" => composer.paragraph(&omml::render(block))?,
            "sdt" | "sdtContent" | "customXml" | "ins" | "moveTo" => {
                self.blocks(block, composer)?
            }
            _ => {}
        }
        if !composer.is_in_cell() {
            for (part, program) in std::mem::take(&mut self.objects) {
                match (part, program) {
                    (Some(part), None) => include(self.part.package, &part, composer)?,
                    (part, program) => {
                        embed(
                            self.part.package,
                            part.as_deref(),
                            &program.unwrap_or_default(),
                            composer,
                        )?;
                    }
                }
            }
        }
        Ok(())
    }

    fn paragraph(&mut self, paragraph: Element, composer: &mut Composer) -> Flow {
        let (own, end) = (paragraph.child("pPr"), paragraph.child("pPr").child("rPr"));
        let style = own.child("pStyle").string("val");
        let inherited = self.document.styles.get(self.document.styles.or_default(&style));
        let is_deleted = end.child("del").exists() || end.child("moveFrom").exists();
        let is_drop_cap = !matches!(&*own.child("framePr").string("dropCap"), "" | "none");
        let goes_on = is_deleted || is_drop_cap || is_on(end.child("specVanish"));
        let is_empty = !paragraph.children().any(inline::is_kept);
        // These show no number, and take none.
        if is_empty && (is_deleted || own.child("sectPr").exists() && !self.is_joined) {
            return Ok(());
        }
        if !std::mem::replace(&mut self.is_joined, goes_on) {
            // This takes one: it is how Word makes a list skip ahead.
            let is_unseen = is_empty && is_on(end.child("vanish"));
            self.start_paragraph(
                Properties::of_paragraph(own),
                inherited,
                &style,
                is_unseen,
                composer,
            )?;
        }
        let mut later = Vec::new();
        self.inline(paragraph, inherited, &mut later, composer)?;
        self.fields.end_paragraph();
        let (comments, floating): (Vec<_>, Vec<_>) =
            later.into_iter().partition(|element: &Element| element.name() == "commentReference");
        for comment in comments {
            self.refer(Kind::Comment, comment, None, composer)?;
        }
        if self.is_joined && floating.is_empty() {
            return Ok(());
        }
        self.is_joined = false;
        composer.end_item()?;
        for element in floating {
            self.floating(element, composer)?;
            composer.end_paragraph()?;
        }
        Ok(())
    }

    fn start_paragraph(
        &mut self,
        own: Properties,
        inherited: Properties,
        style: &str,
        is_unseen: bool,
        composer: &mut Composer,
    ) -> Flow {
        let all = own.or(inherited);
        if let Some(level @ 0..9) =
            all.outline_level.filter(|_| self.part.name == self.document.main.name)
        {
            composer.heading(level + 1);
        }
        let Document { main, styles, numbering, .. } = &mut *self.document;
        let list = match all.list {
            Some(0) => return Ok(()),
            Some(list) => list,
            None if all.is_bulleted == Some(true) => {
                composer.item(0, BULLET);
                return Ok(());
            }
            None => return Ok(()),
        };
        let numbering = match numbering {
            Some(numbering) => numbering,
            None => numbering.insert(Numbering::read(main, styles)?),
        };
        let by_style =
            || styles.lineage(style).find_map(|style| numbering.level_of_style(list, style));
        let level = own.list_level.or_else(by_style).or(all.list_level).unwrap_or(0);
        if let Some(label) =
            numbering.next(list, level).filter(|label| !label.is_empty() && !is_unseen)
        {
            composer.item(level, &label);
        }
        Ok(())
    }

    fn refer(
        &mut self,
        kind: Kind,
        reference: Element,
        custom: Option<&str>,
        composer: &mut Composer,
    ) -> Flow {
        let Document { main, notes, .. } = &mut *self.document;
        let is_selected = composer.output().is_showing();
        composer.plain(&notes.refer(main, kind, &reference.string("id"), custom, is_selected))
    }
}
