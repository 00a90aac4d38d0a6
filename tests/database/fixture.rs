//! A small shop on any engine, and servers that are granted it.

use crate::support::*;
use std::process::Command;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Sqlite,
    Postgres,
    /// Or MariaDB, whichever `scripts/with-mysql` has started.
    Mysql,
}

const SHOP: &str = "
    CREATE TABLE customers (id integer PRIMARY KEY, name text NOT NULL);
    CREATE TABLE orders (
        id integer PRIMARY KEY,
        customer_id integer NOT NULL,
        status varchar(9) DEFAULT 'new',
        total double precision,
        FOREIGN KEY (customer_id) REFERENCES customers (id)
    );
    CREATE TABLE numbers (n integer PRIMARY KEY);
    INSERT INTO customers VALUES (7, 'Zoé'), (8, 'Ana');
    INSERT INTO orders VALUES (105, 7, 'sent', 49.9), (106, 8, 'new', 10.5), (107, 7, 'new', 20.5);
    INSERT INTO numbers
    WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 1000)
    SELECT n FROM up;";

/// A million million rows to add up. MySQL would multiply to count them.
pub const ENDLESS: &str =
    "select sum(a.n + b.n + c.n + d.n) from numbers a, numbers b, numbers c, numbers d";

/// A test that stops PostgreSQL takes this for writing.
pub static POSTGRES_IS_UP: RwLock<()> = RwLock::new(());

pub struct Shop {
    pub scratch: Scratch,
    /// The path or the URL.
    pub location: String,
    /// On a server, the name of both the database and the account that may read it.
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
            Engine::Mysql => {
                mysql(&format!(
                    "CREATE USER {name} IDENTIFIED BY 'p@ss/word'; CREATE DATABASE {name}; USE {name};
                    GRANT SELECT, SHOW VIEW ON {name}.* TO {name}; {SHOP} {}",
                    more.replace("READER", &name)
                ));
                let port = variable("MYSQL_TCP_PORT");
                format!("mysql://{name}:p%40ss%2Fword@127.0.0.1:{port}/{name}")
            }
        };
        Self { scratch, location, name, engine, _server: None }
    }

    /// Runs `sql` with all rights. On a server, `READER` is the account, and the output comes back.
    pub fn administer(&self, sql: &str) -> String {
        match self.engine {
            Engine::Sqlite => self.scratch.sqlite("data/shop.db", sql),
            Engine::Postgres => psql(&self.name, &sql.replace("READER", &self.name)),
            Engine::Mysql => mysql(&format!("USE READER; {sql}").replace("READER", &self.name)),
        }
    }

    pub fn dialect(&self) -> &'static str {
        match self.engine {
            Engine::Sqlite => "SQLite",
            Engine::Postgres => "PostgreSQL",
            Engine::Mysql if mysql("SELECT VERSION()").contains("MariaDB") => "MariaDB",
            Engine::Mysql => "MySQL",
        }
    }

    /// `sql` with its "names" in this engine's quotes.
    pub fn quoted(&self, sql: &str) -> String {
        if self.engine == Engine::Mysql { sql.replace('"', "`") } else { sql.into() }
    }

    /// How many of the account's sessions meet the condition that is given for this engine.
    pub fn sessions(&self, on_postgres: &str, on_mysql: &str) -> String {
        self.administer(&match self.engine {
            Engine::Postgres => format!(
                "SELECT count(*) FROM pg_stat_activity WHERE usename = 'READER' AND {on_postgres}"
            ),
            _ => format!(
                "SELECT count(*) FROM information_schema.processlist \
                 WHERE user = 'READER' AND {on_mysql}"
            ),
        })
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
    std::env::var(name).unwrap_or_else(|_| panic!("no ${name}: use the recipe that the test names"))
}

fn psql(database: &str, sql: &str) -> String {
    // Never a server that the shell happens to point at.
    variable("ENCLOS_POSTGRES_DIR");
    let mut psql = Command::new("psql");
    psql.args(["-XAtq", "--set=ON_ERROR_STOP=1", "--dbname", database, "--command", sql]);
    Finished::of(&mut psql).ok().trim().into()
}

fn mysql(sql: &str) -> String {
    let mut client = Command::new(format!("{}/client", variable("ENCLOS_MYSQL_DIR")));
    let sql = format!("SET sql_mode = 'ANSI_QUOTES'; {sql}");
    Finished::of(client.args(["--skip-column-names", "--execute", &sql])).ok().trim().into()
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
