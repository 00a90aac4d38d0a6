//! Tells headings by the size of their letters.

use super::layout::Line;

const MAX_HEADING_BYTES: usize = 200;
const MAX_HEADING_LINES: usize = 3;

/// How much text has had each size, in half points.
pub struct Sizes([usize; 128]);

impl Sizes {
    pub fn new() -> Self {
        Self([0; 128])
    }

    pub fn count(&mut self, lines: &[Line]) {
        for line in lines {
            if let Some(count @ 0..0xFFF_FFFF) = self.0.get_mut((line.size * 2.0).round() as usize)
            {
                *count += line.text.len();
            }
        }
    }

    /// The size of the running text.
    pub fn usual(&self) -> f32 {
        self.0.iter().zip(0_u8..).max().map_or(0.0, |(_, halves)| f32::from(halves) / 2.0)
    }
}

/// The level of the heading that `lines` start with, and how many lines it takes.
pub fn at_start(lines: &[Line], usual_size: f32) -> Option<(usize, usize)> {
    let first = lines.first().filter(|line| line.height.is_some() && usual_size > 0.0)?;
    let level = match first.size / usual_size {
        1.65.. => 1,
        1.3.. => 2,
        1.12.. => 3,
        _ => return None,
    };
    let goes_on = |line: &&Line| !line.starts_paragraph && (line.size - first.size).abs() < 0.1;
    let length = 1 + lines[1..].iter().take(MAX_HEADING_LINES).take_while(goes_on).count();
    let is_short =
        |line: &Line| line.text.len() <= MAX_HEADING_BYTES && line.text.matches('\t').count() < 2;
    let has_words = first.text.chars().filter(|c| c.is_alphabetic()).count() > 1;
    (length <= MAX_HEADING_LINES && has_words && lines[..length].iter().all(is_short))
        .then_some((level, length))
}
