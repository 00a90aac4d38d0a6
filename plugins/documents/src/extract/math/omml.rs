//! The formulas of Word, Excel and PowerPoint.

use super::{Shape, Term, accented, fraction, list, root, row, scripts, stack};
use crate::extract::{symbols, xml::Element};

/// Takes an `oMath`, or an `oMathPara` with a formula for each line.
pub fn render(formula: Element) -> String {
    match formula.name() {
        "oMathPara" => list(&mut formula.all("oMath").map(sequence), "\n").text,
        _ => sequence(formula).text,
    }
}

fn sequence(parent: Element) -> Term {
    row(&mut parent.children().map(term))
}

fn term(element: Element) -> Term {
    let part = |name| sequence(element.child(name));
    let properties =
        element.children().find(|child| child.name().ends_with("Pr")).unwrap_or_default();
    let setting = |name, default: &str| {
        // An empty character is written with an empty value, or with none.
        let setting = properties.child(name);
        if setting.exists() { setting.string("val").into_owned() } else { default.into() }
    };
    let none = Term::default;
    match element.name() {
        "t" => Term::letters(&element.text()),
        "r" => {
            let run = sequence(element);
            let is_name = run.text.len() > 1 && run.text.chars().all(|c| c.is_ascii_alphabetic());
            // Upright letters are a word, where italic ones are a product.
            if is_name && setting("sty", "") == "p" { run.word() } else { run }
        }
        "sym" => {
            let code = u32::from_str_radix(&element.string("char"), 16).unwrap_or(0);
            let symbol = symbols::character(&element.string("font"), code);
            symbol.unwrap_or(char::REPLACEMENT_CHARACTER).to_string().into()
        }
        "del" | "moveFrom" => none(),
        name if name.ends_with("Pr") => none(),
        "f" if setting("type", "") == "noBar" => stack(part("num"), part("den")),
        "f" => fraction(part("num"), part("den")),
        "sSup" | "sSub" | "sSubSup" => scripts(part("e"), part("sub"), part("sup")),
        "sPre" => row(&mut [scripts(none(), part("sub"), part("sup")), part("e")].into_iter()),
        "limLow" => scripts(part("e"), part("lim"), none()),
        "limUpp" => scripts(part("e"), none(), part("lim")),
        "rad" => root(part("deg"), part("e")),
        "nary" => {
            let operator = scripts(setting("chr", "∫").into(), part("sub"), part("sup"));
            format!("{} {}", operator.text, part("e").text).into()
        }
        "func" => {
            let (name, argument) = (part("fName"), part("e"));
            let space = if argument.text.starts_with(['(', '[']) { "" } else { " " };
            Term { text: [&name.text, space, &argument.text].concat(), shape: Shape::Function }
        }
        "d" => {
            let inside = list(&mut element.all("e").map(sequence), &setting("sepChr", "|"));
            [setting("begChr", "("), inside.text, setting("endChr", ")")].concat().into()
        }
        "m" => {
            let cells = |cells: Element| list(&mut cells.all("e").map(sequence), ", ");
            list(&mut element.all("mr").map(cells), "; ")
        }
        // An ampersand only aligns the lines.
        "eqArr" => list(&mut element.all("e").map(sequence), "; ").text.replace('&', "").into(),
        "acc" => accented(part("e"), &setting("chr", "^")),
        "bar" if setting("pos", "") == "top" => accented(part("e"), "‾"),
        "bar" => accented(part("e"), "\u{332}"),
        "groupChr" => match setting("chr", "⏟").as_str() {
            "⏟" | "⏞" => part("e").grouped().into(),
            arrow => scripts(arrow.to_owned().into(), none(), part("e")),
        },
        "phant" if matches!(setting("show", "").as_str(), "0" | "off" | "false") => none(),
        _ => sequence(element),
    }
}
