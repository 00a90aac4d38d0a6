//! The formulas of OpenDocument, web pages and e-books.

use super::{Term, accented, combining, fraction, list, root, row, scripts, stack};
use crate::extract::xml::Element;

pub fn render(math: Element) -> String {
    let text = sequence(math).text;
    if text.trim().is_empty() { math.string("alttext").into() } else { text.trim().into() }
}

fn sequence(parent: Element) -> Term {
    row(&mut parent.children().map(term))
}

fn term(element: Element) -> Term {
    let mut children = element.children();
    let mut next = || children.next().map(term).unwrap_or_default();
    let none = Term::default;
    match element.name() {
        name @ ("mi" | "mn" | "mo" | "ms" | "ci" | "cn") => {
            let term = Term::letters(element.text().trim());
            let is_name =
                name != "mn" && term.text.chars().filter(|c| c.is_alphabetic()).count() > 1;
            if is_name { term.word() } else { term }
        }
        "mtext" => Term::letters(&element.text().replace(['\n', '\u{A0}'], " ")),
        "mspace" => " ".to_owned().into(),
        "annotation" | "annotation-xml" | "mphantom" => none(),
        "semantics" | "maction" => next(),
        "mfrac" if matches!(&*element.string("linethickness"), "0" | "0pt" | "0px" | "0em") => {
            stack(next(), next())
        }
        "mfrac" => fraction(next(), next()),
        "msqrt" => root(none(), sequence(element)),
        "mroot" => {
            let radicand = next();
            root(next(), radicand)
        }
        "msub" | "munder" => scripts(next(), next(), none()),
        "msup" => scripts(next(), none(), next()),
        "msubsup" | "munderover" => scripts(next(), next(), next()),
        "mover" => match (next(), next()) {
            (base, above) if combining(&above.text).is_some() => accented(base, &above.text),
            (base, above) => scripts(base, none(), above),
        },
        "mmultiscripts" => multiscripts(element),
        "mfenced" => {
            let setting = |name, default: &'static str| element.get(name).unwrap_or(default.into());
            let separator = String::from_iter(setting("separators", ",").trim().chars().take(1));
            let inside = list(&mut element.children().map(term), &separator);
            [&*setting("open", "("), &inside.text, &setting("close", ")")].concat().into()
        }
        "mtable" => list(&mut element.children().map(term), "; "),
        "mtr" | "mlabeledtr" => {
            let cells = list(&mut element.children().map(sequence), ", ");
            // The columns of aligned equations meet at the sign.
            cells.text.replace(", =", "=").replace("=, ", "=").into()
        }
        "apply" => {
            let operator = element.children().next().unwrap_or_default();
            let name =
                if operator.text().is_empty() { operator.name().into() } else { operator.text() };
            format!("{name}({})", list(&mut element.children().skip(1).map(term), ", ").text).into()
        }
        _ => sequence(element),
    }
}

fn multiscripts(element: Element) -> Term {
    let mut children = element.children();
    let base = children.next().map(term).unwrap_or_default();
    let after =
        Vec::from_iter(children.by_ref().take_while(|c| c.name() != "mprescripts").map(term));
    let before = Vec::from_iter(children.map(term));
    let attach = |base, all: &[Term]| {
        let side = |side| row(&mut all.iter().skip(side).step_by(2).cloned());
        scripts(base, side(0), side(1))
    };
    row(&mut [attach(Term::default(), &before), attach(base, &after)].into_iter())
}
