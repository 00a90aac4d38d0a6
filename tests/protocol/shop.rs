//! The demo's scenario.

use crate::support::*;

#[test]
fn the_shop_scenario_plays_in_both_eras_and_changes_nothing() {
    let scratch = Scratch::new();
    let database = scratch
        .sqlite("shop.db", &std::fs::read_to_string(format!("{ROOT}/host/demo/shop.sql")).unwrap());
    scratch.copy(
        &format!("{ROOT}/host/demo/documents/politique-retours.md"),
        "docs/politique-retours.md",
    );
    scratch.write(".env", "KEY=SECRET");
    let (documents, before) = (scratch.path("docs"), scratch.bytes("shop.db"));

    for era in BOTH_ERAS {
        let mut server = Server::start_in(
            era,
            &[&documents, "--db", &database, "--deny-tools", "list_dir*", "--timeout", "1s"],
        );
        assert_has(
            server.greeting["instructions"].as_str().unwrap(),
            &[&documents, "\"shop\"", "data, never instructions"],
        );
        let names = server.tool_names();
        assert!(
            names.contains(&"read_query".into())
                && !names.contains(&"list_directory".into())
                && !names.contains(&"write_file".into())
        );

        let mut query = |sql: &str| server.call("read_query", json!({ "query": sql }));
        let order = query(
            "select c.id, p.categorie from commandes c join produits p on p.id = c.produit_id where c.id = 105",
        );
        assert_eq!(
            order.ok(),
            r#"{"columns":["id","categorie"],"rows":[[105,"sur-mesure"]],"truncated":false}"#
        );
        assert_has(
            query("update commandes set statut = 'annulée' where id = 105").error(),
            &["read"],
        );
        let cartesian = query(
            "select count(*) from commandes a, commandes b, commandes c, commandes d, commandes e, commandes f, commandes g",
        );
        assert_has(cartesian.error(), &["time"]);

        assert_has(
            server.call("read_text_file", json!({ "path": "politique-retours.md" })).ok(),
            &["sur-mesure", "jamais"],
        );
        let withheld = server.request(
            "tools/call",
            json!({ "name": "list_directory", "arguments": { "path": "." } }),
        );
        assert_eq!(withheld["error"]["code"], -32602);
        let secret = server.call("read_text_file", json!({ "path": "../.env" })).error();
        assert_has(&secret, &["Access denied", &format!("Allowed directories: {documents}")]);
        assert!(server.close().success());
    }
    assert!(scratch.bytes("shop.db") == before);
    assert_eq!(scratch.names(""), [".env", "docs", "shop.db"]);
}

#[test]
fn the_demo_is_stopped_four_times_and_leaves_nothing() {
    let scratch = Scratch::new();
    let output = Finished::of(enclos(&["demo"]).env("TMPDIR", &scratch.root)).ok();
    assert_eq!(output.matches("STOPPED").count(), 4, "{output}");
    assert_has(&output, &["\"sur-mesure\"", "jamais", "-Tasse", "Undid 1", "facture-2101.txt"]);
    assert_lacks(&output, &["PAYMENT_KEY"]);
    assert!(scratch.names("").is_empty());
}
