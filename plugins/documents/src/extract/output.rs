//! Where the readers of all formats write. It numbers the text, and drops what precedes a cursor
//! or lies outside a selection.

use super::selection::Finder;
use super::{Error, Input, Selection, member};
use enclos_sdk::paths;
use enclos_text::{Clock, Deadline};
use std::collections::BTreeMap;
use std::ops::Range;

/// Extracting a byte of text takes about as long as searching this many.
const WORK_PER_BYTE: usize = 8;
/// The same for one step of a parser.
const WORK_PER_STEP: usize = 128;
/// The bits of a position's part above these hold the number of a member.
const MEMBER_SHIFT: u32 = 40;

/// A place in a document's text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Position {
    /// Something that a reader can jump to: a page, a sheet, a byte of a text file.
    pub part: u64,
    /// Bytes of text since then.
    pub offset: u64,
}

impl Position {
    pub const START: Self = Self { part: 0, offset: 0 };

    pub fn advanced(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes as u64, ..self }
    }
}

/// Ends an extraction early, through `?`.
#[derive(Debug)]
pub enum Halt {
    Full(Position),
    OutOfTime,
    /// All that was selected has been given.
    Done,
    Unreadable(Error),
}

pub type Flow<T = ()> = Result<T, Halt>;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The document's own words.
    Text,
    /// The same, in a line that is a heading.
    Heading,
    /// Ours, such as a page number.
    Label,
    /// Ours, where some of the document cannot be read.
    Gap,
}

pub struct Piece<'a> {
    pub at: Position,
    /// "page 3", "sheet Prix", or nothing.
    pub place: &'a str,
    pub role: Role,
    pub text: &'a str,
}

pub trait Sink {
    fn accept(&mut self, piece: Piece) -> Flow;

    /// Takes the title in the document's properties, if it has one.
    fn title(&mut self, _title: &str) {}
}

pub struct Output<'a> {
    sink: &'a mut dyn Sink,
    clock: Clock,
    from: Position,
    at: Position,
    place: String,
    to_skip: u64,
    selection: &'a Selection,
    pub(super) finder: Finder,
    /// The level of the selected heading whose section is being read.
    section: Option<usize>,
    /// The selected member, and the name of the one that is wanted from it in turn.
    pub(super) member: Option<(Input, String)>,
    unpacked: u64,
    scope: Scope,
}

/// The document being read: the file itself, or one inside it.
#[derive(Default)]
struct Scope {
    depth: usize,
    /// What its parts are numbered from. If it has none, its text adds to the part around it.
    base: Option<u64>,
    is_inline: bool,
    /// The names of the members that lead to it, each with a `#`.
    path: String,
    place: String,
    members: u64,
    /// How many of its members have had each name.
    names: BTreeMap<String, usize>,
}

impl<'a> Output<'a> {
    pub fn new(
        from: Position,
        selection: &'a Selection,
        deadline: Deadline,
        sink: &'a mut dyn Sink,
    ) -> Self {
        // Headings are only found by reading from the start.
        let has_parts = !matches!(selection, Selection::Outline | Selection::Section(_));
        Self {
            sink,
            clock: Clock::new(deadline),
            from,
            at: Position::START,
            place: String::new(),
            to_skip: from.offset,
            selection,
            finder: Finder::default(),
            section: None,
            member: None,
            unpacked: 0,
            scope: Scope { base: has_parts.then_some(0), ..Scope::default() },
        }
    }

    /// The part with which the reader may start. What it writes in earlier ones is dropped.
    pub fn first_part(&self) -> u64 {
        self.scope.base.map_or(0, |base| self.from.part.saturating_sub(base))
    }

    /// Where the text that the sink has not seen starts.
    pub fn reached(&self) -> Position {
        if self.to_skip > 0 || self.at.part < self.from.part { self.from } else { self.at }
    }

    pub fn deadline(&self) -> Deadline {
        self.clock.deadline()
    }

    pub fn selection(&self) -> &Selection {
        self.selection
    }

    pub fn begin_part(&mut self, part: u64) {
        if let Some(base) = self.scope.base {
            self.at = Position { part: base + part, offset: 0 };
        }
    }

    pub fn set_place(&mut self, place: String) {
        if !self.scope.is_inline {
            let comma = if self.scope.place.is_empty() { "" } else { ", " };
            self.place = [&self.scope.place, comma, &paths::escape_controls(&place)].concat();
        }
    }

    pub fn title(&mut self, title: &str) {
        if self.scope.depth == 0 && !title.trim().is_empty() {
            self.sink.title(title.trim());
        }
    }

    pub fn write(&mut self, text: &str) -> Flow {
        self.write_as(Role::Text, text)
    }

    pub fn write_as(&mut self, role: Role, text: &str) -> Flow {
        match self.selection {
            // Pages and sheets are announced before any text.
            Selection::Pages(..) | Selection::Sheet(_) if !self.finder.has_found => Err(Halt::Done),
            _ if self.is_showing() => self.give(role, text),
            _ => self.count(text),
        }
    }

    fn give(&mut self, role: Role, text: &str) -> Flow {
        if self.at.part >= self.from.part {
            let skipped = self.to_skip.min(text.len() as u64);
            self.to_skip -= skipped;
            let start = text.ceil_char_boundary(skipped as usize);
            if start < text.len() {
                let at = self.at.advanced(start);
                self.sink.accept(Piece { at, place: &self.place, role, text: &text[start..] })?;
            }
        }
        self.at = self.at.advanced(text.len());
        self.count(text)
    }

    fn count(&mut self, text: &str) -> Flow {
        in_time(self.clock.is_short_after(text.len().saturating_mul(WORK_PER_BYTE)))
    }

    /// Counts one step of a loop whose steps may write nothing.
    pub fn step(&mut self) -> Flow {
        step(&mut self.clock)
    }
}

/// What a reader announces, so that a selection can be honoured.
impl Output<'_> {
    /// Whether text that is written now is within the selection.
    pub fn is_showing(&self) -> bool {
        match self.selection {
            Selection::Outline | Selection::Member(_) => false,
            Selection::Section(_) => self.section.is_some(),
            _ => true,
        }
    }

    /// Says whether what follows belongs to the selected section, as one of its notes does.
    pub fn set_in_section(&mut self, belongs: bool) {
        if !self.scope.is_inline {
            self.section = belongs.then_some(usize::MAX);
        }
    }

    pub fn wants_headings(&self) -> bool {
        !self.scope.is_inline
            && matches!(self.selection, Selection::Outline | Selection::Section(_))
    }

    /// Announces a heading, which the reader then writes. The outermost `level` is 1.
    pub fn heading(&mut self, level: usize, title: &str) -> Flow {
        match self.selection {
            _ if self.scope.is_inline => {}
            Selection::Outline => {
                let title = Vec::from_iter(title.split_whitespace()).join(" ");
                let place = match self.place.as_str() {
                    "" => String::new(),
                    place => format!(" ({place})"),
                };
                let marks = "#".repeat(level.clamp(1, 9));
                self.give(Role::Heading, &format!("{marks} {title}{place}\n"))?;
            }
            Selection::Section(wanted) if self.section.is_none_or(|open| level <= open) => {
                self.section = self.finder.is_section(wanted, title).then_some(level);
            }
            _ => {}
        }
        Ok(())
    }

    /// Announces `count` pages or slides, each a part, and gives the indexes of those to read.
    pub fn pages(&mut self, unit: &str, count: usize) -> Flow<Range<usize>> {
        let first = self.first_part().min(count as u64) as usize;
        let counted = format!("{count} {unit}{}", if count == 1 { "" } else { "s" });
        match *self.selection {
            _ if self.scope.depth > 0 => Ok(first..count),
            Selection::Pages(start, _) if start > count => {
                Err(Error::Lacks(format!("has no {unit} {start}, only {counted}")).into())
            }
            Selection::Pages(start, end) => {
                self.finder.has_found = true;
                Ok(first.max(start.saturating_sub(1))..end.min(count))
            }
            Selection::Outline => {
                self.give(Role::Label, &format!("[{counted}]\n"))?;
                Ok(0..count)
            }
            Selection::Sheet(_) | Selection::Member(_) => Ok(0..0),
            Selection::All | Selection::Section(_) => Ok(first..count),
        }
    }

    /// Announces the next sheet, which is a part, and says whether to read it.
    pub fn sheet(&mut self, index: usize, name: &str, is_hidden: bool) -> Flow<bool> {
        self.step()?;
        let is_wanted = match self.selection {
            _ if self.scope.is_inline => true,
            Selection::Sheet(_) if self.scope.depth > 0 => true,
            Selection::Sheet(_) if self.finder.has_found => return Err(Halt::Done),
            Selection::Sheet(wanted) => self.finder.is_sheet(wanted, index, name),
            Selection::Outline => {
                let state = if is_hidden { " (hidden)" } else { "" };
                let name = paths::escape_controls(name);
                self.give(Role::Label, &format!("[Sheet {name}]{state}\n"))?;
                false
            }
            Selection::All => true,
            _ => false,
        };
        self.begin_part(index as u64);
        Ok(is_wanted && index as u64 >= self.first_part())
    }
}

/// For [`member`].
impl Output<'_> {
    pub(super) fn depth(&self) -> usize {
        self.scope.depth
    }

    /// Tells members of one name apart: the second `a.pdf` is `a (2).pdf`.
    pub(super) fn name_member(&mut self, name: &str) -> String {
        let count = self.scope.names.entry(name.into()).or_default();
        *count += 1;
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        if *count == 1 { name.into() } else { format!("{stem} ({count}){extension}") }
    }

    pub(super) fn wants_member(&mut self, name: &str) -> Option<String> {
        let Selection::Member(wanted) = self.selection else { return None };
        self.finder.is_member(wanted, name).map(String::from)
    }

    pub(super) fn give_member(&mut self, input: Input, rest: String) -> Flow {
        self.member = Some((input, rest));
        Err(Halt::Done)
    }

    pub(super) fn count_unpacked(&mut self, size: u64) -> Flow {
        self.unpacked += size;
        if self.unpacked > member::MAX_UNPACKED {
            let limit = member::MAX_UNPACKED >> 30;
            let why = format!("the members up to it unpack to over {limit} GiB");
            return Err(Error::TooLarge(why).into());
        }
        check(self.deadline())
    }

    /// Labels the next member and runs `read`, unless the cursor or the selection is elsewhere.
    pub(super) fn in_member(
        &mut self,
        kind: &str,
        name: &str,
        remark: &str,
        read: &mut dyn FnMut(&mut Output) -> Flow,
    ) -> Flow {
        self.step()?;
        let path = [&self.scope.path, &*paths::escape_controls(name)].concat();
        let label = format!("[{kind} {path}{remark}]\n");
        match self.selection {
            Selection::Outline => return self.give(Role::Label, &label),
            Selection::Pages(..) | Selection::Sheet(_) | Selection::Member(_) => return Ok(()),
            Selection::All | Selection::Section(_) => self.set_in_section(false),
        }
        self.scope.members += 1;
        if self.at != Position::START || self.scope.depth > 0 {
            self.write_as(Role::Label, "\n")?;
        }
        let has_parts = self.scope.depth == 0 && self.scope.base.is_some();
        if has_parts {
            if self.scope.members < self.from.part >> MEMBER_SHIFT {
                return Ok(());
            }
            self.begin_part(self.scope.members << MEMBER_SHIFT);
        }
        let scope = Scope {
            depth: self.scope.depth + 1,
            base: has_parts.then_some(self.at.part + 1),
            is_inline: self.scope.is_inline,
            place: format!("{} {path}", kind.to_lowercase()),
            path: path + "#",
            ..Scope::default()
        };
        self.within(scope, &mut |output| {
            output.place.clone_from(&output.scope.place);
            output.write_as(Role::Label, &label)?;
            read(output)
        })
    }

    pub(super) fn inline(&mut self, read: &mut dyn FnMut(&mut Output) -> Flow) -> Flow {
        let scope = Scope { depth: self.scope.depth + 1, is_inline: true, ..Scope::default() };
        self.within(scope, read)
    }

    fn within(&mut self, scope: Scope, read: &mut dyn FnMut(&mut Output) -> Flow) -> Flow {
        let outer = (std::mem::replace(&mut self.scope, scope), self.place.clone());
        let outcome = read(self);
        (self.scope, self.place) = outer;
        outcome
    }
}

pub fn check(deadline: Deadline) -> Flow {
    in_time(deadline.has_passed())
}

/// Counts one step of a loop whose steps are short and may write nothing.
pub fn step(clock: &mut Clock) -> Flow {
    in_time(clock.is_short_after(WORK_PER_STEP))
}

fn in_time(is_short: bool) -> Flow {
    if is_short { Err(Halt::OutOfTime) } else { Ok(()) }
}
