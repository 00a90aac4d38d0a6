//! Tables that the operator hides on SQLite.

use super::fixture::*;
use crate::support::*;

const STAFF: &str = "
    CREATE TABLE staff (id INTEGER PRIMARY KEY AUTOINCREMENT, login text, pin text);
    CREATE INDEX staff_pins ON staff (pin);
    CREATE TABLE shifts (day text, worker REFERENCES staff, customer REFERENCES customers);
    CREATE VIEW logins AS SELECT login FROM staff;
    CREATE VIEW guesses AS SELECT g.pin FROM (SELECT '4321' pin) g NATURAL JOIN staff;
    CREATE VIEW open_orders AS SELECT id FROM orders WHERE status = 'new';
    CREATE VIRTUAL TABLE people USING fts5(login, content = 'staff', content_rowid = 'id');
    CREATE VIRTUAL TABLE brief USING fts5(login, c=staff);
    CREATE VIRTUAL TABLE older USING fts4(login, content=\"logins\");
    CREATE VIRTUAL TABLE people_terms USING fts5vocab(people, row);
    CREATE VIRTUAL TABLE copied USING fts5(pin, content='');
    CREATE TRIGGER copy AFTER INSERT ON staff BEGIN INSERT INTO copied VALUES (new.pin); END;
    CREATE VIRTUAL TABLE pages USING dbstat;
    CREATE VIRTUAL TABLE diary USING fts5(body);
    CREATE VIRTUAL TABLE notes USING fts5(body);
    CREATE VIRTUAL TABLE note_terms USING fts5vocab(notes, row);
    CREATE VIRTUAL TABLE names USING fts5(name, content=customers, content_rowid=id);
    INSERT INTO staff VALUES (1, 'boss', '4321');
    INSERT INTO diary VALUES ('secret');
    INSERT INTO notes VALUES ('late');
    INSERT INTO people(people) VALUES ('rebuild');
    INSERT INTO names(names) VALUES ('rebuild');
    ANALYZE;";

fn serve() -> (Shop, Server) {
    let shop = Shop::new(Engine::Sqlite, STAFF);
    let config = shop.config("hide = ['STAFF', 'diary']");
    let server = Server::start(&["--config", &config, "--plugin", &guest("guest-database")]);
    (shop, server)
}

#[test]
fn hidden_rows_cannot_be_read_by_any_route() {
    let (_shop, mut server) = serve();
    server.assert_refuses(&[
        "select * from staff",
        "select count(*) from main.\"Staff\"",
        "select g.pin from (select '4321' pin) g join staff using (pin)",
        "select g.pin from (select '4321' pin) g natural join staff indexed by staff_pins",
        "select 1 where exists (select 1 from staff)",
        "select * from logins",
        "select * from guesses",
        "explain query plan select g.pin from (select '4321' pin) g join staff using (pin)",
        "/* */ EXPLAIN -- \n select g.pin from (select '4321' pin) g join staff using (pin)",
        "select rowid from people('boss')",
        "select count(*) from brief",
        "select docid from older where older match 'boss'",
        "select * from people_terms",
        "select * from people_data",
        "select rowid from copied('4321')",
        "select * from diary",
        "select g.body from (select 'secret' body) g join diary using (body)",
        "select * from diary_content",
        "select sql from sqlite_schema",
        "select g.name from (select 'staff' name) g join sqlite_master using (name)",
        "select * from sqlite_stat1",
        "select * from sqlite_stat4",
        "select * from sqlite_sequence",
        "select * from dbstat",
        "select * from pages",
        "select * from pragma_table_info('staff')",
        "select * from pragma_table_list",
        "pragma table_info(staff)",
        "pragma foreign_key_list(shifts)",
        "pragma integrity_check",
    ]);
}

#[test]
fn the_other_tables_work_as_before() {
    let (_shop, mut server) = serve();
    for (sql, value) in [
        ("select count(*) from open_orders", json!(2)),
        ("select count(*) from orders natural join open_orders", json!(2)),
        ("select body from notes('late')", json!("late")),
        ("select term from note_terms", json!("late")),
        ("select name from names('ana')", json!("Ana")),
        ("select max(value) from json_each('[1, 2]')", json!(2)),
        ("select 'staff' order by 1", json!("staff")),
    ] {
        assert_eq!(server.rows(sql), json!([[value]]), "{sql}");
    }
    assert_has(server.query("explain query plan select * from orders").ok(), &["SCAN"]);
}

#[test]
fn hidden_tables_are_absent_from_the_schema_and_from_hints() {
    let (_shop, mut server) = serve();
    let listing = server.call("list_tables", json!({})).ok();
    let names = listing.lines().skip(1).map(|line| line.split(' ').next().unwrap());
    assert_eq!(
        Vec::from_iter(names).join(" "),
        "customers names note_terms notes numbers open_orders orders shifts"
    );
    assert_has(server.describe("staff").error(), &["no such table"]);
    let keys = json!([{ "columns": ["customer"], "table": "customers", "references": ["id"] }]);
    assert_eq!(server.describe("shifts").json()["foreign_keys"], keys);
    for reply in [
        server.describe("stafs"),
        server.query("select * from stafs"),
        server.query("select pinn from staff"),
        server.call("search_schema", json!({ "pattern": "*" })),
    ] {
        assert_lacks(reply.text().replace("pinn", ""), &["staff", "pin", "login"]);
    }
}

#[test]
fn hiding_follows_changes_to_the_schema() {
    let (shop, mut server) = serve();
    assert_eq!(server.rows("select count(*) from orders"), json!([[3]]));
    // The hidden table takes over pages that a visible one had.
    shop.administer(
        "DROP TABLE staff; DROP TABLE orders; CREATE TABLE staff (pin); CREATE TABLE later (n);
        CREATE VIEW newer AS SELECT * FROM staff; INSERT INTO later VALUES (1);",
    );
    server.assert_refuses(&[
        "select g.pin from (select '4321' pin) g join staff using (pin)",
        "select * from newer",
    ]);
    assert_eq!(server.rows("select n from later"), json!([[1]]));

    shop.administer("PRAGMA legacy_alter_table = ON; ALTER TABLE staff RENAME TO employees");
    assert_has(server.query("select * from employees").error(), &["matches no table"]);
}

#[test]
fn an_entry_that_would_hide_nothing_stops_the_start() {
    let shop = Shop::new(Engine::Sqlite, STAFF);
    for (entry, part) in [("staf", "did you mean \"staff\""), ("logins", "is a view")] {
        let config = shop.config(&format!("hide = ['{entry}']"));
        assert_has(run(&["check", "--config", &config]).refused(), &["shop", entry, part]);
    }
}

#[test]
fn a_hidden_column_cannot_be_read_by_any_route() {
    let shop = Shop::new(
        Engine::Sqlite,
        "CREATE TABLE clients (id INTEGER PRIMARY KEY, town, email UNIQUE, domain AS (substr(email, 3)));
        CREATE INDEX by_town ON clients (town); CREATE INDEX by_both ON clients (town, email);
        CREATE TABLE letters (address REFERENCES clients (email), client REFERENCES clients);
        CREATE VIEW contacts AS SELECT email FROM clients; CREATE VIEW towns AS SELECT id, town FROM clients NOT INDEXED;
        CREATE VIRTUAL TABLE finder USING fts5(email, content=clients);
        INSERT INTO clients VALUES (1, 'Lyon', 'z@b'), (2, 'Nice', 'a@b'); ANALYZE;",
    );
    let config = shop.config("hide = ['clients.email']");
    let mut server = Server::start(&["--config", &config, "--plugin", &guest("guest-database")]);
    server.assert_refuses(&[
        "select * from clients",
        "select id from clients where main.clients.\"EMAIL\" > 'm'",
        "select id from clients order by email",
        "select domain from clients",
        "select id from (select 'a@b' email) join clients using (email)",
        "select id from (select 'a@b' email) join clients not indexed using (email)",
        "select id from (select 'b' domain) natural join clients",
        "select email from clients not indexed natural full join (select 'x' email)",
        "select count(*) from clients a join clients b using (email)",
        "select id from clients indexed by sqlite_autoindex_clients_1",
        "select id from clients indexed by by_both where town = 'Lyon'",
        "explain select id from (select 'a@b' email) join clients using (email)",
        "select * from contacts",
        "select rowid from finder('z')",
        "select * from sqlite_stat4",
        "select * from pragma_table_info('clients')",
    ]);
    assert_eq!(server.rows("select count(*) from clients"), json!([[2]]));
    assert_eq!(server.rows("select town from clients where id = 2"), json!([["Nice"]]));
    assert_eq!(server.rows("select * from towns"), json!([[1, "Lyon"], [2, "Nice"]]));
    assert_eq!(server.describe("clients").json()["indexes"][0]["name"], "by_town");
    for reply in [
        server.describe("clients"),
        server.describe("letters"),
        server.call("list_tables", json!({})),
        server.query("select emial from clients"),
    ] {
        assert_has(reply.text(), &["id"]);
        assert_lacks(reply.text(), &["email", "domain", "by_both", "contacts", "finder"]);
    }
    shop.administer("ALTER TABLE clients RENAME email TO mail");
    assert_has(server.query("select mail from clients").error(), &["matches no column"]);
}

/// Whatever is answered, rows and their order, must be the same for other values in the column.
#[test]
fn no_answer_depends_on_a_hidden_column() {
    let layouts = [
        "t (id INTEGER PRIMARY KEY, town, pin)",
        "t (id INTEGER PRIMARY KEY, town, pin UNIQUE); CREATE INDEX i ON t (town, pin)",
        "t (id INTEGER PRIMARY KEY, town, pin, late AS (pin > 1)); CREATE INDEX i ON t (late)",
        "t (id, town, pin); CREATE INDEX i ON t (-pin); CREATE INDEX j ON t (town) WHERE pin > 1",
        "t (pin, town, id PRIMARY KEY) WITHOUT ROWID; CREATE INDEX i ON t (pin)",
    ];
    let sources = [
        "t",
        "t NOT INDEXED",
        "t INDEXED BY i",
        "t JOIN (SELECT 1 pin) USING (pin)",
        "(SELECT 1 pin, 1 late) NATURAL JOIN t",
        "(SELECT 1 pin UNION SELECT 2) LEFT JOIN t USING (pin)",
        "t FULL JOIN (SELECT 1 pin) USING (pin)",
        "(SELECT 0 late) NATURAL JOIN t",
    ];
    let shapes = [
        "id FROM ?",
        "count(*) FROM ?",
        "pin, id FROM ?",
        "group_concat(id) FROM ? GROUP BY town",
        "id FROM ? WHERE town = 1 OR id = 9",
    ];
    for layout in layouts {
        let mut servers = [[1, 2, 3], [3, 2, 0]].map(|[one, two, three]| {
            let rows = format!("(1, 1, {one}), (2, 1, {two}), (3, 1, {three})");
            let sql = format!("CREATE TABLE {layout}; INSERT INTO t (id, town, pin) VALUES {rows}");
            let shop = Shop::new(Engine::Sqlite, &sql);
            (Server::start(&["--config", &shop.config("hide = ['t.pin']")]), shop)
        });
        let mut answered = 0;
        for sql in shapes.iter().flat_map(|shape| sources.map(|source| shape.replace('?', source)))
        {
            let [one, other] =
                servers.each_mut().map(|(server, _)| server.query(&format!("SELECT {sql}")));
            assert_eq!(one.text(), other.text(), "{layout}: {sql}");
            answered += usize::from(!one.is_error());
        }
        assert!(answered >= 3, "{layout}");
    }
}
