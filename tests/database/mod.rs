//! The database handle and the `sql` tools. Tests with `postgres` in their path need a server.

/// Makes two tests of each `fn(Engine)`: `sqlite::NAME` and `postgres::NAME`.
macro_rules! on_both_engines {
    ($($test:ident),* $(,)?) => {
        mod sqlite {$(
            #[test]
            fn $test() {
                super::$test(super::Engine::Sqlite);
            }
        )*}
        mod postgres {$(
            #[test]
            #[ignore = "needs PostgreSQL: run `just test-postgres`"]
            fn $test() {
                super::$test(super::Engine::Postgres);
            }
        )*}
    };
}

mod declared;
mod fixture;
mod hidden;
mod limits;
mod live_files;
mod postgres_connections;
mod postgres_roles;
mod reading;
mod refusals;
mod schema;
mod sources;
#[cfg(target_os = "linux")]
mod workers;
