//! Gives a declared parameter its type even when it is null.
//!
//! Other values carry their type to the server, but a null has none, and PostgreSQL rejects
//! `$1 IS NULL OR id = $1` for want of one.

use super::SYNTAX;
use crate::database::{Declared, ParamType};

/// `nullable` has the type of each parameter that can be null.
pub fn with_types(sql: &str, nullable: &[Option<ParamType>]) -> Declared {
    let tokens = Vec::from_iter(SYNTAX.code(sql));
    let is_null_test = |at: usize| match &tokens[at + 1..] {
        [is, not, null, ..] if is.is("is") && not.is("not") => null.is("null"),
        [is, null, ..] => is.is("is") && null.is("null"),
        _ => false,
    };
    let has_other_use = |number| {
        (0..tokens.len()).any(|at| tokens[at].parameter() == Some(number) && !is_null_test(at))
    };
    let (mut typed, mut bound, mut copied) = (String::new(), Vec::from_iter(0..nullable.len()), 0);
    for (at, token) in tokens.iter().enumerate() {
        let Some(number) = token.parameter() else { continue };
        let Some(Some(kind)) = nullable.get(number - 1) else { continue };
        let replacement = match kind {
            // A cast would fix its width, which follows its value.
            ParamType::Integer => format!("(${number} + 0)"),
            ParamType::Number => format!("(${number}::float8)"),
            ParamType::Boolean => format!("(${number}::boolean)"),
            ParamType::String if !is_null_test(at) => continue,
            // Its other uses may need a date or an enum, so the test gets a copy of its own.
            ParamType::String if has_other_use(number) => {
                bound.push(number - 1);
                format!("${}::text", bound.len())
            }
            ParamType::String => format!("${number}::text"),
        };
        typed.extend([&sql[copied..token.start], &replacement]);
        copied = token.end();
    }
    Declared { sql: typed + &sql[copied..], bound }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ParamType::*;

    #[test]
    fn only_the_uses_of_nullable_parameters_change() {
        let sql = "$1 is null, $2, $3 IS NOT NULL, $3, $4 is null, $5, '$1' $$ $1 $$ -- $1";
        let typed =
            with_types(sql, &[Some(Integer), None, Some(String), Some(String), Some(Number)]);
        assert_eq!(
            typed.sql,
            "($1 + 0) is null, $2, $6::text IS NOT NULL, $3, $4::text is null, ($5::float8), \
             '$1' $$ $1 $$ -- $1"
        );
        assert_eq!(typed.bound, [0, 1, 2, 3, 4, 2]);
    }
}
