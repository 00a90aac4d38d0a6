//! Picks the level and upright lines out of what a page draws.

use super::layout::Layout;
use kurbo::{Point, Rect};

/// In points. A thicker shape is a box, not a line.
const MAX_THICKNESS: f64 = 3.0;
/// A path with more is a drawing.
const MAX_SEGMENTS: usize = 20_000;

/// The path that is being built, in the page's coordinates.
#[derive(Default)]
pub struct Path {
    segments: Vec<Rect>,
    /// The bounds of each part.
    parts: Vec<Rect>,
    start: Point,
    pen: Point,
}

impl Path {
    pub fn move_to(&mut self, point: Point) {
        (self.start, self.pen) = (point, point);
        if self.parts.len() < MAX_SEGMENTS {
            self.parts.push(Rect::from_points(point, point));
        }
    }

    pub fn line_to(&mut self, point: Point) {
        let segment = Rect::from_points(self.pen, point);
        if segment.width().min(segment.height()) < 0.5 && self.segments.len() < MAX_SEGMENTS {
            self.segments.push(segment);
        }
        self.curve_to(point);
    }

    pub fn curve_to(&mut self, point: Point) {
        self.pen = point;
        if let Some(part) = self.parts.last_mut() {
            *part = part.union_pt(point);
        }
    }

    pub fn close(&mut self) {
        self.line_to(self.start);
    }

    pub fn stroke(&mut self, layout: &mut Layout) {
        self.segments
            .iter()
            .filter(|segment| is_rule(**segment))
            .for_each(|rule| layout.rule(*rule));
        self.clear();
    }

    pub fn fill(&mut self, layout: &mut Layout) {
        self.parts.iter().filter(|part| is_rule(**part)).for_each(|rule| layout.rule(*rule));
        self.clear();
    }

    pub fn clear(&mut self) {
        self.segments.clear();
        self.parts.clear();
    }
}

pub fn is_rule(bounds: Rect) -> bool {
    let (thickness, length) =
        (bounds.width().min(bounds.height()), bounds.width().max(bounds.height()));
    thickness <= MAX_THICKNESS && length > 2.0 * thickness && length.is_finite()
}
