//! Why a request has no result, and the JSON-RPC error that says so.

use crate::dispatch;
use crate::sandbox::{self, ErrorKind, Questions};
use rmcp::{ErrorData, model::InputRequiredResult};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub enum Error {
    Unknown(String),
    Call(sandbox::Error),
    /// The call ended with these, which have not been put to the client yet.
    Asks(Questions),
    /// Under 2026-07-28: the client must answer this, and make the request again.
    InputRequired(Box<InputRequiredResult>),
    /// The client's mistake, which the model can do nothing about.
    Protocol(Box<ErrorData>),
}

impl Error {
    pub fn cancelled() -> Self {
        Self::Call(sandbox::Error::cancelled())
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self::Call(sandbox::Error::new(ErrorKind::Refused, message))
    }

    pub fn invalid_params(message: impl Into<String>) -> Self {
        Self::Protocol(ErrorData::invalid_params(message.into(), None).into())
    }

    pub fn about_resource(self, uri: &str) -> ErrorData {
        match self {
            Self::Unknown(message)
            | Self::Call(sandbox::Error { kind: ErrorKind::Plugin, message }) => {
                let data = json!({ "uri": &uri[..uri.floor_char_boundary(4096)] });
                ErrorData::resource_not_found(message, Some(data))
            }
            other => other.into(),
        }
    }
}

impl From<dispatch::Error> for Error {
    fn from(error: dispatch::Error) -> Self {
        match error {
            dispatch::Error::Unknown(message) => Self::Unknown(message),
            dispatch::Error::Call(error) => Self::Call(error),
            dispatch::Error::NeedsInput(questions) => Self::Asks(questions),
        }
    }
}

impl From<Error> for ErrorData {
    fn from(error: Error) -> Self {
        match error {
            Error::Unknown(message)
            | Error::Call(sandbox::Error {
                kind: ErrorKind::Refused | ErrorKind::Plugin,
                message,
            }) => Self::invalid_params(message, None),
            Error::Call(error) => Self::internal_error(error.message, None),
            Error::Asks(_) | Error::InputRequired(_) => {
                Self::invalid_request("This kind of request cannot ask the client anything.", None)
            }
            Error::Protocol(error) => *error,
        }
    }
}

/// Only what is valid MCP reaches a client, whatever a plugin sent.
pub fn typed<T: DeserializeOwned>(json: Value) -> Result<T, Error> {
    let malformed = |error| format!("The plugin gave a malformed answer: {error}");
    serde_json::from_value(json)
        .map_err(|error| Error::Call(sandbox::Error::new(ErrorKind::Trap, malformed(error))))
}
