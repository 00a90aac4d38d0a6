//! Positions as a reader sees them: `x` grows along a line, and `y` from one line to the next.

use kurbo::{Point, Rect, Vec2};

/// Lines this close, in points, are one border.
pub const TOUCHING: f32 = 3.0;

/// The way that text runs on the page.
#[derive(Clone, Copy)]
pub struct Direction(pub Vec2);

impl Direction {
    pub const ALL: [Self; 4] = [
        Self(Vec2::new(1.0, 0.0)),
        Self(Vec2::new(0.0, 1.0)),
        Self(Vec2::new(-1.0, 0.0)),
        Self(Vec2::new(0.0, -1.0)),
    ];

    pub fn locate(self, point: Point) -> (f32, f32) {
        (point.to_vec2().dot(self.0) as f32, point.to_vec2().cross(self.0) as f32)
    }
}

/// Where some text on one line is.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub left: f32,
    pub right: f32,
    pub baseline: f32,
    pub size: f32,
}

impl Span {
    pub fn middle(self) -> f32 {
        (self.left + self.right) / 2.0
    }

    pub fn width(self) -> f32 {
        self.right - self.left
    }

    /// The room between the two, on whichever side, in letter sizes. Negative if they overlap.
    pub fn gap(self, other: Self) -> f32 {
        (self.left.max(other.left) - self.right.min(other.right)) / self.size.max(other.size)
    }

    /// How far `other` is below, in letter sizes.
    pub fn drop(self, other: Self) -> f32 {
        (other.baseline - self.baseline) / self.size.max(other.size)
    }

    pub fn is_level_with(self, other: Self) -> bool {
        self.drop(other).abs() < 0.35
    }

    pub fn widen(&mut self, other: Self) {
        (self.left, self.right) = (self.left.min(other.left), self.right.max(other.right));
    }
}

/// A straight line at `at`, which runs along the other axis.
#[derive(Clone, Copy)]
pub struct Rule {
    pub at: f32,
    pub from: f32,
    pub to: f32,
}

impl Rule {
    pub fn covers(self, position: f32, slack: f32) -> bool {
        self.from - slack <= position && position <= self.to + slack
    }
}

/// Each kind is sorted by `at`.
#[derive(Default)]
pub struct Rules {
    pub horizontal: Vec<Rule>,
    pub vertical: Vec<Rule>,
}

impl Rules {
    pub fn new(all: &[Rect], direction: Direction) -> Self {
        let (mut horizontal, mut vertical) = (Vec::new(), Vec::new());
        for bounds in all {
            let (x0, y0) = direction.locate(Point::new(bounds.x0, bounds.y0));
            let (x1, y1) = direction.locate(Point::new(bounds.x1, bounds.y1));
            if (x1 - x0).abs() >= (y1 - y0).abs() {
                horizontal.push(Rule { at: (y0 + y1) / 2.0, from: x0.min(x1), to: x0.max(x1) });
            } else {
                vertical.push(Rule { at: (x0 + x1) / 2.0, from: y0.min(y1), to: y0.max(y1) });
            }
        }
        Self {
            horizontal: sorted(horizontal, |rule| rule.at),
            vertical: sorted(vertical, |rule| rule.at),
        }
    }
}

/// A stable sort whose code exists once for all types, since every copy is slow to compile.
pub fn sorted<T>(items: Vec<T>, key: impl Fn(&T) -> f32) -> Vec<T> {
    let mut ranks = Vec::from_iter(items.iter().zip(0..).map(|(item, index)| {
        let bits = (key(item) + 0.0).to_bits();
        u64::from(if bits >> 31 == 1 { !bits } else { bits | 1 << 31 }) << 32 | index
    }));
    if ranks.is_sorted() {
        return items;
    }
    ranks.sort_unstable();
    let mut items = Vec::from_iter(items.into_iter().map(Some));
    ranks.iter().filter_map(|rank| items[*rank as u32 as usize].take()).collect()
}

/// Sorts by `key`, and starts a new group at each item that `is_near` does not hold for, given the
/// group's first.
pub fn grouped<T>(
    items: Vec<T>,
    key: impl Fn(&T) -> f32,
    is_near: impl Fn(&T, &T) -> bool,
) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in sorted(items, key) {
        match groups.last_mut() {
            Some(group) if is_near(&group[0], &item) => group.push(item),
            _ => groups.push(vec![item]),
        }
    }
    groups
}
