//! Equations, whose groups are named as the elements of Word's XML are, after an `m`.

/// An open group, with the name and text of each group in it so far.
pub struct Node<'a> {
    pub name: &'a str,
    pub parts: Vec<(&'a str, String)>,
}

pub fn is_structure(word: &str) -> bool {
    const NAMES: &str = "moMath mf mnum mden msSup msSub msSubSup me msup msub mrad mdeg md mbegChr \
        mendChr mnary mchr mfunc mfName mlimLow mlim mm mmr meqArr macc";
    NAMES.split(' ').any(|name| name == word)
}

impl Node<'_> {
    pub fn text(&self) -> String {
        let all = |name: &str| {
            Vec::from_iter(self.parts.iter().filter(|part| part.0 == name).map(|part| &*part.1))
        };
        let or =
            |name, default: &str| all(name).first().map_or(default, |text| text.trim()).to_owned();
        let term = |mark: &str, name| match or(name, "") {
            text if text.is_empty() => text,
            text if text.chars().all(char::is_alphanumeric) => format!("{mark}{text}"),
            text => format!("{mark}({text})"),
        };
        let (base, scripts) = (|| or("me", ""), || term("_", "msub") + &term("^", "msup"));
        match self.name {
            "mf" => term("", "mnum") + &term("/", "mden"),
            "msSup" | "msSub" | "msSubSup" => base() + &scripts(),
            "mrad" if or("mdeg", "").is_empty() => term("√", "me"),
            "mrad" => format!("root({}, {})", or("mdeg", ""), base()),
            "md" => or("mbegChr", "(") + &all("me").join(", ") + &or("mendChr", ")"),
            "mnary" => format!("{}{} {}", or("mchr", "∫"), scripts(), base()),
            "mfunc" => format!("{} {}", or("mfName", ""), base()),
            "mlimLow" => base() + &term("_", "mlim"),
            "macc" => base() + &or("mchr", "\u{302}"),
            "mm" => all("mmr").join("; "),
            "mmr" => all("me").join(", "),
            "meqArr" => all("me").join("; "),
            _ => self.parts.iter().map(|(_, text)| &**text).collect(),
        }
    }
}
