//! Describes what the account may select from. A table of another database is `database.table`.

use super::connection::Connection;
use super::{SYNTAX, names};
use crate::database::schema::{self, Column, Description, ForeignKey, Index, Kind, Table};
use crate::database::{Error, hints};
use mysql_async::prelude::Queryable;
use mysql_async::{Row, Value as Cell};
use std::collections::BTreeMap;

const OF_USERS: &str = "(table_schema = DATABASE() \
    OR table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys'))";
const OF_ONE_TABLE: &str = "table_schema = ? AND table_name = ?";

/// A database's name and a table's.
type Place = (String, String);

struct Found {
    place: Place,
    qualified: String,
    table: Table,
    estimated_rows: Option<u64>,
}

pub async fn tables(connection: &mut Connection) -> Result<Vec<Table>, Error> {
    let mut tables =
        Vec::from_iter(visible(connection).await?.into_iter().map(|found| found.table));
    for column in tables.iter_mut().flat_map(|table| &mut table.columns) {
        (column.nullable, column.default) = (None, None);
    }
    Ok(tables)
}

pub async fn table(connection: &mut Connection, typed: &str) -> Result<Description, Error> {
    let mut known = visible(connection).await?;
    let found = schema::find(typed, &SYNTAX, &known, |found| [&found.table.name, &found.qualified]);
    let missing = || hints::no_such_table(typed, known.iter().map(|found| found.table.names()));
    let place = found.ok_or_else(missing)?.place.clone();

    let foreign_keys = foreign_keys(connection, &place, &known).await?;
    let mut indexes = indexes(connection, &place).await?;
    let primary = indexes.extract_if(.., |index| index.name == "PRIMARY");
    let primary_key = primary.flat_map(|index| index.columns).collect();
    known.retain(|found| found.place == place);
    let Found { table, estimated_rows, .. } = known.remove(0);
    let mut description =
        Description { table, primary_key, foreign_keys, indexes, rows: None, estimated_rows };
    if matches!(description.table.kind, Kind::Table) && description.may_be_small() {
        let sql = schema::bounded_count(&format!(
            "{}.{}",
            names::quote(&place.0),
            names::quote(&place.1)
        ));
        let counted = connection.request().exec_first(sql, ()).await;
        // A table that cannot be read just now can still be described.
        if let Ok(Some(rows)) = connection.settle(counted) {
            description.set_count(rows);
        }
    }
    Ok(description)
}

/// The catalog is slow to join, so its tables are read one by one.
async fn visible(connection: &mut Connection) -> Result<Vec<Found>, Error> {
    let mut columns = columns(connection).await?;
    let sql = format!(
        "SELECT table_schema, table_name, table_type, table_comment, DATABASE(), \
            CAST(table_rows AS CHAR) \
         FROM information_schema.tables WHERE {OF_USERS}"
    );
    let mut tables = Vec::new();
    for [database, name, kind, comment, current, rows] in select(connection, &sql, None).await? {
        let place = (database.unwrap_or_default(), name.unwrap_or_default());
        let Some(columns) = columns.remove(&place) else { continue };
        let (database, name) = &place;
        let qualified = format!("{database}.{name}");
        let (name, spelling) = match current.as_ref() == Some(database) {
            true => (name.clone(), names::spell(name)),
            false => {
                (qualified.clone(), format!("{}.{}", names::spell(database), names::spell(name)))
            }
        };
        let (kind, comment) = match kind.unwrap_or_default().contains("VIEW") {
            true => (Kind::View, None),
            false => (Kind::Table, comment.filter(|comment| !comment.is_empty())),
        };
        let sql_name = (spelling != name).then_some(spelling);
        tables.push(Found {
            place,
            qualified,
            estimated_rows: rows.and_then(|rows| rows.parse().ok()),
            table: Table { name, sql_name, kind, comment, columns },
        });
    }
    tables.sort_by(|one, other| one.table.name.cmp(&other.table.name));
    Ok(tables)
}

async fn columns(connection: &mut Connection) -> Result<BTreeMap<Place, Vec<Column>>, Error> {
    // MariaDB gives a default as SQL. MySQL gives a constant without its quotes.
    let default = match connection.is_mariadb {
        true => "NULLIF(column_default, BINARY 'NULL')",
        false => {
            "IF(column_default IS NULL OR numeric_precision IS NOT NULL OR extra LIKE '%GENERATED%', \
             column_default, QUOTE(column_default))"
        }
    };
    let sql = format!(
        "SELECT table_schema, table_name, column_name, column_type, is_nullable, {default}, \
            column_comment FROM information_schema.columns \
         WHERE {OF_USERS} AND privileges LIKE '%select%' ORDER BY ordinal_position"
    );
    let mut columns: BTreeMap<Place, Vec<Column>> = BTreeMap::new();
    for [database, table, name, type_name, nullable, default, comment] in
        select(connection, &sql, None).await?
    {
        let name = name.unwrap_or_default();
        let place = (database.unwrap_or_default(), table.unwrap_or_default());
        columns.entry(place).or_default().push(Column {
            sql_name: Some(names::spell(&name)).filter(|spelling| *spelling != name),
            name,
            type_name: type_name.unwrap_or_default(),
            nullable: Some(nullable.is_some_and(|word| word == "YES")),
            default,
            comment: comment.filter(|comment| !comment.is_empty()),
        });
    }
    Ok(columns)
}

async fn foreign_keys(
    connection: &mut Connection,
    place: &Place,
    known: &[Found],
) -> Result<Vec<ForeignKey>, Error> {
    let sql = format!(
        "SELECT constraint_name, referenced_table_schema, referenced_table_name, column_name, \
            referenced_column_name FROM information_schema.key_column_usage \
         WHERE {OF_ONE_TABLE} AND referenced_table_name IS NOT NULL \
         ORDER BY constraint_name, ordinal_position"
    );
    let links: Vec<[_; 5]> = select(connection, &sql, Some(place)).await?;
    let keys = links.chunk_by(|one, other| one[0] == other[0]).filter_map(|links| {
        let parent = (links[0][1].clone()?, links[0][2].clone()?);
        let table = known.iter().find(|found| found.place == parent)?.table.name.clone();
        let names = |at: usize| links.iter().filter_map(|link| link[at].clone()).collect();
        Some(ForeignKey { columns: names(3), table, references: names(4) })
    });
    Ok(keys.collect())
}

async fn indexes(connection: &mut Connection, place: &Place) -> Result<Vec<Index>, Error> {
    let has_expressions =
        !connection.is_mariadb && connection.driver().server_version() >= (8, 0, 13);
    let part = if has_expressions { "COALESCE(column_name, expression)" } else { "column_name" };
    let sql = format!(
        "SELECT index_name, IF(non_unique, NULL, 'unique'), {part} FROM information_schema.statistics \
         WHERE {OF_ONE_TABLE} ORDER BY index_name, seq_in_index"
    );
    let parts: Vec<[_; 3]> = select(connection, &sql, Some(place)).await?;
    let indexes = parts.chunk_by(|one, other| one[0] == other[0]).map(|parts| Index {
        name: parts[0][0].clone().unwrap_or_default(),
        columns: parts.iter().filter_map(|part| part[2].clone()).collect(),
        unique: parts[0][1].is_some(),
    });
    Ok(indexes.collect())
}

/// Rows of text, which the catalog often types as binary.
async fn select<const WIDTH: usize>(
    connection: &mut Connection,
    sql: &str,
    place: Option<&Place>,
) -> Result<Vec<[Option<String>; WIDTH]>, Error> {
    let params =
        place.map_or(Vec::new(), |(database, table)| vec![database.clone(), table.clone()]);
    let texts = |row: Row| {
        std::array::from_fn(|at| match row.as_ref(at) {
            Some(Cell::Bytes(bytes)) => Some(String::from_utf8_lossy(bytes).into_owned()),
            _ => None,
        })
    };
    let rows = connection.request().exec_map(sql, params, texts).await;
    connection.settle(rows)
}
