use crate::extract::Selection;
use crate::extract::testing::*;

fn xlsx(settings: &str, rows: &str, parts: &[(&str, &[u8])]) -> Vec<u8> {
    let workbook = format!(
        r#"<workbook><sheets><sheet name="S" r:id="worksheet"/></sheets>{settings}</workbook>"#
    );
    let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    office("xl/workbook.xml", &workbook, &[&[("worksheet", sheet.as_bytes())], parts].concat())
}

fn rows(bytes: Vec<u8>) -> String {
    text("a.xlsx", bytes).unwrap().replace("[Sheet S]\n", "").trim_end().into()
}

#[test]
fn a_formula_shows_itself_only_if_it_has_no_result() {
    let cells = r#"<row><c><f t="shared" si="0">B1*$C$1</f></c><c t="str"><f>""</f><v/></c><c><f>1-1</f><v>0</v></c></row>
        <row><c><f t="shared" si="0"/></c></row>"#;
    assert_eq!(rows(xlsx("", cells, &[])), "| =B1*$C$1 | | 0 |\n| =B2*$C$1 |");
    let uncalculated = xlsx(r#"<calcPr calcId="124519" fullCalcOnLoad="1"/>"#, cells, &[]);
    assert_eq!(rows(uncalculated), "| =B1*$C$1 | | =1-1 |\n| =B2*$C$1 |");
}

#[test]
fn cells_read_as_their_fonts_and_date_system_show_them() {
    let styles = br#"<styleSheet><fonts><font/><font><name val="Wingdings"/></font><font><strike/></font></fonts>
        <cellStyleXfs><xf numFmtId="9"/></cellStyleXfs>
        <cellXfs><xf/><xf fontId="1"/><xf fontId="2"/><xf numFmtId="14"/></cellXfs></styleSheet>"#;
    let strings = "<sst><si><t>ü</t></si><si><t>a_x000D_\nb_x005F_x0041_</t><rPh><t>エー</t></rPh></si></sst>";
    let cells = r#"<row><c s="1" t="s"><v>0</v></c><c s="2"><v>40</v></c><c s="3"><v>1</v></c>
        <c r="E1" t="s"><v>1</v></c></row>"#;
    let parts = [("styles", &styles[..]), ("sharedStrings", strings.as_bytes())];
    let expected = "| ✓ | ~~40~~ | 1904-01-02 | | a b_x0041_ |";
    assert_eq!(rows(xlsx(r#"<workbookPr date1904="1"/>"#, cells, &parts)), expected);
}

#[test]
fn a_thread_of_comments_comes_once() {
    let link = |kind| format!(r#"<Relationship Id="{kind}" Type="/{kind}" Target="{kind}"/>"#);
    let people = br#"<personList><person id="1" displayName="Sales"/></personList>"#;
    let mut parts = unzip(&xlsx("", "", &[("person", people)])).unwrap();
    let thread = r#"<all><c ref="A1" personId="1"><text>Why?</text></c><c ref="A1" parentId="0"><text>Tax.</text></c></all>"#;
    let notes = r#"<comments><commentList><comment ref="A1"><text><t>[Threaded] Why?</t></text></comment></commentList></comments>"#;
    let links = format!("<all>{}{}</all>", link("comments"), link("threadedComment"));
    let more = [
        ("xl/_rels/worksheet.rels", &*links),
        ("xl/threadedComment", thread),
        ("xl/comments", notes),
    ];
    parts.extend(more.map(|(name, xml)| (name.into(), xml.into())));
    assert_eq!(rows(zip(&parts)), "Comment on A1 by Sales: Why?\n\nReply on A1: Tax.");
}

fn xlsb() -> Vec<u8> {
    let record = |kind: u16, fields: &[&[u8]]| {
        let (data, [low, high]) = (fields.concat(), [kind as u8 & 0x7F, (kind >> 7) as u8]);
        let start = if high == 0 { vec![low] } else { vec![low | 0x80, high] };
        [start, vec![data.len() as u8], data].concat()
    };
    let string = |text: &str| {
        let length = (text.encode_utf16().count() as u32).to_le_bytes();
        Vec::from_iter(length.into_iter().chain(text.encode_utf16().flat_map(u16::to_le_bytes)))
    };
    let cell = |kind, column: u8, style: u8, value: &[u8]| {
        record(kind, &[&[column, 0, 0, 0, style, 0, 0, 0], value])
    };
    let style = |format: u8| record(47, &[&[0, 0, format, 0], &[0; 12]]);
    let styles = [
        record(44, &[&[200, 0], &string("00000")]),
        style(14),
        record(617, &[]),
        style(0),
        style(9),
        style(200),
    ];
    let sheet = [
        record(0, &[&[0; 17]]),
        cell(9, 0, 1, &0.07_f64.to_le_bytes()),
        cell(2, 2, 2, &(1200_u32 << 2 | 2).to_le_bytes()),
        record(17, &[&[0; 4], &string("next")]),
        cell(11, 4, 0, &[0x2A]),
    ];
    let workbook = record(156, &[&[0; 8], &string("worksheet"), &string("S")]);
    office(
        "xl/workbook.bin",
        workbook,
        &[("styles", &styles.concat()), ("worksheet", &sheet.concat())],
    )
}

#[test]
fn a_binary_workbook_has_formats_and_results() {
    assert_eq!(rows(xlsb()), "| 7% | | 01200 | next | #N/A |");
}

const XML_2003: &str = r#"<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">
    <Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles>
    <Worksheet ss:Name="S"><Table><Row><Cell ss:MergeAcross="1"><Data ss:Type="String">Tax</Data></Cell>
    <Cell ss:StyleID="p"><Data ss:Type="Number">0.2</Data></Cell>
    <Cell ss:Index="5"><Data ss:Type="DateTime">2026-02-01T00:00:00.000</Data></Cell></Row></Table></Worksheet></Workbook>"#;

#[test]
fn xml_under_the_name_xls_is_a_workbook() {
    assert_eq!(text("a.xls", XML_2003).unwrap(), "[Sheet S]\n| Tax | | 20% | | 2026-02-01 |\n\n");
}

#[test]
fn long_texts_are_whole_in_every_format() {
    let expected = format!(
        "[Sheet Notes] (hidden)\n| {} |\n| {} end |\n\n",
        "é".repeat(9000),
        "語".repeat(5000)
    );
    for name in ["prices.xlsx", "prices.xls", "prices.ods"] {
        let sheet = selected(name, fixture(name), Selection::Sheet("notes".into()));
        assert!(sheet.as_ref() == Ok(&expected), "{name}");
    }
}

#[test]
fn no_mutation_panics() {
    survives_mutation("a.xlsb", &xlsb());
    survives_mutation("a.xls", XML_2003.as_bytes());
    for name in
        ["prices.xlsx", "prices.xls", "stock.xls", "stock.xlsb", "formula-without-result.xlsx"]
    {
        survives_mutation(name, &fixture(name));
    }
}
