//! OpenDocument texts, spreadsheets, presentations and drawings.

mod frames;
mod styles;
mod tables;
mod text;

use super::composer::Composer;
use super::package::Package;
use super::xml::{self, Element, Node, Tree};
use super::{Error, Flow, Output, Selection};
use std::ops::Range;
use styles::Styles;

pub const MANIFEST: &str = "META-INF/manifest.xml";

/// Headers and footers are held while the body is read.
const MAX_MARGINS: usize = 4 << 20;

/// What may hold any amount of a document.
#[rustfmt::skip]
const CONTAINERS: &[&str] = &[
    "styles", "automatic-styles", "master-styles", "body", "text", "spreadsheet", "presentation",
    "drawing", "section", "table", "table-rows", "table-header-rows", "table-row-group",
];

struct Reader<'p> {
    package: &'p Package,
    /// Where the document's parts are: "" or, for an embedded one, "Object 1/".
    directory: &'p str,
    styles: Styles,
    lists: text::Lists,
    table: tables::Table,
    has_sheets: bool,
    /// The sheets or slides so far, and the slides to read.
    parts: usize,
    slides: Option<Range<usize>>,
    /// Copies of what comes after the text or the sheet, each in an element that labels it.
    postponed: Tree,
    comments: usize,
    /// What the next paragraph starts with.
    prefix: String,
    /// How the open cell shows its text.
    cell_look: styles::Look,
}

pub fn extract(package: &Package, output: &mut Output) -> Flow {
    if package.tree(MANIFEST)?.root().find("encryption-data").exists() {
        return Err(Error::Encrypted.into());
    }
    if let Ok(meta) = package.tree("meta.xml") {
        output.title(&meta.root().child("meta").child("title").text());
    }
    read(package, "", output)
}

fn read(package: &Package, directory: &str, output: &mut Output) -> Flow {
    let mut reader = Reader {
        package,
        directory,
        styles: Styles::default(),
        lists: Default::default(),
        table: Default::default(),
        has_sheets: false,
        parts: 0,
        slides: None,
        postponed: Tree::default(),
        comments: 0,
        prefix: String::new(),
        cell_look: Default::default(),
    };
    reader.postponed.open("all", "");
    let (styles, content) = (format!("{directory}styles.xml"), format!("{directory}content.xml"));
    // Headers and footers are read last, with the styles of their own part.
    let mut margins = Tree::default();
    margins.open("all", "");
    if package.has(&styles) {
        let mut is_automatic = false;
        package.walk(&styles, CONTAINERS, &mut |node| {
            match node {
                Node::Open(list) => is_automatic = list.name() != "styles",
                Node::Whole(element) if is_automatic && margins.size() < MAX_MARGINS => {
                    margins.copy(element)
                }
                Node::Whole(element) => reader.styles.define(element),
                Node::Close(_) => {}
            }
            Ok(())
        })?;
    }
    margins.close();

    let composer = &mut Composer::new(output);
    package.walk(&content, CONTAINERS, &mut |node| reader.visit(node, composer))?;
    composer.finish()?;
    reader.catch_up(composer)?;
    composer.output().set_in_section(false);
    // Other documents than texts keep only placeholders there.
    if !reader.has_sheets && reader.slides.is_none() {
        reader.margins(margins.root(), composer)?;
    }
    Ok(())
}

impl Reader<'_> {
    fn visit(&mut self, node: Node, composer: &mut Composer) -> Flow {
        match node {
            Node::Open(element) => match element.name() {
                "spreadsheet" => self.has_sheets = true,
                "presentation" | "drawing" => {
                    let count = self.count_slides(composer.output().selection())?;
                    self.slides = Some(composer.output().pages("slide", count)?);
                }
                "table" => self.start_table(element, composer)?,
                _ => {}
            },
            Node::Close("table") => self.end_table(composer)?,
            Node::Close(_) => {}
            Node::Whole(_) if self.table.is_skipped => {}
            Node::Whole(page) if page.name() == "page" => self.slide(page, composer)?,
            Node::Whole(element) => {
                self.styles.define(element);
                self.block(element, composer)?;
            }
        }
        Ok(())
    }

    /// Counting takes a pass of its own, so it is done only where the number is shown.
    fn count_slides(&self, selection: &Selection) -> Flow<usize> {
        if !matches!(selection, Selection::Pages(..) | Selection::Outline) {
            return Ok(usize::MAX);
        }
        let mut count = 0;
        self.package.walk(&format!("{}content.xml", self.directory), CONTAINERS, &mut |node| {
            count += usize::from(matches!(node, Node::Whole(page) if page.name() == "page"));
            Ok(())
        })?;
        Ok(count)
    }

    fn slide(&mut self, page: Element, composer: &mut Composer) -> Flow {
        let index = self.parts;
        self.parts += 1;
        if !self.slides.as_ref().is_some_and(|slides| slides.contains(&index)) {
            return Ok(());
        }
        composer.output().begin_part(index as u64);
        (self.lists, self.comments) = Default::default();
        composer.section_if_hidden("Slide", &(index + 1).to_string(), self.is_hidden(page))?;
        let is_title = |shape: &Element| shape.string("class") == "title";
        for title in page.children().filter(is_title) {
            composer.title();
            for paragraph in title.descendants("p") {
                self.inline(paragraph, Default::default(), &mut Vec::new(), composer)?;
                composer.space();
            }
            composer.end_item()?;
        }
        page.children()
            .filter(|shape| !is_title(shape))
            .try_for_each(|shape| self.block(shape, composer))?;
        let notes = || {
            page.child("notes")
                .children()
                .filter(|shape| matches!(&*shape.string("class"), "" | "notes"))
        };
        if notes().any(|shape| !shape.text().trim().is_empty()) {
            composer.label("[Notes]")?;
            notes().try_for_each(|shape| self.block(shape, composer))?;
        }
        self.catch_up(composer)?;
        composer.end_part()
    }

    /// Of a slide or a sheet.
    fn is_hidden(&self, part: Element) -> bool {
        self.styles.look(&part.string("style-name"), Default::default()).style.is_hidden
    }

    /// Keeps a note, a comment or a drawing for the end of the text or of the sheet.
    fn postpone(&mut self, label: &str, element: Element, composer: &mut Composer) -> Flow {
        self.postponed.open(if composer.output().is_showing() { "shown" } else { "unshown" }, "");
        self.postponed.text(label);
        self.postponed.copy(element);
        self.postponed.close();
        if self.postponed.is_too_large() {
            Err(xml::too_large("its list of notes"))
        } else {
            Ok(())
        }
    }

    fn catch_up(&mut self, composer: &mut Composer) -> Flow {
        loop {
            // A note can have a comment in turn.
            let mut all = std::mem::take(&mut self.postponed);
            self.postponed.open("all", "");
            all.close();
            if all.root().children().next().is_none() {
                return Ok(());
            }
            for entry in all.root().children() {
                composer.output().set_in_section(entry.name() == "shown");
                for content in entry.contents() {
                    match content {
                        xml::Content::Text(label) => self.prefix = label.into(),
                        xml::Content::Element(note) if !self.prefix.is_empty() => {
                            self.blocks(note, composer)?
                        }
                        xml::Content::Element(shape) => self.block(shape, composer)?,
                    }
                }
                self.prefix.clear();
            }
        }
    }

    fn margins(&mut self, all: Element, composer: &mut Composer) -> Flow {
        all.children().for_each(|style| self.styles.define(style));
        let mut seen = std::collections::BTreeSet::new();
        for (kind, label) in [("header", "Header:"), ("footer", "Footer:")] {
            for margin in all.all("master-page").flat_map(Element::children) {
                let is_shown =
                    margin.name().starts_with(kind) && margin.string("display") != "false";
                if is_shown && seen.insert(margin.text().into_owned()) {
                    self.prefix = label.into();
                    self.blocks(margin, composer)?;
                }
            }
        }
        composer.finish()
    }
}

#[test]
fn no_mutation_panics() {
    use super::testing::{fixture, survives_mutation};
    for name in ["contract.odt", "formulas.odt", "prices.ods", "review.odp"] {
        survives_mutation(name, &fixture(name));
    }
}
