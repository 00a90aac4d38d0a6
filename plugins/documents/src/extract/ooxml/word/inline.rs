//! What a Word paragraph holds: runs, symbols, formulas, and the drawings anchored in it.

use super::notes::Kind;
use super::{Properties, Story};
use crate::extract::composer::Composer;
use crate::extract::ooxml::drawing::{Canvas, description};
use crate::extract::ooxml::{MAX_KEPT, chosen};
use crate::extract::symbols::{self, Font};
use crate::extract::xml::Element;
use crate::extract::{Flow, math::mtef, math::omml};

/// Whether a paragraph's child shows anything once tracked changes are accepted.
pub fn is_kept(child: Element) -> bool {
    match child.name() {
        "del" | "moveFrom" | "pPr" => false,
        "r" | "oMath" | "oMathPara" => true,
        _ => child.children().any(is_kept),
    }
}

impl Story<'_, '_> {
    /// Puts in `later` what would break the sentence if it came in place.
    pub(super) fn inline<'t>(
        &mut self,
        parent: Element<'t>,
        inherited: Properties,
        later: &mut Vec<Element<'t>>,
        composer: &mut Composer,
    ) -> Flow {
        for child in parent.children() {
            match child.name() {
                "r" => {
                    let own = child.child("rPr");
                    let named =
                        own.child("rStyle").get("val").map(|id| self.document.styles.get(&id));
                    let all = Properties::of_run(own).or(named.unwrap_or_default()).or(inherited);
                    self.run(child, all, later, composer)?;
                }
                "oMath" => self.show(&omml::render(child), composer)?,
                "oMathPara" => {
                    composer.space();
                    self.show(&omml::render(child), composer)?;
                    composer.space();
                }
                "fldSimple" if !child.find("r").exists() => {
                    let shown = self.fields.without_result(&child.string("instr"));
                    self.show(&shown.unwrap_or_default(), composer)?;
                }
                "AlternateContent" => self.inline(chosen(child), inherited, later, composer)?,
                "del" | "moveFrom" | "pPr" | "sdtPr" | "sdtEndPr" => {}
                _ => self.inline(child, inherited, later, composer)?,
            }
        }
        Ok(())
    }

    fn show(&mut self, text: &str, composer: &mut Composer) -> Flow {
        if !self.prefix.is_empty() {
            let text = text.trim_start();
            if !text.is_empty() {
                composer.prefix(&std::mem::take(&mut self.prefix))?;
            }
            return composer.text(text);
        }
        composer.text(text)
    }

    fn run<'t>(
        &mut self,
        run: Element<'t>,
        properties: Properties,
        later: &mut Vec<Element<'t>>,
        composer: &mut Composer,
    ) -> Flow {
        composer.style = properties.style();
        for child in run.children() {
            match child.name() {
                "fldChar" => {
                    if let Some(shown) = self.fields.mark(child) {
                        self.show(&shown, composer)?;
                    }
                }
                "instrText" => self.fields.add_code(&child.text()),
                _ if self.fields.is_in_code() => {}
                "t" | "sym" | "symEx" => self.show(&characters(child, properties), composer)?,
                "tab" | "ptab" => self.show("\t", composer)?,
                "br" | "cr" => self.show("\n", composer)?,
                "noBreakHyphen" => self.show("-", composer)?,
                name @ ("footnoteReference" | "endnoteReference") => {
                    let kind = if name.starts_with('f') { Kind::Footnote } else { Kind::Endnote };
                    let typed = characters(run.child("t").or(run.child("sym")), properties);
                    let is_custom = child.is_true("customMarkFollows");
                    let custom = if typed.is_empty() { "*" } else { &typed };
                    self.refer(kind, child, is_custom.then_some(custom), composer)?;
                    if is_custom {
                        break;
                    }
                }
                "ruby" => self.inline(child.child("rubyBase"), properties, later, composer)?,
                "AlternateContent" => self.run(chosen(child), properties, later, composer)?,
                "drawing" if child.child("inline").find("graphicData").child("pic").exists() => {
                    composer.image(&description(child.find("docPr")))?;
                }
                "object" => self.object(child, composer)?,
                "contentPart" => composer.gap("Handwriting")?,
                "drawing" | "pict" | "commentReference" => later.push(child),
                _ => {}
            }
        }
        composer.style = Default::default();
        Ok(())
    }

    fn object(&mut self, object: Element, composer: &mut Composer) -> Flow {
        let source = object.child("OLEObject").or(object.child("objectEmbed"));
        let program = source.get("ProgID").or(source.get("progId")).unwrap_or_default();
        let part = self.part.target(source, "id");
        if !source.exists() {
            return composer.gap("Control");
        }
        if program.starts_with("Equation.") {
            let formula = part.and_then(|part| mtef::render(self.part.package.bytes(part).ok()?));
            return self.show(formula.as_deref().unwrap_or(mtef::UNREADABLE), composer);
        }
        if self.objects.len() < MAX_KEPT {
            self.objects.push((part.map(String::from), Some(program.into())));
        }
        Ok(())
    }

    /// Reads a drawing, of either the present kind or the older VML.
    pub(super) fn floating(&mut self, element: Element, composer: &mut Composer) -> Flow {
        let canvas = Canvas::new(self.part);
        match element.name() {
            "txbxContent" => return self.blocks(element, composer),
            "AlternateContent" => return self.floating(chosen(element), composer),
            "anchor" | "inline" if element.find("graphicData").child("pic").exists() => {
                return composer.image(&description(element.child("docPr")));
            }
            "graphicData" if !element.string("uri").contains("wordprocessing") => {
                return canvas.graphic(element, composer);
            }
            "pic" | "contentPart" => return canvas.shape(element, composer),
            // WordArt, and so watermarks.
            "textpath" => {
                self.show(&element.string("string"), composer)?;
                composer.end_paragraph()?;
            }
            "pict" if element.child("OLEObject").exists() => return self.object(element, composer),
            "shape"
                if element.child("imagedata").exists() && !element.child("textbox").exists() =>
            {
                return composer.image(&element.string("alt"));
            }
            _ => {}
        }
        element.children().try_for_each(|child| self.floating(child, composer))
    }
}

/// The text of a `t`, or the character of a `sym`.
fn characters<'t>(element: Element<'t>, properties: Properties) -> std::borrow::Cow<'t, str> {
    if matches!(element.name(), "sym" | "symEx") {
        let code = u32::from_str_radix(&element.string("char"), 16).unwrap_or(0xFFFD);
        let other = char::from_u32(code).filter(|other| !symbols::is_private(*other));
        let known = symbols::character(&element.string("font"), code).or(other);
        let unknown = || format!("[Symbol {code:X} of {}]", element.string("font"));
        return known
            .filter(|c| *c != char::REPLACEMENT_CHARACTER)
            .map_or_else(unknown, String::from)
            .into();
    }
    let text = element.text();
    match properties.font.flatten() {
        Some(font) => font.decode(&text).into(),
        None if text.contains(symbols::is_private) => Font::Symbol.decode_private(&text).into(),
        // Word reads a line end in its XML as a space.
        None if text.contains('\n') => text.replace('\n', " ").into(),
        None => text,
    }
}
