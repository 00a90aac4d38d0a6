//! The index saves time, and changes no answer.

use super::search::passages;
use super::*;
use std::fs;
use std::time::Duration;

/// Files that are newer than this are read again by each search.
const SETTLING: Duration = Duration::from_millis(30);

fn serve(scratch: &Scratch, flags: &[&str]) -> Server {
    std::thread::sleep(SETTLING);
    Server::start(&[&[&*scratch.root], flags].concat())
}

/// The reply, and the files that the search said it was reading.
fn watched_search(server: &mut Server, query: &str) -> (String, Vec<String>) {
    let params = json!({ "name": "search_documents", "arguments": { "query": query }, "_meta": { "progressToken": 1 } });
    let call = server.send("tools/call", params);
    let reply = server.reply(call).ok();
    let messages = server.take_unclaimed();
    let read = messages
        .iter()
        .filter_map(|message| message["params"]["message"].as_str()?.strip_prefix("Reading "));
    (reply, read.map(String::from).collect())
}

fn prose(random: &mut fastrand::Rng, lines: usize) -> String {
    let words = [
        "retour",
        "retours",
        "retourné",
        "délai",
        "colis",
        "livraison",
        "livrer",
        "105",
        "105kg",
        "退货",
        "申请",
        "de",
    ];
    let mut line = |_| {
        let some = Vec::from_iter(
            (0..random.usize(1..20))
                .map(|_| words[random.usize(..words.len()).min(random.usize(..words.len() + 4))]),
        );
        [
            ["", "", "", "# "][random.usize(..4)],
            &some.join(" "),
            [".\n", "\n", ".\n\n", "-\n"][random.usize(..4)],
        ]
        .concat()
    };
    (0..lines).map(&mut line).collect()
}

#[test]
fn a_search_gives_the_same_with_a_new_index_a_warm_one_a_full_store_and_none() {
    let mut random = fastrand::Rng::with_seed(16);
    let scratch = folder(&["conditions.pdf", "ventes.xlsx", "encrypted.pdf", "part-scanned.pdf"]);
    for name in ["a.md", "colis.md", "sub/b.txt", "sub/retours.txt", "z.md"] {
        scratch.write(name, prose(&mut random, 25));
    }
    scratch.write("filler.md", "Rien à signaler ici.\n\n".repeat(20_000));
    let mut servers =
        [&["--no-store"][..], &["--store-size", "300kB", "--ext", "md,txt,pdf,xlsx"], &[]]
            .map(|flags| serve(&scratch, flags));
    for query in
        ["retour", "livraison delai", "\"colis retour\" de", "105", "申请退货", "theiere", "absent"]
    {
        let [without, full, with] = servers
            .each_mut()
            .map(|server| every_part(server, "search_documents", json!({ "query": query })));
        assert_eq!(with, without, "{query}");
        assert_eq!(full, without, "{query}");
    }
    assert!(watched_search(&mut servers[2], "retour").1.is_empty());
    assert_has(servers[1].stderr(), &["cannot use the index", "--store-size"]);
    assert_lacks(servers[2].stderr(), &["cannot use the index"]);
}

#[test]
fn a_changed_new_deleted_or_hidden_file_is_right_in_the_next_search() {
    let scratch = Scratch::new();
    let [a, b, c] = ["a.md", "b.md", "c.md"].map(|name| scratch.write(name, "aiguille"));
    let found =
        |reply: &str| Vec::from_iter(passages(reply).into_iter().map(|(path, ..)| path.to_owned()));
    let mut server = serve(&scratch, &[]);
    assert_eq!(watched_search(&mut server, "aiguille").1[0], a);
    let (reply, read) = watched_search(&mut serve(&scratch, &[]), "aiguille");
    assert_eq!((found(&reply), read), (vec![a.clone(), b.clone(), c.clone()], vec![]));

    let modified = fs::metadata(&b).unwrap().modified().unwrap();
    fs::write(&b, "anguille").unwrap();
    fs::File::open(&b).unwrap().set_modified(modified).unwrap();
    let (reply, read) = watched_search(&mut server, "aiguille");
    assert_eq!((found(&reply), read), (vec![a.clone(), c.clone()], vec![b.clone()]));
    assert_eq!(found(&search(&mut server, "anguille")), [b]);

    fs::remove_file(a).unwrap();
    let d = scratch.write("sub/d.md", "aiguille");
    assert_eq!(found(&search(&mut server, "aiguille")), [&*c, &d]);
    assert_eq!(
        found(&server.call("search_documents", json!({ "query": "aiguille", "path": "sub" })).ok()),
        [&*d]
    );
    assert_eq!(found(&search(&mut serve(&scratch, &["--hide", "sub"]), "aiguille")), [&*c]);
    fs::rename(scratch.path("sub"), scratch.path(".ssh")).unwrap();
    assert_eq!(found(&search(&mut server, "aiguille")), [c]);
    assert_lacks(server.stderr(), &["cannot use the index"]);
}

#[test]
fn a_first_search_that_runs_short_of_time_goes_on_when_it_is_repeated() {
    let scratch = Scratch::new();
    let filler = "Été déjà passé, à côté des forêts.\n".repeat(60_000);
    let text = format!("{filler}aiguille\n{filler}");
    let mut server = serve(&scratch, &["--timeout", "4s", "--max-memory", "32MiB"]);
    let mut copies = 0;
    // Twice as many new ones each time, until it is too much for one call on this machine.
    loop {
        assert!(copies < 1000, "time never ran short");
        (copies..=2 * copies).for_each(|copy| drop(scratch.write(&format!("{copy}.md"), &text)));
        copies = 2 * copies + 1;
        std::thread::sleep(SETTLING);
        if search(&mut server, "aiguille").contains("Time ran short") {
            break;
        }
    }
    let mut replies = (0..100).map(|_| search(&mut server, "aiguille"));
    let whole = replies.find(|reply| !reply.contains("Time ran short")).unwrap();
    assert_has(&whole, &[&format!("Found {copies} passage"), &format!(" in {copies} document")]);
    assert_lacks(&whole, &["Not searched"]);
    let (path, cursor, first_line) = passages(&whole)[0];
    assert!(
        server
            .call("read_document", json!({ "path": path, "cursor": cursor }))
            .ok()
            .starts_with(first_line)
    );
}

#[test]
fn searches_that_build_the_index_at_once_agree() {
    let mut random = fastrand::Rng::with_seed(17);
    let scratch = Scratch::new();
    (0..40)
        .for_each(|number| drop(scratch.write(&format!("{number}.md"), prose(&mut random, 600))));
    let mut servers = [(); 2].map(|()| serve(&scratch, &["--timeout", "5m"]));
    let calls = [0, 1, 0, 1].map(|which| {
        (which, servers[which].begin("search_documents", json!({ "query": "105kg" })))
    });
    let expected = search(&mut serve(&scratch, &["--no-store", "--timeout", "5m"]), "105kg");
    for (which, call) in calls {
        assert_eq!(servers[which].reply(call).ok(), expected);
        assert_lacks(servers[which].stderr(), &["cannot use the index"]);
    }
    assert_eq!(search(&mut servers[0], "105kg"), expected);
}

#[test]
fn a_file_that_crashes_its_reader_is_named_and_skipped_from_then_on() {
    let scratch = Scratch::new();
    // Within the reader's limits, but not within this much memory.
    let heavy =
        scratch.write("heavy.html", format!("<p title='{}'>aiguille", "x".repeat(20 << 20)));
    scratch.write("z.md", "aiguille");
    let mut server = serve(&scratch, &["--max-memory", "16MiB"]);
    assert_has(
        server.call("search_documents", json!({ "query": "aiguille" })).error(),
        &["memory limit"],
    );
    for _ in 0..2 {
        assert_has(
            search(&mut server, "aiguille"),
            &["Found 1 passage", &format!("{heavy} crashed")],
        );
    }
    assert_has(
        search(&mut serve(&scratch, &["--timeout", "1m"]), "aiguille"),
        &["Found 2 passages"],
    );
    fs::write(heavy, "<p>aiguille").unwrap();
    assert_has(search(&mut server, "aiguille"), &["Found 2 passages"]);
}
