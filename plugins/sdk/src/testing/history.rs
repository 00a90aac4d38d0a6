//! The `history` interface, natively. Nothing is recorded outside the server.

use super::files::Error;
use crate::files::ErrorKind;

pub fn entries(_path: Option<&str>, _before: Option<&str>, _limit: u32) -> Result<String, Error> {
    Ok("[]".into())
}

pub fn undo(_id: Option<&str>) -> Result<String, Error> {
    Err(Error { kind: ErrorKind::NotFound, message: "the test host keeps no history".into() })
}
