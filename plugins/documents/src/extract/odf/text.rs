//! Paragraphs, headings and lists.

use super::Reader;
use super::frames::is_shape;
use super::styles::{Counts, Look, OUTLINE};
use crate::extract::Flow;
use crate::extract::composer::{BULLET, Composer};
use crate::extract::ooxml::{MAX_KEPT, comment_label};
use crate::extract::symbols::{self, Font};
use crate::extract::xml::{Content, Element};
use std::collections::BTreeMap;

const MAX_SPACES: usize = 200;

#[derive(Default)]
pub struct Lists {
    /// How far each list has counted. One that goes on from another shares its entry.
    counts: Vec<Counts>,
    by_id: BTreeMap<String, usize>,
    last_by_style: BTreeMap<String, usize>,
    headings: Counts,
}

/// The list that an item is in.
#[derive(Clone, Copy)]
struct Nesting<'n> {
    style: &'n str,
    counts: usize,
    depth: usize,
}

impl Lists {
    fn start(&mut self, list: Element, style: &str) -> usize {
        let continued = match list.get("continue-list").or(list.get("list-id")) {
            Some(id) => self.by_id.get(&*id),
            None => self.last_by_style.get(style).filter(|_| list.is_true("continue-numbering")),
        };
        let index = continued.copied().unwrap_or_else(|| {
            self.counts.truncate(MAX_KEPT);
            self.counts.push(Counts::default());
            self.counts.len() - 1
        });
        if self.by_id.len() + self.last_by_style.len() < MAX_KEPT {
            self.by_id.extend(list.get("list-id").or(list.get("id")).map(|id| (id.into(), index)));
            self.last_by_style.insert(style.into(), index);
        }
        index
    }
}

impl Reader<'_> {
    pub(super) fn blocks(&mut self, parent: Element, composer: &mut Composer) -> Flow {
        parent.children().try_for_each(|child| self.block(child, composer))
    }

    pub(super) fn block(&mut self, block: Element, composer: &mut Composer) -> Flow {
        composer.output().step()?;
        match block.name() {
            "h" => {
                let style = block.string("style-name");
                let is_numbered = self.styles.list_of(&style).is_none_or(|list| list == OUTLINE);
                let (at, start) =
                    (block.number("outline-level").unwrap_or(1_usize), block.number("start-value"));
                let label = (is_numbered && !block.is_true("is-list-header")).then(|| {
                    self.styles.next(OUTLINE, at.saturating_sub(1), start, &mut self.lists.headings)
                });
                self.paragraph(block, label.flatten().map(|label| (0, label)), composer)
            }
            "p" => self.paragraph(block, None, composer),
            "list" | "numbered-paragraph" => self.list(block, None, composer),
            "table" => self.inner_table(block, composer),
            "table-row" => self.row(block, composer),
            "annotation" => self.comment(block, "", composer),
            "shapes" => block.children().try_for_each(|shape| self.postpone("", shape, composer)),
            name if is_shape(name) => self.shape(block, composer),
            "section" | "table-rows" | "table-header-rows" | "table-row-group"
            | "table-of-content" | "illustration-index" | "table-index" | "object-index"
            | "user-index" | "bibliography" | "alphabetical-index" | "index-body"
            | "index-title" | "a" | "text-box" | "region-left" | "region-center"
            | "region-right" => self.blocks(block, composer),
            _ => Ok(()),
        }
    }

    fn list(&mut self, list: Element, outer: Option<Nesting>, composer: &mut Composer) -> Flow {
        let own =
            list.get("style-name").or(outer.map(|outer| outer.style.into())).unwrap_or_else(|| {
                let first = list.find("p").or(list.find("h")).string("style-name");
                self.styles.list_of(&first).unwrap_or_default().to_owned().into()
            });
        let nesting = match outer {
            Some(outer) => Nesting { style: &own, depth: outer.depth + 1, ..outer },
            None => {
                let depth = list.number("level").unwrap_or(1_usize).clamp(1, 10) - 1;
                Nesting { style: &own, counts: self.lists.start(list, &own), depth }
            }
        };
        match list.name() {
            "list" => list.children().try_for_each(|item| self.item(item, nesting, composer)),
            _ => self.item(list, nesting, composer),
        }
    }

    fn item(&mut self, item: Element, nesting: Nesting, composer: &mut Composer) -> Flow {
        let mut is_first = item.name() != "list-header";
        for child in item.children() {
            match child.name() {
                "list" => self.list(child, Some(nesting), composer)?,
                "p" | "h" if is_first => {
                    let style = item.get("style-override").unwrap_or(nesting.style.into());
                    let counts = match &*style {
                        OUTLINE => &mut self.lists.headings,
                        _ => &mut self.lists.counts[nesting.counts],
                    };
                    let label =
                        self.styles.next(&style, nesting.depth, item.number("start-value"), counts);
                    self.paragraph(
                        child,
                        Some((nesting.depth, label.unwrap_or(BULLET.into()))),
                        composer,
                    )?;
                }
                "p" | "h" => self.paragraph(child, None, composer)?,
                _ => continue,
            }
            is_first = false;
        }
        Ok(())
    }

    fn paragraph(
        &mut self,
        paragraph: Element,
        item: Option<(usize, String)>,
        composer: &mut Composer,
    ) -> Flow {
        composer.end_paragraph()?;
        let style = paragraph.string("style-name");
        if paragraph.name() == "h" {
            composer.heading(paragraph.number("outline-level").unwrap_or(1));
        } else if self.styles.is_title(&style) {
            composer.heading(1);
        }
        if let Some((depth, label)) = item.filter(|(_, label)| !label.is_empty()) {
            composer.item(depth, &label);
        }
        if !self.prefix.is_empty() && !paragraph.text().trim().is_empty() {
            composer.prefix(&std::mem::take(&mut self.prefix))?;
        }
        let mut later = Vec::new();
        self.inline(paragraph, self.styles.look(&style, self.cell_look), &mut later, composer)?;
        for comment in later.iter().filter(|element| element.name() == "annotation") {
            self.comments += 1;
            let mark = format!("[^c{}]", self.comments);
            composer.plain(&mark)?;
            let label = comment_label("Comment", "", &comment.child("creator").text());
            self.postpone(&format!("{mark}: {label}"), *comment, composer)?;
        }
        // An empty item on a slide shows no number.
        if self.slides.is_some() {
            composer.end_paragraph()?;
            composer.unmark();
        }
        composer.end_item()?;
        later
            .iter()
            .filter(|element| is_shape(element.name()))
            .try_for_each(|shape| self.shape(*shape, composer))
    }

    pub(super) fn comment(
        &mut self,
        comment: Element,
        cell: &str,
        composer: &mut Composer,
    ) -> Flow {
        let label = comment_label("Comment", cell, &comment.child("creator").text());
        self.postpone(&label, comment, composer)
    }

    /// Puts in `later` what would break the sentence if it came in place.
    pub(super) fn inline<'t>(
        &mut self,
        parent: Element<'t>,
        look: Look,
        later: &mut Vec<Element<'t>>,
        composer: &mut Composer,
    ) -> Flow {
        for content in parent.contents() {
            let child = match content {
                Content::Element(child) => child,
                Content::Text(text) => {
                    composer.style = look.style;
                    match look.font {
                        Some(font) => composer.words(&font.decode(text))?,
                        None if text.contains(symbols::is_private) => {
                            composer.words(&Font::Symbol.decode_private(text))?;
                        }
                        None => composer.words(text)?,
                    }
                    composer.style = Default::default();
                    continue;
                }
            };
            match child.name() {
                "span" => self.inline(
                    child,
                    self.styles.look(&child.string("style-name"), look),
                    later,
                    composer,
                )?,
                "s" => {
                    composer.plain(&" ".repeat(child.number("c").unwrap_or(1).min(MAX_SPACES)))?
                }
                "tab" => composer.plain("\t")?,
                "line-break" => composer.plain("\n")?,
                "note" => {
                    let mark = format!("[^{}]", child.child("note-citation").text().trim());
                    composer.plain(&mark)?;
                    self.postpone(&(mark + ":"), child.child("note-body"), composer)?;
                }
                "page-number" if self.slides.is_some() => {
                    composer.plain(&self.parts.to_string())?
                }
                "fieldmark" if child.string("type").contains("CHECKBOX") => {
                    let is_ticked = child
                        .children()
                        .any(|p| p.string("name") == "Checkbox_Checked" && p.is_true("value"));
                    composer.plain(if is_ticked { "☒" } else { "☐" })?;
                }
                // A stored list number, and a reading.
                "number" | "ruby-text" => {}
                "frame" if self.inline_frame(child, composer)? => {}
                name if name == "annotation" || is_shape(name) => later.push(child),
                _ => self.inline(child, look, later, composer)?,
            }
        }
        Ok(())
    }
}
