//! What each control word does.

use super::tokens::Tokens;
use super::{Aside, AsideKind, Destination, Ending, ParagraphFormat, Reader, math};
use crate::extract::blocks::{self, Block};
use crate::extract::line::{Script, Style};
use crate::extract::{Flow, Output};

const MAX_CELLS: usize = 1024;

impl<'a> Reader<'a> {
    /// Takes a word that says what its group is, and says whether `word` was one.
    pub fn open_destination(
        &mut self,
        word: &'a str,
        rest: &mut Tokens<'a>,
        output: &Output,
    ) -> Flow<bool> {
        use Destination::{Body, Captured, Nowhere};
        let current = self.group.destination;
        let (destination, ending) = match word {
            "fonttbl" => (Destination::Fonts, Ending::Nothing),
            "stylesheet" => (Destination::Styles, Ending::Nothing),
            "info" | "shpinst" | "shpgrp" | "do" | "object" | "formfield" | "upr" => {
                (Nowhere, Ending::Nothing)
            }
            "title" => (Captured, Ending::Title),
            "listtext" | "pntext" => (Captured, Ending::Label),
            "atnauthor" => (Captured, Ending::Author),
            "objclass" => (Captured, Ending::Object),
            "fldinst" if current != Captured => (Captured, Ending::Instruction),
            "field" if current != Captured => (current, Ending::Field),
            "result" => (Body, Ending::Nothing),
            // The same as the group before it, with Unicode.
            "ud" => (
                self.outer.iter().rev().nth(1).map_or(Body, |group| group.destination),
                Ending::Nothing,
            ),
            "htmltag" => (Destination::Tag, Ending::Nothing),
            "shppict" | "moMathPara" => return Ok(true),
            "shptxt" | "dptxbxtext" => self.open_aside(AsideKind::TextBox, output)?,
            "footnote" => self.open_aside(AsideKind::Note, output)?,
            "annotation" => self.open_aside(AsideKind::Comment, output)?,
            "header" | "headerl" | "headerr" | "headerf" => {
                self.open_aside(AsideKind::Margin("Header:"), output)?
            }
            "footer" | "footerl" | "footerr" | "footerf" => {
                self.open_aside(AsideKind::Margin("Footer:"), output)?
            }
            // Pictures, copies for older readers, and entries of indexes.
            "pict" | "colortbl" | "nonshppict" | "shprslt" | "nonesttables" | "mmathPict"
            | "xe" | "tc" | "pn" | "listtable" | "listoverridetable" | "revtbl" | "ftnsep"
            | "ftnsepc" | "aftnsep" | "aftnsepc" => {
                // An object's picture follows its mark.
                if word == "pict" && !self.paragraph.ends_with("]") && current != Captured {
                    self.mark("[Image]")?;
                }
                rest.skip_group();
                return Ok(true);
            }
            _ if word.starts_with('m')
                && self.group.ending != Ending::Math
                && math::is_structure(word) =>
            {
                self.math.push(math::Node { name: word, parts: Vec::new() });
                (Destination::Math, Ending::Math)
            }
            _ if current == Destination::Math
                && (word.ends_with("Hide")
                    || matches!(
                        word,
                        "mtype"
                            | "mlimLoc"
                            | "mgrow"
                            | "mmcs"
                            | "mjc"
                            | "mmaxDist"
                            | "mpos"
                            | "msepChr"
                            | "mbaseJc"
                    )) =>
            {
                rest.skip_group();
                return Ok(true);
            }
            _ => return Ok(false),
        };
        if destination == Captured {
            self.captured.clear();
        }
        // What the group has opened must still be closed.
        if !matches!(self.group.ending, Ending::Aside | Ending::Math) {
            self.group.ending = ending;
        }
        self.group.destination = destination;
        self.group.is_rtf_only &= destination != Destination::Tag;
        Ok(true)
    }

    fn open_aside(&mut self, kind: AsideKind, output: &Output) -> Flow<(Destination, Ending)> {
        if self.group.is_deleted || self.group.ending != Ending::Nothing {
            return Ok((Destination::Nowhere, Ending::Nothing));
        }
        let (mark, author) = match kind {
            AsideKind::Note => {
                self.notes += 1;
                (format!("[^{}]", self.notes), String::new())
            }
            AsideKind::Comment => {
                self.comments += 1;
                (format!("[^c{}]", self.comments), std::mem::take(&mut self.author))
            }
            _ => Default::default(),
        };
        if !mark.is_empty() {
            self.mark(&mark)?;
        }
        let outer = std::mem::take(&mut self.paragraph);
        let is_in_section = output.is_showing() && !matches!(kind, AsideKind::Margin(_));
        self.open_asides.push(Aside { kind, blocks: Vec::new(), outer, is_in_section });
        (self.group.paragraph, self.group.style) = (ParagraphFormat::default(), Style::default());
        if !mark.is_empty() {
            let by = if author.is_empty() { author } else { format!("Comment by {author}: ") };
            self.mark(&format!("{mark}: {by}"))?;
        }
        self.held += 2 * size_of::<Aside>();
        blocks::within_limit(self.held).map(|()| (Destination::Body, Ending::Aside))
    }

    pub fn control(&mut self, word: &str, number: Option<i32>) -> Flow {
        let (value, is_on) = (number.unwrap_or(0), number != Some(0));
        let group = &mut self.group;
        match word {
            "u" => return self.unicode(value as u16),
            "uc" => group.substitutes = value,
            _ if group.destination == Destination::Fonts => self.fonts.describe(word, value),
            "ansicpg" => self.fonts.set_code_page(value),
            "mac" => self.fonts.set_code_page(10000),
            "deff" => self.fonts.default = value,
            "f" => group.font = number,
            "fromhtml" => self.page = Some(String::new()),
            "htmlrtf" => group.is_rtf_only = is_on && self.page.is_some(),
            // 25 stands for the default.
            "ffres" | "ffdefres" => self.is_checked |= value == 1,

            "plain" => (group.font, group.style, group.is_deleted) = Default::default(),
            "deleted" => group.is_deleted = is_on,
            "v" => group.style.is_hidden = is_on,
            "strike" | "striked" => group.style.is_struck = is_on,
            "super" if is_on => group.style.script = Script::Super,
            "up" if value >= 6 => group.style.script = Script::Super,
            "sub" if is_on => group.style.script = Script::Sub,
            "super" | "sub" | "nosupersub" => group.style.script = Script::Normal,
            "up" if !is_on => group.style.script = Script::Normal,

            "pard" => group.paragraph = ParagraphFormat::default(),
            "s" => group.paragraph.style = value,
            "outlinelevel" => {
                group.paragraph.heading = (0..9).contains(&value).then(|| value as usize + 1)
            }
            "ilvl" => group.paragraph.depth = value.max(0) as usize,
            "intbl" => group.paragraph.is_in_table = true,
            "itap" => group.paragraph.is_in_table |= value > 0,
            "trowd" => self.edges = vec![0],
            "trleft" => self.edges[0] = value,
            "cellx" if self.edges.len() <= MAX_CELLS => self.edges.push(value),

            "par" | "sect" | "nestcell" | "cell" | "row" if self.page.is_some() => {
                return self.text("\n");
            }
            _ if group.destination == Destination::Body
                && matches!(word, "par" | "sect" | "nestcell" | "cell" | "row") =>
            {
                return self.end_block(word);
            }
            _ => return character(word).map_or(Ok(()), |text| self.text(text)),
        }
        Ok(())
    }

    fn end_block(&mut self, word: &str) -> Flow {
        if word == "par" && self.group.is_deleted {
            return Ok(());
        }
        let is_in_table = self.group.paragraph.is_in_table;
        self.group.paragraph.is_in_table |= !matches!(word, "par" | "sect");
        self.end_paragraph()?;
        self.group.paragraph.is_in_table = is_in_table;
        match word {
            "cell" => self.push(Block::CellEnd),
            "row" => self.push(Block::RowEnd(self.edges.clone())),
            _ => Ok(()),
        }
    }

    fn unicode(&mut self, unit: u16) -> Flow {
        self.substitutes_left = self.group.substitutes.max(0) as usize;
        let high = self.high.take();
        if (0xD800..0xDC00).contains(&unit) {
            self.high = Some(unit);
            return Ok(());
        }
        let character =
            char::decode_utf16(high.into_iter().chain([unit])).last().and_then(Result::ok);
        let character =
            self.fonts.symbol(self.group.font, character.unwrap_or(char::REPLACEMENT_CHARACTER));
        self.text(character.encode_utf8(&mut [0; 4]))
    }
}

fn character(word: &str) -> Option<&'static str> {
    Some(match word {
        "line" | "page" | "column" => "\n",
        "tab" => "\t",
        "emspace" | "enspace" | "qmspace" => " ",
        "emdash" => "—",
        "endash" => "–",
        "bullet" => "•",
        "lquote" => "‘",
        "rquote" => "’",
        "ldblquote" => "“",
        "rdblquote" => "”",
        "zwj" => "\u{200D}",
        "zwnj" => "\u{200C}",
        _ => return None,
    })
}
