//! Fields. Most are saved with their result; these are the ones that Word works out as it draws.

use super::styles::is_on;
use crate::extract::symbols;
use crate::extract::xml::Element;

const MAX_OPEN: usize = 64;
const MAX_CODE: usize = 4096;

#[derive(Default)]
pub struct Fields {
    /// The code of each open field, until its result starts.
    open: Vec<Option<String>>,
    automatic_number: u32,
}

impl Fields {
    /// Whether text is now part of a field's code, as the result of an inner field can be.
    pub fn is_in_code(&self) -> bool {
        self.open.iter().any(Option::is_some)
    }

    pub fn add_code(&mut self, more: &str) {
        if let Some(Some(code)) = self.open.last_mut().filter(|_| more.len() < MAX_CODE)
            && code.len() < MAX_CODE
        {
            *code += more;
        }
    }

    /// A code that is left open must not swallow the rest of the document.
    pub fn end_paragraph(&mut self) {
        self.open.fill(None);
    }

    /// Takes a `fldChar`, and gives what to show at it.
    pub fn mark(&mut self, mark: Element) -> Option<String> {
        match &*mark.string("fldCharType") {
            "begin" if self.open.len() < MAX_OPEN => {
                self.open.push(Some(String::new()));
                form_value(mark.child("ffData"))
            }
            "separate" => self.open.last_mut()?.take().and(None),
            "end" => {
                let code = self.open.pop()??;
                self.without_result(&code).filter(|_| !self.is_in_code())
            }
            _ => None,
        }
    }

    pub fn without_result(&mut self, code: &str) -> Option<String> {
        let (name, rest) = code.trim().split_once(' ').unwrap_or((code.trim(), ""));
        let (first, after) = rest.trim().split_once(' ').unwrap_or((rest.trim(), ""));
        match &*name.to_ascii_uppercase() {
            "SYMBOL" => {
                let hexadecimal =
                    first.strip_prefix("0x").map(|code| u32::from_str_radix(code, 16));
                let code = hexadecimal.unwrap_or_else(|| first.parse()).ok()?;
                let font = after.split_once("\\f").map_or("", |(_, font)| font);
                let font = font.split('\\').next().unwrap_or_default();
                symbols::character(font, code).or(char::from_u32(code)).map(String::from)
            }
            "MACROBUTTON" | "GOTOBUTTON" => Some(after.trim().into()),
            "AUTONUM" | "AUTONUMLGL" | "AUTONUMOUT" => {
                self.automatic_number += 1;
                Some(format!("{}.", self.automatic_number))
            }
            "EQ" => Some(equation(rest.trim())),
            "LISTNUM" | "MERGEFIELD" | "REF" | "SEQ" | "DATE" | "DOCPROPERTY" | "INCLUDETEXT" => {
                Some(format!("[Field: {}]", code.trim()))
            }
            _ => None,
        }
    }
}

/// The old way to write a fraction is `\f(3,4)`. Anything else is given as its code.
fn equation(code: &str) -> String {
    let fraction = || {
        let inside = code.strip_prefix("\\f").or(code.strip_prefix("\\F"))?.trim();
        let (above, below) = inside.strip_prefix('(')?.strip_suffix(')')?.split_once([',', ';'])?;
        let is_simple = [above, below].concat().chars().all(char::is_alphanumeric);
        is_simple.then(|| format!(" {above}/{below}"))
    };
    fraction().unwrap_or_else(|| format!("[Equation: {code}]"))
}

fn form_value(form: Element) -> Option<String> {
    let (check_box, list) = (form.child("checkBox"), form.child("ddList"));
    if check_box.exists() {
        let is_ticked = is_on(check_box.child("checked").or(check_box.child("default")));
        return Some(if is_ticked { "☒" } else { "☐" }.into());
    }
    let index = list.child("result").or(list.child("default")).number("val").unwrap_or(0);
    Some(list.all("listEntry").nth(index)?.string("val").into())
}
