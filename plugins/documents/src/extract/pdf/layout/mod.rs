//! Makes lines and tables of letters that have only positions.
//!
//! Text keeps the order in which it was drawn, which is the reading order for nearly every program,
//! in columns too. Position overrules that order only within a line or a table.

mod bidi;
mod columns;
mod fractions;
mod frame;
mod geometry;
mod grid;
mod phrases;
mod rows;
mod spelling;
mod strokes;

pub use frame::{Placed, UNKNOWN};

use frame::Frame;
use geometry::{Direction, Rules, sorted};
use kurbo::{Rect, Vec2};
use rows::Row;

/// From baseline to baseline, as a multiple of the letters' size.
const PARAGRAPH_GAP: f32 = 1.7;
/// Far more than fits on paper.
const MAX_GLYPHS: usize = 1 << 20;
const MAX_TEXT: usize = 4 << 20;
/// A page with more is a drawing.
const MAX_RULES: usize = 50_000;

#[derive(Default)]
pub struct Line {
    /// With a tab between two cells. Empty where a picture is.
    pub text: String,
    pub starts_paragraph: bool,
    /// That of its letters, in points.
    pub size: f32,
    /// How high its baseline is on the page, if it is upright.
    pub height: Option<f32>,
}

#[derive(Default)]
pub struct Layout {
    /// The text that runs in each of four directions, then that at any other angle.
    frames: [Frame; 5],
    rules: Vec<Rect>,
    /// For each picture, how many glyphs each frame held when it was drawn.
    pictures: Vec<[usize; 5]>,
    glyphs: usize,
    bytes: usize,
}

impl Layout {
    pub fn is_full(&self) -> bool {
        self.glyphs > MAX_GLYPHS || self.bytes > MAX_TEXT
    }

    /// The frame for text that runs along `forward`, and the unit vector that it takes for that.
    pub fn frame_for(forward: Vec2) -> (usize, Vec2) {
        /// The cosine of six degrees. The lines of a scan are seldom level.
        const NEARLY: f64 = 0.994;
        let forward =
            if forward.hypot2() > 0.0 { forward.normalize() } else { Vec2::new(1.0, 0.0) };
        let mut all = Direction::ALL.iter().map(|direction| direction.0).enumerate();
        all.find(|(_, axis)| axis.dot(forward) > NEARLY).unwrap_or((Direction::ALL.len(), forward))
    }

    pub fn place(&mut self, frame: usize, text: &str, glyph: Placed) {
        self.glyphs += 1;
        self.bytes += text.len();
        self.frames[frame].place(text, glyph, frame == Direction::ALL.len());
    }

    /// A thin line, which may be a table's border or a fraction's bar.
    pub fn rule(&mut self, bounds: Rect) {
        if self.rules.len() < MAX_RULES {
            self.rules.push(bounds);
        }
    }

    pub fn picture(&mut self) {
        let drawn = self.frames.each_ref().map(|frame| frame.glyphs.len());
        if self.pictures.last() != Some(&drawn) {
            self.pictures.push(drawn);
        }
    }

    /// The direction with the most text comes first.
    pub fn finish(mut self) -> Vec<Line> {
        let mut lines = Vec::new();
        let frames = Vec::from_iter(self.frames.into_iter().enumerate());
        for (index, mut frame) in sorted(frames, |(_, frame)| -(frame.glyphs.len() as f32)) {
            if frame.glyphs.is_empty() {
                break;
            }
            let rules =
                Direction::ALL.get(index).map(|direction| Rules::new(&self.rules, *direction));
            let mut rows = arrange(&mut frame, &rules.unwrap_or_default());
            let pictures = self.pictures.drain(..).map(|drawn| Row::picture(drawn[index]));
            rows.splice(..0, pictures);
            let mut above: Option<(f32, f32)> = None;
            for row in sorted(rows, |row| row.order as f32) {
                let is_apart = |(baseline, size): (f32, f32)| {
                    (row.top - baseline).abs() > PARAGRAPH_GAP * size.max(row.size)
                };
                let starts_paragraph = !row.continues_table && above.is_none_or(is_apart);
                above = Some((row.bottom, row.size));
                let height = (index == 0).then_some(-row.top);
                lines.push(Line {
                    size: row.size,
                    height,
                    starts_paragraph,
                    text: row.into_text(),
                });
            }
        }
        lines
    }
}

fn arrange(frame: &mut Frame, rules: &Rules) -> Vec<Row> {
    strokes::bracket_roots(frame, rules);
    let words = frame.words();
    let words = strokes::apply(frame, words, rules);
    let mut words = fractions::join(frame, words, rules);
    let ruled = grid::take_tables(frame, &mut words, rules);
    let mut rows = columns::align(rows::gather(phrases::gather(frame, &words)));
    rows.extend(ruled);
    rows
}
