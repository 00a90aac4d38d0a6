use crate::extract::Selection;
use crate::extract::testing::*;

/// A document with this body, and with parts that it links to by their kinds.
fn docx(body: &str, parts: &[(&str, &[u8])]) -> Vec<u8> {
    office("word/document.xml", format!("<w:document><w:body>{body}</w:body></w:document>"), parts)
}

fn read(body: &str, parts: &[(&str, &str)]) -> String {
    let parts = Vec::from_iter(parts.iter().map(|(kind, xml)| (*kind, xml.as_bytes())));
    text("a.docx", docx(body, &parts)).unwrap().replace("\n\n", "\n")
}

fn run(text: &str) -> String {
    format!("<w:r><w:t>{text}</w:t></w:r>")
}

fn paragraph(properties: &str, text: &str) -> String {
    let run = if text.is_empty() { String::new() } else { run(text) };
    format!("<w:p><w:pPr>{properties}</w:pPr>{run}</w:p>")
}

fn list(id: u32, level: u32) -> String {
    format!(r#"<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{id}"/></w:numPr>"#)
}

const NUMBERING: &str = r#"<w:numbering>
    <w:abstractNum w:abstractNumId="0"><w:styleLink w:val="Legal"/>
     <w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="%1."/></w:lvl>
     <w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="decimalZero"/><w:pStyle w:val="Titre2"/>
      <w:isLgl/><w:lvlText w:val="%1.%2"/></w:lvl>
     <w:lvl w:ilvl="2"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlRestart w:val="0"/>
      <w:lvlText w:val="%3)"/></w:lvl></w:abstractNum>
    <w:abstractNum w:abstractNumId="1"><w:numStyleLink w:val="Legal"/></w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
    <w:num w:numId="2"><w:abstractNumId w:val="1"/></w:num>
    <w:num w:numId="3"><w:abstractNumId w:val="0"/>
     <w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>
     <w:lvlOverride w:ilvl="1"><w:lvl w:ilvl="1"><w:numFmt w:val="bullet"/><w:lvlText w:val="&#xF0FE;"/>
      <w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr></w:lvl></w:lvlOverride></w:num></w:numbering>"#;
const STYLES: &str = r#"<w:styles>
    <w:style w:type="paragraph" w:styleId="Titre2"><w:name w:val="heading 2"/>
     <w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
    <w:style w:type="paragraph" w:styleId="Mine"><w:basedOn w:val="Titre2"/></w:style>
    <w:style w:type="paragraph" w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style></w:styles>"#;

fn numbered() -> String {
    let style = |id| format!(r#"<w:pStyle w:val="{id}"/>"#);
    [
        paragraph(&list(1, 0), "first"),
        paragraph(&style("Titre2"), "by style"),
        paragraph(&list(1, 2), "letter"),
        paragraph(&(list(1, 0) + "<w:rPr><w:del/></w:rPr>"), ""),
        paragraph(&list(2, 0), "by list style"),
        paragraph(&style("Mine"), "by parent style"),
        paragraph(&(style("Mine") + &list(0, 0)), "turned off"),
        paragraph(&list(1, 2), "no restart"),
        paragraph(&list(3, 0), "override"),
        paragraph(&list(3, 1), "ticked"),
        paragraph(&(list(3, 0) + "<w:rPr><w:vanish/></w:rPr>"), ""),
        paragraph(&list(3, 0), ""),
        paragraph(&style("Loop"), "plain"),
    ]
    .concat()
}

#[test]
fn numbers_follow_styles_overrides_and_restarts() {
    let expected = "I. first\n## 1.01 by style\n    a) letter\nII. by list style\n\
        ## 2.01 by parent style\n## turned off\n    b) no restart\nIX. override\n  ☑ ticked\nXI.\nplain\n";
    assert_eq!(read(&numbered(), &[("numbering", NUMBERING), ("styles", STYLES)]), expected);
}

#[test]
fn tracked_changes_count_as_accepted_and_hidden_text_is_marked() {
    let body = [
        paragraph("<w:rPr><w:del/></w:rPr>", "Pay "),
        format!("<w:p><w:del>{}</w:del><w:ins>{}</w:ins>", run("40"), run("30")),
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>or 25</w:t></w:r></w:p>".into(),
        format!("<w:p><w:moveFrom>{}</w:moveFrom></w:p>", run("moved")),
        paragraph(r#"<w:framePr w:dropCap="drop"/>"#, "T"),
        paragraph("", "he end"),
    ];
    assert_eq!(read(&body.concat(), &[]), "Pay 30[Hidden: or 25]\nThe end\n");
}

fn field(data: &str, code: &str, result: &str) -> String {
    let mark =
        |kind, data| format!(r#"<w:r><w:fldChar w:fldCharType="{kind}">{data}</w:fldChar></w:r>"#);
    let code = if code.starts_with('<') {
        code.into()
    } else {
        format!("<w:r><w:instrText>{code}</w:instrText></w:r>")
    };
    let result =
        if result.is_empty() { String::new() } else { mark("separate", "") + &run(result) };
    [mark("begin", data), code, result, mark("end", "")].concat()
}

#[test]
fn fields_give_what_word_draws() {
    let choices = r#"<w:ffData><w:ddList><w:result w:val="1"/>
        <w:listEntry w:val="Post"/><w:listEntry w:val="Courier"/></w:ddList></w:ffData>"#;
    let fields = [
        field("", &field("", "MERGEFIELD Sex", "F"), "Madam"),
        field("<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>", "FORMCHECKBOX", ""),
        field(choices, "FORMDROPDOWN", ""),
        field("", r#"SYMBOL 109 \f "Symbol" \s 10"#, ""),
        field("", r"EQ \f(3,4)", ""),
        field("", "MACROBUTTON NoMacro Click here", ""),
        field("", "XE \"index\"", ""),
    ];
    let body = format!("<w:p>{}</w:p>", fields.join(&run(";")));
    assert_eq!(read(&body, &[]), "Madam;☒;Courier;μ; 3/4;Click here;\n");
}

#[test]
fn a_table_in_a_cell_keeps_its_columns() {
    let table = |rows: &[&[&str]]| {
        let row =
            |cells: &&[&str]| format!("<w:tr><w:tc>{}</w:tc></w:tr>", cells.join("</w:tc><w:tc>"));
        format!("<w:tbl>{}</w:tbl>", String::from_iter(rows.iter().map(row)))
    };
    let [a, b, c] = &["a", "b", "c"].map(|text| paragraph("", text));
    let body = table(&[&[a, &table(&[&[a, b, c], &[a, "", c]]), c], &[b, &table(&[&[a], &[b]])]]);
    let expected = "| a | [Table below] | c |\n| a | b | c |\n| a | | c |\n| b | a b |\n";
    assert_eq!(read(&body, &[]), expected);
}

#[test]
fn what_is_embedded_is_read_or_marked_in_place() {
    let object = |program, id| {
        format!(
            r#"<w:p><w:r><w:object><o:OLEObject ProgID="{program}" r:id="{id}"/></w:object></w:r></w:p>"#
        )
    };
    let chart = r#"<w:p><w:r><w:drawing><a:graphicData><c:chart r:id="gone"/></a:graphicData></w:drawing></w:r></w:p>"#;
    let body = [
        object("Excel.Sheet.8", "oleObject"),
        object("Equation.3", "gone"),
        object("Visio", "gone"),
    ];
    let bytes = docx(
        &(body.concat() + chart + &paragraph("", "End")),
        &[("oleObject", &fixture("stock.xls"))],
    );
    let expected = "[Embedded object Excel.Sheet.8]\n[Sheet Stock]\n| Item | Price |\n| Théière | 38.5 |\n\
        [End of the embedded object]\n[Equation: not readable]\n\
        [Embedded object Visio: not stored in this file]\n[A chart is damaged: its data is missing]\nEnd";
    let text = text("a.docx", bytes).unwrap();
    assert_eq!(Vec::from_iter(text.lines().filter(|line| !line.is_empty())).join("\n"), expected);
}

#[test]
fn a_document_that_includes_itself_ends() {
    let body = r#"<w:altChunk r:id="aFChunk"/>"#;
    let nested = (0..6).fold(b"deep".to_vec(), |inner, _| docx(body, &[("aFChunk", &inner)]));
    assert!(text("a.docx", nested).unwrap().contains("nested in more than 3 other files"));
}

#[test]
fn a_section_comes_with_its_own_notes() {
    for name in ["contract.docx", "contract.odt"] {
        let section =
            |title: &str| selected(name, fixture(name), Selection::Section(title.into())).unwrap();
        let limits = section("time limits");
        assert!(
            limits.starts_with("## 4.1 Time limits\n") && !limits.contains("Storage"),
            "{limits}"
        );
        assert!(
            limits.contains("[^1]: Holidays do not count.") && !limits.contains("Draft"),
            "{limits}"
        );
        assert_eq!(section("4.1"), limits);
        assert!(!section("Article 5").contains("Holidays"));
    }
}

#[test]
fn no_mutation_panics() {
    let body = numbered() + "<w:p>" + &field("", r#"SYMBOL 109 \f "Symbol""#, "") + "</w:p>";
    let parts = [("numbering", NUMBERING.as_bytes()), ("styles", STYLES.as_bytes())];
    survives_mutation("a.docx", &docx(&body, &parts));
    for name in ["contract.docx", "formulas.docx", "smartart.docx", "alt-chunk.docx", "symbol.docx"]
    {
        survives_mutation(name, &fixture(name));
    }
}
