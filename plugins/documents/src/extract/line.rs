//! A paragraph's text, with marks for the formatting that changes what it means.

/// Longer raised text is a note in small print, not an exponent.
const MAX_SHIFTED: usize = 24;
const DIGITS: &str = "0123456789+-−=()";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾";
const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎";
/// Raised endings that read the same on the line: 1st, 2ème, Mme.
const ENDINGS: &[&str] = &[
    "st", "nd", "rd", "th", "e", "er", "re", "ère", "ème", "eme", "es", "ers", "nde", "o", "os",
    "me", "mes", "lle", "r", "de", "ste", "tm",
];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Script {
    #[default]
    Normal,
    Super,
    Sub,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Style {
    pub script: Script,
    pub is_struck: bool,
    pub is_hidden: bool,
}

#[derive(Default)]
pub struct Line {
    text: String,
    /// That of the last text.
    style: Style,
    /// Where the last text starts, if it is raised or lowered.
    shifted_from: usize,
}

impl Line {
    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn push(&mut self, text: &str, style: Style) {
        if style != self.style && !text.trim_ascii().is_empty() {
            self.restyle(style);
        }
        self.text += text;
    }

    pub fn space(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with([' ', '\n']) {
            self.text.push(' ');
        }
    }

    /// The text so far, with every mark closed.
    pub fn text(&mut self) -> &str {
        if self.style != Style::default() {
            self.restyle(Style::default());
        }
        &self.text
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.style = Style::default();
    }

    fn restyle(&mut self, new: Style) {
        let old = std::mem::replace(&mut self.style, new);
        let spaces = self.text.split_off(self.text.trim_ascii_end().len());
        if old.script != Script::Normal {
            let shifted = self.text.split_off(self.shifted_from.min(self.text.len()));
            self.text += &shift(&self.text, &shifted, old.script);
        }
        let mark = |was: bool, is: bool, mark| if was && !is { mark } else { "" };
        self.text += mark(old.is_struck, new.is_struck, "~~");
        self.text += mark(old.is_hidden, new.is_hidden, "]");
        self.text += &spaces;
        self.text += mark(new.is_hidden, old.is_hidden, "[Hidden: ");
        self.text += mark(new.is_struck, old.is_struck, "~~");
        self.shifted_from = self.text.len();
    }
}

fn shift(before: &str, text: &str, script: Script) -> String {
    let is_up = script == Script::Super;
    let small = |typed: char| {
        let index = DIGITS.chars().position(|digit| digit == typed)?;
        (if is_up { RAISED } else { LOWERED }).chars().nth(index)
    };
    let marked = |mark: char| {
        let number = text.trim_start_matches(['-', '−', '+']);
        let is_bare = number.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | ','));
        let text = text.replace('−', "-");
        if is_bare { format!("{mark}{text}") } else { format!("{mark}({text})") }
    };
    let follows_digit = before.ends_with(|last: char| last.is_ascii_digit());
    if text.len() > MAX_SHIFTED || text.starts_with([' ', '[']) {
        return if follows_digit { format!(" {}", text.trim_start()) } else { text.into() };
    }
    // Small digits would join the number again in a search.
    if joins_numbers(before, text) {
        return marked(if is_up { '^' } else { '_' });
    }
    if let Some(small) = text.chars().map(small).collect() {
        return small;
    }
    let is_exponent = is_up
        && before.ends_with(|last: char| last.is_alphanumeric() || last == ')')
        && text.contains(|c: char| c.is_alphanumeric() && !matches!(c, 'º' | 'ª'))
        && !ENDINGS.contains(&text.to_lowercase().trim_end_matches(['.', ',']));
    if is_exponent { marked('^') } else { text.into() }
}

/// Whether a superscript needs a mark, lest 10³ read as 103.
pub fn joins_numbers(before: &str, raised: &str) -> bool {
    before.ends_with(|last: char| last.is_ascii_digit())
        && raised.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '-' | '−'))
}

#[test]
fn raised_and_lowered_text_keeps_its_meaning() {
    for (before, script, runs, expected) in [
        ("10", Script::Super, &["-", "3"][..], "10^-3."),
        ("5 m", Script::Super, &["2", " "], "5 m² ."),
        ("2", Script::Super, &["n+1"], "2^(n+1)."),
        ("1", Script::Super, &["s", "t"], "1st."),
        ("Teapot", Script::Super, &["®"], "Teapot®."),
        ("CO", Script::Sub, &["2"], "CO₂."),
        ("101", Script::Sub, &["2"], "101_2."),
    ] {
        let mut line = Line::default();
        line.push(before, Style::default());
        runs.iter().for_each(|run| line.push(run, Style { script, ..Style::default() }));
        line.push(".", Style::default());
        assert_eq!(line.text(), expected);
    }
}
