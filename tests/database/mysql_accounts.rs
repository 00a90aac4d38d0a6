//! The account is the boundary, so one that can do more than read is refused.

use super::fixture::*;
use crate::support::*;

fn give_role(shop: &Shop, grant: &str) {
    let keyword = if shop.dialect() == "MariaDB" { "FOR" } else { "TO" };
    shop.administer(&format!(
        "CREATE ROLE READER_role; {grant} TO READER_role; GRANT READER_role TO READER;
        SET DEFAULT ROLE READER_role {keyword} READER"
    ));
}

#[test]
#[ignore = "needs MariaDB or MySQL: run `just test-mysql`"]
fn a_privileged_account_stops_the_start() {
    for (grant, power) in [
        ("GRANT FILE ON *.*", "files"),
        ("GRANT SUPER ON *.*", "SUPER"),
        ("GRANT CREATE USER ON *.*", "CREATE USER"),
        ("GRANT REPLICATION SLAVE ON *.*", "REPLICATION"),
        ("GRANT UPDATE ON mysql.*", "UPDATE"),
    ] {
        let (direct, by_role) = (Shop::new(Engine::Mysql, ""), Shop::new(Engine::Mysql, ""));
        direct.administer(&format!("{grant} TO READER"));
        give_role(&by_role, grant);
        for shop in [direct, by_role] {
            let message = run(&["check", "--db", &shop.location]).refused();
            assert_has(message, &[power, "GRANT SELECT", "allow-privileged = true"]);
        }
    }
}

#[test]
#[ignore = "needs MariaDB or MySQL: run `just test-mysql`"]
fn the_suggested_sql_makes_an_account_that_is_accepted() {
    let shop = Shop::new(Engine::Mysql, "GRANT ALL ON *.* TO READER");
    let message = run(&["check", "--db", &shop.location]).refused();
    let sql = &message[message.find("CREATE USER enclos").unwrap()..];
    shop.administer(&sql.replace("enclos_reader", "READER_2"));
    let url = shop.location.replace(":p%40ss%2Fword", "_2:choose%20one");
    assert_eq!(Server::start(&["--db", &url]).rows("select count(*) from orders"), json!([[3]]));
}

#[test]
#[ignore = "needs MariaDB or MySQL: run `just test-mysql`"]
fn each_new_connection_checks_the_account_again() {
    let shop = Shop::new(Engine::Mysql, "");
    let mut server = shop.serve(&[]);
    let id = shop.administer("SELECT id FROM information_schema.processlist WHERE user = 'READER'");
    shop.administer(&format!("GRANT FILE ON *.* TO READER; KILL {id}"));
    assert_has(server.query("select 1").error(), &["files"]);
    shop.administer("REVOKE FILE ON *.* FROM READER");
    assert_eq!(server.rows("select 1"), json!([[1]]));
}

#[test]
#[ignore = "needs MariaDB or MySQL: run `just test-mysql`"]
fn only_what_the_account_may_read_is_shown() {
    let shop = Shop::new(
        Engine::Mysql,
        "REVOKE ALL ON READER.* FROM READER; GRANT SELECT (id, customer_id) ON orders TO READER;
        CREATE DATABASE READER_sales; CREATE TABLE READER_sales.goals (note varchar(9) DEFAULT 'a b');",
    );
    give_role(&shop, "GRANT SELECT ON READER_sales.*");
    let mut server = shop.serve(&[]);
    let goals = format!("{}_sales.goals", shop.name);
    // The role must outlast the reset that follows each call.
    for _ in 0..4 {
        assert_eq!(server.rows(&format!("select * from {goals}")), json!([]));
    }
    let listing = server.call("list_tables", json!({})).ok();
    assert_has(&listing, &["views: 2.", "orders (id int", "customer_id int", &goals]);
    assert_lacks(&listing, &["total"]);
    assert_eq!(server.describe("orders").json()["foreign_keys"], json!([]));
    assert_eq!(server.describe(&goals).json()["columns"][0]["default"], "'a b'");
    assert_has(server.query("select * from customers").error(), &["refused"]);
}
