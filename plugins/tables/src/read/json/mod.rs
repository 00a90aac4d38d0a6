//! JSON and JSON Lines. Each object is a row, and what is nested in it stays JSON.

mod rows;
mod scanner;

use super::{Position, Sink, end_row, text::Text};
use crate::batch::Batch;
use crate::names::cited;
use enclos_sdk::Result;
use rows::Rows;
use scanner::Scanner;

/// Where a file has its rows.
pub enum Shape {
    /// One after another, as in JSON Lines.
    Sequence,
    List,
    /// In the lists of objects that one object holds: each one's key, and where it starts.
    Members(Vec<(String, Position)>),
}

impl Shape {
    pub fn of(text: Text, is_lines: bool) -> Result<Self> {
        let mut scanner = Scanner::new(text, 0);
        if scanner.take(b'[')? {
            let is_list = !is_lines || scanner.peek()? == Some(b'{');
            return Ok(if is_list { Self::List } else { Self::Sequence });
        }
        if is_lines || !scanner.take(b'{')? {
            return Ok(Self::Sequence);
        }
        let (mut lists, mut is_first) = (Vec::new(), true);
        while scanner.has_item(b'}', std::mem::take(&mut is_first))? {
            let key = scanner.value(|key| Ok(serde_json::from_str::<String>(key)?))?;
            scanner.expect(b':')?;
            let start = scanner.position();
            if !scanner.take(b'[')? {
                scanner.value(|_| Ok(()))?;
                continue;
            }
            if scanner.peek()? == Some(b'{') {
                lists.push((key, start));
            }
            let mut is_first = true;
            while scanner.has_item(b']', std::mem::take(&mut is_first))? {
                scanner.value(|_| Ok(()))?;
            }
        }
        let is_alone = scanner.peek()?.is_none();
        Ok(if is_alone && !lists.is_empty() { Self::Members(lists) } else { Self::Sequence })
    }

    pub fn lists(&self) -> Vec<String> {
        let Self::Members(lists) = self else { return Vec::new() };
        lists.iter().map(|(key, _)| key.clone()).collect()
    }

    pub fn read(
        &self,
        mut text: Text,
        part: usize,
        from: Position,
        batch: &mut Batch,
        sink: &mut dyn Sink,
    ) -> Result<Position> {
        let mut is_first = from == Position::default();
        let mut start = from;
        if let (Self::Members(lists), true) = (self, is_first) {
            let (key, position) = &lists[part];
            if lists.len() == 1 {
                batch.notes.push(format!("The rows are those of its list {}.", cited(key)));
            }
            start = *position;
        }
        text.skip_to(start.offset, sink)?;
        let (mut scanner, mut rows) = (Scanner::new(text, start.lines), Rows::default());
        let is_list = !matches!(self, Self::Sequence);
        if is_list && is_first {
            scanner.expect(b'[')?;
        }
        // Always just after a row, so that a later call finds a comma or the end there.
        let mut next = from;
        while match is_list {
            true => scanner.has_item(b']', std::mem::take(&mut is_first))?,
            false => scanner.peek()?.is_some(),
        } {
            scanner.value(|json| rows.add(json, batch))?;
            next = scanner.position();
            end_row(batch, next, sink)?;
        }
        if let Self::List = self {
            scanner.expect_end()?;
        }
        Ok(next)
    }
}
