//! OpenDocument texts, spreadsheets and presentations.

use super::composer::Composer;
use super::package::{Attributes, Node, Package};
use super::{Error, Flow, Output};

pub const MANIFEST: &str = "META-INF/manifest.xml";

/// Tracked deletions, the author and date of comments, stored list numbers, and embedded data.
const SKIPPED: &[&str] = &[
    "tracked-changes",
    "creator",
    "creator-initials",
    "number",
    "binary-data",
    "desc",
    "ruby-text",
];
const MAX_SPACES: usize = 200;
const MAX_RAISED_STYLES: usize = 200;

pub fn extract(package: &mut Package, output: &mut Output) -> Flow {
    package.walk(MANIFEST, &[], &mut |node| match node {
        Node::Open("encryption-data", _) => Err(Error::Encrypted.into()),
        _ => Ok(()),
    })?;
    let mut body = Body {
        composer: Composer::new(output),
        has_sheets: false,
        slides: 0,
        paragraphs: 0,
        asides: 0,
        lists: 0,
        in_date: false,
        row_copies: 1,
        style: None,
        raised_styles: Vec::new(),
    };
    package.walk("content.xml", SKIPPED, &mut |node| body.visit(node))?;
    // A text's headers and footers. Other documents keep only placeholders there.
    if !body.has_sheets && body.slides == 0 && package.has("styles.xml") {
        package.walk("styles.xml", SKIPPED, &mut |node| body.visit(node))?;
    }
    body.composer.finish()
}

struct Body<'o, 's> {
    composer: Composer<'o, 's>,
    has_sheets: bool,
    slides: usize,
    /// How many of each are open. An aside is a note or a comment, shown in brackets where it is.
    paragraphs: usize,
    asides: usize,
    lists: usize,
    /// A comment's date, as opposed to a date in the text.
    in_date: bool,
    row_copies: usize,
    /// The style being defined, and those that make a superscript.
    style: Option<String>,
    raised_styles: Vec<String>,
}

impl Body<'_, '_> {
    fn visit(&mut self, node: Node) -> Flow {
        match node {
            Node::Open(name, attributes) => self.open(name, attributes),
            Node::Close(name) => self.close(name),
            Node::Text(text) if self.paragraphs > 0 && !self.in_date => self.composer.words(text),
            Node::Text(_) => Ok(()),
        }
    }

    fn open(&mut self, name: &str, attributes: Attributes) -> Flow {
        let composer = &mut self.composer;
        let count = |name| attributes.number(name).unwrap_or(1);
        match name {
            "style" => self.style = attributes.get("name"),
            "text-properties" if self.raised_styles.len() < MAX_RAISED_STYLES => {
                let position = attributes.get("text-position").unwrap_or_default();
                let is_up = position.starts_with("super")
                    || position.starts_with(|c| matches!(c, '1'..='9'));
                self.raised_styles.extend(self.style.take().filter(|_| is_up));
            }
            "span"
                if attributes
                    .get("style-name")
                    .is_some_and(|s| self.raised_styles.contains(&s)) =>
            {
                composer.superscript();
            }
            "spreadsheet" => self.has_sheets = true,
            "page" => {
                self.slides += 1;
                composer.section("Slide", &self.slides.to_string())?;
            }
            "note" | "annotation" => {
                self.asides += 1;
                composer.text(if name == "note" { " [Note " } else { " [Comment: " })?;
            }
            "date" => self.in_date = self.asides > 0,
            "s" => composer.text(&" ".repeat(count("c").min(MAX_SPACES)))?,
            "tab" => composer.text("\t")?,
            "line-break" => composer.text("\n")?,
            "p" | "h" if self.asides > 0 => {
                self.paragraphs += 1;
                composer.space();
            }
            _ if self.asides > 0 => {}
            "p" | "h" => {
                self.paragraphs += 1;
                composer.end_paragraph()?;
                if name == "h" {
                    composer.heading(count("outline-level"));
                }
            }
            "list" => self.lists += 1,
            "list-item" => composer.item(self.lists.saturating_sub(1), "-"),
            "table" => {
                if self.has_sheets {
                    composer.section("Sheet", &attributes.get("name").unwrap_or_default())?;
                }
                composer.start_table()?;
            }
            "table-row" => self.row_copies = count("number-rows-repeated"),
            "table-cell" | "covered-table-cell" => {
                composer.start_cell(count("number-columns-repeated"))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str) -> Flow {
        match name {
            "note-citation" => self.composer.text(":")?,
            "note" | "annotation" => {
                self.asides -= 1;
                self.composer.text("]")?;
            }
            "date" => self.in_date = false,
            "p" | "h" if self.asides > 0 => self.paragraphs -= 1,
            _ if self.asides > 0 => {}
            "p" | "h" => {
                self.paragraphs -= 1;
                self.composer.end_paragraph()?;
                self.composer.unmark();
            }
            "list" => self.lists -= 1,
            "table" => self.composer.end_table()?,
            "table-row" => self.composer.end_row(self.row_copies)?,
            _ => {}
        }
        Ok(())
    }
}
