//! The formulas of Equation Editor 3 and MathType, which are embedded objects in MTEF 3 and 5.

use super::{Term, accented, fraction, list, root, row, scripts};
use crate::extract::Input;
use crate::extract::bytes::Bytes;
use crate::extract::compound::Compound;

pub const UNREADABLE: &str = "[Equation: not readable]";

const MAX_SIZE: usize = 64 << 10;
const MAX_DEPTH: usize = 64;
/// The typeface of the letters in a function's name.
const FUNCTION: u8 = 130;

enum Template {
    Fence,
    Root,
    Fraction,
    Scripts,
    /// An integral, a sum or the like.
    Operator,
    Limit,
    Accent(&'static str),
    Other,
}

enum Object {
    /// A line, or a stack of them.
    Slot(Term),
    Character(Term, u8),
    /// These belong to what comes before them.
    Scripts(Term, Term),
}

struct Reader<'b> {
    bytes: Bytes<'b>,
    is_version_5: bool,
}

/// Takes the object's compound file.
pub fn render(object: Vec<u8>) -> Option<String> {
    let mut object = Compound::open(&Input::memory("", object)).ok()?;
    render_stream(&object.stream("Equation Native").ok()?)
}

pub fn render_stream(stream: &[u8]) -> Option<String> {
    let header = Bytes(stream).u16().filter(|_| stream.len() <= MAX_SIZE)?;
    let mut bytes = Bytes(stream.get(header.into()..)?);
    let version = Some(bytes.take(5)?[0]).filter(|version| matches!(version, 3 | 5))?;
    if version == 5 {
        bytes.until_nul()?;
        bytes.u8()?;
    }
    Some(line(Reader { bytes, is_version_5: version == 5 }.objects(0)?).text)
}

fn line(objects: Vec<Object>) -> Term {
    let (mut terms, mut last_face) = (Vec::<Term>::new(), 0);
    for object in objects {
        let face = if let Object::Character(_, face) = object { face } else { 0 };
        match (object, terms.last_mut()) {
            (Object::Character(letter, FUNCTION), Some(name))
                if last_face == FUNCTION
                    && [&*name.text, &letter.text].concat().chars().all(char::is_alphabetic) =>
            {
                *name = Term::from([&*name.text, &letter.text].concat()).word();
            }
            (Object::Slot(term) | Object::Character(term, _), _) => terms.push(term),
            (Object::Scripts(below, above), _) => {
                let base = terms.pop().unwrap_or_default();
                terms.push(scripts(base, below, above));
            }
        }
        last_face = face;
    }
    row(&mut terms.into_iter())
}

impl Reader<'_> {
    /// Reads records up to the end of their list.
    fn objects(&mut self, depth: usize) -> Option<Vec<Object>> {
        if depth >= MAX_DEPTH {
            return None;
        }
        let mut objects = Vec::new();
        loop {
            let tag = self.bytes.u8().or((depth == 0).then_some(0))?;
            let (kind, options) = match tag {
                1..=6 if self.is_version_5 => (tag, self.bytes.u8()?),
                _ if self.is_version_5 => (tag, 0),
                _ => (tag & 0xF, tag >> 4),
            };
            let is_nudged = (1..=6).contains(&kind) && options & 8 != 0;
            if is_nudged && self.bytes.take(2)? == [128, 128] {
                self.bytes.take(4)?;
            }
            match kind {
                0 => return Some(objects),
                1 => {
                    self.bytes.take(if options & 4 != 0 { 2 } else { 0 })?;
                    self.ruler(options)?;
                    let contents =
                        if options & 1 == 0 { self.objects(depth + 1)? } else { Vec::new() };
                    objects.push(Object::Slot(line(contents)));
                }
                2 => objects.push(self.character(options, depth)?),
                3 => objects.push(self.template(depth)?),
                4 => {
                    self.bytes.take(2)?;
                    self.ruler(options)?;
                    objects.push(Object::Slot(list(&mut self.slots(depth)?.0.into_iter(), "; ")));
                }
                5 => {
                    let [rows, columns] =
                        [self.bytes.take(4)?[3], self.bytes.u8()?].map(usize::from);
                    self.bytes.take((rows + 1).div_ceil(4) + (columns + 1).div_ceil(4))?;
                    let cells = self.slots(depth)?.0;
                    let mut rows = cells
                        .chunks(columns.max(1))
                        .map(|row| list(&mut row.iter().cloned(), ", "));
                    objects.push(Object::Slot(list(&mut rows, "; ")));
                }
                6 => objects.push(Object::Character(Term::default(), self.bytes.u8()?)),
                _ => self.setting(kind)?,
            }
        }
    }

    fn character(&mut self, options: u8, depth: usize) -> Option<Object> {
        let face = self.bytes.u8()?;
        let options = if self.is_version_5 { options } else { options >> 1 & 1 };
        self.bytes.take(if face == 255 && self.is_version_5 { 2 } else { 0 })?;
        let code = if options & 0x20 == 0 { self.bytes.u16()? } else { 0xFFFD };
        self.bytes.take(usize::from(options & 4 != 0) + 2 * usize::from(options & 0x10 != 0))?;
        let mut term = match code {
            // Spaces of many widths, and marks to align lines by.
            0xEB00..=0xEB08 | 0xEF00..=0xEF08 => Term::default(),
            0xEC07 | 0xEC08 => "|".to_owned().into(),
            0xEC09 | 0xEC0A => "‖".to_owned().into(),
            code => Term::letters(&String::from_utf16_lossy(&[code])),
        };
        for embellishment in if options & 1 != 0 { self.objects(depth + 1)? } else { Vec::new() } {
            let accent = match embellishment {
                Object::Character(_, 2) => "˙",
                Object::Character(_, 3) => "¨",
                Object::Character(_, 5) => "′",
                Object::Character(_, 6) => "″",
                Object::Character(_, 8) => "~",
                Object::Character(_, 9) => "^",
                Object::Character(_, 10) => "\u{338}",
                Object::Character(_, 11 | 14) => "→",
                Object::Character(_, 17) => "‾",
                _ => "[accent]",
            };
            term = accented(term, accent);
        }
        Some(Object::Character(term, face))
    }

    fn template(&mut self, depth: usize) -> Option<Object> {
        let (selector, variation) = (self.bytes.u8()?, self.bytes.u8()?);
        self.bytes.take(if self.is_version_5 && variation & 0x80 != 0 { 2 } else { 1 })?;
        let template = match (self.is_version_5, selector) {
            (false, 0..=12) | (true, 0..=9) => Template::Fence,
            (false, 13) | (true, 10) => Template::Root,
            (false, 14 | 41) | (true, 11) => Template::Fraction,
            (false, 15 | 44) | (true, 27..=29) => Template::Scripts,
            (false, 21..=26 | 29..=38 | 42 | 43) | (true, 15..=22) => Template::Operator,
            (false, 39) | (true, 23) => Template::Limit,
            (false, 17) | (true, 13) => Template::Accent("‾"),
            (false, 47) | (true, 31) => Template::Accent("→"),
            (true, 32) => Template::Accent("~"),
            (true, 33) => Template::Accent("^"),
            _ => Template::Other,
        };
        let (slots, signs) = self.slots(depth)?;
        let mut slots = slots.into_iter();
        let mut next = || slots.next().unwrap_or_default();
        Some(Object::Slot(match template {
            Template::Scripts => return Some(Object::Scripts(next(), next())),
            Template::Fraction => fraction(next(), next()),
            Template::Limit => scripts(next(), next(), next()),
            Template::Accent(accent) => accented(next(), accent),
            Template::Root => {
                let radicand = next();
                root(next(), radicand)
            }
            Template::Fence => {
                let is_right_only = signs.chars().count() == 1 && variation == 2;
                let (left, right) =
                    signs.split_at(signs.ceil_char_boundary((!is_right_only).into()));
                [left, &next().text, right].concat().into()
            }
            Template::Operator => {
                let (operand, below, above) = (next(), next(), next());
                let sign = signs + &next().text;
                format!("{} {}", scripts(sign.into(), below, above).text, operand.text).into()
            }
            Template::Other => list(&mut slots, " "),
        }))
    }

    /// The lines in a list, and the characters that it draws around them.
    fn slots(&mut self, depth: usize) -> Option<(Vec<Term>, String)> {
        let (mut slots, mut signs) = (Vec::new(), String::new());
        for object in self.objects(depth + 1)? {
            match object {
                Object::Slot(term) => slots.push(term),
                Object::Character(sign, _) => signs += &sign.text,
                Object::Scripts(..) => return None,
            }
        }
        Some((slots, signs))
    }

    fn ruler(&mut self, options: u8) -> Option<()> {
        if options & 2 != 0 {
            self.bytes.0 = self.bytes.0.strip_prefix(&[7]).unwrap_or(self.bytes.0);
            self.setting(7)?;
        }
        Some(())
    }

    /// Passes over a record of sizes, fonts or colours.
    fn setting(&mut self, kind: u8) -> Option<()> {
        let bytes = &mut self.bytes;
        let number = |bytes: &mut Bytes| match bytes.u8()? {
            255 => bytes.u16().map(usize::from),
            small => Some(small.into()),
        };
        let (length, has_name) = match kind {
            7 => (3 * usize::from(bytes.u8()?), false),
            8 if self.is_version_5 => (number(bytes).and(Some(1))?, false),
            8 => (2, true),
            9 => (
                match bytes.u8()? {
                    100 => 3,
                    101 => 2,
                    _ => 1,
                },
                false,
            ),
            10..=14 => (0, false),
            15 | 17 => (number(bytes).and(Some(0))?, kind == 17),
            16 => bytes.u8().map(|options| (6 + 2 * usize::from(options & 1), options & 4 != 0))?,
            18 => {
                bytes.u8()?;
                // Two lists of measures in half bytes, each measure ending in 15.
                for _ in 0..2 {
                    let mut left = bytes.u8()?;
                    while left > 0 {
                        let pair = bytes.u8()?;
                        left = left
                            .saturating_sub(u8::from(pair >> 4 == 15) + u8::from(pair & 15 == 15));
                    }
                }
                for _ in 0..bytes.u8()? {
                    let has_font = number(bytes)? != 0;
                    bytes.take(has_font.into())?;
                }
                (0, false)
            }
            19 => (0, true),
            100.. => (number(bytes)?, false),
            _ => return None,
        };
        bytes.take(length)?;
        if has_name { bytes.until_nul().map(drop) } else { Some(()) }
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::testing::*;
    use std::io::{Cursor, Write};

    /// As LibreOffice saves them in a DOC file.
    const FORMULAS: [(&str, &str); 3] = [
        (
            "03010103000a010a010283780002833d00030e00000a0102861222028362000283b100030d000001028362\
             00030f00000b11010281320000000a02861222028134000283610002836300001100000a01028132000283\
             61000000000000",
            "x=(-b±√(b^2-4ac))/(2a)",
        ),
        (
            "03010103000a010a01030100000105000000020200000102813100000102813200000102813300000102813\
             400000000029628000296290000000000",
            "(1, 2; 3, 4)",
        ),
        // Version 5, with an encoding, a font and preferences before the formula.
        (
            "050100060944534d543600011357696e0011054100120002 21ff01f0020100 00 0a0100\
             0200883100 0200883000 03001c0000 0b0101 0100 0200883300 00 00 00 00",
            "10^3",
        ),
    ];

    fn stream(hexadecimal: &str) -> Vec<u8> {
        let digits = hexadecimal.replace(' ', "");
        let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
        [vec![28], vec![0; 27], (0..digits.len()).step_by(2).map(byte).collect()].concat()
    }

    fn object(hexadecimal: &str) -> Vec<u8> {
        let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
        file.create_stream("Equation Native").unwrap().write_all(&stream(hexadecimal)).unwrap();
        file.into_inner().into_inner()
    }

    #[test]
    fn old_equations_are_read() {
        for (hexadecimal, expected) in FORMULAS {
            assert_eq!(text("a.bin", object(hexadecimal)).unwrap().trim_end(), expected);
        }
    }

    #[test]
    fn no_mutation_panics() {
        let mut random = fastrand::Rng::with_seed(1);
        for (hexadecimal, _) in FORMULAS.into_iter().cycle().take(seeds() as usize * 20) {
            let mut stream = stream(hexadecimal);
            for _ in 0..random.usize(1..5) {
                let at = random.usize(33..stream.len());
                stream[at] = if random.bool() { random.u8(..20) } else { random.u8(..) };
            }
            assert!(super::render_stream(&stream).is_none_or(|formula| formula.len() < 2000));
        }
    }
}
