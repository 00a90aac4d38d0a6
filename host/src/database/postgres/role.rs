//! Refuses a role for which a read-only transaction is no barrier.

use super::error::open_error;
use crate::database::error::OpenError;
use crate::database::tokens::quote;
use crate::text::one_line;
use tokio_postgres::Client;
use tokio_postgres::types::Type;

const FILE_FUNCTIONS: &[&str] = &[
    "lo_export",
    "lo_import",
    "pg_file_unlink",
    "pg_file_write",
    "pg_ls_dir",
    "pg_read_binary_file",
    "pg_read_file",
];

/// Like the others, these are closed to a role until someone grants them.
const ADMINISTRATION_FUNCTIONS: &[&str] = &[
    "pg_backup_start",
    "pg_promote",
    "pg_reload_conf",
    "pg_start_backup",
    "pg_stat_reset",
    "pg_switch_wal",
    "pg_wal_replay_pause",
];

/// One `SELECT` can switch to any role that the login role is a member of, so all of them count.
/// Each of dblink's functions goes by the name of its library.
const FACTS: &str = "
WITH reachable AS (
    SELECT oid, rolname, rolsuper, rolreplication FROM pg_catalog.pg_roles
    WHERE pg_catalog.pg_has_role(session_user, oid, 'MEMBER')
)
SELECT session_user::text, pg_catalog.current_database()::text,
    EXISTS (SELECT FROM reachable WHERE rolsuper),
    EXISTS (SELECT FROM reachable WHERE rolreplication),
    ARRAY(SELECT rolname::text FROM reachable),
    ARRAY(
        SELECT CASE WHEN p.probin LIKE '%dblink%' THEN 'dblink' ELSE p.proname::text END
        FROM pg_catalog.pg_proc p
        WHERE (p.probin LIKE '%dblink%' OR p.proname::text = ANY ($1))
            AND EXISTS (
                SELECT FROM reachable r
                WHERE pg_catalog.has_function_privilege(r.oid, p.oid, 'EXECUTE'))
            AND EXISTS (
                SELECT FROM reachable r
                WHERE pg_catalog.has_schema_privilege(r.oid, p.pronamespace, 'USAGE')))";

/// What the login role is, or can become.
#[derive(Default)]
struct Facts<'a> {
    user: &'a str,
    database: &'a str,
    superuser: bool,
    replication: bool,
    roles: Vec<&'a str>,
    functions: Vec<&'a str>,
}

pub(in crate::database) async fn refuse_privileged(client: &Client) -> Result<(), OpenError> {
    let functions = [FILE_FUNCTIONS, ADMINISTRATION_FUNCTIONS].concat();
    let row = client.query_typed_one(FACTS, &[(&functions, Type::TEXT_ARRAY)]).await;
    let row = row.map_err(open_error)?;
    let read = || {
        Ok(Facts {
            user: row.try_get(0)?,
            database: row.try_get(1)?,
            superuser: row.try_get(2)?,
            replication: row.try_get(3)?,
            roles: row.try_get(4)?,
            functions: row.try_get(5)?,
        })
    };
    judge(&read().map_err(open_error)?)
}

fn judge(facts: &Facts<'_>) -> Result<(), OpenError> {
    let is_in = |roles: &[&str]| roles.iter().any(|role| facts.roles.contains(role));
    let calls = |names: &[&str]| names.iter().any(|name| facts.functions.contains(name));
    let power = if facts.superuser {
        "is a superuser, or can become one"
    } else if facts.replication {
        "may replicate the server"
    } else if is_in(&["pg_execute_server_program"]) {
        "can run programs on the server"
    } else if calls(&["dblink"]) {
        "can use dblink, which every role can until its schema or functions are revoked"
    } else if calls(FILE_FUNCTIONS) || is_in(&["pg_read_server_files", "pg_write_server_files"]) {
        "can read or write files on the server"
    } else if is_in(&["pg_signal_backend", "pg_signal_autovacuum_worker"]) {
        "can end other roles' queries and sessions"
    } else if calls(ADMINISTRATION_FUNCTIONS) {
        "can call functions that administer the server"
    } else {
        return Ok(());
    };
    Err(OpenError::Misconfigured(format!(
        "the role {} {power}; a read-only transaction does not contain that\n  \
         help: connect as a role that can only read, or set `allow-privileged = true`:\n    \
         CREATE ROLE enclos_reader LOGIN PASSWORD 'choose one';\n    \
         GRANT CONNECT ON DATABASE {} TO enclos_reader;\n    \
         GRANT USAGE ON SCHEMA public TO enclos_reader;\n    \
         GRANT SELECT ON ALL TABLES IN SCHEMA public TO enclos_reader;",
        one_line(&quote(facts.user)),
        one_line(&quote(facts.database)),
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_role(role: &str) -> Facts<'_> {
        Facts { roles: vec!["reader", role], ..Facts::default() }
    }

    fn calling(function: &str) -> Facts<'_> {
        Facts { functions: vec![function], ..Facts::default() }
    }

    #[test]
    fn a_reader_is_accepted() {
        for facts in [Facts::default(), in_role("pg_read_all_data"), in_role("pg_monitor")] {
            assert_eq!(judge(&facts), Ok(()));
        }
    }

    #[test]
    fn each_power_is_refused_by_itself_and_named() {
        for (facts, power) in [
            (Facts { superuser: true, ..Facts::default() }, "superuser"),
            (Facts { replication: true, ..Facts::default() }, "replicate"),
            (in_role("pg_execute_server_program"), "programs"),
            (in_role("pg_read_server_files"), "files"),
            (in_role("pg_write_server_files"), "files"),
            (in_role("pg_signal_backend"), "sessions"),
            (calling("dblink"), "dblink"),
            (calling("lo_export"), "files"),
            (calling("pg_reload_conf"), "administer"),
        ] {
            let facts = Facts { user: "a\"\nb", database: "shop", ..facts };
            let Err(OpenError::Misconfigured(message)) = judge(&facts) else { panic!("{power}") };
            let first_line = message.lines().next().unwrap();
            assert!(first_line.contains(r#""a""\nb""#) && first_line.contains(power), "{message}");
            assert!(message.contains("ON DATABASE \"shop\""), "{message}");
        }
    }
}
