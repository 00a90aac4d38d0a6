//! Word and PowerPoint, which give their paragraphs, runs and tables the same names.

use super::composer::Composer;
use super::package::{Attributes, Node, Package};
use super::{Error, Flow, Output};
use enclos_sdk::paths;
use std::collections::BTreeMap;

pub const CONTENT_TYPES: &str = "[Content_Types].xml";

/// Second copies of drawings, tracked deletions and former formats, tab stops, and readings.
const SKIPPED: &[&str] =
    &["Fallback", "del", "moveFrom", "pPrChange", "tcPrChange", "tabs", "tabLst", "rt"];
/// Kinds of Word parts that follow the body, in this order.
const ANNEXES: &[&str] = &["footnotes", "endnotes", "comments", "header", "footer"];
/// Links and styles are kept in memory; real documents have far fewer.
const MAX_KEPT: usize = 100_000;

struct Link {
    id: String,
    kind: String,
    part: String,
}

/// What a paragraph style makes of its paragraphs.
#[derive(Clone, Copy)]
enum Style {
    Heading(usize),
    Item,
}

pub fn main_part(package: &mut Package) -> Flow<Option<String>> {
    let main = links(package, "")?.into_iter().find(|link| link.kind == "officeDocument");
    Ok(main.map(|link| link.part))
}

pub fn word(package: &mut Package, main: &str, output: &mut Output) -> Flow {
    let mut links = links(package, main)?;
    links.retain(|link| package.has(&link.part));
    let styles = match links.iter().find(|link| link.kind == "styles") {
        Some(link) => styles(package, &link.part)?,
        None => BTreeMap::new(),
    };
    let mut composer = Composer::new(output);
    compose(package, main, &styles, &mut composer)?;
    for kind in ANNEXES {
        for link in links.iter().filter(|link| link.kind == *kind) {
            compose(package, &link.part, &styles, &mut composer)?;
        }
    }
    Ok(())
}

pub fn slides(package: &mut Package, main: &str, output: &mut Output) -> Flow {
    let parts = BTreeMap::from_iter(links(package, main)?.into_iter().map(|l| (l.id, l.part)));
    let mut order = Vec::new();
    // The list of sections repeats the slides.
    package.walk(main, &["extLst"], &mut |node| {
        if let Node::Open("sldId", attributes) = node
            && order.len() < MAX_KEPT
        {
            order.push(attributes.get_prefixed("id").and_then(|id| parts.get(&id)));
        }
        Ok(())
    })?;
    for index in output.pages("slide", order.len())? {
        let slide = order[index].ok_or_else(|| Error::damaged("a slide is missing"))?;
        output.begin_part(index as u64);
        super::output::check(output.deadline())?;
        let mut composer = Composer::new(output);
        composer.section("Slide", &(index + 1).to_string())?;
        compose(package, slide, &BTreeMap::new(), &mut composer)?;
        for notes in links(package, slide)?.iter().filter(|link| link.kind == "notesSlide") {
            compose(package, &notes.part, &BTreeMap::new(), &mut composer)?;
        }
        composer.end_part()?;
    }
    Ok(())
}

/// The parts that `part` refers to. The package's own are those of "".
fn links(package: &mut Package, part: &str) -> Flow<Vec<Link>> {
    let directory = paths::parent(part);
    let list = resolve(directory, &format!("_rels/{}.rels", paths::file_name(part)));
    let mut links = Vec::new();
    if package.has(&list) {
        package.walk(&list, &[], &mut |node| {
            if let Node::Open("Relationship", attributes) = node
                && let [Some(id), Some(kind), Some(target), mode] =
                    ["Id", "Type", "Target", "TargetMode"].map(|name| attributes.get(name))
                && mode.as_deref() != Some("External")
                && links.len() < MAX_KEPT
            {
                let kind = paths::file_name(&kind).into();
                links.push(Link { id, kind, part: resolve(directory, &target) });
            }
            Ok(())
        })?;
    }
    Ok(links)
}

fn resolve(directory: &str, target: &str) -> String {
    let start = if target.starts_with('/') { "" } else { directory };
    let mut names = Vec::new();
    for name in start.split('/').chain(target.split('/')) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names.join("/")
}

/// A style's identifier is in the author's language, but its name is always in English.
fn styles(package: &mut Package, part: &str) -> Flow<BTreeMap<String, Style>> {
    let (mut styles, mut current) = (BTreeMap::new(), None);
    package.walk(part, &["latentStyles"], &mut |node| {
        match node {
            Node::Open("style", attributes) => current = attributes.get("styleId"),
            Node::Open("name", attributes) if styles.len() < MAX_KEPT => {
                let name = attributes.get("val").unwrap_or_default().to_ascii_lowercase();
                let style = match name.strip_prefix("heading ") {
                    Some(level) => level.parse().ok().map(Style::Heading),
                    None if name == "title" => Some(Style::Heading(1)),
                    None => ["list bullet", "list number"]
                        .iter()
                        .any(|list| name.starts_with(list))
                        .then_some(Style::Item),
                };
                styles.extend(current.take().zip(style));
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(styles)
}

fn compose(
    package: &mut Package,
    part: &str,
    styles: &BTreeMap<String, Style>,
    composer: &mut Composer,
) -> Flow {
    let mut body = Body { composer, styles, in_text: false, list_depth: 0, note: String::new() };
    package.walk(part, SKIPPED, &mut |node| match node {
        Node::Open(name, attributes) => body.open(name, attributes),
        Node::Close(name) => body.close(name),
        Node::Text(text) if body.in_text => body.composer.text(text),
        Node::Text(_) => Ok(()),
    })?;
    composer.finish()
}

struct Body<'b, 'o, 's> {
    composer: &'b mut Composer<'o, 's>,
    styles: &'b BTreeMap<String, Style>,
    in_text: bool,
    list_depth: usize,
    /// The mark of the footnote or endnote being read.
    note: String,
}

impl Body<'_, '_, '_> {
    fn open(&mut self, name: &str, attributes: Attributes) -> Flow {
        let composer = &mut *self.composer;
        let mark = || {
            let series = if name.starts_with("end") { "e" } else { "" };
            format!("[^{series}{}]", attributes.get("id").unwrap_or_default())
        };
        match name {
            // A text box starts its paragraphs in the middle of another.
            "p" => composer.end_paragraph()?,
            "t" => self.in_text = true,
            "tab" | "ptab" => composer.text("\t")?,
            "br" | "cr" => composer.text("\n")?,
            "vertAlign" if attributes.get("val").as_deref() == Some("superscript") => {
                composer.superscript();
            }
            "rPr" if attributes.number("baseline") > Some(0) => composer.superscript(),
            "noBreakHyphen" => composer.text("-")?,
            "footnoteReference" | "endnoteReference" => composer.text(&mark())?,
            "footnote" | "endnote" => self.note = mark(),
            "footnoteRef" | "endnoteRef" => composer.text(&format!("{}:", self.note))?,
            "comment" => composer.item(0, "Comment:"),
            "pStyle" => match attributes.get("val").and_then(|id| self.styles.get(&id)) {
                Some(Style::Heading(level)) => composer.heading(*level),
                Some(Style::Item) => composer.item(0, "-"),
                None => {}
            },
            "numPr" => self.list_depth = 0,
            "ilvl" => self.list_depth = attributes.number("val").unwrap_or(0),
            "numId" if attributes.number("val") != Some(0) => composer.item(self.list_depth, "-"),
            "tbl" => composer.start_table()?,
            "tc" => composer.start_cell(1)?,
            "gridBefore" => composer.start_cell(attributes.number("val").unwrap_or(0))?,
            "gridSpan" => composer.span(attributes.number("val").unwrap_or(1)),
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str) -> Flow {
        match name {
            "t" => self.in_text = false,
            // The paragraph's own end mark may be a superscript.
            "pPr" => self.composer.text("")?,
            "p" => {
                self.composer.end_paragraph()?;
                self.composer.unmark();
            }
            "tr" => self.composer.end_row(1)?,
            "tbl" => self.composer.end_table()?,
            _ => {}
        }
        Ok(())
    }
}
