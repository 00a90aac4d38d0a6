//! Runs a page's drawing instructions, as far as they bear on where each letter goes.

use super::encoding::text_string;
use super::font::Font;
use super::layout::{Layout, Placed};
use super::stream::{self, MAX_UNPACKED, Unpacked};
use crate::extract::Flow;
use crate::extract::output::{check, step};
use enclos_text::{Clock, Deadline};
use hayro_syntax::content::UntypedIter;
use hayro_syntax::object::{Array, Dict, Name, Object, Stream};
use hayro_syntax::page::{Page, Resources};
use kurbo::{Affine, Point, Vec2};
use std::{collections::HashMap, rc::Rc};

/// A form may draw itself.
const MAX_FORM_DEPTH: usize = 12;
const MAX_SAVED_STATES: usize = 256;
const MAX_CACHED_FONTS: usize = 256;
/// Far more than fits on paper.
const MAX_PAGE_TEXT: usize = 4 << 20;

/// What a page holds besides readable text.
#[derive(Clone, Copy, Default)]
pub struct Findings {
    pub images: bool,
    pub drawings: bool,
    /// Glyphs that stand for no known character.
    pub unmapped: usize,
    pub damaged: bool,
    pub too_large: bool,
}

impl Findings {
    pub fn and(self, other: Self) -> Self {
        Self {
            images: self.images || other.images,
            drawings: self.drawings || other.drawings,
            unmapped: self.unmapped.saturating_add(other.unmapped),
            damaged: self.damaged || other.damaged,
            too_large: self.too_large || other.too_large,
        }
    }
}

/// What `q` saves and `Q` restores.
#[derive(Clone, Default)]
struct State {
    transform: Affine,
    font: Option<Rc<Font>>,
    size: f64,
    letter_spacing: f64,
    word_spacing: f64,
    /// Horizontal scale, less one.
    stretch: f64,
    leading: f64,
    rise: f64,
}

/// One stream of instructions: a page's, or that of a form drawn on it.
#[derive(Default)]
struct Run {
    state: State,
    saved: Vec<State>,
    pen: Affine,
    line_start: Affine,
    depth: usize,
    open_marks: usize,
    /// The open mark that gives the text of its glyphs, and that text until one of them is drawn.
    substitute: Option<(usize, String)>,
}

impl Run {
    fn next_line(&mut self, x: f64, y: f64) {
        self.line_start *= Affine::translate((x, y));
        self.pen = self.line_start;
    }

    fn axis(&self) -> Vec2 {
        match self.state.font.as_ref().is_some_and(|font| font.is_vertical) {
            true => Vec2::new(0.0, 1.0),
            false => Vec2::new(1.0 + self.state.stretch, 0.0),
        }
    }

    fn advance(&mut self, distance: f64) {
        self.pen *= Affine::translate(self.axis() * distance);
    }
}

pub struct Interpreter<'a> {
    /// By the bytes of their dictionary.
    fonts: HashMap<&'a [u8], Rc<Font>>,
    deadline: Deadline,
    clock: Clock,
    layout: Layout,
    findings: Findings,
    /// How much more may be unpacked beside the streams that are being run.
    budget: usize,
}

impl<'a> Interpreter<'a> {
    pub fn new(deadline: Deadline) -> Self {
        Self {
            fonts: HashMap::new(),
            deadline,
            clock: Clock::new(deadline),
            layout: Layout::default(),
            findings: Findings::default(),
            budget: MAX_UNPACKED,
        }
    }

    pub fn read(&mut self, page: &Page<'a>) -> Flow<(String, Findings)> {
        (self.layout, self.findings, self.budget) =
            (Layout::default(), Findings::default(), MAX_UNPACKED);
        let mut instructions = Vec::new();
        let mut append = |stream: Option<Stream>| {
            match stream {
                Some(stream) => instructions.extend(self.unpack(&stream)),
                None => self.findings.damaged = true,
            }
            instructions.push(b'\n');
        };
        match page.raw().get::<Object>("Contents") {
            Some(Object::Array(all)) => {
                all.iter::<Object>().for_each(|one| append(one.into_stream()))
            }
            None if page.raw().get_ref("Contents").is_none() => {}
            Some(Object::Null(_)) => {}
            one => append(one.and_then(Object::into_stream)),
        }
        self.run(&instructions, page.resources(), Run::default())?;
        self.annotations(page)?;
        Ok((std::mem::take(&mut self.layout).finish(), self.findings))
    }

    fn unpack(&mut self, stream: &Stream) -> Vec<u8> {
        let bytes = match stream::unpack(stream, self.budget) {
            Unpacked::Whole(bytes) => bytes,
            Unpacked::Damaged(bytes) => {
                self.findings.damaged = true;
                bytes
            }
            Unpacked::TooLarge => {
                (self.findings.too_large, self.budget) = (true, 0);
                Vec::new()
            }
        };
        self.budget = self.budget.saturating_sub(bytes.len());
        bytes
    }

    fn run(&mut self, instructions: &[u8], resources: &Resources<'a>, mut run: Run) -> Flow {
        let mut instructions = UntypedIter::new(instructions);
        while let Some(instruction) = instructions.next() {
            step(&mut self.clock)?;
            let operand = |index: usize| instruction.operands().nth(index);
            let number = |index| match operand(index) {
                Some(Object::Number(number)) => number.as_f64(),
                _ => 0.0,
            };
            let matrix = || Affine::new(std::array::from_fn(number));
            match (&**instruction.operator, operand(0)) {
                (b"q", _) if run.saved.len() < MAX_SAVED_STATES => {
                    run.saved.push(run.state.clone())
                }
                (b"Q", _) => run.state = run.saved.pop().unwrap_or(run.state),
                (b"cm", _) => run.state.transform *= matrix(),
                (b"BT", _) => (run.pen, run.line_start) = Default::default(),
                (b"Tm", _) => (run.pen, run.line_start) = (matrix(), matrix()),
                (b"Td", _) => run.next_line(number(0), number(1)),
                (b"TD", _) => {
                    run.state.leading = -number(1);
                    run.next_line(number(0), number(1));
                }
                (b"T*", _) => run.next_line(0.0, -run.state.leading),
                (b"TL", _) => run.state.leading = number(0),
                (b"Ts", _) => run.state.rise = number(0),
                (b"Tc", _) => run.state.letter_spacing = number(0),
                (b"Tw", _) => run.state.word_spacing = number(0),
                (b"Tz", _) => run.state.stretch = number(0) / 100.0 - 1.0,
                (b"Tf", Some(Object::Name(name))) => {
                    (run.state.font, run.state.size) = (self.font(resources, name)?, number(1));
                }
                (b"Tj", Some(text)) => self.show(&mut run, text)?,
                (b"TJ", Some(Object::Array(parts))) => {
                    parts.iter::<Object>().try_for_each(|part| self.show(&mut run, &part))?;
                }
                (b"'", Some(text)) => {
                    run.next_line(0.0, -run.state.leading);
                    self.show(&mut run, text)?;
                }
                (b"\"", _) => {
                    (run.state.word_spacing, run.state.letter_spacing) = (number(0), number(1));
                    run.next_line(0.0, -run.state.leading);
                    operand(2).map_or(Ok(()), |text| self.show(&mut run, text))?;
                }
                (b"BMC" | b"BDC", _) => {
                    run.open_marks += 1;
                    if let (None, Some(Object::Dict(mark))) = (&run.substitute, operand(1)) {
                        run.substitute = text_of(mark, "ActualText").map(|t| (run.open_marks, t));
                    }
                }
                (b"EMC", _) => {
                    run.substitute.take_if(|(mark, _)| *mark == run.open_marks);
                    run.open_marks = run.open_marks.saturating_sub(1);
                }
                (b"Do", Some(Object::Name(name))) => self.draw(name, resources, &run)?,
                (b"BI", _) => self.findings.images = true,
                (b"c", _) => self.findings.drawings = true,
                _ => {}
            }
        }
        Ok(())
    }

    fn font(&mut self, resources: &Resources<'a>, name: &Name) -> Flow<Option<Rc<Font>>> {
        let Some(font) = resources.get_font(name) else { return Ok(None) };
        if !self.fonts.contains_key(font.data()) {
            check(self.deadline)?;
            if self.fonts.len() == MAX_CACHED_FONTS {
                self.fonts.clear();
            }
        }
        Ok(Some(self.fonts.entry(font.data()).or_insert_with(|| Font::new(&font).into()).clone()))
    }

    /// Draws a string, or moves back by a number of thousandths.
    fn show(&mut self, run: &mut Run, operand: &Object) -> Flow {
        let mut bytes = match operand {
            Object::String(text) => text.as_bytes(),
            Object::Number(back) => {
                run.advance(-back.as_f64() / 1000.0 * run.state.size);
                return Ok(());
            }
            _ => return Ok(()),
        };
        let Some(font) = run.state.font.clone() else {
            self.findings.damaged |= !bytes.is_empty();
            return Ok(());
        };
        let State { transform, size, letter_spacing, word_spacing, rise, .. } = run.state;
        let origin = |run: &Run| transform * run.pen * Point::new(0.0, rise);
        let on_page = |vector: Vec2| {
            (transform * run.pen).with_translation(Vec2::ZERO) * vector.to_point() - Point::ZERO
        };
        let height = on_page(Vec2::new(0.0, size * font.height)).length();
        let forward = on_page(run.axis() * if font.is_vertical { -size } else { size });

        while !bytes.is_empty() {
            step(&mut self.clock)?;
            if self.layout.len() > MAX_PAGE_TEXT {
                self.findings.too_large = true;
                break;
            }
            let glyph = font.glyph(bytes);
            let start = origin(run);
            run.advance(glyph.advance * size);
            let end = origin(run);
            let is_space = glyph.length == 1 && bytes[0] == b' ';
            run.advance(letter_spacing + if is_space { word_spacing } else { 0.0 });
            let text = match &mut run.substitute {
                Some((_, text)) => std::mem::take(text).into(),
                None => {
                    self.findings.unmapped += usize::from(glyph.text.is_empty());
                    glyph.text
                }
            };
            let tracking =
                (origin(run) - end).length() * f64::from(!is_space && letter_spacing > 0.0);
            self.layout.place(&text, Placed { start, end, forward, height, tracking });
            bytes = &bytes[glyph.length..];
        }
        Ok(())
    }

    fn draw(&mut self, name: &Name, resources: &Resources<'a>, outer: &Run) -> Flow {
        let Some(object) = resources.get_x_object(name) else { return Ok(()) };
        let form = object.dict();
        if form.get::<Name>("Subtype").as_deref() != Some(b"Form") {
            self.findings.images = true;
            return Ok(());
        }
        if outer.depth == MAX_FORM_DEPTH {
            return Ok(());
        }
        check(self.deadline)?;
        let mut run = Run { state: outer.state.clone(), depth: outer.depth + 1, ..Run::default() };
        run.state.transform *= form.get("Matrix").map_or(Affine::IDENTITY, Affine::new);
        let own = form.get::<Dict>("Resources").map(Resources::new);
        let instructions = self.unpack(&object);
        self.run(&instructions, own.as_ref().unwrap_or(resources), run)?;
        self.budget += instructions.len();
        Ok(())
    }

    /// Adds what people typed onto the page: the fields of a form, and comments.
    fn annotations(&mut self, page: &Page) -> Flow {
        let Some(all) = page.raw().get::<Array>("Annots") else { return Ok(()) };
        for annotation in all.filter_iter::<Dict>() {
            step(&mut self.clock)?;
            let parent = annotation.get::<Dict>("Parent").unwrap_or_default();
            let inherited = |key| text_of(&annotation, key).or_else(|| text_of(&parent, key));
            let (name, value) = match annotation.get::<Name>("Subtype").as_deref() {
                Some(b"Widget") => (inherited("TU").or_else(|| inherited("T")), inherited("V")),
                Some(b"Link" | b"Popup") => continue,
                _ => (Some("Comment".into()), text_of(&annotation, "Contents")),
            };
            if let Some(value) = value.filter(|value| !matches!(value.trim(), "" | "Off"))
                && self.layout.len() < MAX_PAGE_TEXT
            {
                self.layout.add_line(&format!("{}: {value}", name.unwrap_or_default()));
            }
        }
        Ok(())
    }
}

fn text_of(dictionary: &Dict, key: &str) -> Option<String> {
    match dictionary.get::<Object>(key)? {
        Object::String(text) => Some(text_string(text.as_bytes())),
        Object::Name(name) => Some(name.as_str().into()),
        _ => None,
    }
}
