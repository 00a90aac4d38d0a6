//! The database handle and the `sql` tools. A test that needs MySQL or MariaDB has `mysql` in its
//! path; the other ignored ones need PostgreSQL.

/// Makes three tests of each `fn(Engine)`: `sqlite::NAME`, `postgres::NAME` and `mysql::NAME`.
macro_rules! on_every_engine {
    ($($test:ident),* $(,)?) => {
        mod sqlite {$(
            #[test]
            fn $test() {
                super::$test(super::Engine::Sqlite);
            }
        )*}
        on_servers!($($test),*);
    };
}

macro_rules! on_servers {
    ($($test:ident),* $(,)?) => {
        mod postgres {$(
            #[test]
            #[ignore = "needs PostgreSQL: run `just test-postgres`"]
            fn $test() {
                super::$test(super::Engine::Postgres);
            }
        )*}
        mod mysql {$(
            #[test]
            #[ignore = "needs MariaDB or MySQL: run `just test-mysql`"]
            fn $test() {
                super::$test(super::Engine::Mysql);
            }
        )*}
    };
}

mod declared;
mod fixture;
mod hidden;
mod limits;
mod live_files;
mod mysql_accounts;
mod mysql_connections;
mod mysql_statements;
mod names;
mod pgbouncer;
mod postgres_connections;
mod postgres_roles;
mod reading;
mod refusals;
mod schema;
mod servers;
mod sources;
mod tables;
#[cfg(target_os = "linux")]
mod workers;
