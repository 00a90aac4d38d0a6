use crate::extract::Selection;
use crate::extract::testing::*;

/// The same text, saved by LibreOffice in both formats.
const HANDBOOKS: [&str; 2] = ["handbook.doc", "handbook.rtf"];

#[test]
fn numbers_tables_notes_and_changes_read_as_they_are_shown() {
    for name in HANDBOOKS {
        let text = text(name, fixture(name)).unwrap();
        for expected in [
            "# Article 4. Returns\n\n(a) Keep the receipt.[^1]\n(b) Sale goods are excluded.\n  \
             i. Unless broken.\n  ii. Unless late.\n(c) Write to the shop.[^c1]\n",
            "10^3 litres of H₂O on 2 m². Чайник, τσαγιέρα.",
            "| Service | | Days | Price |\n| Europe | Standard, left with a neighbour if nobody is \
             in | 5 | 9 |\n| | Express | | 19 |\n\n# Article 5. Refunds\n",
            "Delivery is free.\n\nPrices exclude tax.\n\nNow ~~45~~ 38 euros.\n\n[^1]: A copy will \
             do.\n\n[^c1]: Comment by Editor: Add the address.\n\nHeader:\nShop handbook\n",
        ] {
            assert!(text.contains(expected), "{expected:?} is not in {name}: {text}");
        }
    }
    for name in ["terms.doc", "terms.rtf"] {
        let expected = "Délai de retour : 14 jours.\n\n| Frais | 4,90 € |\n";
        assert_eq!(text(name, fixture(name)).unwrap(), expected);
    }
}

#[test]
fn a_section_comes_with_its_own_notes() {
    for name in HANDBOOKS {
        let select = |what| selected(name, fixture(name), what).unwrap();
        let outline = "# Article 4. Returns\n## Carriers\n# Article 5. Refunds\n## Care\n";
        assert_eq!(select(Selection::Outline), outline);
        let [returns, care] =
            ["Returns", "Care"].map(|title| select(Selection::Section(title.into())));
        assert!(returns.contains("A copy will do") && !returns.contains("Refund"), "{returns}");
        assert!(care.contains("teapot") && !care.contains("A copy will do"), "{care}");
    }
}

#[test]
fn a_password_is_named() {
    assert!(text("a.doc", fixture("encrypted.doc")).unwrap_err().starts_with("a.doc is encrypted"));
}

#[test]
fn word_95_gives_its_bare_text() {
    let words = b"D\xE9lai d\xE9j\xE0 pass\xE9 \x13PAGE\x142\x15\rFrais\x074,90\x07\x07";
    let mut main = vec![0; 0x300];
    main[..4].copy_from_slice(b"\xDC\xA5\x68\0");
    main[0x18..0x20].copy_from_slice(&[0, 3, 0, 0, words.len() as u8, 3, 0, 0]);
    main.extend(words);
    let text = text("a.doc", compound(&[(super::STREAM, main)])).unwrap();
    assert!(text.starts_with("Délai déjà passé 2\n\nFrais\t4,90\n\n[Saved by Word 95"), "{text}");
}

#[test]
fn no_mutation_panics() {
    HANDBOOKS.iter().for_each(|name| survives_mutation(name, &fixture(name)));
}
