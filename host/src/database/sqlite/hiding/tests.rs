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
        assert_eq!(readable.covers(&connection, sql), Ok(covered), "{sql}");
    }
}

#[test]
fn an_entry_must_name_a_table() {
    for (entry, part) in [
        ("staf", "did you mean \"staff\""),
        ("pins", "matches no table"),
        ("logins", "is a view"),
        ("diary_content", "is internal"),
    ] {
        let (_, Err(Error::Misconfigured(message))) = hiding(&[entry]) else { panic!("{entry}") };
        assert!(message.contains(entry) && message.contains(part), "{message}");
    }
}
