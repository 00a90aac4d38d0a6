//! Decides what is sent of a plugin's SQL.
//!
//! Unlike on the other engines, the first word has to be judged here: a read-only transaction stops
//! neither `SET PASSWORD` nor `INTO OUTFILE`. The server gets the text from that word on, without
//! its comments, so the two cannot disagree about which statement it is.

use super::{SYNTAX, values};
use crate::database::error::relayed;
use crate::database::tokens::{Kind, Token};
use crate::database::{Error, MAX_ROW_BYTES, Value, value};

const QUERIES: &str = "select with values table (";
const EXPLAINS: &str = "explain describe desc";
const EXPLAIN_OPTIONS: &str = "analyze extended partitions";
const WRITES: &str = "delete insert replace update";

/// Any other first word is a slip of the keyboard, and gets another message.
const COMMANDS: &str = "alter analyze backup begin binlog cache call change check checksum clone \
    commit create deallocate declare delete do drop execute flush for get grant handler help if \
    import insert install kill load lock optimize prepare purge release rename repair replace reset \
    restart revoke rollback savepoint set shutdown signal start stop truncate uninstall unlock \
    update use vacuum xa";

#[derive(Debug, Default)]
pub struct Statement {
    pub text: String,
    /// The query that it runs or explains, if any.
    pub query: Option<String>,
    /// In the order of the text's `?`.
    pub params: Vec<mysql_async::Value>,
}

impl Statement {
    pub fn read(sql: &str, params: &[Value]) -> Result<Self, Error> {
        let tokens = one_statement(sql)?;
        refuse_side_effects(&tokens)?;
        let (prefix, rest, is_query) = classify(&tokens)?;
        let (rest, params) = render(sql, rest, params)?;
        Ok(Self { text: format!("{prefix}{rest}"), query: is_query.then_some(rest), params })
    }
}

fn is_among(token: &Token<'_>, words: &str) -> bool {
    words.split(' ').any(|word| token.is(word))
}

fn one_statement(sql: &str) -> Result<Vec<Token<'_>>, Error> {
    let is_code = |text: &str| text.starts_with("/*!") || text.starts_with("/*M!");
    if SYNTAX.tokens(sql).any(|token| is_code(token.text)) {
        return Err(Error::Refused("refused: write the SQL itself, and not in /*! */".into()));
    }
    let mut tokens = SYNTAX.code(sql).skip_while(|token| token.is(";"));
    let statement = Vec::from_iter(tokens.by_ref().take_while(|token| !token.is(";")));
    if tokens.any(|token| !token.is(";")) {
        return Err(Error::several_statements());
    }
    Ok(statement)
}

/// The server refuses these too, except that a privileged account may read files.
fn refuse_side_effects(tokens: &[Token<'_>]) -> Result<(), Error> {
    for (at, token) in tokens.iter().enumerate() {
        let is_qualified = at > 0 && tokens[at - 1].is(".");
        let is_called = tokens.get(at + 1).is_some_and(|next| next.is("("));
        if is_called && token.unquoted().eq_ignore_ascii_case("load_file") {
            return Err(Error::Refused("refused: load_file() is not available".into()));
        }
        // `INSERT(` and `REPLACE(` are functions on strings.
        if !is_qualified && (token.is("into") || !is_called && is_among(token, WRITES)) {
            return Err(Error::not_a_read());
        }
    }
    Ok(())
}

/// What to send before the remaining tokens, those tokens, and whether they are a query.
fn classify<'a, 'b>(tokens: &'a [Token<'b>]) -> Result<(String, &'a [Token<'b>], bool), Error> {
    match tokens {
        [] => Err(Error::no_statement()),
        [first, ..] if is_among(first, QUERIES) => Ok((String::new(), tokens, true)),
        [first, what, rest @ ..]
            if first.is("show")
                && (what.is("grants")
                    || what.is("create") && rest.first().is_some_and(|next| next.is("user"))) =>
        {
            Err(Error::Refused("refused: that would show the hash of a password".into()))
        }
        [first, rest @ ..] if first.is("show") => Ok(("SHOW ".into(), rest, false)),
        [first, rest @ ..] if is_among(first, EXPLAINS) => {
            let (options, rest) = rest.split_at(explain_options(rest));
            let options = String::from_iter(options.iter().flat_map(|token| [token.text, " "]));
            match rest.first().ok_or_else(Error::no_statement)? {
                next if is_among(next, QUERIES) => Ok((format!("EXPLAIN {options}"), rest, true)),
                // Only a table's name can follow this, whatever was meant.
                _ => Ok(("SHOW COLUMNS FROM ".into(), rest, false)),
            }
        }
        [first, ..] if is_among(first, COMMANDS) => Err(Error::not_a_read()),
        [first, ..] => Err(Error::Invalid(format!(
            "syntax error: a statement starts with SELECT, WITH, VALUES or EXPLAIN, not with {}",
            relayed(first.text)
        ))),
    }
}

fn explain_options(tokens: &[Token<'_>]) -> usize {
    let mut rest = tokens;
    loop {
        rest = match rest {
            [option, rest @ ..] if is_among(option, EXPLAIN_OPTIONS) => rest,
            [format, equals, name, rest @ ..]
                if format.is("format")
                    && equals.is("=")
                    && is_among(name, "json tree traditional") =>
            {
                rest
            }
            _ => return tokens.len() - rest.len(),
        };
    }
}

/// The text of `tokens` with `?` for each `$1`, and the values for them.
fn render(
    sql: &str,
    tokens: &[Token<'_>],
    params: &[Value],
) -> Result<(String, Vec<mysql_async::Value>), Error> {
    let (mut text, mut bound, mut bytes, mut wanted) = (String::new(), Vec::new(), 0, 0);
    for (at, token) in tokens.iter().enumerate() {
        if let Some(previous) = at.checked_sub(1).map(|before| &tokens[before]) {
            text += gap(&sql[previous.end()..token.start], previous, token);
        }
        if token.is("?") || token.is(":") && !tokens.get(at + 1).is_some_and(|next| next.is("=")) {
            return Err(Error::Invalid("write parameters as $1, $2 and so on".into()));
        }
        let Some(number) = token.parameter() else {
            text += token.text;
            continue;
        };
        wanted = wanted.max(number);
        let Some(param) = params.get(number - 1) else { continue };
        // A parameter is sent once for each time that it is used.
        bytes += value::size_of_row(std::slice::from_ref(param));
        if bytes > MAX_ROW_BYTES {
            return Err(Error::parameters_too_large());
        }
        let (placeholder, cell) = values::parameter(param);
        text += &placeholder;
        bound.push(cell);
    }
    if wanted != params.len() {
        return Err(Error::wrong_parameter_count(wanted, params.len()));
    }
    Ok((text, bound))
}

/// What goes between two tokens. It is kept where it can be, since it is part of a column's name.
fn gap<'a>(typed: &'a str, previous: &Token<'_>, next: &Token<'_>) -> &'a str {
    let is_comment = !typed.trim_ascii().is_empty();
    // Two dashes before a blank would start a comment. And the driver, looking for `:name`,
    // overlooks a quote straight after either sign, and would then alter a string.
    let needs_blank =
        previous.is("-") && next.is("-") || is_among(previous, "- /") && next.kind == Kind::Quoted;
    if is_comment || needs_blank { " " } else { typed }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_sent_has_no_comment_and_starts_with_the_judged_word() {
        for (sql, text) in [
            ("# a\n; /* b */ select  a,\n b -- c\n;;", "select  a,\n b"),
            ("select /*+ MAX_EXECUTION_TIME(0) */ 1--/* */1", "select 1- - 1"),
            (
                r"select 'a\'; /*! into $1', `b\`, t.into",
                r"select 'a\'; /*! into $1', `b\`, t.into",
            ),
            ("select 1-'a:b', replace(a, b, c), @a:=1", "select 1- 'a:b', replace(a, b, c), @a:=1"),
            ("(select 1) union (select 2)", "(select 1) union (select 2)"),
            ("desc analyze format=tree table t", "EXPLAIN analyze format = tree table t"),
            ("describe shop.orders", "SHOW COLUMNS FROM shop.orders"),
            ("explain for connection 1", "SHOW COLUMNS FROM for connection 1"),
            ("show create table user", "SHOW create table user"),
        ] {
            assert_eq!(Statement::read(sql, &[]).unwrap().text, text);
        }
        assert_eq!(Statement::read("explain table t", &[]).unwrap().query.unwrap(), "table t");
        assert_eq!(Statement::read("show tables", &[]).unwrap().query, None);
    }

    #[test]
    fn what_is_not_a_read_is_refused() {
        for sql in [
            "SET PASSWORD = 'x'",
            "set statement max_statement_time = 0 for select 1",
            "/* select */ drop table t",
            "select 1 /*!50000 into outfile 'x' */",
            "/*M! do 1 */",
            "select 1 into @a",
            "select `LOAD_FILE` /* */ ('x')",
            "with a as (select 1) delete from t",
            "explain analyze update t set a = 1",
            "select 1; select 2",
            "show grants",
            "show create user me",
        ] {
            assert!(matches!(Statement::read(sql, &[]), Err(Error::Refused(_))), "{sql}");
        }
        for sql in ["selct 1", "; # nothing", "explain", "select ?", "select :a", "select $1"] {
            assert!(matches!(Statement::read(sql, &[]), Err(Error::Invalid(_))), "{sql}");
        }
    }

    #[test]
    fn parameters_are_bound_in_the_order_of_their_use() {
        let params = [Value::Integer(7), Value::Decimal("2.50".into())];
        let statement = Statement::read("select $2, $1, a$1, $1", &params).unwrap();
        assert_eq!(statement.text, "select CAST(? AS DECIMAL(65, 2)), ?, a$1, ?");
        assert_eq!(statement.params, ["2.50".into(), 7.into(), 7.into()]);
        assert!(Statement::read("select $1", &params).is_err());

        let large = [Value::Text("x".repeat(20 << 20))];
        assert_eq!(
            Statement::read("select $1, $1", &large).unwrap_err(),
            Error::parameters_too_large()
        );
    }
}
