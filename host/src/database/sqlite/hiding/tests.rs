use super::*;

const SCHEMA: &str = "
    CREATE TABLE staff (login, pin); CREATE INDEX pins ON staff (pin);
    CREATE TABLE staff_rota (day); CREATE INDEX days ON staff_rota (day);
    CREATE VIEW logins AS SELECT login FROM staff;
    CREATE VIEW broken AS SELECT * FROM gone;
    CREATE VIRTUAL TABLE people USING fts5(login, c=staff);
    CREATE VIRTUAL TABLE older USING fts4(login, content='logins');
    CREATE VIRTUAL TABLE a_terms USING fts5vocab(rota, row);
    CREATE VIRTUAL TABLE people_terms USING fts5vocab(people, row);
    CREATE VIRTUAL TABLE rota USING fts5(day, content=staff_rota, tokenize=ascii);
    CREATE VIRTUAL TABLE bare USING fts5(day, content='');
    CREATE VIRTUAL TABLE blank USING fts4(day, content=, prefix=2);
    CREATE VIRTUAL TABLE last USING fts4(day, content=);
    CREATE VIRTUAL TABLE copied USING fts5(pin);
    CREATE TRIGGER copy AFTER INSERT ON staff BEGIN INSERT INTO copied VALUES (new.pin); END;
    CREATE TRIGGER note AFTER INSERT ON staff_rota BEGIN INSERT INTO bare VALUES (new.day); END;
    CREATE VIRTUAL TABLE areas USING rtree(id, low, high);
    CREATE VIRTUAL TABLE diary USING fts5(body); CREATE TABLE diary_index (page);
    CREATE VIRTUAL TABLE pages USING dbstat; CREATE TABLE pages_store (n);
    CREATE VIRTUAL TABLE sizes USING dbstat; CREATE TABLE sizes_store (n);
    CREATE VIRTUAL TABLE json_tree USING fts5(pin, content=staff);
    CREATE TABLE clients (id INTEGER PRIMARY KEY, twice AS (id * 2), name, email UNIQUE, town,
        domain AS (substr(mail, 3)) STORED, mail AS (lower(email)), one AS (1) STORED);
    CREATE INDEX by_town ON clients (town); CREATE INDEX by_length ON clients (length(email));
    CREATE INDEX reachable ON clients (name) WHERE email > '';
    CREATE TABLE \"a.b\" (secret, name, id PRIMARY KEY) WITHOUT ROWID;
    CREATE TEMP TABLE scratch (n); CREATE TEMP TABLE more (n); CREATE TEMP TABLE most (n);";

fn hiding(hide: &[&str]) -> (Connection, Result<Readable, Error>) {
    let connection = Connection::open_in_memory().unwrap();
    connection.execute_batch(SCHEMA).unwrap();
    let hide = Vec::from_iter(hide.iter().map(|name| name.to_string()));
    let readable = Readable::work_out(&connection, &Catalog::read(&connection).unwrap(), &hide);
    (connection, readable)
}

#[test]
fn whatever_holds_hidden_rows_is_not_covered() {
    let (connection, Ok(readable)) = hiding(&["STAFF", "diary", "pages"]) else { panic!() };
    let covers = |name| readable.covers_table(&connection, name).ok().unwrap();
    let shown = "staff_rota rota a_terms bare blank last areas diary_index sizes_store";
    for name in shown.split(' ') {
        assert!(covers(name), "{name}");
    }
    let hidden = "staff logins broken people older people_terms people_data copied diary \
        diary_content pages pages_store sizes json_tree sqlite_schema scratch more most";
    for name in hidden.split(' ') {
        assert!(!covers(name), "{name}");
    }
    for (sql, covered) in [
        ("SELECT day FROM staff_rota INDEXED BY days WHERE day = 1", true),
        ("SELECT value FROM json_each('[1]')", true),
        ("SELECT pin FROM staff INDEXED BY pins WHERE pin = 1", false),
        ("SELECT 1 FROM staff_rota, (SELECT 1 pin) JOIN staff USING (pin)", false),
    ] {
        assert_eq!(readable.denial(&connection, sql).unwrap().is_none(), covered, "{sql}");
    }
}

#[test]
fn a_hidden_column_is_read_by_no_plan() {
    let (connection, Ok(readable)) = hiding(&["Clients.EMAIL", "a.b.secret", "staff.pin"]) else {
        panic!()
    };
    let denial = |sql: &str| {
        let denial = readable.denial(&connection, &format!("SELECT {sql}")).unwrap();
        denial.map(|denial| denial.to_string())
    };
    for sql in [
        "id, twice, name, town, one FROM clients",
        "name FROM clients INDEXED BY by_town WHERE town = 1",
        "count(*) FROM clients",
        "id FROM clients NOT INDEXED",
        "id, name FROM \"a.b\"",
        "* FROM logins, bare",
    ] {
        assert_eq!(denial(sql), None, "{sql}");
    }
    for (sql, part) in [
        ("typeof(email) FROM clients NOT INDEXED", "reads a hidden column"),
        ("mail FROM clients NOT INDEXED", "reads a hidden column"),
        ("domain FROM clients", "reads a hidden column"),
        ("1 FROM (SELECT 1 secret) NATURAL JOIN \"a.b\"", "reads a hidden column"),
        ("1 FROM (SELECT 1 email) JOIN clients USING (email)", "NOT INDEXED"),
        ("id FROM clients INDEXED BY by_length", "NOT INDEXED"),
        ("count(*) FROM clients INDEXED BY reachable WHERE email > ''", "hidden column"),
        ("* FROM people", "something hidden"),
        ("* FROM copied", "something hidden"),
    ] {
        assert!(
            denial(sql).is_some_and(|denial| denial.contains(part)),
            "{sql}: {:?}",
            denial(sql)
        );
    }
}

#[test]
fn what_depends_on_a_hidden_column_is_not_described() {
    let (connection, Ok(readable)) = hiding(&["clients.email", "a.b"]) else { panic!() };
    let catalog = Catalog::read(&connection).unwrap();
    let get = |name| catalog.get(name).unwrap();
    let shown = ["clients", "logins", "a.b", "broken"]
        .map(|name| readable.shows(&connection, get(name)).ok());
    assert_eq!(shown, [true, true, false, false].map(Some));
    let hidden = ["email", "mail", "domain", "name", "twice"]
        .map(|name| readable.hides_column(get("clients"), name));
    assert_eq!(hidden, [true, true, true, false, false]);
    assert!(!readable.hides_column(get("staff"), "email"));
    let indexes = ["sqlite_autoindex_clients_1", "by_length", "reachable", "by_town", "pins"];
    assert_eq!(
        indexes.map(|name| readable.hides_index(get(name))),
        [true, true, true, false, false]
    );
}

#[test]
fn an_entry_must_name_a_table_or_a_column() {
    for (entry, part) in [
        ("staf", "did you mean \"staff\""),
        ("pins", "matches no table"),
        ("logins", "is a view"),
        ("clients.emial", "did you mean \"email\""),
        ("clients.id", "primary key"),
        ("clients.twice", "computed"),
        ("logins.login", "ordinary table"),
        ("client.email", "matches no table"),
        ("diary_content", "is internal"),
    ] {
        let (_, Err(Error::Misconfigured(message))) = hiding(&[entry]) else { panic!("{entry}") };
        assert!(message.contains(entry) && message.contains(part), "{message}");
    }
}
