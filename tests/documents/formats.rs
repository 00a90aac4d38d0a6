//! What each format reads as.

use super::*;

const CONDITIONS: &str = "\
# Conditions générales

Prix : 5 €, déjà payé. L’œuvre est « officielle » & définitive.

- Chêne
  - massif
- Hêtre

## Tarifs

| Produit | Remise | Prix |
| Théière en grès | | 38,00 € |
| Total | | 38,00 € |

## Retours

Le remboursement est versé sous trente jours.";

fn text_of(name: &str) -> String {
    read(&mut Server::start(&[&fixture("")]), name).ok()
}

#[test]
fn one_text_reads_alike_as_docx_odt_and_html() {
    for name in ["conditions.docx", "conditions.odt", "conditions.html"] {
        let text = text_of(name);
        assert!(text.starts_with(CONDITIONS), "{name}:\n{text}");
        assert_has(
            &text,
            &["Hors jours fériés.", "10^3 colis", "Привет, κόσμε, Łódź.", "inventée"],
        );
        // A tracked deletion.
        assert_lacks(&text, &["soixante"]);
    }
}

#[test]
fn a_pdf_keeps_its_pages_cells_columns_and_scripts() {
    assert_has(
        text_of("conditions.pdf"),
        &[
            "[Page 1 of 3]\nConditions générales\nPrix : 5 €, déjà payé. L’œuvre est « officielle »",
            "[Page 2 of 3]\nTarifs\nProduit\tRemise\tPrix\nThéière en grès\t\t38,00 €\n",
            "[Page 3 of 3]\nRetours\nLe remboursement est versé sous trente jours.",
            "10^3 colis.\nПривет, κόσμε, Łódź.\nשלום עולם\n",
            "Gauche un\nGauche deux\nDroite un\nDroite deux\n",
        ],
    );
}

#[test]
fn a_pdf_that_opens_without_its_password_is_read() {
    assert_eq!(text_of("restricted.pdf"), text_of("conditions.pdf"));
}

#[test]
fn fonts_that_are_not_embedded_and_form_fields_are_read() {
    let line = "Illisible ? Minimum déjà payé : 5 €\n";
    let expected = ["[Page 1 of 1]\n", line, line, "返品は三十日以内です。\nVille: Orléans\n"];
    assert_eq!(text_of("reportlab.pdf"), expected.concat());
}

#[test]
fn sheets_give_dates_percentages_postcodes_and_results() {
    let expected = "\
[Sheet Été]
| Produit | Date | Heure | Code postal | Remise | Prix |
| Théière | 2026-02-01 | 09:30:00 | 01200 | 7% | 0.1 |
| Étagère \\| murale | | | | | 0.2 |
| Total | | | | | 0.3 |

[Sheet Hiver]
| Plaid en laine | 64 | 64 |";
    assert_eq!(text_of("ventes.xlsx").trim_end(), expected);
    // OpenDocument saves each cell as it is shown.
    let shown = expected.replace("2026-02-01 | 09:30:00", "01/02/2026 | 09:30");
    assert_eq!(text_of("ventes.ods").trim_end(), shown);
}

#[test]
fn slides_come_in_order() {
    for name in ["bilan.pptx", "bilan.odp"] {
        let expected =
            "[Slide 1]\nBilan de l’année\n\nLes ventes ont doublé.\n\n[Slide 2]\nPrévisions";
        assert_eq!(text_of(name).trim_end(), expected, "{name}");
    }
}

#[test]
fn html_gives_what_a_browser_shows_however_loose_its_tags() {
    let html = "<TITLE>Caf&eacute;</TITLE><style>p { x: y }</style>\
        <script>if (a < b) write('<p>caché</p>')</script><!-- note -->\
        <p>un\n   <b>mo</b>t<br>deux <img alt=logo> <del>40</del> 30&nbsp;&#8364;\
        <ol start=3><li>trois<li>quatre</ol><pre>a\n  b</pre>\
        <table><tr><td>x<td><table><tr><td>y<td>z</table><tr><td>fin";
    let expected = "Café\n\nun mot\ndeux [logo] ~~40~~ 30\u{A0}€\n\n3. trois\n4. quatre\n\n\
        a\n  b\n\n| x | y z |\n| fin |\n";
    assert_eq!(read_bytes("page.htm", html).ok(), expected);
}

#[test]
fn text_reads_and_matches_alike_in_every_encoding_and_line_end() {
    let text = "produit;prix\nthéière;5 €, déjà payé\n";
    let windows = text.replace('\n', "\r\n");
    let utf_16 = format!("\u{FEFF}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let scratch = Scratch::new();
    let saved: [(&str, Vec<u8>); 5] = [
        ("bom.md", format!("\u{FEFF}{text}").into()),
        ("excel.CSV", encoding_rs::WINDOWS_1252.encode(&windows).0.into()),
        ("mac.txt", text.replace('\n', "\r").into()),
        ("padded.csv", text.replace('\n', "\0\n").into()),
        ("unicode.txt", utf_16),
    ];
    let mut server = Server::start(&[&scratch.root]);
    for (name, bytes) in saved {
        scratch.write(name, bytes);
        assert_eq!(read(&mut server, name).ok(), text, "{name}");
    }
    assert_has(search(&mut server, "THEIERE"), &["Found 5 passages in 5 documents"]);
}

#[test]
fn contents_count_for_more_than_the_extension() {
    let docx = std::fs::read(fixture("conditions.docx")).unwrap();
    assert!(read_bytes("renamed.pdf", docx).ok().starts_with(CONDITIONS));
    assert_eq!(read_bytes("export.xls", "<table><tr><td>a<td>b").ok(), "| a | b |\n");
    assert_eq!(read_bytes("LISEZMOI", "à lire").ok(), "à lire");
    assert_has(read_bytes("vide.md", "").ok(), &["vide.md holds no text"]);
}
