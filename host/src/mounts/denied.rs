//! What the host refused a call, for the model and for the audit log.

use super::{Access, Denial, Error, Place};
use crate::os::paths::{to_guest, to_system};
use crate::text::one_line;
use parking_lot::Mutex;

/// A guest could otherwise fill the audit log and the host's memory with refusals.
const MAX_DENIALS: usize = 16;
const MAX_QUOTED_CHARS: usize = 300;

#[derive(Debug, Clone, PartialEq)]
pub struct Denied {
    pub message: String,
    /// The same in words for the model, unless that would give away that a file exists.
    pub for_model: Option<String>,
    /// The model must hear of it even from a call that succeeds, whose answer it has cut short.
    pub affects_answer: bool,
}

#[derive(Default)]
pub struct Log(Mutex<Vec<Denied>>);

/// A path in either form, as the system writes it.
pub fn as_shown(path: &str) -> String {
    to_system(&to_guest(path)).into()
}

impl Access {
    /// Words an error for the model, and keeps it for the audit log if the host was its cause.
    pub fn explain(&self, action: &str, path: &str, error: &Error) -> String {
        let path: String = as_shown(path).chars().take(MAX_QUOTED_CHARS).collect();
        let message = one_line(&format!("cannot {action} {path}: {error}"));
        match error {
            Error::Os(cause) if cause.needs_words() => self.note(&message),
            Error::Os(_)
            | Error::Stopped
            | Error::Denied(Denial::Unlisted { exists: false, .. }) => {}
            Error::Denied(Denial::Unlisted { .. }) => {
                self.keep(
                    format!("cannot {action} {path}: its extension is not allowed"),
                    None,
                    false,
                );
            }
            Error::Denied(Denial::Missing(mount)) => {
                self.keep(mount.to_string(), Some(one_line(mount)), true);
            }
            Error::Denied(_) => {
                let for_model = format!("Access denied: {message}. {}", self.allowed_directories());
                self.keep(message, Some(for_model.clone()), false);
                return for_model;
            }
            _ => self.note(&message),
        }
        message
    }

    fn allowed_directories(&self) -> String {
        let describe = |place: &Place| {
            format!(
                "{}{}",
                one_line(&to_system(&place.root)),
                if place.writable { " (writable)" } else { "" }
            )
        };
        match Vec::from_iter(self.view.places().iter().map(describe)).join(", ") {
            none if none.is_empty() => "This call is allowed no directory.".into(),
            places => format!("Allowed directories: {places}"),
        }
    }

    /// Keeps a refusal that is already in words for the model.
    pub fn note(&self, message: &str) {
        let message = &message[..message.floor_char_boundary(4 * MAX_QUOTED_CHARS)];
        self.keep(message.into(), Some(message.into()), false);
    }

    fn keep(&self, message: String, for_model: Option<String>, affects_answer: bool) {
        let (denied, mut log) =
            (Denied { message, for_model, affects_answer }, self.denied.0.lock());
        if log.len() < MAX_DENIALS && !log.contains(&denied) {
            log.push(denied);
        }
    }

    pub fn take_denied(&self) -> Vec<Denied> {
        std::mem::take(&mut self.denied.0.lock())
    }
}
