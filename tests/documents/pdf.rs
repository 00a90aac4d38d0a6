//! Ways of drawing text that the fixtures' programs do not use, and pages built to be hard.

use super::*;

/// One page that draws `instructions`. It has no cross-reference table, which the reader rebuilds.
fn page(instructions: &str) -> String {
    let stream = |entries: &str, data: &str| {
        format!("<<{entries} /Length {}>> stream\n{data}\nendstream", data.len())
    };
    let objects = [
        "<</Type /Catalog /Pages 2 0 R>>".into(),
        "<</Type /Pages /Kids [3 0 R] /Count 1>>".into(),
        "<</Type /Page /Contents 4 0 R /Resources <<
            /XObject <</Stamp 5 0 R /Endless 6 0 R>>
            /Font <<
                /Plain <</Subtype /Type1 /BaseFont /Helvetica>>
                /Renamed <</Subtype /Type1 /Encoding <</Differences [1 /fi /eacute]>>>>
                /Shapes <</Subtype /Type0 /Encoding /Identity-H>>
            >>
        >>>>"
            .into(),
        stream("", instructions),
        stream("/Subtype /Form /Matrix [1 0 0 1 0 -12]", "BT (tampon) Tj ET"),
        stream("/Subtype /Form", &"/Endless Do ".repeat(50)),
    ];
    let body = (1..).zip(objects).map(|(number, body)| format!("{number} 0 obj {body} endobj\n"));
    format!("%PDF-1.4\n{}trailer <</Root 1 0 R>>\n%%EOF\n", String::from_iter(body))
}

#[test]
fn letters_become_words_however_they_are_placed() {
    let scratch = Scratch::new();
    let mut server = Server::start(&[&scratch.root]);
    for (instructions, text) in [
        ("[(A) 80 (voir) -300 (lieu)] TJ", "Avoir lieu"),
        ("1.5 Tc (TITRE) Tj", "TITRE"),
        ("12 TL (un) Tj (deux) ' 0 0 (trois) \"", "un\ndeux\ntrois"),
        ("0 1 -1 0 50 50 Tm [(de) -300 (biais)] TJ", "de biais"),
        // As TeX sets accents: a free one, then the letter under it.
        (r"[(d) -110 (\302) 445 (ej) -110 (\301) 445 (a-vu)] TJ", "déjà-vu"),
        (r"/Renamed 10 Tf (d\002\001ni) Tj", "défini"),
        ("/Span <</ActualText <FEFF00E0>>> BDC (xyz) Tj EMC ( lire) Tj", "à lire"),
        ("(page) Tj ET /Stamp Do BT", "page\ntampon"),
    ] {
        scratch.write("a.pdf", page(&format!("BT /Plain 10 Tf {instructions} ET")));
        assert_eq!(read(&mut server, "a.pdf").ok(), format!("[Page 1 of 1]\n{text}\n"));
    }
}

#[test]
fn letters_that_are_only_shapes_are_an_error_and_not_nonsense() {
    let reply = read_bytes("a.pdf", page("BT /Shapes 10 Tf <002400250026> Tj ET"));
    assert_has(reply.error(), &["a.pdf has no readable text", "OCR"]);
}

#[test]
fn deep_nesting_does_not_end_a_search() {
    let scratch = Scratch::new();
    for (name, opening) in [("arrays", "["), ("dictionaries", "<</a"), ("strings", "(")] {
        let nest = opening.repeat(200_000);
        scratch.write(&format!("{name}-drawn.pdf"), page(&nest));
        scratch.write(&format!("{name}.pdf"), page("").replace("/Count 1", &format!("/X {nest}")));
    }
    scratch.write("z.md", "aiguille");
    let mut server = Server::start(&[&scratch.root]);
    let replies = every_part(&mut server, "search_documents", json!({ "query": "aiguille" }));
    assert_has(replies.concat(), &["> aiguille"]);
}

#[test]
fn a_page_that_never_ends_does_not_end_a_search() {
    let scratch = Scratch::new();
    scratch.write("a.pdf", page("/Endless Do"));
    scratch.write("z.md", "aiguille");
    let mut server = Server::start(&[&scratch.root, "--timeout", "2s"]);
    let replies = every_part(&mut server, "search_documents", json!({ "query": "aiguille" }));
    assert_has(replies.concat(), &["a.pdf is too large or complex", "> aiguille"]);
}
