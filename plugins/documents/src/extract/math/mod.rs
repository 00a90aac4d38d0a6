//! Formulas on one line, as they are typed: `(a+b)/2`, `10^3`, `√2`, `∑_(i=1)^n x_i`.

pub mod mathml;
pub mod mtef;
pub mod omml;

/// A piece of a formula, and how its ends bind to what stands beside it.
#[derive(Default, Clone)]
pub struct Term {
    pub text: String,
    shape: Shape,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Shape {
    #[default]
    Plain,
    Fraction,
    /// Ends in an exponent, an index or a root, which the next letter must not seem to join.
    Trailing,
    /// The name of a function, which a letter on either side must not seem to join.
    Word,
    /// The same, with its argument.
    Function,
}

impl From<String> for Term {
    fn from(text: String) -> Self {
        Self { text, shape: Shape::Plain }
    }
}

impl Term {
    /// Letters as typed. Formula editors store italic ones as characters of their own.
    fn letters(text: &str) -> Self {
        let mut plain = String::new();
        for typed in text.chars() {
            match typed {
                '\u{1D400}'..='\u{1D7FF}' | 'ℎ' => {
                    unicode_normalization::char::decompose_compatible(typed, |c| plain.push(c));
                }
                // Operators and spaces that show nothing.
                '\u{2061}'..='\u{2064}' | '\u{200B}' => {}
                '\u{2000}'..='\u{200A}' | '\u{205F}' => plain.push(' '),
                '−' => plain.push('-'),
                _ => plain.push(typed),
            }
        }
        plain.into()
    }

    fn word(self) -> Self {
        Self { shape: if self.shape == Shape::Plain { Shape::Word } else { self.shape }, ..self }
    }

    /// In parentheses, unless it reads as one thing without them.
    fn grouped(&self) -> String {
        let text = self.text.trim();
        let is_number = text.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | ','));
        let is_symbol =
            text.chars().filter(|c| !matches!(c, '\u{300}'..='\u{36F}' | '⃗')).count() == 1;
        let is_bare = is_number || is_symbol || self.shape == Shape::Word || is_enclosed(text);
        if is_bare { text.into() } else { format!("({text})") }
    }
}

fn is_enclosed(text: &str) -> bool {
    let mut depth = 0_usize;
    let first_outside = text.char_indices().find(|(_, character)| {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0
    });
    first_outside.is_some_and(|(at, _)| at > 0 && at + 1 == text.len())
}

fn row(terms: &mut dyn Iterator<Item = Term>) -> Term {
    let mut terms = Vec::from_iter(terms.filter(|term| !term.text.is_empty()));
    if terms.len() == 1 {
        return terms.remove(0);
    }
    let is_operand = |c: char| c.is_alphanumeric() || "([√∛∜∑∏∫∂∞".contains(c);
    let (mut text, mut last) = (String::new(), Shape::Plain);
    for (index, term) in terms.iter().enumerate() {
        let follows_operand = text.ends_with(|c: char| c.is_alphanumeric() || ")]".contains(c));
        let has_operand_next =
            terms.get(index + 1).is_some_and(|next| next.text.starts_with(is_operand));
        let is_mixed_number = text.ends_with(|c: char| c.is_ascii_digit())
            && last == Shape::Plain
            && term.text.chars().all(|c| c.is_ascii_digit() || c == '/');
        if term.shape == Shape::Fraction
            && (has_operand_next || follows_operand && !is_mixed_number)
        {
            text.extend(["(", &term.text, ")"]);
            last = Shape::Plain;
            continue;
        }
        let is_apart = match (last, term.shape) {
            (Shape::Word, _) if term.text.starts_with(['(', '[']) => false,
            (Shape::Trailing | Shape::Word | Shape::Function, _) => {
                term.text.starts_with(is_operand)
            }
            (_, Shape::Fraction | Shape::Word | Shape::Function) => follows_operand,
            _ => false,
        };
        text.extend([if is_apart { " " } else { "" }, &term.text]);
        last = term.shape;
    }
    Term { text, shape: if last == Shape::Plain { last } else { Shape::Trailing } }
}

fn fraction(above: Term, below: Term) -> Term {
    // A power or a root binds tighter than the bar. So does a product, above it.
    let side = |term: &Term, is_above: bool| {
        let text = term.text.trim();
        let is_tight = text.chars().all(|c| c.is_alphanumeric() || "^_√∂!.".contains(c));
        let is_single = text.split(['^', '_']).next().is_some_and(|base| {
            let base = base.trim_start_matches(['√', '∂', 'd', 'Δ']).trim_end_matches('!');
            base.chars().count() <= 1 || base.bytes().all(|byte| byte.is_ascii_digit())
        });
        if is_tight && (is_above || is_single) { text.into() } else { term.grouped() }
    };
    Term { text: format!("{}/{}", side(&above, true), side(&below, false)), shape: Shape::Fraction }
}

fn scripts(base: Term, below: Term, above: Term) -> Term {
    let has_operator = |text: &str| text.chars().count() > 1 && text.contains(['+', '-', '/', '^']);
    let mut text = if has_operator(base.text.trim()) { base.grouped() } else { base.text };
    for (mark, script) in [("_", below), ("^", above)] {
        let typed = script.text.trim();
        let unsigned = typed.strip_prefix('-').unwrap_or(typed);
        let is_bare = unsigned.chars().all(|c| c.is_ascii_digit())
            || (mark == "_" && typed.chars().all(char::is_alphanumeric));
        match typed {
            _ if typed.chars().all(|c| "′″‴'°".contains(c)) => text += typed,
            _ if is_bare => text.extend([mark, typed]),
            _ => text.extend([mark, &script.grouped()]),
        }
    }
    Term { text, shape: Shape::Trailing }
}

fn root(degree: Term, radicand: Term) -> Term {
    let sign = match degree.text.trim() {
        "" | "2" => "√".into(),
        "3" => "∛".into(),
        "4" => "∜".into(),
        degree => format!("√[{degree}]"),
    };
    Term { text: sign + &radicand.grouped(), shape: Shape::Trailing }
}

/// The mark that joins a letter, for an accent that is drawn over it.
fn combining(accent: &str) -> Option<char> {
    Some(match accent.trim().parse().ok()? {
        '^' | 'ˆ' => '\u{302}',
        '~' | '˜' => '\u{303}',
        '¯' | '‾' | 'ˉ' | '―' | '_' => '\u{305}',
        '˙' => '\u{307}',
        '¨' => '\u{308}',
        'ˇ' => '\u{30C}',
        '→' => '\u{20D7}',
        mark @ ('\u{300}'..='\u{36F}' | '\u{20D0}'..='\u{20EF}') => mark,
        _ => return None,
    })
}

fn accented(base: Term, accent: &str) -> Term {
    match combining(accent) {
        Some(mark) => format!("{}{mark}", base.grouped()).into(),
        None => scripts(base, Term::default(), accent.to_owned().into()),
    }
}

fn list(terms: &mut dyn Iterator<Item = Term>, separator: &str) -> Term {
    Vec::from_iter(terms.map(|term| term.text.trim().to_owned())).join(separator).into()
}

/// `n` over `k` with no bar between them.
fn stack(above: Term, below: Term) -> Term {
    format!("{}¦{}", above.grouped(), below.grouped()).into()
}
