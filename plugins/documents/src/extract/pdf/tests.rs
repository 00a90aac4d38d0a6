use crate::extract::Selection;
use crate::extract::testing::*;

/// One page in 10-point Helvetica. It has no cross-reference table, which the reader rebuilds.
fn page(instructions: &str) -> String {
    format!(
        "%PDF-1.4\n1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj\n\
         2 0 obj <</Type /Pages /Kids [3 0 R]>> endobj\n\
         3 0 obj <</Type /Page /Contents 4 0 R /Resources <</Font <<\n\
         /F <</Subtype /Type1 /BaseFont /Helvetica>> /Shapes <</Subtype /Type0>>\n\
         /Symbol <</BaseFont /Symbol>> >>>>>> endobj\n\
         4 0 obj <<>> stream\n/F 10 Tf {instructions}\nendstream endobj\n\
         trailer <</Root 1 0 R>>\n%%EOF\n"
    )
}

/// Instructions that draw each text at its `x`, and so many lines of 12 points down the page.
fn drawn(texts: &[(u32, u32, &str)]) -> String {
    let each = texts
        .iter()
        .map(|(x, line, text)| format!("BT {x} {} Td ({text}) Tj ET ", 700 - 12 * line));
    each.collect()
}

fn read(instructions: &str) -> String {
    let text = text("a.pdf", page(instructions)).unwrap();
    text.split_once('\n').unwrap().1.trim_end().into()
}

fn fixture_text(name: &str) -> String {
    text(name, fixture(name)).unwrap()
}

#[test]
fn each_way_of_drawing_gives_the_text_as_it_is_read() {
    for (name, expected) in [
        ("table-by-columns.pdf", "Item\tCount\tPrice\nTeapot\t12\t38.00\nCup\t30\t6.50"),
        ("empty-cells.pdf", "Entry\tDebit\tCredit\nRent\t900.00\nRefund\t\t120.00"),
        ("cff-encoding.pdf", "Délai de retour : 14 jours"),
        ("overprinted-bold.pdf", "Total due: 150 euros\n\nFinal notice"),
        ("right-to-left.pdf", "אפשר להחזיר את המוצר תוך 14 ימים מיום הקנייה"),
        ("truetype-encoding.pdf", "Théière\n\nThéière"),
    ] {
        assert_eq!(fixture_text(name), format!("[Page 1 of 1]\n{expected}\n"));
    }
}

#[test]
fn a_word_processors_pages_keep_their_tables_columns_and_scripts() {
    let text = fixture_text("handbook.pdf");
    for expected in [
        "Now ~~45~~ 38 euros.",
        "10^3 litres of H₂O on 2 m². Чайник, τσαγιέρα.",
        "אפשר להחזיר (עם קבלה) תוך 14 ימים.\nيمكن إرجاع السلعة خلال 30 يوما.",
        "Service\t\tDays\tPrice\nEurope\tStandard, left with a neighbour if nobody is in\t5\t9\n\tExpress\t\t19\n",
        "Entry\tDebit\tCredit\nRent of the shop and of the store behind it\t900.00\nRefund\t\t120.00\n",
    ] {
        assert!(text.contains(expected), "{expected:?} is not in {text}");
    }
    let prose =
        "since the clay keeps its taste and gives it back to the next pot. A stain on the outside";
    assert!(Vec::from_iter(text.split_whitespace()).join(" ").contains(prose), "{text}");
}

#[test]
fn a_table_without_borders_is_read_by_rows_in_whatever_order_it_was_drawn() {
    let mut cells = [
        (50, 0, "Entry"),
        (150, 0, "Debit"),
        (250, 0, "Credit"),
        (50, 1, "Rent"),
        (190, 1, "900.00"),
        (50, 2, "Refund"),
        (290, 2, "120.00"),
        (50, 3, "Sale"),
        (295, 3, "38.00"),
    ];
    let expected = "Entry\tDebit\tCredit\nRent\t900.00\nRefund\t\t120.00\nSale\t\t38.00";
    assert_eq!(read(&drawn(&cells)), expected);
    cells.sort_by_key(|(x, line, _)| ((x - 50) / 100, *line));
    assert_eq!(read(&drawn(&cells)), expected);
    // On a later page it has no headings.
    cells.sort_by_key(|(x, line, _)| (*line, *x));
    assert_eq!(read(&drawn(&cells[3..])), expected.split_once('\n').unwrap().1);
}

#[test]
fn the_lines_between_two_borders_are_rows_if_they_are_entries() {
    let borders = "40 650 300 60 re S 140 650 m 140 710 l 240 650 m 240 710 l S ";
    let entries = [
        (50, 0, "Rent"),
        (50, 1, "Refund"),
        (50, 2, "Tea"),
        (150, 0, "900"),
        (150, 2, "4"),
        (250, 1, "120"),
    ];
    assert_eq!(read(&(drawn(&entries) + borders)), "Rent\t900\nRefund\t\t120\nTea\t4");
    let wrapped =
        [(50, 0, "Rent of the shop in"), (50, 1, "March"), (150, 0, "900"), (250, 0, "Paid")];
    assert_eq!(read(&(drawn(&wrapped) + borders)), "Rent of the shop in March\t900\tPaid");
}

#[test]
fn columns_of_prose_stay_apart_in_whatever_order_they_were_drawn() {
    let lines = [
        "A new teapot should be rinsed",
        "with hot water before its first",
        "use, and left to dry with the",
        "lid off for a day or two, since",
        "the clay keeps the taste of soap",
        "and gives it back to the next",
        "pot, which few of our guests",
        "have been known to enjoy.",
    ];
    let mut texts =
        Vec::from_iter((0..).zip(lines).map(|(at, line)| (50 + at / 4 * 200, at % 4, line)));
    assert_eq!(read(&drawn(&texts)).replace("\n\n", "\n"), lines.join("\n"));
    texts.sort_by_key(|(x, line, _)| (*line, *x));
    assert_eq!(read(&drawn(&texts)).replace("\n\n", "\n"), lines.join("\n"));
}

#[test]
fn what_is_drawn_apart_or_twice_joins_its_line_once() {
    for (instructions, expected) in [
        (drawn(&[(50, 0, "Keep"), (97, 0, "lid"), (50, 1, "on"), (77, 0, "the")]), "Keep the lid\non"),
        ("BT [(T) 590 (To) 540 (ol) 210 (ll) 210 (l)] TJ ET".into(), "Toll"),
        ("BT [(T) -250 (E) -250 (A) -700 (P) -250 (O) -250 (T)] TJ ET".into(), "TEA POT"),
        (
            "BT (Add) Tj 22 4 Td /F 7 Tf (3) Tj 0 -7.5 Td (4) Tj 8 3.5 Td /F 10 Tf (litre) Tj ET 22 2.3 4 .4 re f".into(),
            "Add 3/4 litre",
        ),
        ("BT [(to) -400 (do)] TJ ET 9 0 3 .4 re f".into(), "to_do"),
        (drawn(&[(50, 0, "Returns . . . . . . 12")]), "Returns\t12"),
        ("BT /Symbol 10 Tf (\\326) Tj /F 10 Tf (a+b) Tj (c) Tj ET 5 9 17 .4 re f".into(), "√(a+b)c"),
        (r"BT [(d) -110 (\302) 445 (ej) -110 (\301) 445 (a)] TJ ET".into(), "déjà"),
        ("BT (Insured: ) Tj /Shapes 10 Tf <00010002> Tj ET".into(), "Insured: \u{FFFD}"),
        (drawn(&[(50, 0, "Chart")]) + "99 0 0 99 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI", "Chart\n\n[Image]"),
    ] {
        assert_eq!(read(&instructions), expected);
    }
}

#[test]
fn bookmarks_or_else_large_letters_give_the_outline_and_the_sections() {
    let marked = fixture("handbook.pdf");
    let mut unmarked = marked.clone();
    let at = memchr::memmem::rfind(&marked, b"/Outlines ").unwrap();
    unmarked[at + 1] = b'X';
    for bytes in [marked, unmarked] {
        let select = |what| selected("a.pdf", &bytes, what).unwrap();
        let outline =
            select(Selection::Outline).replace("Article 4. ", "").replace("Article 5. ", "");
        assert_eq!(
            outline,
            "[2 pages]\n# Returns (page 1)\n## Carriers (page 1)\n# Refunds (page 2)\n## Care (page 2)\n"
        );
        let section = select(Selection::Section("carriers".into()));
        assert!(section.contains("Carriers\n") && section.contains("Express"), "{section}");
        assert!(!section.contains("receipt") && !section.contains("Refunds"), "{section}");
        assert!(select(Selection::Pages(2, 2)).starts_with("[Page 2 of 2]\n"));
    }
}

#[test]
fn a_pdf_that_needs_a_password_is_encrypted_even_with_a_broken_index() {
    let mut bytes = fixture("encrypted.pdf");
    let at = memchr::memmem::rfind(&bytes, b"startxref").unwrap();
    bytes[at + 10] = b'9';
    assert!(text("a.pdf", bytes).unwrap_err().starts_with("a.pdf is encrypted"));
}

#[test]
fn no_mutation_panics() {
    for name in [
        "table-by-columns.pdf",
        "cff-encoding.pdf",
        "right-to-left.pdf",
        "truetype-encoding.pdf",
        "handbook.pdf",
    ] {
        survives_mutation(name, &fixture(name));
    }
}

/// Mutations seldom get through a page's compression, or keep its instructions valid.
#[test]
fn no_arrangement_loses_or_repeats_a_word() {
    for seed in 0..std::env::var("ENCLOS_SEEDS").map_or(100, |seeds| seeds.parse().unwrap()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut instructions, count) = (String::new(), random.usize(1..60));
        for index in 0..count {
            let (x, y) = (40 * random.u32(..8), 6 * random.u32(..20));
            let word = if random.bool() { format!("{index}.5") } else { format!("w{index}.5") };
            let turn =
                ["1 0 0 1", "1 0 0 1", "1 0 0 1", "0 1 -1 0", ".7 .7 -.7 .7"][random.usize(..5)];
            instructions += &format!("BT {turn} {x} {}.{index:02} Tm ({word}) Tj ET ", 3 * y);
            if random.bool() {
                instructions += &format!(
                    "{} {} {} {} re S ",
                    x as i32 - 3,
                    3 * y,
                    40 * random.u32(..4),
                    18 * random.u32(..4)
                );
            }
        }
        let places = instructions
            .split(" Tm")
            .map(|before| before.rsplit("BT ").next().unwrap().rsplit_once('.'));
        let mut places = Vec::from_iter(places.flatten().map(|(place, _)| place));
        places.sort_unstable();
        let text = read(&instructions);
        // Two words at one place may share letters.
        if places.windows(2).all(|pair| pair[0] != pair[1]) {
            assert_eq!(text.matches(".5").count(), count, "seed {seed}: {text}");
        }
    }
}
