//! Finds what separates the fields of a text, and splits its first lines.

use super::fields;
use super::header::{Line, MAX_SAMPLE_LINES};
use super::{Position, text::Text};
use crate::infer::number;

/// A comma comes last, since files with any other have commas in their values.
const CANDIDATES: [u8; 6] = [b'\t', 0x01, 0x1F, b';', b'|', b','];

/// The first lines that are not blank, as one separator splits them.
pub struct Sample {
    pub separator: Option<u8>,
    pub lines: Vec<Line>,
    /// Where each line starts, and where the last one ends.
    pub starts: Vec<Position>,
}

impl Sample {
    pub fn of(text: &Text) -> Self {
        // Excel's way to name the separator.
        if let [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] = text.rest().as_bytes() {
            let mut sample = Self::split(text, Some(*separator));
            sample.lines.remove(0);
            sample.starts.remove(0);
            return sample;
        }
        let whole_lines = Self::split(text, None);
        let samples = CANDIDATES.map(|separator| Self::split(text, Some(separator)));
        let best = samples.into_iter().rev().max_by_key(Self::agreement);
        best.filter(|best| best.agreement() > 0 && !best.is_one_column(&whole_lines))
            .unwrap_or(whole_lines)
    }

    fn split(text: &Text, separator: Option<u8>) -> Self {
        let (mut lines, mut starts) = (Vec::new(), Vec::new());
        let (mut at, mut fields) = (Position::default(), Vec::new());
        while lines.len() < MAX_SAMPLE_LINES
            && let rest = &text.rest()[at.offset as usize..]
            && !rest.is_empty()
            && let Ok(record) = fields::split(rest, separator, text.is_complete(), &mut fields)
        {
            if fields.iter().any(|field| !field.is_empty()) {
                let cells = fields.drain(..).map(String::from).collect();
                lines.push(Line { number: at.lines + 1, cells });
                starts.push(at);
            }
            at = Position {
                offset: at.offset + record.bytes as u64,
                lines: at.lines + record.lines,
            };
        }
        starts.push(at);
        Self { separator, lines, starts }
    }

    /// How many lines have the same number of fields, which is more than one.
    fn agreement(&self) -> usize {
        let widths = || self.lines.iter().map(|line| line.cells.len()).filter(|width| *width > 1);
        widths().map(|width| widths().filter(|other| *other == width).count()).max().unwrap_or(0)
    }

    /// Whether the separator is only part of some values, under a heading that lacks it.
    fn is_one_column(&self, whole_lines: &Self) -> bool {
        let single = self.lines.iter().filter(|line| line.cells.len() == 1).count();
        let is_number = |line: &Line| number::parse(&line.cells[0]).is_some();
        let ends_with_table =
            self.agreement() > 1 && self.lines.iter().skip(single).all(|line| line.cells.len() > 1);
        self.lines[0].cells.len() == 1
            && (single * 2 > self.lines.len() && !ends_with_table
                || whole_lines.lines.iter().skip(1).all(is_number))
    }
}
