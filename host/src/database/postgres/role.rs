//! Refuses a role for which a read-only transaction is no barrier.

use super::failure::unready;
use crate::database::error::Unready;
use crate::database::tokens::quote;
use tokio_postgres::Client;

/// One `SELECT` can switch to any role that the login role is a member of, so all of them count.
const POWERS: &str = "
WITH reachable AS (
    SELECT oid, rolname, rolsuper, rolreplication FROM pg_catalog.pg_roles
    WHERE pg_catalog.pg_has_role(session_user, oid, 'MEMBER')
), callable AS (
    SELECT p.proname, p.probin FROM pg_catalog.pg_proc p
    WHERE (p.probin LIKE '%dblink%' OR p.proname IN (
            'pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'lo_import', 'lo_export',
            'pg_file_write', 'pg_file_unlink'))
        AND EXISTS (
            SELECT FROM reachable r WHERE pg_catalog.has_function_privilege(r.oid, p.oid, 'EXECUTE'))
        AND EXISTS (
            SELECT FROM reachable r
            WHERE pg_catalog.has_schema_privilege(r.oid, p.pronamespace, 'USAGE'))
)
SELECT session_user::text, pg_catalog.current_database()::text, CASE
    WHEN EXISTS (SELECT FROM reachable WHERE rolsuper) THEN 'is a superuser, or can become one'
    WHEN EXISTS (SELECT FROM reachable WHERE rolreplication) THEN 'may replicate the server'
    WHEN EXISTS (SELECT FROM reachable WHERE rolname = 'pg_execute_server_program')
        THEN 'can run programs on the server'
    WHEN EXISTS (SELECT FROM callable WHERE probin LIKE '%dblink%')
        THEN 'can use dblink, which every role can until its schema or functions are revoked'
    WHEN EXISTS (SELECT FROM callable) OR EXISTS (
        SELECT FROM reachable WHERE rolname IN ('pg_read_server_files', 'pg_write_server_files'))
        THEN 'can read or write files on the server'
END";

pub(in crate::database) async fn refuse_privileged(client: &Client) -> Result<(), Unready> {
    let row = client.query_typed_one(POWERS, &[]).await.map_err(unready)?;
    let text = |column| row.try_get::<_, Option<&str>>(column).map_err(unready);
    let Some(power) = text(2)? else { return Ok(()) };
    let (role, database) = (text(0)?.unwrap_or_default(), text(1)?.unwrap_or_default());
    Err(Unready::Misconfigured(format!(
        "the role {} {power}; a read-only transaction does not contain that\n  \
         help: connect as a role that can only read, or set `allow-privileged = true`:\n    \
         CREATE ROLE enclos_reader LOGIN PASSWORD 'choose one';\n    \
         GRANT CONNECT ON DATABASE {} TO enclos_reader;\n    \
         GRANT USAGE ON SCHEMA public TO enclos_reader;\n    \
         GRANT SELECT ON ALL TABLES IN SCHEMA public TO enclos_reader;",
        quote(role),
        quote(database),
    )))
}
