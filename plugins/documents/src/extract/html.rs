//! The text that a browser would show, read from the tags alone, with no tree.

use super::composer::{BULLET, Composer};
use super::line::Script;
use super::math::mathml;
use super::numerals::{self, Numerals};
use super::xml::{self, Tree};
use super::{Flow, Output, input};
use encoding_rs::{Encoding, UTF_8};
use html5gum::{DefaultEmitter, StartTag, State, Token, Tokenizer};
use std::borrow::Cow;

/// The bytes, their text and the longest token are all in memory at once.
pub const MAX_SIZE: u64 = 24 << 20;
const MAX_LIST_DEPTH: usize = 64;
/// How far into a page its encoding is looked for.
const MAX_PRESCAN: usize = 8 << 10;

const UNSEEN: &[&str] = &["script", "style", "template", "iframe", "noembed", "noframes"];
#[rustfmt::skip]
const BLOCKS: &[&str] = &[
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details",
    "dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2",
    "h3", "h4", "h5", "h6", "header", "hr", "legend", "li", "main", "menu", "nav", "ol", "option",
    "p", "pre", "section", "summary", "text", "textarea", "title", "ul", "xmp",
];

/// Whether a file that starts with `head` is a web page.
pub fn is_page(head: &[u8]) -> bool {
    let head = head.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(head).trim_ascii_start();
    let head = head.to_ascii_lowercase();
    let starts = ["<!doctype html", "<html", "<table", "<head", "<meta", "<body", "<style"];
    starts.iter().any(|tag| head.starts_with(tag.as_bytes()))
}

/// A page's text, in the encoding that it declares.
pub fn decode(bytes: &[u8]) -> Flow<String> {
    input::within(bytes.len() as u64, MAX_SIZE)?;
    // An editor that saves a page as Unicode leaves its declaration as it was.
    let is_unicode =
        Encoding::for_bom(bytes).is_some() || str::from_utf8(bytes).is_ok() && !bytes.is_ascii();
    match declared(&bytes[..bytes.len().min(MAX_PRESCAN)]) {
        Some(encoding) if encoding != UTF_8 && !is_unicode => Ok(encoding.decode(bytes).0.into()),
        _ => Ok(enclos_text::decode(bytes)?),
    }
}

fn declared(head: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(head).to_ascii_lowercase();
    head.split('<').find_map(|tag| {
        let key = [("meta", "charset"), ("?xml", "encoding")]
            .into_iter()
            .find(|(name, _)| tag.starts_with(name))?
            .1;
        let value =
            tag.split('>').next()?.split_once(key)?.1.trim_start_matches([' ', '=', '"', '\'']);
        let label = value.split(['"', '\'', ';', ' ', '/']).next()?;
        Some(Encoding::for_label_no_replacement(label.as_bytes())?)
            .filter(|found| found.output_encoding() == *found)
    })
}

pub fn extract(html: &str, output: &mut Output) -> Flow {
    read(html, false, output)
}

/// Like [`extract`], without the title, which a book repeats in each chapter and never shows.
pub fn chapter(html: &str, output: &mut Output) -> Flow {
    read(html, true, output)
}

fn read(html: &str, is_chapter: bool, output: &mut Output) -> Flow {
    let mut page = Page {
        composer: Composer::new(output),
        is_chapter,
        unseen: None,
        verbatim: false,
        lists: Vec::new(),
        title: Title::Ahead,
        formula: None,
    };
    let is_xml = is_chapter || html.trim_start().starts_with("<?xml");
    let html = if is_xml { without_character_data(html) } else { html.into() };
    let mut tokens = Tokenizer::new_with_emitter(&*html, DefaultEmitter::default());
    while let Some(Ok(token)) = tokens.next() {
        page.composer.output().step()?;
        match token {
            Token::StartTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name);
                page.open(&name, &tag)?;
                // Makes the contents of a script plain text, whatever tags they seem to hold.
                match &*name {
                    _ if tag.self_closing && (is_xml || page.formula.is_some()) => {
                        page.close(&name)?
                    }
                    "script" | "style" | "iframe" | "title" | "textarea" if tag.self_closing => {
                        page.close(&name)?
                    }
                    "script" => tokens.set_state(State::ScriptData),
                    "style" | "iframe" | "noembed" | "xmp" => tokens.set_state(State::RawText),
                    "title" | "textarea" => tokens.set_state(State::RcData),
                    _ => {}
                }
            }
            Token::EndTag(tag) => page.close(&String::from_utf8_lossy(&tag.name))?,
            Token::String(text) => page.text(&String::from_utf8_lossy(&text))?,
            _ => {}
        }
    }
    page.end_formula()?;
    page.composer.finish()
}

/// In XHTML these sections are text, where HTML takes them for comments.
fn without_character_data(xhtml: &str) -> Cow<'_, str> {
    let Some((start, rest)) = xhtml.split_once("<![CDATA[") else { return xhtml.into() };
    let mut plain = start.to_owned();
    for section in rest.split("<![CDATA[") {
        let (data, after) = section.split_once("]]>").unwrap_or((section, ""));
        plain.extend([&quick_xml::escape::minimal_escape(data), after]);
    }
    plain.into()
}

struct Page<'o, 's> {
    composer: Composer<'o, 's>,
    is_chapter: bool,
    /// The open element whose contents are not shown, and how many of its name are open.
    unseen: Option<(String, usize)>,
    verbatim: bool,
    /// For each open list, if it is numbered: how, the next number and the step.
    lists: Vec<Option<(Numerals, i64, i64)>>,
    title: Title,
    formula: Option<Tree>,
}

#[derive(PartialEq)]
enum Title {
    Ahead,
    Open,
    Past,
}

impl Page<'_, '_> {
    fn open(&mut self, name: &str, tag: &StartTag<()>) -> Flow {
        let attribute = |name: &str| {
            tag.attributes.get(name.as_bytes()).map(|value| String::from_utf8_lossy(value))
        };
        let number = |name| attribute(name).and_then(|value| value.trim().parse::<i32>().ok());
        if let Some((unseen, depth)) = &mut self.unseen {
            *depth += usize::from(unseen == name && !is_reading(name));
            return Ok(());
        }
        let local = name.rsplit(':').next().unwrap_or(name);
        if BLOCKS.contains(&name) {
            self.end_formula()?;
        }
        if local == "math" || self.formula.is_some() {
            let formula = self.formula.get_or_insert_default();
            let kept = ["open", "close", "separators", "linethickness", "alttext"].map(|name| {
                attribute(name)
                    .map(|value| format!(" {name}=\"{}\"", quick_xml::escape::escape(value)))
            });
            formula.open(local, &String::from_iter(kept.into_iter().flatten()));
            return if formula.is_too_large() { Err(xml::too_large("a formula")) } else { Ok(()) };
        }
        // KaTeX draws each formula a second time, in pieces.
        let is_copy =
            name == "span" && attribute("class").is_some_and(|class| class == "katex-html");
        if UNSEEN.contains(&name)
            || is_copy
            || is_reading(name)
            || (name == "title" && self.is_chapter)
        {
            self.unseen = Some((name.into(), 1));
            return Ok(());
        }
        let composer = &mut self.composer;
        if BLOCKS.contains(&name) {
            composer.end_paragraph()?;
            composer.style.script = Script::Normal;
        }
        match name {
            "br" => composer.plain("\n")?,
            "pre" | "xmp" => self.verbatim = true,
            "sup" => composer.style.script = Script::Super,
            "sub" => composer.style.script = Script::Sub,
            "del" | "s" | "strike" => composer.style.is_struck = true,
            "title" if self.title == Title::Ahead => self.title = Title::Open,
            "img" if attribute("aria-hidden").is_none_or(|is_hidden| is_hidden != "true") => {
                if let Some(alt) = attribute("alt").filter(|alt| !alt.trim().is_empty()) {
                    composer.words(&format!("[{alt}]"))?;
                }
            }
            "input" => match &*attribute("type").unwrap_or_default().to_ascii_lowercase() {
                "checkbox" | "radio" => {
                    composer.plain(if attribute("checked").is_some() { "☑" } else { "☐" })?
                }
                "hidden" | "password" => {}
                _ => composer.words(&format!(" {} ", attribute("value").unwrap_or_default()))?,
            },
            "button" | "select" => composer.space(),
            "ol" | "ul" | "menu" if self.lists.len() < MAX_LIST_DEPTH => {
                let numerals = list_numerals(attribute("type"), attribute("style"));
                // Without a start, a list that counts down would have to be read twice.
                let step = if attribute("reversed").is_some() && number("start").is_some() {
                    -1
                } else {
                    1
                };
                self.lists.push(
                    (name == "ol").then(|| (numerals, number("start").unwrap_or(1).into(), step)),
                );
            }
            "li" => self.item(number("value")),
            "table" => composer.start_table()?,
            "tr" => composer.end_row(1)?,
            "thead" | "tbody" | "tfoot" => composer.end_row_group()?,
            "td" | "th" => {
                composer.style = Default::default();
                composer.start_cell(1)?;
                composer.span(number("colspan").unwrap_or(1).clamp(1, 1000) as usize);
                let rows = number("rowspan").unwrap_or(1);
                composer.span_rows(if rows == 0 { usize::MAX } else { rows.max(1) as usize });
            }
            _ => heading_level(name).into_iter().for_each(|level| composer.heading(level)),
        }
        Ok(())
    }

    fn item(&mut self, value: Option<i32>) {
        let depth = self.lists.len().saturating_sub(1);
        let Some(Some((numerals, next, step))) = self.lists.last_mut() else {
            return self.composer.item(depth, BULLET);
        };
        let number = value.map_or(*next, i64::from);
        *next = number + *step;
        match u32::try_from(number)
            .map_or(number.to_string(), |number| numerals::format(number, *numerals))
        {
            label if label.is_empty() => self.composer.item(depth, BULLET),
            label => self.composer.item(depth, &(label + ".")),
        }
    }

    fn close(&mut self, name: &str) -> Flow {
        if let Some((unseen, depth)) = &mut self.unseen {
            // A reading needs no end tag.
            let ends_reading = is_reading(unseen);
            *depth -= usize::from(unseen == name || ends_reading);
            self.unseen.take_if(|(_, depth)| *depth == 0);
            return Ok(());
        }
        if let Some(formula) = self.formula.as_mut().filter(|_| !BLOCKS.contains(&name)) {
            formula.close();
            return if formula.is_open() { Ok(()) } else { self.end_formula() };
        }
        self.end_formula()?;
        let composer = &mut self.composer;
        if BLOCKS.contains(&name) {
            composer.end_paragraph()?;
        }
        match name {
            "pre" | "xmp" => self.verbatim = false,
            "sup" | "sub" => composer.style.script = Script::Normal,
            "del" | "s" | "strike" => composer.style.is_struck = false,
            "title" => self.title = Title::Past,
            "ol" | "ul" | "menu" => drop(self.lists.pop()),
            "button" => composer.space(),
            "tr" => {
                composer.end_empty_row();
                composer.end_row(1)?;
            }
            "table" => composer.end_table()?,
            _ if name == "li" || heading_level(name).is_some() => composer.unmark(),
            _ => {}
        }
        Ok(())
    }

    fn end_formula(&mut self) -> Flow {
        let Some(mut formula) = self.formula.take() else { return Ok(()) };
        while formula.is_open() {
            formula.close();
        }
        self.composer.words(&mathml::render(formula.root()))
    }

    fn text(&mut self, text: &str) -> Flow {
        if self.title == Title::Open {
            self.composer.output().title(text);
        }
        match (&self.unseen, &mut self.formula) {
            (Some(_), _) => {}
            (_, Some(formula)) => formula.text(text),
            _ if self.verbatim => self.composer.text(text)?,
            _ => self.composer.words(text)?,
        }
        Ok(())
    }
}

fn list_numerals(kind: Option<Cow<str>>, style: Option<Cow<str>>) -> Numerals {
    let style = style
        .as_deref()
        .and_then(|style| style.split_once("list-style"))
        .map_or("", |(_, rest)| rest);
    let styled = [
        ("lower-alpha", "a"),
        ("lower-latin", "a"),
        ("upper-alpha", "A"),
        ("upper-latin", "A"),
        ("lower-roman", "i"),
        ("upper-roman", "I"),
        ("lower-greek", "α"),
        ("leading-zero", "01"),
        ("none", ""),
    ];
    let value = style.split(';').next().unwrap_or_default();
    let styled =
        styled.into_iter().find(|(name, _)| value.contains(name)).map(|(_, example)| example);
    Numerals::from_example(
        styled.or(kind.as_deref().filter(|kind| !kind.is_empty())).unwrap_or("1"),
    )
}

/// Whether an element tells how the characters before it are pronounced.
fn is_reading(name: &str) -> bool {
    matches!(name, "rt" | "rp")
}

fn heading_level(name: &str) -> Option<usize> {
    name.strip_prefix('h')?.parse().ok()
}

#[cfg(test)]
mod tests {
    use crate::extract::testing::*;

    const PAGE: &str = "<ol type=I start=3><li>a<li value=9>b</ol>\
        <ol reversed start=2 style='list-style-type: lower-alpha'><li>c<li>d</ol>\
        <table><thead><tr><th rowspan=5>h<th colspan=2 rowspan=2>i<th>j<tr><th>k\
        <tbody><tr><td rowspan=2>l<td>m</tr><tr></tr><tr><td>n</table>\
        <p><input type=checkbox checked> <ruby>茶<rp>(<rt>ちゃ<rp>)</ruby> 10<sup>&minus;3</sup>\
        <p><math><mfrac><mn>3</mn><mn>4</mn></mfrac></math><span class=katex-html><span>4</span>3</span>";

    #[test]
    fn lists_spans_forms_and_formulas_read_as_shown() {
        let expected = "III. a\nIX. b\nb. c\na. d\n\n| h | i | | j |\n| | | | k |\n| l | m |\n| n |\n\n\
            ☑ 茶 10^-3\n\n3/4\n";
        assert_eq!(text("a.html", PAGE).unwrap(), expected);
    }

    #[test]
    fn a_declared_encoding_holds_unless_the_page_is_unicode() {
        let page = |declaration: &str, body: &[u8]| {
            text("a.html", [declaration.as_bytes(), body].concat())
        };
        let old = "<META HTTP-EQUIV=Content-Type CONTENT='text/html; charset=KOI8-R'>";
        assert_eq!(page(old, b"\xC4\xC1").unwrap(), "да\n");
        assert_eq!(page(old, "да".as_bytes()).unwrap(), "да\n");
        assert_eq!(
            page("<?xml version='1.0' encoding='iso-8859-15'?>", b"<![CDATA[<5 \xA4]]>").unwrap(),
            "<5 €\n"
        );
        assert_eq!(page("<meta charset=utf-8>", b"caf\xE9").unwrap(), "café\n");
    }

    #[test]
    fn no_mutation_panics() {
        survives_mutation("a.html", PAGE.as_bytes());
        for name in ["formulas.html", "formulas.epub", "guide.epub"] {
            survives_mutation(name, &fixture(name));
        }
    }
}
