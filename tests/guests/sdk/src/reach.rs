//! Tools that use files and databases.

use enclos_sdk::database::Database;
use enclos_sdk::files::StagedFile;
use enclos_sdk::{Json, Result, arguments, data, paths, tool};

#[arguments]
pub struct File {
    path: String,
}

/// Give a file's first line.
#[tool(needs = "read")]
pub fn head(args: File) -> Result<String> {
    Ok(std::fs::read_to_string(args.path)?.lines().next().unwrap_or_default().into())
}

/// Read a file without having said so.
#[tool]
pub fn undeclared(args: File) -> Result<String> {
    head(args)
}

/// Create a file.
#[tool(needs = "write", additive, idempotent, takes_turns)]
pub fn publish(args: File) -> Result<String> {
    let path = paths::locate_for_writing(&args.path)?;
    let mut file = StagedFile::create(&path)?;
    file.append(b"published")?;
    file.commit_new()?;
    Ok(path)
}

#[data]
pub struct Person {
    name: String,
    member: bool,
    height: Option<f64>,
}

#[data]
pub struct People {
    people: Vec<Person>,
}

#[arguments]
pub struct Except {
    name: String,
}

/// List everyone else.
#[tool(needs = "database")]
pub fn people(args: Except) -> Result<Json<People>> {
    let sql = "select * from people where name <> $1 order by name";
    Ok(Json(People { people: Database::only()?.query_as(sql, &[args.name.into()])? }))
}

#[arguments]
pub struct Statement {
    sql: String,
}

/// Add up the column `n`, over any number of rows.
#[tool(needs = "database")]
pub fn total(args: Statement) -> Result<String> {
    let rows = Database::only()?.query(&args.sql, &[])?;
    Ok(rows.map(|row| row?.get::<i64>("n")).sum::<Result<i64>>()?.to_string())
}

/// Give the kind of a statement's error.
#[tool(needs = "database")]
pub fn attempt(args: Statement) -> Result<String> {
    let error = Database::only()?.query(&args.sql, &[]).err();
    Ok(format!("{:?}", error.map(|error| error.kind)))
}

/// Give the engine, and each table's primary key.
#[tool(needs = "database")]
pub fn layout() -> Result<String> {
    let database = Database::only()?;
    let mut text = format!("{:?}", database.engine());
    for table in database.tables()? {
        text += &format!(" {}{:?}", table.name, database.describe(&table.name)?.primary_key);
    }
    Ok(text)
}
