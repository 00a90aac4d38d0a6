use crate::extract::testing::*;

const FONTS: &str = r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}
    {\f2\fcharset128 Mincho;}{\f3\fcharset2 Symbol;}{\f4\fcharset2 Wingdings;}}";

const CASES: &[(&str, &str)] = &[
    (r"\'e9{\f1 \'d7\'e0\'e9}{\f2 \'95\'d4\'95i}\'80", "éЧай返品€"),
    (r"50 {\f3 m}m {\f3\'a3} {\f4\u-3842?}", "50 μm ≤ ☑"),
    (r"{\uc2\u36820\'95\'d4}\u-10179?\u-8704?\uc0\u233 t", "返😀ét"),
    (r"a{\*\unknown b{c}\bin2 }}}d{\pict 00ff}\{e\}", "ad[Image]{e}"),
    (
        r#"{\field{\*\fldinst HYPERLINK "x"}{\fldrslt shop}} {\field{\*\fldinst SYMBOL 97 \\f "Symbol"}{\fldrslt}}"#,
        "shop α",
    ),
    (r"{\field{\*\fldinst FORMCHECKBOX {\*\formfield\ffres1}}{\fldrslt}} Insured", "☑ Insured"),
    (r"{\upr{?}{\*\ud{\u960?}}}", "π"),
    (
        r"{\pntext 1.\tab}{\*\pn\pnlvlbody{\pntxta .}}One\par{\pntext\f3\'b7\tab}Two",
        "1. One\n- Two",
    ),
    (
        r"Add {\mmath{\*\moMath{\mf{\mfPr{\mctrlPr}}{\mnum{\mr 3}}{\mden{\mr a+b}}}{\mrad{\mradPr{\mdegHide on}}{\mdeg}{\me 2}}}{\mmathPict{\pict 00}}}.",
        "Add 3/(a+b)√2.",
    ),
    (
        r"\intbl a\cell\itap2 b\nestcell c\nestcell{\*\nesttableprops\trowd\nestrow}{\nonesttables\par}\itap1\cell\row\pard",
        "| a | b c |",
    ),
    (
        r"\fromhtml1{\*\htmltag <table><tr><td>}\htmlrtf x\par\htmlrtf0 a<b{\*\htmltag <td>}\'e9",
        "| a<b | é |",
    ),
];

#[test]
fn each_construct_gives_its_text() {
    for (source, expected) in CASES {
        assert_eq!(text("a.rtf", format!("{FONTS}{source}}}")).unwrap().trim(), *expected);
    }
}

#[test]
fn a_file_that_is_cut_short_or_too_deep_says_so() {
    let cut = text("a.rtf", r"{\rtf1 One\par {\b Tw").unwrap();
    assert_eq!(cut, "One\n\nTw\n[Damaged: the file is cut short]\n");
    let deep = text("a.rtf", format!(r"{{\rtf1{}", "{".repeat(5000))).unwrap_err();
    assert!(deep.ends_with("its groups nest over 1000 deep"), "{deep}");
}

#[test]
fn no_mutation_panics() {
    let all = String::from_iter(CASES[..CASES.len() - 1].iter().map(|(source, _)| *source));
    survives_mutation("a.rtf", format!("{FONTS}{all}}}").as_bytes());
}
