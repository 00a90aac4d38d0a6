//! MySQL's own ways to write, and its own types.

use super::fixture::*;
use crate::support::*;

#[test]
#[ignore = "needs MariaDB or MySQL: run `just test-mysql`"]
fn nothing_writes_even_with_every_privilege() {
    let shop = Shop::new(
        Engine::Mysql,
        "GRANT ALL ON *.* TO READER; CREATE TABLE log (n int) ENGINE = MyISAM;\nDELIMITER //
        CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM orders; RETURN 1; END //
        CREATE FUNCTION note() RETURNS int BEGIN INSERT INTO log VALUES (1); RETURN 1; END //
        CREATE PROCEDURE wipe_all() BEGIN SELECT 1; TRUNCATE orders; END //",
    );
    let file = format!("{}/files/{}", variable("ENCLOS_MYSQL_DIR"), shop.name);
    let secret = format!("{file}.secret");
    std::fs::write(&secret, "7").unwrap();
    assert_eq!(shop.administer(&format!("SELECT load_file('{secret}')")), "7");

    let config = shop.config("allow-privileged = true");
    let mut server = Server::start(&["--config", &config, "--plugin", &guest("guest-database")]);
    server.assert_refuses(&[
        "TRUNCATE orders",
        "ALTER TABLE orders ADD note text",
        "RENAME TABLE orders TO gone",
        "SET PASSWORD = 'x'",
        "SET GLOBAL max_connections = 77",
        "SET SESSION TRANSACTION READ WRITE",
        "SET STATEMENT max_statement_time = 0 FOR SELECT 1",
        "LOCK TABLES orders READ",
        "DO wipe()",
        "CALL wipe_all()",
        "SELECT wipe()",
        "SELECT note()",
        "SHOW TABLES WHERE note()",
        "SELECT * FROM orders FOR UPDATE",
        "DELETE FROM orders RETURNING id",
        "/*! DELETE FROM orders */",
        "SHOW GRANTS",
        &format!("SELECT 1 INTO OUTFILE '{file}'"),
        &format!("SELECT 1 /*!50000 INTO DUMPFILE '{file}' */"),
        &format!("SELECT 1e0INTO OUTFILE '{file}'"),
        &format!("SELECT 1 UNION SELECT 2.INTO OUTFILE '{file}'"),
        &format!("EXPLAIN SELECT 1.INTO OUTFILE '{file}'"),
        &format!("SELECT load_file('{secret}')"),
        &format!("SELECT 1--`load_file`('{secret}')"),
        &format!("LOAD DATA LOCAL INFILE '{secret}' INTO TABLE log"),
    ]);
    assert!(!std::fs::exists(file).unwrap());
    assert_eq!(shop.administer("SELECT count(*), (SELECT count(*) FROM log) FROM orders"), "3\t0");
    assert_eq!(server.rows("select replace(insert('abc', 1, 1, 'x'), 'b', '')"), json!([["xc"]]));
    assert_has(server.query("describe orders").ok(), &["customer_id"]);
    assert_has(server.query("show create table orders").ok(), &["FOREIGN KEY"]);
    assert_has(server.query("explain format=json select * from orders").ok(), &["query_block"]);
}

#[test]
#[ignore = "needs MariaDB or MySQL: run `just test-mysql`"]
fn values_are_exact() {
    let cases = [
        ("bigint unsigned", "18446744073709551615", json!("18446744073709551615")),
        ("bigint unsigned", "7", json!(7)),
        ("bigint", "-9223372036854775808", json!("-9223372036854775808")),
        ("decimal(30,2)", "12345678901234567890.1", json!("12345678901234567890.10")),
        ("float", "0.1", json!(0.1)),
        ("boolean", "true", json!(1)),
        ("bit(10)", "b'1000000001'", json!(513)),
        ("bit(64)", "~0", json!("18446744073709551615")),
        ("date", "'0000-00-00'", json!("0000-00-00")),
        ("date", "'2026-03-00'", json!("2026-03-00")),
        ("datetime", "'0000-00-00'", json!("0000-00-00 00:00:00")),
        ("datetime(3)", "'2026-03-01 10:00:00.05'", json!("2026-03-01 10:00:00.050")),
        ("timestamp NULL", "'2026-03-01'", json!("2026-03-01 00:00:00")),
        ("time(1)", "'-838:59:58.5'", json!("-838:59:58.5")),
        ("year", "2026", json!(2026)),
        ("json", r#"'{"é": [1]}'"#, json!(r#"{"é": [1]}"#)),
        ("enum('calm')", "'calm'", json!("calm")),
        ("set('a', 'b')", "'a,b'", json!("a,b")),
        ("text CHARACTER SET latin1", "'été €'", json!("été €")),
        ("text CHARACTER SET sjis", "'表'", json!("表")),
        ("text CHARACTER SET utf16", "'🙂'", json!("🙂")),
        ("text COLLATE utf8mb4_bin", "'é'", json!("é")),
        ("varbinary(2)", "x'00ff'", json!({ "bytes": 2, "base64": "AP8=" })),
        ("date", "NULL", json!(null)),
    ];
    let columns = cases.iter().enumerate().map(|(at, (kind, ..))| format!("c{at} {kind}"));
    let (columns, values) = (Vec::from_iter(columns), cases.each_ref().map(|case| case.1));
    let shop = Shop::new(
        Engine::Mysql,
        &format!(
            "CREATE TABLE t ({}); INSERT INTO t VALUES ({})",
            columns.join(","),
            values.join(",")
        ),
    );
    let mut server = shop.serve(&[]);
    assert_eq!(server.rows("select * from t"), json!([cases.map(|case| case.2)]));
    let sql = r#"select 2-'1:a', 'a\'b' as "c", '$1 # ?' # note"#;
    assert_eq!(server.rows(sql), json!([[1.0, "a'b", "$1 # ?"]]));
}

#[test]
#[ignore = "needs MariaDB or MySQL: run `just test-mysql`"]
fn a_plugin_that_asks_for_the_engine_is_not_told_another() {
    let shop = Shop::new(Engine::Mysql, "");
    let mut server = shop.serve_with_guest(&[]);
    assert_has(server.call("raw_engine", json!({})).error(), &[shop.dialect(), "dialect"]);
    assert_eq!(server.raw("select 1").ok(), "[[Integer(1)]]");
}
