//! Shapes and frames: text boxes, pictures, formulas, charts and embedded documents.

use super::Reader;
use crate::extract::composer::Composer;
use crate::extract::math::{mathml, mtef};
use crate::extract::ooxml::{embed, or_mark};
use crate::extract::package::resolve;
use crate::extract::xml::Element;
use crate::extract::{Flow, member};

pub fn is_shape(name: &str) -> bool {
    #[rustfmt::skip]
    const SHAPES: [&str; 14] = [
        "frame", "custom-shape", "g", "rect", "ellipse", "circle", "line", "connector", "caption",
        "polygon", "polyline", "regular-polygon", "path", "measure",
    ];
    SHAPES.contains(&name)
}

impl Reader<'_> {
    /// Writes a frame that stands in the line like a character, and says whether it was one.
    pub(super) fn inline_frame(&mut self, frame: Element, composer: &mut Composer) -> Flow<bool> {
        let content = frame.children().next().unwrap_or_default();
        if let Some(formula) = self.formula(content) {
            composer.plain(&formula)?;
        } else if content.name() == "image" && frame.string("anchor-type") == "as-char" {
            composer.image(&description(frame))?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub(super) fn shape(&mut self, shape: Element, composer: &mut Composer) -> Flow {
        if shape.name() != "frame" {
            return self.blocks(shape, composer);
        }
        // The others are stand-ins for the first.
        let content = shape.children().next().unwrap_or_default();
        if let Some(formula) = self.formula(content) {
            return composer.paragraph(&formula);
        }
        match content.name() {
            "image" => {
                composer.image(&description(shape))?;
                composer.end_paragraph()?;
                self.blocks(content, composer)
            }
            "object" => {
                or_mark("An object", composer, &mut |composer| self.object(content, composer))
            }
            "object-ole" => {
                let part = Some(self.part(content)).filter(|part| self.package.has(part));
                embed(self.package, part.as_deref(), "", composer)
            }
            "plugin" | "applet" | "floating-frame" => composer.paragraph("[Media]"),
            _ => self.block(content, composer),
        }
    }

    fn part(&self, object: Element) -> String {
        resolve(self.directory, &object.string("href"))
    }

    fn formula(&self, object: Element) -> Option<String> {
        match object.name() {
            "object" if object.child("math").exists() => Some(mathml::render(object.child("math"))),
            "object" => {
                let part = self.part(object) + "/content.xml";
                let is_formula = self.package.root_name(&part).is_ok_and(|root| root == "math");
                Some(mathml::render(is_formula.then(|| self.package.tree(&part))?.ok()?.root()))
            }
            "object-ole" => mtef::render(self.package.bytes(&self.part(object)).ok()?),
            _ => None,
        }
    }

    fn object(&mut self, object: Element, composer: &mut Composer) -> Flow {
        let (package, directory) = (self.package, self.part(object) + "/");
        let content = format!("{directory}content.xml");
        if !package.has(&content) || directory.len() <= self.directory.len() + 1 {
            return embed(package, None, "", composer);
        }
        let tree = package.tree(&content)?;
        let chart = tree.root().child("body").child("chart").child("chart");
        if !chart.exists() {
            drop(tree);
            composer.label("[Embedded object]")?;
            composer.insert(&mut |output| {
                member::embed_with(output, "It", &mut |output| {
                    super::read(package, &directory, output)
                })
            })?;
            return composer.label("[End of the embedded object]");
        }
        let text = |title: Element| Vec::from_iter(title.all("p").map(Element::text)).join(" ");
        composer.label("[Chart]")?;
        for name in ["title", "subtitle", "footer"] {
            composer.paragraph(&text(chart.child(name)))?;
        }
        for title in chart.child("plot-area").descendants("title") {
            composer.paragraph(&format!("Axis: {}", text(title)))?;
        }
        composer.start_table()?;
        for row in chart.child("table").descendants("table-row") {
            for cell in row.children() {
                composer.start_cell(cell.number("number-columns-repeated").unwrap_or(1))?;
                let texts = Vec::from_iter(cell.descendants("p").map(Element::text));
                composer.plain(
                    &texts.first().filter(|text| *text != "NaN").cloned().unwrap_or_default(),
                )?;
            }
            composer.end_row(1)?;
        }
        composer.end_table()
    }
}

fn description(frame: Element) -> String {
    let (title, description) = (frame.child("title").text(), frame.child("desc").text());
    if title == description { title.into() } else { format!("{title} {description}") }
}
