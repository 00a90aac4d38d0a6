//! Real jobs, end to end. Three are also done call by call, for the table in `docs/scripts.md`.

use super::*;

/// What passes through the model: the tools' names and arguments, and the text of their replies.
#[derive(Default)]
struct Traffic {
    calls: usize,
    bytes: usize,
}

struct Model {
    server: Server,
    traffic: Traffic,
    /// The figures must not depend on where temporary folders are.
    mount: String,
}

impl Model {
    fn at(site: &Site, flags: &[&str]) -> Self {
        let server = site.serve(&[&["--timeout", "2m"], flags].concat());
        Self { server, traffic: Traffic::default(), mount: site.mount.clone() }
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> String {
        let sent = format!("{tool}{arguments}");
        let reply = self.server.call(tool, arguments).ok();
        self.traffic.calls += 1;
        self.traffic.bytes += (sent + &reply).replace(&self.mount, "/srv/work").len();
        reply
    }

    #[track_caller]
    fn script(&mut self, code: &str) -> String {
        self.call("run_script", json!({ "code": code.trim_start() }))
    }
}

/// Does a job both ways, which must leave the same files, and gives the script's site.
#[track_caller]
fn compare(job: &str, prepare: fn() -> (Site, Model), code: &str, by_hand: fn(&mut Model)) -> Site {
    let ((site, mut with), (other, mut without)) = (prepare(), prepare());
    with.script(code);
    by_hand(&mut without);
    let files = |site: &Site| {
        let tree = site.tree().into_iter();
        Vec::from_iter(
            tree.map(|(path, file)| (path.replace(&site.mount, ""), file.map(|file| file.0))),
        )
    };
    assert!(files(&site) == files(&other));
    assert_eq!(site.history().len(), 1);

    let (with, without) = (with.traffic, without.traffic);
    let row = format!(
        "| {job} | {} | {} | {} | {} | 1/{} |",
        without.calls,
        without.bytes,
        with.calls,
        with.bytes,
        without.bytes / with.bytes
    );
    assert!(with.bytes * 100 <= without.bytes, "{row}");
    println!("{row}");
    site
}

fn invoice(number: usize, cents: usize) -> Vec<String> {
    let mut lines =
        vec!["Example Supplies Ltd, 1 Sample Street".into(), format!("Invoice {number}")];
    lines.extend((1..=6).map(|item| format!("Item {item}: stoneware teapot, boxed, delivered")));
    lines.push(format!("Total {}.{:02} EUR", cents / 100, cents % 100));
    lines
}

fn pdf(lines: &[String]) -> String {
    let text = String::from_iter(lines.iter().map(|line| format!("({line}) Tj T* ")));
    let stream = format!("BT /F 12 Tf 16 TL 72 720 Td {text}ET");
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        &format!("<</Length {}>>\nstream\n{stream}\nendstream", stream.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ];
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), String::new());
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let trailer = format!("trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", file.len());
    format!("{file}xref\n0 6\n0000000000 65535 f \n{table}{trailer}")
}

#[test]
fn rename_invoices_by_their_contents_as_the_description_shows() {
    let prepare = || {
        let site = Site::new();
        for scan in 0..300 {
            site.write(&format!("in/scan_{scan:03}.pdf"), pdf(&invoice(9000 - scan, 100)));
        }
        let model = Model::at(&site, &[]);
        (site, model)
    };
    let tools = Server::start(&["--demo"]).tools();
    let tool = tools.iter().find(|tool| tool["name"] == "run_script").unwrap();
    let (_, example) = tool["description"].as_str().unwrap().split_once("Example:").unwrap();
    let site = compare("Rename 300 PDF invoices by their numbers", prepare, example, |model| {
        for row in model.call("list_directory", json!({ "path": "in" })).lines() {
            let path = row.replace("[FILE] ", "in/");
            let text = model.call("read_document", json!({ "path": path }));
            let number = &text.split_once("Invoice ").unwrap().1[..4];
            model.call(
                "move_file",
                json!({ "source": path, "destination": format!("in/{number}.pdf") }),
            );
        }
    });
    assert_eq!(
        site.names("in"),
        Vec::from_iter((8701..=9000).map(|number| format!("{number}.pdf")))
    );
    assert_has(site.text("in/8765.pdf"), &["Invoice 8765"]);
}

#[test]
fn replace_a_term_across_200_files() {
    let prepare = || {
        let site = Site::with(&[("pages/other.md", "Nothing here.\n")]);
        for page in 0..200 {
            let text = format!(
                "# Page {page}\r\n\r\nTeaPot Pro keeps tea warm.\r\nOrder TeaPot Pro today.\r\n"
            );
            site.write(&format!("pages/{page}.md"), text);
        }
        let model = Model::at(&site, &[]);
        (site, model)
    };
    let code = r#"
paths = search_text(query="TeaPot Pro", output="files").splitlines()
for path in paths:
    edit_file(path=path, edits=[{"oldText": "TeaPot Pro", "newText": "Théière+", "replaceAll": True}])
len(paths)"#;
    let site = compare("Replace a term in 200 files", prepare, code, |model| {
        for path in
            model.call("search_text", json!({ "query": "TeaPot Pro", "output": "files" })).lines()
        {
            let edit =
                json!({ "oldText": "TeaPot Pro", "newText": "Théière+", "replaceAll": true });
            model.call("edit_file", json!({ "path": path, "edits": [edit] }));
        }
    });
    assert_eq!(
        site.text("pages/7.md"),
        "# Page 7\r\n\r\nThéière+ keeps tea warm.\r\nOrder Théière+ today.\r\n"
    );
}

#[test]
fn write_one_letter_for_each_row_of_a_query() {
    const LETTER: &str = "Dear {name},\n\nOur records show that {due} EUR is still open on your account. \
        If you have paid in the last few days, please ignore this letter. Otherwise we would be \
        grateful for your payment within two weeks.\n\nYours sincerely,\nThe accounts team\n";
    let prepare = || {
        let site = Site::with(&[("letter.txt", LETTER)]);
        let database = site.scratch.sqlite(
            "shop.db",
            "create table debts as with recursive n(id) as (select 1 union all select id + 1 from n where id < 200) \
             select id, 'Client d''essai ' || id as name, id * 3 as due from n",
        );
        let model = Model::at(&site, &["--db", &database]);
        (site, model)
    };
    let code = r#"
letter = read_text_file(path="letter.txt")
for id, name, due in read_query(query="select * from debts")["rows"]:
    write_file(path=f"out/{id}.txt", content=letter.format(name=name, due=due))"#;
    let site = compare("Write a letter for each of 200 rows", prepare, code, |model| {
        let letter = model.call("read_text_file", json!({ "path": "letter.txt" }));
        let mut query = json!({ "query": "select * from debts" });
        for _ in 0..4 {
            let page: Value =
                serde_json::from_str(&model.call("read_query", query.clone())).unwrap();
            for row in page["rows"].as_array().unwrap() {
                let text = letter
                    .replace("{name}", row[1].as_str().unwrap())
                    .replace("{due}", &row[2].to_string());
                model.call(
                    "write_file",
                    json!({ "path": format!("out/{}.txt", row[0]), "content": text }),
                );
            }
            query["cursor"] = page["cursor"].clone();
        }
    });
    assert_eq!(site.names("out").len(), 200);
    assert_has(site.text("out/200.txt"), &["Dear Client d'essai 200,", "600 EUR"]);
}

#[test]
fn find_duplicates_among_files_of_any_kind() {
    let site = Site::with(&[("a.txt", "same"), ("old/a copy.txt", "same"), ("b.txt", "sane")]);
    for (name, last) in [("x.bin", 1), ("old/y.bin", 1), ("z.bin", 2)] {
        site.write(name, [vec![0; 100_000], vec![last]].concat());
    }
    let code = r#"
import hashlib, os
from collections import defaultdict
groups = defaultdict(list)
for path in search_files(path=".", pattern="*.*").splitlines():
    groups[hashlib.sha256(read_media_file(path=path)).hexdigest()].append(os.path.basename(path))
sorted(sorted(names) for names in groups.values() if len(names) > 1)"#;
    assert_eq!(Model::at(&site, &[]).script(code), "[['a copy.txt', 'a.txt'], ['x.bin', 'y.bin']]");
}

#[test]
fn reconcile_pdf_invoices_with_a_table() {
    let site = Site::new();
    for number in (1..=80).filter(|number| *number != 40) {
        let cents = number * 1010 + usize::from(number == 17);
        site.write(&format!("{number}.pdf"), pdf(&invoice(number, cents)));
    }
    let database = site.scratch.sqlite(
        "shop.db",
        "create table paid as with recursive n(id) as (select 1 union all select id + 1 from n where id < 79) \
         select id, id * 10.1 as amount from n",
    );
    let code = r#"
import re
paid = dict(read_query(query="select id, amount from paid")["rows"])
for path in search_files(path=".", pattern="*.pdf").splitlines():
    text = read_document(path=path)
    number = int(re.search(r"Invoice (\d+)", text).group(1))
    total = float(re.search(r"Total ([\d.]+)", text).group(1))
    amount = paid.pop(number, 0)
    if round(total * 100) != round(amount * 100):
        print(f"{number}: billed {total:.2f}, paid {amount:.2f}")
print("no invoice:", list(paid))"#;
    assert_eq!(
        Model::at(&site, &["--db", &database]).script(code),
        "17: billed 171.71, paid 171.70\n80: billed 808.00, paid 0.00\nno invoice: [40]\n"
    );
}

#[test]
fn merge_csv_files_as_people_save_them() {
    let site = Site::with(&[("in/a.csv", "\u{feff}town,sales\r\n\"Nice, Sud\",10\r\nLille,5\r\n")]);
    site.write("in/b.csv", b"sales;town\n7;Lille\n2;Orl\xe9ans\n");
    let code = r#"
import csv, io
from collections import Counter
totals = Counter()
for path in search_files(path="in", pattern="*.csv").splitlines():
    text = read_text_file(path=path)
    for row in csv.DictReader(io.StringIO(text), delimiter=";" if ";" in text else ","):
        totals[row["town"]] += int(row["sales"])
out = io.StringIO()
csv.writer(out).writerows([("town", "sales")] + totals.most_common())
write_file(path="totals.csv", content=out.getvalue())"#;
    Model::at(&site, &[]).script(code);
    assert_eq!(
        site.text("totals.csv"),
        "town,sales\r\nLille,12\r\n\"Nice, Sud\",10\r\nOrléans,2\r\n"
    );
}

#[test]
fn sort_files_into_folders_by_month_after_a_dry_run() {
    let site = Site::new();
    for day in 0..60 {
        site.write(
            &format!("note {day}.txt"),
            format!("Date: {:02}/{:02}/2025\n", day % 20 + 1, day / 20 + 1),
        );
    }
    let code = r#"
import os
from datetime import datetime
for path in search_files(path=".", pattern="*.txt").splitlines():
    day = datetime.strptime(read_text_file(path=path, head=1), "Date: %d/%m/%Y")
    folder = day.strftime("%Y/%m")
    create_directory(path=folder)
    move_file(source=path, destination=os.path.join(folder, os.path.basename(path)))"#;
    let mut model = Model::at(&site, &[]);
    assert_has(model.server.dry_run(code).ok(), &["would make: 64.", "2025/03/note 59.txt"]);
    assert_eq!(site.names("").len(), 60);
    model.script(code);
    assert_eq!((site.names(""), site.names("2025/02").len()), (vec!["2025".into()], 20));
}

#[test]
fn sum_up_a_log_of_many_pages() {
    let site = Site::new();
    let line = |n: usize| {
        format!(
            "GET /page/{} {} {}ms\n",
            n % 3,
            if n.is_multiple_of(100) { 500 } else { 200 },
            n % 101
        )
    };
    site.write("access.log", String::from_iter((0..30_300).map(line)));
    let code = r#"
import statistics
from collections import Counter
rows = [line.split() for line in read_text_file(path="access.log").splitlines()]
failures = Counter(page for _, page, status, _ in rows if status == "500")
len(rows), sorted(failures.items()), statistics.median(int(row[3][:-2]) for row in rows)"#;
    assert_eq!(
        Model::at(&site, &[]).script(code),
        "(30300, [('/page/0', 101), ('/page/1', 101), ('/page/2', 101)], 50.0)"
    );
}

#[test]
fn find_the_broken_links_of_a_site() {
    let site = Site::with(&[
        ("index.md", "[a](guide/a.md) [gone](gone.md) [web](https://example.com/x.md)"),
        ("guide/a.md", "[up](../index.md#top) [b](b.md)"),
    ]);
    let code = r#"
import os, re
pages = search_files(path=".", pattern="*.md").splitlines()
for page in pages:
    for link in re.findall(r"\]\(([^):#]+)[)#]", read_text_file(path=page)):
        if os.path.normpath(os.path.join(os.path.dirname(page), link)) not in pages:
            print(os.path.basename(page), "->", link)"#;
    assert_eq!(Model::at(&site, &[]).script(code), "a.md -> b.md\nindex.md -> gone.md\n");
}

#[test]
fn migrate_json_settings_all_or_none() {
    let site = Site::new();
    (0..30).for_each(|n| {
        drop(site.write(&format!("{n:02}.json"), format!(r#"{{"name": "é{n}", "timeout": {n}}}"#)))
    });
    site.write("30.json", "{\"name\": ");
    let code = r#"
import json
for path in search_files(path=".", pattern="*.json").splitlines():
    settings = json.loads(read_text_file(path=path))
    settings["timeout_ms"] = settings.pop("timeout") * 1000
    write_file(path=path, content=json.dumps(settings, indent=2, ensure_ascii=False))"#;
    let (before, mut model) = (site.tree(), Model::at(&site, &[]));
    assert_has(
        model.server.script(code).error(),
        &["JSONDecodeError", "30 changes were all taken back"],
    );
    assert!(site.tree() == before);
    site.write("30.json", "{\"timeout\": 1}");
    model.script(code);
    assert_eq!(site.text("07.json"), "{\n  \"name\": \"é7\",\n  \"timeout_ms\": 7000\n}");
}
