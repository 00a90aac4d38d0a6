//! A small shop on either engine, and servers that are granted it.

use crate::support::*;
use std::process::Command;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Sqlite,
    Postgres,
}

const SHOP: &str = "
    CREATE TABLE customers (id integer PRIMARY KEY, name text NOT NULL);
    CREATE TABLE orders (
        id integer PRIMARY KEY,
        customer_id integer NOT NULL REFERENCES customers,
        status text DEFAULT 'new',
        total double precision
    );
    CREATE TABLE numbers (n integer PRIMARY KEY);
    INSERT INTO customers VALUES (7, 'Zoé'), (8, 'Ana');
    INSERT INTO orders VALUES (105, 7, 'sent', 49.9), (106, 8, 'new', 10.5), (107, 7, 'new', 20.5);
    WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 1000)
    INSERT INTO numbers SELECT n FROM up;";

/// A million million rows to count.
pub const ENDLESS: &str = "select count(*) from numbers a, numbers b, numbers c, numbers d";

/// A test that stops PostgreSQL takes this for writing.
pub static POSTGRES_IS_UP: RwLock<()> = RwLock::new(());

pub struct Shop {
    pub scratch: Scratch,
    /// The path or the URL.
    pub location: String,
    /// On PostgreSQL, the name of both the database and the role that may read it.
    pub name: String,
    engine: Engine,
    _server: Option<RwLockReadGuard<'static, ()>>,
}

impl Shop {
    /// The shop, with whatever the SQL in `more` adds.
    pub fn new(engine: Engine, more: &str) -> Self {
        let server = (engine == Engine::Postgres)
            .then(|| POSTGRES_IS_UP.read().unwrap_or_else(PoisonError::into_inner));
        Self { _server: server, ..Self::without_lock(engine, more) }
    }

    pub fn without_lock(engine: Engine, more: &str) -> Self {
        let (scratch, name) = (Scratch::new(), format!("shop_{:08x}", fastrand::u32(..)));
        let location = match engine {
            Engine::Sqlite => scratch.sqlite("data/shop.db", &format!("{SHOP} {more}")),
            Engine::Postgres => {
                psql("postgres", &format!("CREATE ROLE {name} LOGIN PASSWORD 'p@ss/word'"));
                psql("postgres", &format!("CREATE DATABASE {name}"));
                let grant = format!("ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO {name};");
                psql(&name, &format!("{grant} {SHOP} {}", more.replace("READER", &name)));
                format!("postgres://{name}:p%40ss%2Fword@127.0.0.1:{}/{name}", variable("PGPORT"))
            }
        };
        Self { scratch, location, name, engine, _server: None }
    }

    /// Runs `sql` with all rights. On PostgreSQL, `READER` is the role, and the output comes back.
    pub fn administer(&self, sql: &str) -> String {
        match self.engine {
            Engine::Sqlite => self.scratch.sqlite("data/shop.db", sql),
            Engine::Postgres => psql(&self.name, &sql.replace("READER", &self.name)),
        }
    }

    pub fn serve(&self, flags: &[&str]) -> Server {
        Server::start(&[&["--db", &format!("shop={}", self.location)], flags].concat())
    }

    /// Also loads the guest that checks nothing.
    pub fn serve_with_guest(&self, flags: &[&str]) -> Server {
        self.serve(&[&["--plugin", &guest("guest-database")], flags].concat())
    }

    /// A configuration file whose `[databases.shop]` goes on with `more`.
    pub fn config(&self, more: &str) -> String {
        let text = format!("version = 1\n[databases.shop]\nurl = {:?}\n{more}", self.location);
        self.scratch.write("enclos.toml", text)
    }
}

pub fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("no ${name}: use scripts/with-postgres"))
}

fn psql(database: &str, sql: &str) -> String {
    // Never a server that the shell happens to point at.
    variable("ENCLOS_POSTGRES_DIR");
    let mut psql = Command::new("psql");
    psql.args(["-XAtq", "--set=ON_ERROR_STOP=1", "--dbname", database, "--command", sql]);
    Finished::of(&mut psql).ok().trim().into()
}

pub trait Sql {
    fn query(&mut self, sql: &str) -> Reply;

    /// Through the guest, whose errors start with their kind.
    fn raw(&mut self, sql: &str) -> Reply;

    fn describe(&mut self, table: &str) -> Reply;

    #[track_caller]
    fn rows(&mut self, sql: &str) -> Value {
        self.query(sql).json()["rows"].take()
    }

    /// Both the `sql` tool and a plugin with no checks are refused.
    #[track_caller]
    fn assert_refuses(&mut self, statements: &[&str]) {
        for sql in statements {
            for (reply, word) in [(self.query(sql), "refused"), (self.raw(sql), "Refused: ")] {
                assert!(reply.is_error() && reply.text().contains(word), "{sql}: {}", reply.text());
            }
        }
    }
}

impl Sql for Server {
    fn query(&mut self, sql: &str) -> Reply {
        self.call("read_query", json!({ "query": sql }))
    }

    fn raw(&mut self, sql: &str) -> Reply {
        self.call("raw_rows", json!({ "sql": sql }))
    }

    fn describe(&mut self, table: &str) -> Reply {
        self.call("describe_table", json!({ "table_name": table }))
    }
}
