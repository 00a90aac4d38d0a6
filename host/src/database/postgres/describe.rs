//! Describes what the role may select from. A table outside the search path is `schema.table`.

use super::SYNTAX;
use super::connection::Connection;
use crate::database::schema::{self, Description, Table};
use crate::database::{Error, hints};
use serde::Deserialize;
use serde::de::DeserializeOwned;

const VISIBLE: &str = "
WITH visible AS (
    SELECT c.oid, c.relispartition, n.nspname || '.' || c.relname AS qualified,
        CASE WHEN pg_table_is_visible(c.oid) THEN c.relname::text
            ELSE n.nspname || '.' || c.relname END AS name,
        c.oid::regclass::text AS spelling, c.reltuples,
        c.relkind IN ('r', 'p', 'm') AND NOT c.relrowsecurity AS is_countable,
        CASE WHEN c.relkind IN ('v', 'm') THEN 'view' ELSE 'table' END AS kind
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm')
        AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
        AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
)";

/// The fields of a [`Table`] `t`, with `more` for each column `a`.
fn outline(more: &str) -> String {
    format!(
        "'name', t.name, 'sql_name', nullif(t.spelling, t.name), 'kind', t.kind,
        'comment', obj_description(t.oid, 'pg_class'),
        'columns', array(
            SELECT json_build_object(
                'name', a.attname, 'sql_name', nullif(quote_ident(a.attname), a.attname::text),
                'type', format_type(a.atttypid, a.atttypmod),
                'comment', d.description {more})
            FROM pg_attribute a LEFT JOIN pg_description d
                ON (d.objoid, d.classoid, d.objsubid) = (t.oid, 'pg_class'::regclass, a.attnum)
            WHERE a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped
                AND has_column_privilege(t.oid, a.attnum, 'SELECT')
            ORDER BY a.attnum)"
    )
}

const COLUMN_DETAILS: &str = ", 'nullable', NOT a.attnotnull, 'default', (
    SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE (adrelid, adnum) = (t.oid, a.attnum))";

/// Under row security, the statistics would count rows that the role cannot see.
const ESTIMATE: &str =
    "'estimated_rows', CASE WHEN t.is_countable AND t.reltuples > 0 THEN t.reltuples::bigint END";

/// The names of the columns that have the given numbers, in their order.
fn column_names(table: &str, numbers: &str) -> String {
    format!(
        "array(SELECT a.attname FROM unnest({numbers}) WITH ORDINALITY n(number, place)
            JOIN pg_attribute a ON (a.attrelid, a.attnum) = ({table}, n.number) ORDER BY n.place)"
    )
}

fn keys_and_indexes() -> String {
    let own = column_names("k.conrelid", "k.conkey");
    let referenced = column_names("k.confrelid", "k.confkey");
    format!(
        "'primary_key', coalesce(
            (SELECT {own} FROM pg_constraint k WHERE k.conrelid = t.oid AND k.contype = 'p'), '{{}}'),
        'foreign_keys', array(
            SELECT json_build_object('columns', {own}, 'table', p.name, 'references', {referenced})
            FROM pg_constraint k JOIN visible p ON p.oid = k.confrelid
            WHERE k.conrelid = t.oid AND k.contype = 'f'
                AND NOT (p.relispartition AND k.conparentid <> 0)
            ORDER BY k.oid),
        'indexes', array(
            SELECT json_build_object('name', c.relname, 'unique', i.indisunique, 'columns', array(
                SELECT coalesce(a.attname::text, pg_get_indexdef(c.oid, place, true))
                FROM generate_series(1, i.indnkeyatts) place LEFT JOIN pg_attribute a
                    ON (a.attrelid, a.attnum) = (t.oid, i.indkey[place - 1])
                ORDER BY place))
            FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
            WHERE i.indrelid = t.oid AND NOT i.indisprimary ORDER BY c.relname)"
    )
}

pub async fn tables(connection: &mut Connection) -> Result<Vec<Table>, Error> {
    select(connection, &outline(""), "NOT t.relispartition").await
}

pub async fn table(connection: &mut Connection, typed: &str) -> Result<Description, Error> {
    #[derive(Deserialize)]
    struct Named {
        oid: u32,
        name: String,
        spelling: String,
        qualified: String,
        is_countable: bool,
    }

    let fields = "'oid', t.oid::bigint, 'name', t.name, 'spelling', t.spelling, 'qualified', t.qualified, \
        'is_countable', t.is_countable";
    let known: Vec<Named> = select(connection, fields, "true").await?;
    let names = || known.iter().map(|table| (table.name.as_str(), table.spelling.as_str()));
    let missing = || hints::no_such_table(typed, names());
    let found = schema::find(typed, &SYNTAX, &known, |table| {
        [table.name.as_str(), table.qualified.as_str()]
    });
    let Named { oid, spelling, is_countable, .. } = found.ok_or_else(missing)?;
    let fields = format!("{}, {}, {ESTIMATE}", outline(COLUMN_DETAILS), keys_and_indexes());
    let described = select(connection, &fields, &format!("t.oid = {oid}")).await?.pop();
    let mut description: Description = described.ok_or_else(missing)?;
    if *is_countable && description.may_be_small() {
        let counted =
            connection.request().query_typed_one(&schema::bounded_count(spelling), &[]).await;
        // A table that cannot be read just now can still be described.
        if let Ok(Ok(rows)) = connection.settle(counted, "").map(|row| row.try_get::<_, i64>(0)) {
            description.set_count(rows.unsigned_abs());
        }
    }
    Ok(description)
}

/// One object of `fields` for each visible table `t` that meets `condition`.
async fn select<T: DeserializeOwned>(
    connection: &mut Connection,
    fields: &str,
    condition: &str,
) -> Result<Vec<T>, Error> {
    let sql = format!(
        "{VISIBLE} SELECT json_build_object({fields})::text FROM visible t
        WHERE {condition} ORDER BY t.name COLLATE \"C\""
    );
    let rows = connection.request().query_typed(&sql, &[]).await;
    let parse = |row: &tokio_postgres::Row| serde_json::from_str(row.try_get(0).ok()?).ok();
    let parsed: Option<Vec<T>> = connection.settle(rows, "")?.iter().map(parse).collect();
    parsed.ok_or_else(|| Error::Unavailable("the server's catalog has an unknown shape".into()))
}
