//! Describes the visible tables and views.

use super::catalog::{Kind, Object, pragma, text};
use super::definition::Definition;
use super::error::Error;
use super::session::Session;
use super::{SYNTAX, sql_name};
use crate::database::hints;
use crate::database::schema::{self, Column, Description, ForeignKey, Index, Table};
use crate::database::tokens::quote;

/// SQLite counts by the page, so in a file of this size any table takes a moment.
const MAX_COUNTED_FILE_BYTES: u64 = 256 << 20;

pub fn tables(session: &Session) -> Result<&[Table], Error> {
    if let Some(tables) = session.tables.get() {
        return Ok(tables);
    }
    let tables = session.on_own_behalf(|| {
        let listed = visible(session)?.into_iter().map(|object| {
            let columns = match columns(session, object) {
                // A view on a dropped table, or a module that is not built in, spoils only itself.
                Err(error) if error.is_in_statement() => Vec::new(),
                columns => columns?,
            };
            let brief = |(column, _)| Column { nullable: None, default: None, ..column };
            Ok(outline(object, columns.into_iter().map(brief).collect()))
        });
        listed.collect::<Result<Vec<_>, Error>>()
    })?;
    Ok(session.tables.get_or_init(|| tables))
}

pub fn table(session: &Session, typed: &str) -> Result<Description, Error> {
    session.on_own_behalf(|| {
        let visible = visible(session)?;
        let find = |name| schema::find(name, &SYNTAX, &visible, |object| [object.name.as_str(); 2]);
        let Some(object) = find(typed).or_else(|| find(typed.strip_prefix("main.")?)) else {
            let names = tables(session)?.iter().map(Table::names);
            return Err(hints::no_such_table(typed, names).into());
        };
        let columns = columns(session, object)?;
        Ok(Description {
            primary_key: primary_key(&columns),
            foreign_keys: foreign_keys(session, object, &visible)?,
            indexes: indexes(session, object)?,
            rows: if object.kind == Kind::Table {
                count(session, object).ok().flatten()
            } else {
                None
            },
            estimated_rows: None,
            table: outline(object, columns.into_iter().map(|(column, _)| column).collect()),
        })
    })
}

fn visible(session: &Session) -> Result<Vec<&Object>, Error> {
    let mut visible = Vec::new();
    for object in session.catalog.objects() {
        let shown = match (object.kind, &session.readable) {
            (Kind::Internal | Kind::Index | Kind::Trigger, _) => false,
            (_, None) => true,
            (_, Some(readable)) => readable.shows(&session.connection, object)?,
        };
        visible.extend(shown.then_some(object));
    }
    Ok(visible)
}

fn outline(object: &Object, mut columns: Vec<Column>) -> Table {
    let (name, sql_name) = (object.name.clone(), sql_name(&object.name));
    if object.kind == Kind::View {
        return Table { name, sql_name, kind: schema::Kind::View, comment: None, columns };
    }
    let definition = Definition::parse(&object.sql);
    for column in &mut columns {
        column.comment = definition.comment_on(&column.name);
    }
    Table { name, sql_name, kind: schema::Kind::Table, comment: definition.comment, columns }
}

fn count(session: &Session, table: &Object) -> rusqlite::Result<Option<u64>> {
    let number =
        |sql: &str| session.connection.query_row(sql, [], |row| row.get(0)).map(i64::unsigned_abs);
    if number("PRAGMA page_count")? * number("PRAGMA page_size")? <= MAX_COUNTED_FILE_BYTES {
        return number(&format!("SELECT count(*) FROM {}", quote(&table.name))).map(Some);
    }
    let rows = number(&schema::bounded_count(&quote(&table.name)))?;
    Ok((rows <= schema::MAX_COUNTED_ROWS).then_some(rows))
}

fn is_hidden(session: &Session, table: &Object, column: &str) -> bool {
    session.readable.as_ref().is_some_and(|readable| readable.hides_column(table, column))
}

/// Each column with its place in the primary key, from 1, or 0.
fn columns(session: &Session, object: &Object) -> Result<Vec<(Column, i64)>, Error> {
    const MODULES_OWN_COLUMN: i64 = 1;
    let columns = pragma(&session.connection, "table_xinfo", &object.name, |row| {
        let name = text(row, 1)?;
        let column = Column {
            sql_name: sql_name(&name),
            name,
            type_name: text(row, 2)?,
            nullable: Some(!row.get::<_, bool>(3)?),
            default: Some(text(row, 4)?).filter(|default| !default.is_empty()),
            comment: None,
        };
        Ok((row.get::<_, i64>(6)? != MODULES_OWN_COLUMN).then_some((column, row.get(5)?)))
    })?;
    let mut columns: Vec<(Column, i64)> = columns.into_iter().flatten().collect();
    columns.retain(|(column, _)| !is_hidden(session, object, &column.name));
    // A lone INTEGER key is the row id, which is never NULL though it is not declared so.
    if let [(key, _)] = &mut Vec::from_iter(columns.iter_mut().filter(|(_, place)| *place > 0))[..]
        && key.type_name.eq_ignore_ascii_case("integer")
    {
        key.nullable = Some(false);
    }
    Ok(columns)
}

fn primary_key(columns: &[(Column, i64)]) -> Vec<String> {
    let mut key = Vec::from_iter(columns.iter().filter(|(_, place)| *place > 0));
    key.sort_by_key(|(_, place)| *place);
    key.into_iter().map(|(column, _)| column.name.clone()).collect()
}

fn foreign_keys(
    session: &Session,
    object: &Object,
    visible: &[&Object],
) -> Result<Vec<ForeignKey>, Error> {
    let links = pragma(&session.connection, "foreign_key_list", &object.name, |row| {
        Ok((row.get::<_, i64>(0)?, text(row, 2)?, text(row, 3)?, text(row, 4)?))
    })?;
    let mut keys = Vec::new();
    // SQLite lists the last one first.
    for links in links.chunk_by(|one, other| one.0 == other.0).rev() {
        let (_, parent, _, first_reference) = &links[0];
        let Some(parent) = visible.iter().find(|table| table.name.eq_ignore_ascii_case(parent))
        else {
            continue;
        };
        let (from, mut references): (Vec<String>, Vec<String>) =
            links.iter().map(|(_, _, from, to)| (from.clone(), to.clone())).unzip();
        if first_reference.is_empty() {
            references = primary_key(&columns(session, parent)?);
        }
        if from.iter().any(|column| is_hidden(session, object, column))
            || references.iter().any(|column| is_hidden(session, parent, column))
        {
            continue;
        }
        keys.push(ForeignKey { columns: from, table: parent.name.clone(), references });
    }
    Ok(keys)
}

fn indexes(session: &Session, object: &Object) -> Result<Vec<Index>, Error> {
    let mut listed = pragma(&session.connection, "index_list", &object.name, |row| {
        Ok((text(row, 1)?, row.get(2)?, text(row, 3)?))
    })?;
    let is_hidden = |name: &str| {
        let both = session.readable.as_ref().zip(session.catalog.get(name));
        both.is_some_and(|(readable, index)| readable.hides_index(index))
    };
    listed.retain(|(name, _, origin)| origin != "pk" && !is_hidden(name));
    listed.sort();
    let described = listed.into_iter().map(|(name, unique, _)| {
        let mut columns = pragma(&session.connection, "index_info", &name, |row| text(row, 2))?;
        let sql = session.catalog.get(&name).map_or("", |index| &index.sql);
        for (column, item) in columns.iter_mut().zip(Definition::parse(sql).items) {
            if column.is_empty() {
                *column = item.text.into();
            }
        }
        Ok(Index { name, columns, unique })
    });
    described.collect()
}
