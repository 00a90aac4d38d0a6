//! What Word's styles mean for the text: headings, list numbers, symbols and superscripts.

use crate::extract::Flow;
use crate::extract::line::{Script, Style};
use crate::extract::ooxml::{MAX_KEPT, Part};
use crate::extract::symbols::Font;
use crate::extract::xml::Element;
use std::collections::BTreeMap;

/// How many styles may be based on one another. They can form a loop.
const MAX_ANCESTORS: usize = 16;

/// What a style, a paragraph or a run sets. It inherits the rest.
#[derive(Clone, Copy, Default)]
pub struct Properties {
    /// Counted from 0, and 9 for body text.
    pub outline_level: Option<usize>,
    pub list: Option<usize>,
    pub list_level: Option<usize>,
    pub is_bulleted: Option<bool>,
    pub font: Option<Option<Font>>,
    script: Option<Script>,
    is_struck: Option<bool>,
    is_hidden: Option<bool>,
}

#[derive(Default)]
pub struct Styles {
    /// Each style's own properties, and the style that it is based on.
    all: BTreeMap<String, (Properties, String)>,
    default: String,
}

impl Styles {
    pub fn read(main: &Part) -> Flow<Self> {
        let mut styles = Self::default();
        main.each_of("styles", &mut |style| {
            let kind = style.string("type");
            if style.name() != "style" || kind == "table" || styles.all.len() >= MAX_KEPT {
                return Ok(());
            }
            let mut own = Properties::of_paragraph(style.child("pPr"))
                .or(Properties::of_run(style.child("rPr")));
            // A style's identifier is in the author's language, but its name is always in English.
            let name = style.child("name").string("val").to_ascii_lowercase();
            let level = name.strip_prefix("heading ").and_then(|level| level.parse::<usize>().ok());
            let level =
                level.or((name == "title").then_some(1)).and_then(|level| level.checked_sub(1));
            own.outline_level = level.or(own.outline_level);
            own.is_bulleted = name.starts_with("list bullet").then_some(true);
            let id = style.string("styleId").into_owned();
            if kind == "paragraph" && style.is_true("default") {
                styles.default.clone_from(&id);
            }
            styles.all.insert(id, (own, style.child("basedOn").string("val").into()));
            Ok(())
        })?;
        Ok(styles)
    }

    /// `id`, or else the style of paragraphs that name none.
    pub fn or_default<'s>(&'s self, id: &'s str) -> &'s str {
        if id.is_empty() { &self.default } else { id }
    }

    /// A style, and those that it is based on.
    pub fn lineage<'s>(&'s self, id: &'s str) -> impl Iterator<Item = &'s str> {
        let parent = |id: &&'s str| Some(self.all.get(*id)?.1.as_str()).filter(|id| !id.is_empty());
        std::iter::successors(Some(id), parent).take(MAX_ANCESTORS)
    }

    pub fn get(&self, id: &str) -> Properties {
        let own = self.lineage(id).filter_map(|id| Some(self.all.get(id)?.0));
        own.fold(Properties::default(), Properties::or)
    }
}

impl Properties {
    pub fn of_paragraph(properties: Element) -> Self {
        let list = properties.child("numPr");
        Self {
            outline_level: properties.child("outlineLvl").number("val"),
            list: list.child("numId").number("val"),
            list_level: list.child("ilvl").number("val"),
            ..Self::default()
        }
    }

    pub fn of_run(properties: Element) -> Self {
        let mut own = Self::default();
        for property in properties.children() {
            match property.name() {
                "rFonts" => {
                    let name = ["asciiTheme", "ascii", "hAnsi"]
                        .into_iter()
                        .find_map(|key| property.get(key));
                    own.font = name.map(|name| Font::named(&name));
                }
                "strike" | "dstrike" => {
                    own.is_struck = Some(own.is_struck == Some(true) || is_on(property))
                }
                "vanish" => own.is_hidden = Some(is_on(property)),
                "vertAlign" => {
                    own.script = Some(match &*property.string("val") {
                        "superscript" => Script::Super,
                        "subscript" => Script::Sub,
                        _ => Script::Normal,
                    });
                }
                _ => {}
            }
        }
        own
    }

    pub fn or(self, base: Self) -> Self {
        Self {
            outline_level: self.outline_level.or(base.outline_level),
            list: self.list.or(base.list),
            list_level: self.list_level.or(base.list_level),
            is_bulleted: self.is_bulleted.or(base.is_bulleted),
            font: self.font.or(base.font),
            script: self.script.or(base.script),
            is_struck: self.is_struck.or(base.is_struck),
            is_hidden: self.is_hidden.or(base.is_hidden),
        }
    }

    pub fn style(self) -> Style {
        Style {
            script: self.script.unwrap_or_default(),
            is_struck: self.is_struck == Some(true),
            is_hidden: self.is_hidden == Some(true),
        }
    }
}

/// A switch is on where it stands, unless its value says otherwise.
pub fn is_on(switch: Element) -> bool {
    switch.exists() && !matches!(&*switch.string("val"), "0" | "false" | "off")
}
