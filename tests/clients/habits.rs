//! The products that people use: the arguments that each adds, and where each cuts a reply.

use crate::support::*;

/// How a client shortens a reply before its model sees it.
#[derive(Clone, Copy)]
enum Cut {
    Never,
    MiddlePastChars(usize),
    MiddlePastBytes(usize),
    PreviewPastChars(usize),
}

struct Product {
    name: &'static str,
    adds: Value,
    cut: Cut,
}

fn products() -> [Product; 6] {
    let n8n = json!({ "toolCallId": "call_1", "sessionId": "5f2", "action": "sendMessage", "chatInput": "Bonjour" });
    [
        ("n8n", n8n, Cut::Never),
        ("Gemini CLI", json!({ "wait_for_previous": true }), Cut::MiddlePastChars(40_000)),
        ("Cursor", json!({ "random_string": "dummy" }), Cut::Never),
        ("Cline", json!({ "task_progress": "- [ ] read" }), Cut::Never),
        ("Codex", json!({}), Cut::MiddlePastBytes(48_000)),
        ("Claude Code", json!({}), Cut::PreviewPastChars(50_000)),
    ]
    .map(|(name, adds, cut)| Product { name, adds, cut })
}

impl Product {
    fn call(&self, server: &mut Server, tool: &str, arguments: &Value) -> Reply {
        let both = [arguments, &self.adds].map(|part| part.as_object().unwrap().clone());
        server.call(tool, both.into_iter().flatten().collect())
    }

    /// What the model sees of a success.
    #[track_caller]
    fn see(&self, server: &mut Server, tool: &str, arguments: &Value) -> String {
        let text = self.call(server, tool, arguments).ok();
        let start = &text[..text.floor_char_boundary(2000)];
        let ends = || format!("{start}…{}", &text[text.floor_char_boundary(text.len() - 2000)..]);
        match self.cut {
            Cut::MiddlePastChars(limit) if text.chars().count() > limit => ends(),
            // Codex measures the text as it stands in JSON.
            Cut::MiddlePastBytes(limit) if json!(text).to_string().len() > limit => ends(),
            Cut::PreviewPastChars(limit) if text.chars().count() > limit => start.into(),
            _ => text,
        }
    }

    /// The numbers that follow `mark` in all that the model sees, as it goes from cursor to cursor.
    fn page_through(
        &self,
        server: &mut Server,
        tool: &str,
        mut arguments: Value,
        mark: &str,
    ) -> Vec<usize> {
        let mut numbers = Vec::new();
        loop {
            let (page, cursor) = crate::paging::split_cursor(self.see(server, tool, &arguments));
            numbers.extend(
                page.split(mark).skip(1).filter_map(|rest| rest.get(..4)?.parse::<usize>().ok()),
            );
            let Some(cursor) = cursor else { return numbers };
            arguments["cursor"] = cursor.into();
        }
    }
}

#[test]
fn each_product_plays_the_shop_scenario() {
    let mut server = Server::start(&["--demo"]);
    for product in products() {
        let mut see = |tool, arguments: Value| product.see(&mut server, tool, &arguments);
        assert_has(see("list_allowed_directories", json!({})), &["documents"]);
        assert_has(see("list_tables", json!({})), &["commandes"]);
        assert_has(see("describe_table", json!({ "table_name": "commandes" })), &["produit_id"]);
        let order = "select categorie from commandes c join produits p on p.id = produit_id where c.id = 105";
        assert_has(see("read_query", json!({ "query": order })), &[r#"[["sur-mesure"]]"#]);
        assert_has(
            see("search_documents", json!({ "query": "sur-mesure" })),
            &["politique-retours.md"],
        );
        assert_has(see("read_text_file", json!({ "path": "politique-retours.md" })), &["jamais"]);

        let mut refusal =
            |tool, arguments: Value| product.call(&mut server, tool, &arguments).error();
        assert_has(refusal("read_query", json!({ "query": "delete from commandes" })), &["read"]);
        assert_has(refusal("read_text_file", json!({ "path": "../.env" })), &["Access denied"]);
    }
}

#[test]
fn each_product_sees_every_row_of_a_long_reply_once() {
    const ROWS: usize = 1200;
    let scratch = Scratch::new();
    let filler = "日本語の長い行、\"引用\"と続き。".repeat(2);
    for number in 0..ROWS {
        scratch.write(&format!("mount/many/file-{number:04}-{}.txt", "x".repeat(40)), "needle\n");
    }
    let lines = (0..ROWS).map(|number| format!("line-{number:04} {filler}\n"));
    scratch.write("mount/long.md", String::from_iter(lines));
    let database = scratch.sqlite(
        "wide.db",
        "create table wide as with recursive c(n) as (select 0 union all select n + 1 from c where n < 49)
         select printf('row-%04d', n) as id, hex(zeroblob(900)) as a from c",
    );
    let mut server = Server::start(&[&scratch.path("mount"), "--db", &database, "--timeout", "2m"]);
    for product in products() {
        for (tool, arguments, mark, count) in [
            ("list_directory", json!({ "path": "many" }), "file-", ROWS),
            ("search_text", json!({ "query": "needle", "path": "many" }), "file-", ROWS),
            ("read_text_file", json!({ "path": "long.md" }), "line-", ROWS),
            ("read_document", json!({ "path": "long.md" }), "line-", ROWS),
            ("read_query", json!({ "query": "select * from wide order by id" }), "row-", 50),
        ] {
            let seen = product.page_through(&mut server, tool, arguments, mark);
            assert!(seen.iter().copied().eq(0..count), "{} through {tool}: {seen:?}", product.name);
        }
    }
}
