//! Keeps a declared number a float even when it is null, which has no type of its own.

use super::SYNTAX;
use crate::database::{Declared, ParamType};

/// `nullable` has the type of each parameter that can be null.
pub fn with_types(sql: &str, nullable: &[Option<ParamType>]) -> Declared {
    let (mut typed, mut copied) = (String::new(), 0);
    for token in SYNTAX.code(sql) {
        let kind = token.parameter().and_then(|number| *nullable.get(number - 1)?);
        if kind == Some(ParamType::Number) {
            typed.extend([&sql[copied..token.start], "(", token.text, " + 0e0)"]);
            copied = token.end();
        }
    }
    Declared { sql: typed + &sql[copied..], bound: (0..nullable.len()).collect() }
}
