//! DrawingML: the shapes, text, tables and frames on slides and sheets, and in Word's drawings.

use super::{Part, chart, chosen, diagram, embed, or_mark};
use crate::extract::composer::{BULLET, Composer};
use crate::extract::line::{Script, Style};
use crate::extract::numerals::{self, Numerals};
use crate::extract::xml::Element;
use crate::extract::{Flow, math::omml, symbols};

const LEVELS: usize = 9;

/// A slide or a drawing, and the layout and master that its placeholders take their lists from.
#[derive(Clone, Copy)]
pub struct Canvas<'c> {
    pub part: &'c Part<'c>,
    pub layout: Element<'c>,
    pub master: Element<'c>,
    pub slide_number: usize,
}

impl<'c> Canvas<'c> {
    pub fn new(part: &'c Part<'c>) -> Self {
        Self { part, layout: Element::default(), master: Element::default(), slide_number: 0 }
    }

    /// Reads the shapes in `parent`, in the order that they are drawn, but the title first.
    pub fn shapes(&self, parent: Element, composer: &mut Composer) -> Flow {
        let titles = parent.children().filter(|shape| is_title(*shape));
        for shape in titles.chain(parent.children().filter(|shape| !is_title(*shape))) {
            self.shape(shape, composer)?;
        }
        Ok(())
    }

    pub fn shape(&self, shape: Element, composer: &mut Composer) -> Flow {
        composer.output().step()?;
        match shape.name() {
            "sp" if is_title(shape) => {
                composer.title();
                for paragraph in shape.child("txBody").all("p") {
                    self.runs(paragraph, " ", composer)?;
                    composer.space();
                }
                composer.end_item()
            }
            "sp" | "cxnSp" | "txSp" => {
                self.text(shape.find("txBody"), &self.inherited_lists(shape), composer)
            }
            "pic" => {
                composer.image(&description(shape.find("cNvPr")))?;
                composer.end_paragraph()
            }
            "graphicFrame" => self.graphic(shape.find("graphicData"), composer),
            "contentPart" => composer.paragraph("[Handwriting]"),
            "AlternateContent" => self.shapes(chosen(shape), composer),
            "extLst" => Ok(()),
            _ => self.shapes(shape, composer),
        }
    }

    /// Reads what a `graphicData` frames.
    pub fn graphic(&self, data: Element, composer: &mut Composer) -> Flow {
        let package = self.part.package;
        for content in data.children() {
            match content.name() {
                "tbl" => self.table(content, composer)?,
                "chart" => or_mark("A chart", composer, &mut |composer| {
                    chart::read(package, self.part.target(content, "id"), composer)
                })?,
                "relIds" => or_mark("A diagram", composer, &mut |composer| {
                    diagram::read(self, self.part.target(content, "dm"), composer)
                })?,
                "oleObj" => {
                    let part = self.part.target(content, "id");
                    embed(package, part, &content.string("progId"), composer)?;
                }
                "AlternateContent" => self.graphic(chosen(content), composer)?,
                "lockedCanvas" => self.shapes(content, composer)?,
                _ => composer.paragraph("[Drawing]")?,
            }
        }
        Ok(())
    }

    fn table(&self, table: Element, composer: &mut Composer) -> Flow {
        composer.start_table()?;
        for row in table.all("tr") {
            for cell in row.all("tc") {
                composer.start_cell(1)?;
                if !cell.is_true("hMerge") && !cell.is_true("vMerge") {
                    self.text(cell.child("txBody"), &[], composer)?;
                }
            }
            composer.end_row(1)?;
        }
        composer.end_table()
    }

    /// The list styles that a placeholder inherits, the nearest first.
    fn inherited_lists(&self, shape: Element) -> Vec<Element<'c>> {
        let own = placeholder(shape);
        if !own.exists() || !matches!(&*own.string("type"), "" | "body" | "obj") {
            return Vec::new();
        }
        let is_model = |other: &Element| {
            placeholder(*other).exists() && placeholder(*other).get("idx") == own.get("idx")
        };
        let model = self.layout.descendants("sp").take(100).find(is_model).unwrap_or_default();
        vec![model.find("lstStyle"), self.master.child("txStyles").child("bodyStyle")]
    }

    fn text(&self, body: Element, inherited: &[Element], composer: &mut Composer) -> Flow {
        // Each level's scheme and start, and how far it has counted.
        let mut counts: [Option<(String, u32, u32)>; LEVELS] = Default::default();
        let own = body.child("lstStyle");
        for paragraph in body.all("p") {
            composer.output().step()?;
            if !paragraph.find("t").exists() {
                continue;
            }
            let properties = paragraph.child("pPr");
            let level = properties.number("lvl").unwrap_or(0).min(LEVELS - 1);
            let name = format!("lvl{}pPr", level + 1);
            let lists = [own].into_iter().chain(inherited.iter().copied());
            let mut sources = [properties].into_iter().chain(lists.map(|list| list.child(&name)));
            let is_bullet =
                |e: &Element| matches!(e.name(), "buNone" | "buChar" | "buBlip" | "buAutoNum");
            let bullet =
                sources.find_map(|source| source.children().find(is_bullet)).unwrap_or_default();

            counts[level + 1..].fill(None);
            let last = counts[level].take();
            match bullet.name() {
                "buAutoNum" => {
                    let (scheme, start) =
                        (bullet.string("type"), bullet.number("startAt").unwrap_or(1));
                    let last = last.filter(|last| last.0 == scheme && last.1 == start);
                    let number = last.map_or(start, |last| last.2.saturating_add(1));
                    composer.item(level, &automatic_number(&scheme, number));
                    counts[level] = Some((scheme.into(), start, number));
                }
                "buChar" | "buBlip" => composer.item(level, BULLET),
                _ => {}
            }
            self.runs(paragraph, "\n", composer)?;
            composer.end_paragraph()?;
            composer.unmark();
        }
        Ok(())
    }

    pub fn runs(&self, paragraph: Element, line_break: &str, composer: &mut Composer) -> Flow {
        for run in paragraph.children() {
            match run.name() {
                "fld" if run.string("type") == "slidenum" => {
                    composer.plain(&self.slide_number.to_string())?;
                }
                "r" | "fld" => run_text(run, composer)?,
                "br" => composer.plain(line_break)?,
                "AlternateContent" => self.runs(chosen(run), line_break, composer)?,
                "m" => self.runs(run, line_break, composer)?,
                "oMath" | "oMathPara" => composer.plain(&omml::render(run))?,
                _ => {}
            }
        }
        Ok(())
    }
}

fn run_text(run: Element, composer: &mut Composer) -> Flow {
    let (properties, mut text) = (run.child("rPr"), run.child("t").text());
    let font = |name| symbols::Font::named(&properties.child(name).string("typeface"));
    if let Some(font) = font("latin") {
        text = font.decode(&text).into();
    } else if text.contains(symbols::is_private) {
        text = font("sym").unwrap_or(symbols::Font::Symbol).decode_private(&text).into();
    }
    let baseline = properties.string("baseline");
    let script = match baseline.trim_end_matches('%').parse() {
        Ok(0_i32) | Err(_) => Script::Normal,
        Ok(1..) => Script::Super,
        Ok(_) => Script::Sub,
    };
    let is_struck = matches!(&*properties.string("strike"), "sngStrike" | "dblStrike");
    composer.style = Style { script, is_struck, is_hidden: false };
    composer.text(&text)?;
    composer.style = Style::default();
    Ok(())
}

/// The text of a body or a comment, on one line.
pub fn plain_text(body: Element) -> String {
    let paragraph = |paragraph: Element| {
        let run = |run: Element| {
            if run.name() == "br" { " ".into() } else { run.find("t").text().into_owned() }
        };
        String::from_iter(paragraph.children().map(run))
    };
    Vec::from_iter(body.descendants("p").map(paragraph)).join(" ").trim().into()
}

/// A picture's alternative text, from its `cNvPr` or `docPr`.
pub fn description(properties: Element) -> String {
    let (title, description) = (properties.string("title"), properties.string("descr"));
    if title == description { title.into() } else { format!("{title} {description}") }
}

pub fn placeholder(shape: Element) -> Element {
    shape.child("nvSpPr").child("nvPr").child("ph")
}

fn is_title(shape: Element) -> bool {
    matches!(&*placeholder(shape).string("type"), "title" | "ctrTitle")
}

/// A scheme's name is that of its numerals, then of its punctuation: `romanLcParenBoth`.
fn automatic_number(scheme: &str, number: u32) -> String {
    let numerals = [
        ("alphaLc", "lowerLetter"),
        ("alphaUc", "upperLetter"),
        ("romanLc", "lowerRoman"),
        ("romanUc", "upperRoman"),
        ("circleNum", "decimalEnclosedCircle"),
        ("arabicDb", "decimalFullWidth"),
        ("arabic1", "arabicAlpha"),
        ("arabic2", "arabicAbjad"),
        ("ea1", "chineseCounting"),
        ("hebrew2", "hebrew2"),
        ("thaiAlpha", "thaiLetters"),
        ("thaiNum", "thaiNumbers"),
        ("hindiNum", "hindiNumbers"),
    ];
    let name =
        numerals.iter().find(|(start, _)| scheme.starts_with(start)).map_or("", |pair| pair.1);
    let number = numerals::format(number, Numerals::from_word(name));
    match scheme {
        _ if scheme.ends_with("ParenBoth") => format!("({number})"),
        _ if scheme.ends_with("ParenR") => number + ")",
        _ if scheme.ends_with("Plain") => number,
        _ if scheme.ends_with("Minus") => number + "-",
        _ => number + ".",
    }
}
