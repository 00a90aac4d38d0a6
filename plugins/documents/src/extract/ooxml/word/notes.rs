//! The marks of footnotes, endnotes and comments. Word numbers them in the order of the text.

use super::numbering::numerals_of;
use crate::extract::numerals::{self, Numerals};
use crate::extract::ooxml::{MAX_KEPT, Part};
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Footnote,
    Endnote,
    Comment,
}

pub struct Mark {
    pub text: String,
    /// Whether it stands in the section that is being read.
    pub is_selected: bool,
}

#[derive(Default)]
pub struct Notes {
    marks: BTreeMap<String, Mark>,
    /// For each kind, how it is numbered and the next number.
    series: [Option<(Numerals, u32)>; 3],
}

impl Notes {
    /// Gives the mark of a note that the text refers to. `custom` is one that the author typed.
    pub fn refer(
        &mut self,
        main: &Part,
        kind: Kind,
        id: &str,
        custom: Option<&str>,
        is_selected: bool,
    ) -> String {
        let key = format!("{}{id}", kind as u8);
        if let Some(known) = self.marks.get_mut(&key) {
            known.is_selected |= is_selected;
            return known.text.clone();
        }
        let (numerals, next) = self.series[kind as usize].get_or_insert_with(|| series(main, kind));
        let letter = if kind == Kind::Comment { "c" } else { "" };
        let number = custom.map_or_else(|| numerals::format(*next, *numerals), String::from);
        *next = next.saturating_add(custom.is_none().into());
        let text = format!("[^{letter}{}]", &number[..number.floor_char_boundary(64)]);
        if self.marks.len() < MAX_KEPT {
            self.marks.insert(key, Mark { text: text.clone(), is_selected });
        }
        text
    }

    pub fn get(&self, kind: Kind, id: &str) -> Option<&Mark> {
        self.marks.get(&format!("{}{id}", kind as u8))
    }
}

fn series(main: &Part, kind: Kind) -> (Numerals, u32) {
    let (name, usual) = match kind {
        Kind::Footnote => ("footnotePr", Numerals::Decimal),
        Kind::Endnote => ("endnotePr", Numerals::LowerRoman),
        Kind::Comment => return (Numerals::Decimal, 1),
    };
    let settings = main.tree_of("settings").unwrap_or_default();
    let (format, start) =
        ["numFmt", "numStart"].map(|part| settings.root().child(name).child(part)).into();
    (if format.exists() { numerals_of(format) } else { usual }, start.number("val").unwrap_or(1))
}
