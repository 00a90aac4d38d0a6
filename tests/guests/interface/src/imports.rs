//! Calls each imported function, and reports what it gave.

use crate::enclos::plugin::context::{self, Level};
use crate::enclos::plugin::database::{self, Connection, Value};
use crate::enclos::plugin::files::{self, Listing, StagedFile};

macro_rules! lines {
    ($($value:expr),* $(,)?) => { vec![$(format!("{:?}", $value)),*] };
}

pub fn context() -> Vec<String> {
    context::progress(1.0, Some(2.0), Some("half"));
    for level in [Level::Debug, Level::Info, Level::Warning, Level::Error] {
        context::log(level, "logged");
    }
    let mount = context::mounts().remove(0);
    lines![
        (mount.path, mount.writable),
        context::home(),
        context::settings(),
        (context::max_rows(), context::max_chars()),
        (context::max_reply_chars(), context::max_reply_bytes()),
        context::time_left_ms() > 0,
    ]
}

pub fn files() -> Result<Vec<String>, files::Error> {
    let root = context::mounts().remove(0).path;
    let [folder, first, second] =
        ["a/b", "a/b/first", "a/b/second"].map(|at| format!("{root}/{at}"));
    files::create_directories(&folder)?;
    let staged = StagedFile::create(&first)?;
    staged.write(b"hello")?;
    StagedFile::commit(staged, false)?;
    drop(StagedFile::create(&format!("{folder}/dropped"))?);
    files::move_(&first, &second)?;

    files::read_ahead(&[first.clone(), second.clone()]);
    let (info, chunk) = (files::stat(&second, true)?, files::read(&second, 1, 3)?);
    let entries = Listing::open(&folder)?.next()?;
    Ok(lines![
        (info.kind, info.size, info.mode & 0o600, info.modified > 0),
        (chunk.bytes, chunk.size),
        Vec::from_iter(entries.into_iter().map(|entry| (entry.name, entry.kind))),
        files::real_path(&format!("{folder}/.."))?,
        files::stat(&first, false).err().map(|error| error.kind == files::ErrorKind::NotFound),
        std::fs::read_to_string(&second).ok(),
    ])
}

pub fn database() -> Result<Vec<String>, database::Error> {
    let names = database::names();
    let connection = Connection::open(&names[0])?;
    let params = [
        Value::Null,
        Value::Boolean(true),
        Value::Integer(i64::MAX),
        Value::Real(1.5),
        Value::Decimal("2.50".into()),
        Value::Text("é".into()),
        Value::Blob(vec![255]),
    ];
    let sql = "select $1 a, $2 b, $3 c, $4 d, cast($5 as real) e, $6 f, $7 g";
    let rows = connection.query(sql, &params, 10)?;
    let refusal = connection.query("delete from notes", &[], 1).and_then(|rows| rows.next());
    let mut lines = lines![
        (names, connection.engine()),
        rows.columns(),
        rows.next()?,
        rows.next()?,
        matches!(refusal, Err(database::Error::Refused(_))),
    ];
    lines.extend([connection.tables()?, connection.describe("notes")?]);
    Ok(lines)
}
