//! The functions that analysts and models expect, and the bundled SQLite lacks.

mod math;
mod statistics;
mod text;

use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Result};

/// Innocuous, so that a view may use them.
const FLAGS: FunctionFlags = FunctionFlags::SQLITE_UTF8
    .union(FunctionFlags::SQLITE_DETERMINISTIC)
    .union(FunctionFlags::SQLITE_INNOCUOUS);

pub fn add_to(connection: &Connection) -> Result<()> {
    math::add_to(connection)?;
    statistics::add_to(connection)?;
    text::add_to(connection)
}

fn number(call: &Context, index: usize) -> Option<f64> {
    match call.get_raw(index) {
        ValueRef::Integer(integer) => Some(integer as f64),
        ValueRef::Real(real) => Some(real),
        ValueRef::Text(text) => {
            str::from_utf8(text).ok()?.trim().parse().ok().filter(|real: &f64| real.is_finite())
        }
        ValueRef::Null | ValueRef::Blob(_) => None,
    }
}

fn error(message: String) -> rusqlite::Error {
    rusqlite::Error::UserFunctionError(message.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rows of one expression, joined.
    fn select(sql: &str) -> Result<String> {
        let connection = Connection::open_in_memory()?;
        add_to(&connection)?;
        let table = "t(id, x) AS (VALUES (1, 9), (2, NULL), (3, 1), (4, '4'), (5, 2.0))";
        let sql = format!(
            "WITH {table}, r(v) AS (SELECT {sql}) SELECT group_concat(quote(v), ' ') FROM r"
        );
        connection.query_row(&sql, [], |row| row.get(0))
    }

    #[test]
    fn statistics_skip_nulls_and_work_in_windows() {
        for (sql, expected) in [
            ("median(x) FROM t", "3.0"),
            ("median(x) FROM t WHERE id > 9", "NULL"),
            ("percentile(x, 25) || ' ' || percentile(x, 100) FROM t", "'1.75 9.0'"),
            ("percentile_cont(x, 0.25) || ' ' || percentile_disc(x, 0.25) FROM t", "'1.75 1.0'"),
            ("percentile_disc(x, 0) || ' ' || percentile_disc(x, 0.6) FROM t", "'1.0 4.0'"),
            ("median(x) OVER (ORDER BY id ROWS 1 PRECEDING) FROM t", "9.0 9.0 1.0 2.5 3.0"),
            ("round(var_pop(x), 6) || ' ' || round(variance(x) * 3, 6) FROM t", "'9.5 38.0'"),
            ("round(variance(x + 1e9) * 3, 4) FROM t", "38.0"),
            ("stddev_pop(x) || ' ' || round(stddev(x), 3) FROM t WHERE id < 4", "'4.0 5.657'"),
            ("variance(x) OVER (ORDER BY id ROWS 1 PRECEDING) FROM t", "NULL NULL NULL 4.5 2.0"),
        ] {
            assert_eq!(select(sql).unwrap(), expected, "{sql}");
        }
    }

    #[test]
    fn text_is_matched_and_folded() {
        for (sql, expected) in [
            (r"x REGEXP '^\d$' FROM t", "1 NULL 1 1 0"),
            ("'Été' REGEXP '(?i)^ét'", "1"),
            (
                "unaccent('Crème brûlée, Œuvre, Straße, Łódź, e' || char(769))",
                "'Creme brulee, OEuvre, Strasse, Lodz, e'",
            ),
            ("unaccent('한글 が й') || quote(unaccent(NULL))", "'한글 が йNULL'"),
        ] {
            assert_eq!(select(sql).unwrap(), expected, "{sql}");
        }
    }

    #[test]
    fn a_wrong_argument_is_named() {
        for (sql, part) in [
            ("median('n/a')", "median() takes numbers"),
            ("stddev(x'00')", "stddev() takes numbers"),
            ("percentile(x, 101) FROM t", "from 0 to 100"),
            ("percentile_cont(x, id / 10.0) FROM t", "the same"),
            ("'a' REGEXP '('", "unclosed group"),
        ] {
            let message = select(sql).unwrap_err().to_string();
            assert!(message.contains(part), "{sql}: {message}");
        }
    }
}
