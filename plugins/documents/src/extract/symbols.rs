//! Fonts that draw symbols in the place of letters, and the characters that they stand for.

/// Each table starts at code 0x20. `�` is a picture for which Unicode has nothing near.
const SYMBOL: &str = concat!(
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?",
    "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼�",
    "��������������������������������",
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵",
    "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪�⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭�",
);
const WINGDINGS: &str = concat!(
    " ✏✂✁👓🔔📖🕯☎✆✉🖃📪📫📬📭📁📂📄🗏🗐🗄⌛⌨🖰🖲💻🖴🖫🖬✇✍",
    "🖎✌👌👍👎☜☞☝☟✋☺😐☹💣☠⚐🏱✈☼💧❄🕆✞🕈✠✡☪☯ॐ☸♈♉",
    "♊♋♌♍♎♏♐♑♒♓&&●❍■□◻❑❒⬧⧫◆❖⬥⌧⮹⌘❀✿❝❞�",
    "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿🙢🙠🙡🙣🙞🙜🙝🙟·•",
    "▪○⭕◯◉◎❍▪☐🟂✦★✶✴✹✵⯐⌖⟡⌑⯑✪✰🕐🕑🕒🕓🕔🕕🕖🕗🕘",
    "🕙🕚🕛⮰⮱⮲⮳⮴⮵⮶⮷🙪🙫🙕🙔🙗🙖🙐🙑🙒🙓⌫⌦⮘➢⮙⮛⮈➲⮉⮋←",
    "→↑↓↖↗↙↘←➔↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳⬁⬀⬃⬂▭▫✗✓☒☑�",
);
const WINGDINGS_2: &str = concat!(
    " 🖊🖋🖌🖍✄✀🕾🕽🗅🗆🗇🗈🗉🗊🗋🗌🗍📋🗑🗔🖵🖶🖷🖸🖭🖯🖱👍👎☜☞",
    "☚☛👈👉☜☞☝☟👆👇☝☟☝☟🖑✗✓☒☑☒☒⮾⮿⦸⦸&&&&‽‽‽",
    "‽🙦🙤🙥🙧🙚🙘🙙🙛⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿�",
    "☉🌕☽☾⸿✝🕇🕜🕝🕞🕟🕠🕡🕢🕣🕤🕥🕦🕧🙨🙩•●⚫⬤○○○◉⦿▪■",
    "◼⬛☐☐☐☐▣▣▣▣⬩⬥◆◇◈◈◈◈⬪⬧⧫◊◊◖◗⯊⯋■◆⬟⯂⬣",
);
const WINGDINGS_3: &str = concat!(
    " ←→↑↓↖↗↙↘⇤⇥⤒⤓⭶⭸⇞⇟↔↕⇠⇢⇡⇣↯⮠⮡⮢⮣⮤⮥⮦⮧",
    "⮐⮑⮒⮓⇆⇅⭾⭿⇇⇉⇈⇊⮌⮎⮍⮏↻↺⎋⌤⌃⌥␣⍽⇪⮸⇦⇨⇦⇨⇦⇨",
    "⇦⇨⇦⇨⇦⇨←→↑↓↖↗↙↘↔↕▲▼△▽◀▶◁▷◣◢◤◥◂▸▴�",
    "▾▲▼◀▶",
);
const WEBDINGS: &[(u32, char)] = &[
    (0x33, '◀'),
    (0x34, '▶'),
    (0x35, '▲'),
    (0x36, '▼'),
    (0x3D, '●'),
    (0x61, '✓'),
    (0x63, '☐'),
    (0x67, '■'),
    (0x69, 'ⓘ'),
    (0x6E, '●'),
    (0x72, '✗'),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Font {
    Symbol,
    Wingdings,
    Wingdings2,
    Wingdings3,
    Webdings,
}

impl Font {
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim_matches(['\'', '"', ' ']);
        let fonts = [
            ("Symbol", Self::Symbol),
            ("Wingdings", Self::Wingdings),
            ("Wingdings 2", Self::Wingdings2),
            ("Wingdings 3", Self::Wingdings3),
            ("Webdings", Self::Webdings),
        ];
        fonts.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, font)| font)
    }

    /// Windows gives these fonts' codes a second place, from U+F000.
    pub fn character(self, code: u32) -> Option<char> {
        let (0x20..=0xFF | 0xF020..=0xF0FF) = code else { return None };
        let code = code & 0xFF;
        let listed = |table: &str| table.chars().nth(code as usize - 0x20);
        let known = match self {
            Self::Symbol => listed(SYMBOL),
            Self::Wingdings => listed(WINGDINGS),
            Self::Wingdings2 => listed(WINGDINGS_2),
            Self::Wingdings3 => listed(WINGDINGS_3),
            Self::Webdings if code == 0x20 => Some(' '),
            Self::Webdings => WEBDINGS.iter().find(|pair| pair.0 == code).map(|pair| pair.1),
        };
        Some(known.unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    /// For text in another font, which takes only its symbols from this one.
    pub fn decode_private(self, text: &str) -> String {
        let symbol = |typed: char| self.character(typed.into()).filter(|_| is_private(typed));
        text.chars().map(|typed| symbol(typed).unwrap_or(typed)).collect()
    }

    pub fn decode(self, text: &str) -> String {
        text.chars().map(|typed| self.character(typed.into()).unwrap_or(typed)).collect()
    }
}

/// What `code` shows in `font`, if that is a symbol font.
pub fn character(font: &str, code: u32) -> Option<char> {
    Font::named(font)?.character(code)
}

/// Whether only a symbol font gives `character` a meaning.
pub fn is_private(character: char) -> bool {
    ('\u{F020}'..='\u{F0FF}').contains(&character)
}

#[test]
fn symbols_are_at_their_codes() {
    let lengths = [SYMBOL, WINGDINGS, WINGDINGS_2, WINGDINGS_3].map(|table| table.chars().count());
    assert_eq!(lengths, [224, 224, 160, 101]);
    assert_eq!(Font::Symbol.decode("m\u{F0A3}W\u{F0B1}\u{F0D6}ω"), "μ≤Ω±√ω");
    assert_eq!(Font::Wingdings.decode("þ¨ýüûJàØ§"), "☑☐☒✓✗☺→➢▪");
    assert_eq!(Font::Wingdings2.decode("R£PO"), "☑☐✓✗");
    assert_eq!(character("Arial", 0x6D), None);
}
