//! Random trees, texts, tables and page sizes. What each tool must give is worked out from them.

use super::*;
use fastrand::Rng;
use std::collections::BTreeMap;

const SEEDS: std::ops::Range<u64> = 0..12;
const LETTERS: [&str; 12] = ["a", "b", "Z", "0", "-", "_", "é", "語", "😀", "\"", "\\", "x y"];

fn word(random: &mut Rng, max_letters: usize) -> String {
    (0..random.usize(1..=max_letters)).map(|_| LETTERS[random.usize(..LETTERS.len())]).collect()
}

fn page_size(random: &mut Rng, seed: u64) -> usize {
    match seed % 4 {
        0 => 1000,
        1 => random.usize(1000..2000),
        2 => random.usize(2000..8000),
        _ => random.usize(8000..40_000),
    }
}

/// Short lines, of which some hold "needle", and now and then one that is longer than a small page.
fn text(random: &mut Rng) -> String {
    let max_lines = [1, 5, 60][random.usize(..3)];
    let lines = (0..random.usize(1..=max_lines)).map(|_| match random.u8(..40) {
        0 => word(random, 1500) + "\t\n",
        1..12 => format!("{} needle {}\n", word(random, 20), word(random, 20)),
        _ => word(random, 40) + "\n",
    });
    format!("é{}", String::from_iter(lines))
}

/// Each entry's names from the root, with a file's text. Their order is that of a walk.
type Tree = BTreeMap<Vec<String>, Option<String>>;

fn tree(random: &mut Rng, scratch: &Scratch) -> Tree {
    let (mut tree, mut directories) = (Tree::new(), vec![Vec::new()]);
    for number in 0..random.usize(40..120) {
        let parent = [0, directories.len() - 1, random.usize(..directories.len())];
        let mut names = directories[parent[random.usize(..3)]].clone();
        if random.u8(..4) == 0 && names.len() < 8 {
            names.push(format!("{}{number}", legal(&word(random, 8))));
            scratch.mkdir(&names.join("/"));
            directories.push(names.clone());
            tree.insert(names, None);
        } else {
            names.push(format!("{}{number}.txt", legal(&word(random, 12))));
            let text = text(random);
            scratch.write(&names.join("/"), &text);
            tree.insert(names, Some(text));
        }
    }
    tree
}

#[test]
fn paging_through_files_and_documents_gives_everything_once() {
    for seed in SEEDS {
        println!("seed {seed}");
        let (mut random, scratch) = (Rng::with_seed(seed), Scratch::new());
        let tree = tree(&mut random, &scratch);
        let mut pager = Pager::start(page_size(&mut random, seed), &[&scratch.root]);
        let files =
            Vec::from_iter(tree.iter().filter_map(|(names, text)| {
                Some((scratch.path(&names.join("/")), text.as_deref()?))
            }));
        check_listings(&mut pager, &scratch, &tree);
        check_searches(&mut pager, &files);
        check_reads(&mut pager, &files);
    }
}

fn check_listings(pager: &mut Pager, scratch: &Scratch, tree: &Tree) {
    let here = json!({ "path": "." });
    let relative = Vec::from_iter(tree.keys().map(|names| names.join("/")));
    assert_eq!(pager.tree(here.clone()), relative);
    let all = pager.rows("search_files", json!({ "path": ".", "pattern": "*" }), "");
    assert_eq!(all, Vec::from_iter(relative.iter().map(|path| scratch.path(path))));

    let top = tree.iter().filter(|(names, _)| names.len() == 1);
    let label = |text: &Option<String>| if text.is_some() { "[FILE]" } else { "[DIR]" };
    let top = Vec::from_iter(top.map(|(names, text)| format!("{} {}", label(text), names[0])));
    assert_eq!(pager.rows("list_directory", here, ""), top);
    for order in ["name", "size"] {
        let rows =
            pager.rows("list_directory_with_sizes", json!({ "path": ".", "sortBy": order }), "[");
        assert_eq!(rows.len(), top.len());
        for entry in &top {
            assert!(rows.iter().any(|row| row.starts_with(&format!("{entry} "))), "{entry}");
        }
    }
}

fn check_searches(pager: &mut Pager, files: &[(String, &str)]) {
    let (mut lines, mut paths, mut counts) = (Vec::new(), Vec::new(), Vec::new());
    for (path, text) in files {
        let matching = (1..).zip(text.lines()).filter(|(_, line)| line.contains("needle"));
        let rows = Vec::from_iter(matching.map(|(at, line)| format!("{path}:{at}:{line}")));
        if !rows.is_empty() {
            paths.push(path.clone());
            counts.push(format!("{path}:{}", rows.len()));
        }
        lines.extend(rows);
    }
    for (output, expected) in [("lines", &lines), ("files", &paths), ("counts", &counts)] {
        let rows = pager.rows("search_text", json!({ "query": "needle", "output": output }), "");
        assert_eq!(&rows, expected, "{output}");
    }

    let listed = pager.rows("list_documents", json!({}), "");
    let listed = Vec::from_iter(listed.iter().map(|row| row.rsplit_once(" (text").unwrap().0));
    assert_eq!(listed, Vec::from_iter(files.iter().map(|(path, _)| path)));

    // Each page of this search reads all that it covers, so it covers one file.
    let (path, _) = files.iter().max_by_key(|(_, text)| text.matches("needle").count()).unwrap();
    let pages = pager.pages("search_documents", json!({ "query": "needle", "path": path }));
    let total: usize = pages[0].split(' ').nth(1).unwrap().parse().unwrap();
    let text = pages.join("\n");
    let start = format!(". {}", &path[..1]);
    let ranks = text.lines().filter_map(|row| row.split_once(&start)?.0.parse::<usize>().ok());
    assert_eq!(Vec::from_iter(ranks), Vec::from_iter(1..=total));
}

fn check_reads(pager: &mut Pager, files: &[(String, &str)]) {
    let (paths, texts): (Vec<_>, Vec<_>) = files.iter().take(25).cloned().unzip();
    assert_eq!(pager.texts(&paths), texts);
    for (path, text) in paths.iter().zip(texts) {
        for tool in ["read_text_file", "read_document"] {
            assert_eq!(pager.pages(tool, json!({ "path": path })).concat(), text, "{tool}");
        }
        let tail = pager.pages("read_file", json!({ "path": path, "tail": 30 })).concat();
        let lines = Vec::from_iter(text.lines());
        assert_eq!(tail, lines[lines.len().saturating_sub(30)..].join("\n"));
    }
}

#[test]
fn paging_through_a_database_gives_everything_once() {
    for seed in SEEDS {
        println!("seed {seed}");
        let (mut random, scratch) = (Rng::with_seed(seed), Scratch::new());
        let rows = Vec::from_iter((0..random.usize(1..200)).map(|id| (id, word(&mut random, 100))));
        let columns = Vec::from_iter((0..random.usize(1..200)).map(|at| format!("c{at:03}")));
        let tables = Vec::from_iter((0..random.usize(1..300)).map(|at| format!("t{at:03}")));
        let mut sql = format!("begin; create table wide ({});", columns.join(","));
        sql += "create table notes (id integer, body text);";
        sql.extend(
            rows.iter().map(|(id, body)| format!("insert into notes values ({id}, '{body}');")),
        );
        sql.extend(tables.iter().map(|name| format!("create table {name} (n);")));
        let database = scratch.sqlite("a.db", &(sql + "commit"));
        let max_rows = random.usize(5..120).to_string();
        let flags = ["--db", &database, "--max-rows", &max_rows];
        let mut pager = Pager::start(page_size(&mut random, seed), &flags);

        let query = json!({ "query": "select * from notes order by id" });
        assert_eq!(json!(pager.items("read_query", query, "rows")), json!(rows));
        let listed = pager.rows("list_tables", json!({}), "t");
        assert_eq!(Vec::from_iter(listed.iter().map(|row| &row[..4])), tables);
        let found = pager.rows("search_schema", json!({ "pattern": "c" }), "wide.");
        assert_eq!(Vec::from_iter(found.iter().map(|row| &row["wide.".len()..])), columns);
        let described = pager.items("describe_table", json!({ "table_name": "wide" }), "columns");
        assert_eq!(json!(Vec::from_iter(described.iter().map(|one| &one["name"]))), json!(columns));
    }
}
