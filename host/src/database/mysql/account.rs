//! Refuses an account that can reach the server's files or administer it.

use super::SYNTAX;
use super::names::quote;
use crate::database::error::OpenError;
use crate::database::tokens::Token;
use crate::text::one_line;

/// What a reader or a backup job may hold on the whole server. Each version adds privileges, so any
/// other counts as a power. Those that write do too: they reach the tables of accounts.
const HARMLESS: &[&str] = &[
    "BINLOG MONITOR",
    "CREATE TEMPORARY TABLES",
    "EVENT",
    "EXECUTE",
    "LOCK TABLES",
    "PROCESS",
    "REFERENCES",
    "REPLICATION CLIENT",
    "SELECT",
    "SHOW CREATE ROUTINE",
    "SHOW DATABASES",
    "SHOW VIEW",
    "SHOW_ROUTINE",
    "SLAVE MONITOR",
    "TRIGGER",
    "USAGE",
];

/// `grants` are the lines of `SHOW GRANTS`, which cover the session's roles. No statement that is
/// let through can take on another role. The lines can hold a password's hash, so none is shown.
pub(in crate::database) fn judge(
    account: &str,
    database: Option<&str>,
    grants: &[String],
) -> Result<(), OpenError> {
    let powers = Vec::from_iter(grants.iter().flat_map(|grant| powers(grant)));
    let power = match powers.first() {
        None => return Ok(()),
        Some(_) if powers.iter().any(|power| power == "FILE") => {
            "can read and write files on the server (FILE)".into()
        }
        Some(first) => format!("can administer the server ({first})"),
    };
    Err(OpenError::Misconfigured(format!(
        "the account {} {power}; a read-only transaction does not contain that\n  \
         help: connect as an account that can only read, or set `allow-privileged = true`:\n    \
         CREATE USER enclos_reader IDENTIFIED BY 'choose one';\n    \
         GRANT SELECT, SHOW VIEW ON {}.* TO enclos_reader;",
        one_line(account),
        one_line(&quote(database.unwrap_or("your database"))),
    )))
}

/// The privileges in one line that reach beyond ordinary databases.
fn powers(grant: &str) -> Vec<String> {
    let tokens = Vec::from_iter(SYNTAX.code(grant));
    // The other lines give a role, or take something back.
    let [first, rest @ ..] = &tokens[..] else { return Vec::new() };
    let Some(on) = rest.iter().position(|token| token.is("on")).filter(|_| first.is("grant"))
    else {
        return Vec::new();
    };
    let (privileges, target) = (&rest[..on], &rest[on + 1..]);
    let mut privileges = names(privileges);
    let is_proxy = privileges.iter().any(|privilege| privilege == "PROXY");
    if !is_proxy && !target.first().is_some_and(covers_accounts) {
        return Vec::new();
    }
    privileges.retain(|privilege| !HARMLESS.contains(&privilege.as_str()));
    if target.windows(2).any(|words| words[0].is("grant") && words[1].is("option")) {
        privileges.push("GRANT OPTION".into());
    }
    privileges
}

/// Each privilege in upper case, without its list of columns.
fn names(privileges: &[Token<'_>]) -> Vec<String> {
    let mut in_columns = false;
    let words = privileges.iter().filter(|token| {
        let was_in_columns = in_columns;
        in_columns = token.is("(") || in_columns && !token.is(")");
        !in_columns && !was_in_columns
    });
    let words = Vec::from_iter(words.map(|token| token.text.to_uppercase()));
    words.split(|word| word == ",").map(|name| name.join(" ")).collect()
}

/// Whether a grant's database, which may be a pattern of `LIKE`, takes in the one named `mysql`.
fn covers_accounts(database: &Token<'_>) -> bool {
    let pattern = database.unquoted();
    let (start, is_open) =
        pattern.split_once('%').map_or((&pattern[..], false), |(start, _)| (start, true));
    let agrees = start.bytes().zip("mysql".bytes()).all(|(one, other)| one == other || one == b'_');
    database.is("*") || agrees && if is_open { start.len() <= 5 } else { start.len() == 5 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(grant: &str) -> Result<(), OpenError> {
        let usage = "GRANT USAGE ON *.* TO `me`@`%` IDENTIFIED BY PASSWORD '*HASH'";
        judge("me@%", Some("my`shop"), &[usage.into(), grant.into()])
    }

    #[test]
    fn rights_on_ordinary_databases_are_accepted() {
        for grant in [
            "GRANT SELECT, SHOW VIEW, PROCESS ON *.* TO `me`@`%`",
            "GRANT ALL PRIVILEGES ON `shop`.* TO `me`@`%` WITH GRANT OPTION",
            "GRANT ALL PRIVILEGES ON `mysql_copy`.* TO `me`@`%`",
            "GRANT ALL PRIVILEGES ON `mysqlx%`.* TO `me`@`%`",
            "GRANT ALL PRIVILEGES ON `my`.* TO `me`@`%`",
            "GRANT ALL PRIVILEGES ON `test\\_%`.* TO PUBLIC",
            "GRANT UPDATE ON `*`.* TO `me`@`%`",
            "GRANT SELECT (`User`, `on`), SHOW VIEW ON `mysql`.`user` TO `me`@`%`",
            "GRANT `FILE ON *.*`@`%` TO `me`@`%`",
            "GRANT SELECT ON *.* TO `option`@`grant`",
            "GRANT SELECT ON *.* TO option",
            "REVOKE INSERT ON `mysql`.* FROM `me`@`%`",
            "",
        ] {
            assert_eq!(judged(grant), Ok(()), "{grant}");
        }
    }

    #[test]
    fn each_power_is_refused_and_named() {
        for (grant, power) in [
            ("GRANT RELOAD, FILE ON *.* TO `me`@`%`", "files on the server (FILE)"),
            ("GRANT ALL PRIVILEGES ON *.* TO `me`@`%`", "(ALL PRIVILEGES)"),
            ("GRANT SELECT, CREATE USER ON *.* TO `role`", "(CREATE USER)"),
            ("GRANT SHOW_ROUTINE,SOME_NEW_ADMIN ON *.* TO `me`@`%`", "(SOME_NEW_ADMIN)"),
            ("GRANT SELECT ON *.* TO `me`@`%` WITH GRANT OPTION", "(GRANT OPTION)"),
            ("GRANT SELECT (`a`), UPDATE (`b`, `c`) ON `mysql`.`user` TO `me`@`%`", "(UPDATE)"),
            ("GRANT INSERT ON `%`.* TO `me`@`%`", "(INSERT)"),
            ("GRANT INSERT ON `mysql%`.* TO `me`@`%`", "(INSERT)"),
            ("GRANT INSERT ON `m_s%`.* TO `me`@`%`", "(INSERT)"),
            ("GRANT PROXY ON `root`@`%` TO `me`@`%`", "(PROXY)"),
        ] {
            let Err(OpenError::Misconfigured(message)) = judged(grant) else { panic!("{grant}") };
            assert!(message.contains(power) && message.contains("ON `my``shop`.*"), "{message}");
            assert!(!message.contains("HASH"), "{message}");
        }
    }
}
