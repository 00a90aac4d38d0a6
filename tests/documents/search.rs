//! `search_documents`.

use super::*;

/// Each passage's heading without its rank, its cursor, and its first line.
pub fn passages(reply: &str) -> Vec<(&str, &str, &str)> {
    let lines = Vec::from_iter(reply.lines());
    let found = lines.windows(3).filter_map(|lines| {
        let cursor = lines[1].strip_prefix("read_document cursor: ")?;
        Some((lines[0].split_once(". ")?.1, cursor, lines[2].strip_prefix("> ")?))
    });
    found.collect()
}

#[test]
fn every_format_is_searched_whatever_the_case_accents_and_order() {
    let names = ["conditions.docx", "conditions.html", "conditions.odt", "conditions.pdf"];
    let scratch = folder(&names);
    scratch.copy(&fixture("ventes.xlsx"), "ventes.xlsx");
    let mut server = Server::start(&[&scratch.root]);
    for query in
        ["GRES theiere", "l'oeuvre  DÉJÀ", "fe\u{301}rie\u{301}s", "ΚΟΣΜΕ lodz", "\"38,00\""]
    {
        let reply = search(&mut server, query);
        for name in names {
            let is_whole = |heading: &&str| heading.contains(name) && !heading.contains("without");
            assert!(passages(&reply).iter().any(|(h, ..)| is_whole(h)), "{query}, {name}: {reply}");
        }
    }
    assert_has(search(&mut server, "remboursement"), &["conditions.pdf, page 3\n"]);
    assert_has(
        search(&mut server, "plaids"),
        &["ventes.xlsx, sheet Hiver\n", "> | Plaid en laine"],
    );
    assert_eq!(search(&mut server, "page"), "Found 0 passages in 5 documents searched.");
}

#[test]
fn a_phrase_beats_all_words_which_beat_a_rare_word_which_beats_a_common_one() {
    let scratch = Scratch::new();
    scratch.write("a.md", "Le délai, le délai, toujours le délai.");
    scratch.write("b.md", "Un autre délai.");
    scratch.write("c.md", "La rétractation.");
    scratch.write("d.md", "La rétractation a son délai.");
    scratch.write("e.md", "Délai : rétractation.");
    let reply = search(&mut Server::start(&[&scratch.root]), "delai retractation");
    let order = passages(&reply).into_iter().map(|(heading, ..)| &heading[scratch.root.len()..]);
    let lacking = " (without: retractation)";
    assert_eq!(
        Vec::from_iter(order),
        [
            "/e.md",
            "/d.md",
            "/c.md (without: delai)",
            &format!("/a.md{lacking}"),
            &format!("/b.md{lacking}")
        ]
    );
}

#[test]
fn a_passage_s_cursor_reads_from_that_passage() {
    let scratch = folder(&["conditions.pdf", "conditions.docx", "conditions.odt", "ventes.xlsx"]);
    let filler = "Rien à signaler ici.\r\n\r\n".repeat(20_000);
    let long = format!("{filler}# Retours\r\nUn plaid sous trente jours.\r\n{filler}");
    scratch.write("long.md", encoding_rs::WINDOWS_1252.encode(&long).0);
    let mut server = Server::start(&[&scratch.root]);
    let reply = search(&mut server, "trente plaid");
    assert_eq!(passages(&reply).len(), 5, "{reply}");
    for (heading, cursor, first_line) in passages(&reply) {
        let path = heading.split([',', ' ']).next().unwrap();
        let text = server.call("read_document", json!({ "path": path, "cursor": cursor })).ok();
        assert!(text.starts_with(first_line), "{heading}: {text}");
        let start = String::from_iter(text.chars().take(700));
        assert!(start.contains("trente") || start.contains("Plaid"), "{heading}: {start}");
    }
}

#[test]
fn weaker_passages_follow_by_cursor_each_once() {
    let scratch = Scratch::new();
    let paths = Vec::from_iter((10..35).map(|n| scratch.write(&format!("{n}.txt"), "aiguille")));
    let mut server = Server::start(&[&scratch.root]);
    let parts = every_part(&mut server, "search_documents", json!({ "query": "aiguille" }));
    assert_eq!(Vec::from_iter(parts.iter().map(|part| passages(part).len())), [10, 10, 5]);
    let all = parts.join("\n");
    assert_eq!(Vec::from_iter(passages(&all).into_iter().map(|(heading, ..)| heading)), paths);
}

#[test]
fn a_search_that_runs_short_of_time_goes_on_where_it_stopped() {
    let scratch = Scratch::new();
    let filler = "Été déjà passé, à côté des forêts.\n".repeat(150_000);
    let text = scratch.write("texte", format!("{filler}aiguille\n{filler}"));
    let mut server = Server::start(&[&scratch.root, "--timeout", "1s", "--max-memory", "16MiB"]);
    // Twice as much each time, until it is too much for one call on this machine.
    let mut copies = 0;
    while !search(&mut server, "absent").contains("Time ran short") {
        assert!(copies < 1000, "time never ran short");
        for copy in copies..=2 * copies {
            std::fs::hard_link(&text, scratch.path(&format!("{copy}.txt"))).unwrap();
        }
        copies = 2 * copies + 1;
    }
    let parts = every_part(&mut server, "search_documents", json!({ "query": "aiguille" }));
    // A part that only goes on to weaker passages repeats the count of the one before.
    let firsts = parts.iter().filter(|part| part.contains("\n1. "));
    let counts = firsts.map(|part| part.split(' ').nth(1).unwrap().parse::<usize>().unwrap());
    assert_eq!(counts.sum::<usize>(), copies);
}

#[test]
fn a_query_without_words_is_an_error() {
    let scratch = Scratch::new();
    let reply =
        Server::start(&[&scratch.root]).call("search_documents", json!({ "query": " ?! " }));
    assert_has(reply.error(), &["`query` needs at least one word"]);
}

#[test]
fn words_are_found_in_other_forms_sentences_by_their_words_and_phrases_only_whole() {
    let scratch = Scratch::new();
    scratch.write("en.txt", "Delivery is free. An order can be cancelled until it is packed.");
    scratch.write("fr.txt", "Les articles soldés ne sont pas remboursés.");
    scratch.write("zh.txt", "商品到货后七天内可以申请退货。");
    scratch.write("ja.txt", "返品の送料はお客様のご負担となります。");
    for flags in [&[][..], &["--no-store"]] {
        let mut server = Server::start(&[&[&*scratch.root], flags].concat());
        for (query, expected) in [
            ("deliveries", &["/en.txt"][..]),
            ("cancelling", &["/en.txt"]),
            ("rembourser", &["/fr.txt"]),
            ("退货需要几天内申请", &["/zh.txt"]),
            ("返品するときの送料は誰が負担しますか", &["/ja.txt"]),
            ("\"free delivery\"", &[]),
            ("“DELIVERY is free” order", &["/en.txt"]),
            ("\"申请退货\"", &["/zh.txt"]),
            ("\"退货申请\"", &[]),
            ("free OR NOT (x) NEAR* ^ ' ; --", &["/en.txt"]),
        ] {
            let reply = search(&mut server, query);
            let names = passages(&reply)
                .into_iter()
                .map(|(heading, ..)| &heading[scratch.root.len()..][..7]);
            assert_eq!(Vec::from_iter(names), expected, "{query}: {reply}");
        }
    }
}

#[test]
fn repeats_brevity_names_and_titles_count() {
    let filler = "Nothing else is said of it here. ".repeat(6);
    let (once, long) =
        (format!("A warranty applies. {filler}"), format!("A warranty applies. {filler}{filler}"));
    let heading = |title: &str| format!("# {title}\n{filler}{filler}\n\n# Other\n{once}");
    for (worse, name, better) in [
        (once.clone(), "z.md", format!("A warranty warranty. {filler}")),
        (long, "z.md", once.clone()),
        (once.clone(), "warranty.md", once.clone()),
        (heading("Shipping"), "z.md", heading("Warranty")),
    ] {
        let scratch = Scratch::new();
        let (worse, better) = (scratch.write("a.md", worse), scratch.write(name, better));
        let reply = search(&mut Server::start(&[&scratch.root]), "warranty");
        let mut order = Vec::from_iter(passages(&reply).into_iter().map(|(path, ..)| path));
        order.dedup();
        assert_eq!(order, [better, worse], "{reply}");
    }
}
