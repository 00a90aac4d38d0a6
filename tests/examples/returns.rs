use crate::support::*;

fn check(server: &mut Server, order: u32) -> Reply {
    server.call("check_return", json!({ "order_id": order }))
}

#[test]
fn the_demo_shop_s_orders_are_judged_by_its_policy() {
    let mut server = Server::start(&["--demo", "--plugin", &guest("enclos-example-returns")]);
    for (order, returnable, reason) in [
        (104, true, "the limit is 30"),
        (105, false, "sur-mesure are never taken back"),
        (70, false, "delivered 60 days ago"),
        (116, false, "this one is expédiée"),
        (73, false, "this one is retournée"),
    ] {
        let verdict = &check(&mut server, order).0["structuredContent"];
        assert_eq!(verdict["returnable"], returnable, "{verdict}");
        assert_has(verdict["reason"].as_str().unwrap(), &[reason]);
    }
    assert_has(check(&mut server, 105).ok(), &["ne sont jamais repris"]);
    assert_has(check(&mut server, 9999).error(), &["there is no order 9999"]);
}

#[test]
fn editing_the_policy_changes_the_answer() {
    let scratch = Scratch::new();
    let sql = std::fs::read_to_string(format!("{ROOT}/host/demo/shop.sql")).unwrap();
    let (shop, documents) = (scratch.sqlite("shop.db", &sql), scratch.mkdir("documents"));
    let plugin = guest("enclos-example-returns");
    let mut server = Server::start(&[&documents, "--db", &shop, "--plugin", &plugin]);
    assert_has(check(&mut server, 104).error(), &["politique-retours.md"]);

    let policy = "documents/politique-retours.md";
    scratch
        .write(policy, "# Règles\r\nRetour sous 90\r\njours.\r\n\r\n`luminaire` : jamais repris.");
    for (order, returnable) in [(70, true), (104, false), (105, true)] {
        assert_eq!(check(&mut server, order).json()["returnable"], returnable, "{order}");
    }
    scratch.write(policy, "Au cas par cas.");
    assert_has(check(&mut server, 104).error(), &["no paragraph gives a limit"]);
}
