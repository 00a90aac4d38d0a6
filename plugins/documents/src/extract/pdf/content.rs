//! Runs a page's drawing instructions, as far as they bear on where each letter goes.

use super::annotations::{self, text_of};
use super::font::Font;
use super::layout::{Layout, Line, Placed, UNKNOWN};
use super::paths::{Path, is_rule};
use super::stream::{self, MAX_UNPACKED, Unpacked};
use crate::extract::Flow;
use crate::extract::output::{check, step};
use enclos_text::{Clock, Deadline};
use hayro_syntax::content::UntypedIter;
use hayro_syntax::object::{Array, Dict, Name, Object, Stream};
use hayro_syntax::page::{Page, Resources};
use kurbo::{Affine, Point, Rect, Vec2};
use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

/// A form may draw itself.
const MAX_FORM_DEPTH: usize = 12;
const MAX_SAVED_STATES: usize = 256;
const MAX_CACHED_FONTS: usize = 256;
const MAX_ANNOTATION_TEXT: usize = 4 << 20;
/// In points. A smaller picture is an icon or an ornament.
const LEAST_PICTURE_SIDE: f64 = 48.0;

type SharedFont<'a> = Rc<RefCell<Font<'a>>>;

/// What a page holds besides readable text.
#[derive(Clone, Copy, Default)]
pub struct Findings {
    pub images: bool,
    pub drawings: bool,
    /// Glyphs that stand for no known character.
    pub unmapped: usize,
    pub mapped: usize,
    pub damaged: bool,
    pub too_large: bool,
}

impl Findings {
    pub fn and(self, other: Self) -> Self {
        Self {
            images: self.images || other.images,
            drawings: self.drawings || other.drawings,
            unmapped: self.unmapped.saturating_add(other.unmapped),
            mapped: self.mapped.saturating_add(other.mapped),
            damaged: self.damaged || other.damaged,
            too_large: self.too_large || other.too_large,
        }
    }
}

/// What `q` saves and `Q` restores.
#[derive(Clone, Default)]
struct State<'a> {
    transform: Affine,
    font: Option<SharedFont<'a>>,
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
struct Run<'a> {
    state: State<'a>,
    saved: Vec<State<'a>>,
    path: Path,
    pen: Affine,
    line_start: Affine,
    depth: usize,
    open_marks: usize,
    /// The open mark that gives the text of its glyphs, and that text until one of them is drawn.
    substitute: Option<(usize, String)>,
}

impl Run<'_> {
    fn next_line(&mut self, x: f64, y: f64) {
        self.line_start *= Affine::translate((x, y));
        self.pen = self.line_start;
    }
}

pub struct Interpreter<'a> {
    /// By the number of their object or, if they are none, by where their dictionary is in memory.
    fonts: BTreeMap<(u32, usize), SharedFont<'a>>,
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
            fonts: BTreeMap::new(),
            deadline,
            clock: Clock::new(deadline),
            layout: Layout::default(),
            findings: Findings::default(),
            budget: MAX_UNPACKED,
        }
    }

    pub fn read(&mut self, page: &Page<'a>) -> Flow<(Vec<Line>, Findings)> {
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
        let typed = self.annotations(page)?;
        let mut lines = std::mem::take(&mut self.layout).finish();
        if self.findings.mapped == 0 {
            lines.clear();
        }
        lines.extend(typed);
        Ok((lines, self.findings))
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

    fn run(&mut self, instructions: &[u8], resources: &Resources<'a>, mut run: Run<'a>) -> Flow {
        let mut instructions = UntypedIter::new(instructions);
        while let Some(instruction) = instructions.next() {
            step(&mut self.clock)?;
            let operand = |index: usize| instruction.operands().nth(index);
            let number = |index| match operand(index) {
                Some(Object::Number(number)) => number.as_f64(),
                _ => 0.0,
            };
            let matrix = || Affine::new(std::array::from_fn(number));
            let transform = run.state.transform;
            let point = |index| transform * Point::new(number(index), number(index + 1));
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
                (b"Tj" | b"TJ", Some(text)) => self.show(&mut run, text)?,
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
                    let text = match operand(1) {
                        _ if run.substitute.is_some() => continue,
                        Some(Object::Dict(mark)) => text_of(mark, "ActualText"),
                        Some(Object::Name(name)) => resources
                            .properties
                            .get(name)
                            .and_then(|mark| text_of(&mark, "ActualText")),
                        _ => None,
                    };
                    run.substitute = text.map(|text| (run.open_marks, text));
                }
                (b"EMC", _) => {
                    run.substitute.take_if(|(mark, _)| *mark == run.open_marks);
                    run.open_marks = run.open_marks.saturating_sub(1);
                }
                (b"Do", Some(Object::Name(name))) => {
                    if let Some(object) = resources.get_x_object(name) {
                        self.draw(&object, resources, &run)?;
                    }
                }
                (b"BI", _) => self.picture(transform),
                (b"m", _) => run.path.move_to(point(0)),
                (b"l", _) => run.path.line_to(point(0)),
                (b"h", _) => run.path.close(),
                (b"v" | b"y", _) => run.path.curve_to(point(2)),
                (b"c", _) => {
                    self.findings.drawings = true;
                    run.path.curve_to(point(4));
                }
                (b"re", _) => {
                    let [x, y, width, height] = std::array::from_fn(number);
                    run.path.move_to(point(0));
                    for corner in [(x + width, y), (x + width, y + height), (x, y + height), (x, y)]
                    {
                        run.path.line_to(transform * Point::from(corner));
                    }
                }
                (b"S" | b"B" | b"B*", _) => run.path.stroke(&mut self.layout),
                (b"s" | b"b" | b"b*", _) => {
                    run.path.close();
                    run.path.stroke(&mut self.layout);
                }
                (b"f" | b"F" | b"f*", _) => run.path.fill(&mut self.layout),
                (b"n", _) => run.path.clear(),
                _ => {}
            }
        }
        Ok(())
    }

    fn font(&mut self, resources: &Resources<'a>, name: &Name) -> Flow<Option<SharedFont<'a>>> {
        let key = match resources.fonts.get_ref(name) {
            Some(object) => (object.obj_number, 0),
            None => (0, resources.get_font(name).map_or(0, |font| font.data().as_ptr().addr())),
        };
        if let Some(known) = self.fonts.get(&key) {
            return Ok(Some(known.clone()));
        }
        check(self.deadline)?;
        if self.fonts.len() == MAX_CACHED_FONTS {
            self.fonts.clear();
        }
        let font = resources.get_font(name).map(|font| Rc::new(RefCell::new(Font::new(font))));
        Ok(font.inspect(|font| drop(self.fonts.insert(key, font.clone()))))
    }

    /// Draws a string, or a list of strings and of thousandths to move back by.
    fn show(&mut self, run: &mut Run, operand: &Object) -> Flow {
        let Some(font) = run.state.font.clone() else {
            self.findings.damaged |=
                !matches!(operand, Object::String(text) if text.as_bytes().is_empty());
            return Ok(());
        };
        let mut font = font.borrow_mut();
        let State { transform, size, letter_spacing, word_spacing, stretch, rise, .. } = run.state;
        let axis =
            if font.is_vertical { Vec2::new(0.0, 1.0) } else { Vec2::new(1.0 + stretch, 0.0) };
        let to_page = transform * run.pen;
        let on_page =
            |vector: Vec2| (to_page.with_translation(Vec2::ZERO) * vector.to_point()).to_vec2();
        let (origin, unit) = (to_page * Point::new(0.0, rise), on_page(axis));
        let (frame, forward) =
            Layout::frame_for(unit * if font.is_vertical { -size } else { size });
        let height = on_page(Vec2::new(0.0, size * font.height)).length() as f32;
        // A little letter spacing is a style. More stands for spaces, or for a table's columns.
        let is_tracked = (0.0..0.2 * (size * font.height).abs()).contains(&letter_spacing);
        let (tracking, hangs) = (if is_tracked { letter_spacing } else { 0.0 }, font.hangs);

        let mut distance = 0.0;
        let mut show_part = |part: &Object| {
            let mut bytes = match part {
                Object::String(text) => text.as_bytes(),
                Object::Number(back) => {
                    distance -= back.as_f64() / 1000.0 * size;
                    return Ok(());
                }
                _ => return Ok(()),
            };
            while !bytes.is_empty() {
                step(&mut self.clock)?;
                if self.layout.is_full() {
                    self.findings.too_large = true;
                    break;
                }
                let glyph = font.glyph(bytes);
                let start = origin + unit * distance;
                let end = start + unit * (glyph.advance * size + tracking);
                let is_space = glyph.length == 1 && bytes[0] == b' ';
                distance += glyph.advance * size
                    + letter_spacing
                    + if is_space { word_spacing } else { 0.0 };
                let substitute = run.substitute.as_mut().map(|(_, text)| std::mem::take(text));
                let text = match (&substitute, &*glyph.text) {
                    (None, "") => {
                        self.findings.unmapped += 1;
                        UNKNOWN
                    }
                    (substitute, text) => {
                        let text = substitute.as_deref().unwrap_or(text);
                        self.findings.mapped += usize::from(!matches!(text, "" | " "));
                        text
                    }
                };
                self.layout.place(frame, text, Placed { start, end, forward, size: height, hangs });
                bytes = &bytes[glyph.length..];
            }
            Ok(())
        };
        let shown = match operand {
            Object::Array(parts) => parts.iter::<Object>().try_for_each(|part| show_part(&part)),
            one => show_part(one),
        };
        run.pen *= Affine::translate(axis * distance);
        shown
    }

    /// Some programs draw their lines as pictures of one pixel.
    fn picture(&mut self, transform: Affine) {
        let bounds = transform.transform_rect_bbox(Rect::new(0.0, 0.0, 1.0, 1.0));
        self.findings.images = true;
        if is_rule(bounds) {
            self.layout.rule(bounds);
        } else if bounds.width().min(bounds.height()) >= LEAST_PICTURE_SIDE {
            self.layout.picture();
        }
    }

    fn draw(&mut self, object: &Stream<'a>, resources: &Resources<'a>, outer: &Run<'a>) -> Flow {
        let form = object.dict();
        if form.get::<Name>("Subtype").as_deref() != Some(b"Form") {
            self.picture(outer.state.transform);
            return Ok(());
        }
        if outer.depth == MAX_FORM_DEPTH {
            return Ok(());
        }
        check(self.deadline)?;
        let mut run = Run { state: outer.state.clone(), depth: outer.depth + 1, ..Run::default() };
        run.state.transform *= form.get("Matrix").map_or(Affine::IDENTITY, Affine::new);
        let own = form.get::<Dict>("Resources").map(Resources::new);
        let instructions = self.unpack(object);
        self.run(&instructions, own.as_ref().unwrap_or(resources), run)?;
        self.budget += instructions.len();
        Ok(())
    }

    fn annotations(&mut self, page: &Page<'a>) -> Flow<Vec<Line>> {
        let (mut lines, mut length) = (Vec::new(), 0);
        for annotation in page.raw().get::<Array>("Annots").iter().flat_map(Array::filter_iter) {
            step(&mut self.clock)?;
            let Some(text) = annotations::describe(&annotation) else {
                if let Some((form, transform)) = annotations::appearance(&annotation) {
                    let state = State { transform, ..State::default() };
                    self.draw(&form, page.resources(), &Run { state, ..Run::default() })?;
                }
                continue;
            };
            length += text.len();
            if length > MAX_ANNOTATION_TEXT {
                self.findings.too_large = true;
                break;
            }
            lines.push(Line { text, ..Line::default() });
        }
        Ok(lines)
    }
}
