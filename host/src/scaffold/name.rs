//! A project's name, which goes into manifests and commands without quoting.

use anyhow::{Context, Result, ensure};
use std::path::Path;

const MAX_BYTES: usize = 64;
/// The crates that a Rust project carries, and the one name that npm refuses.
const TAKEN: [&str; 3] = ["enclos_sdk", "enclos_sdk_macros", "node_modules"];

pub struct Name {
    pub typed: String,
    /// In lower case, as cargo and npm want it.
    pub package: String,
}

impl Name {
    /// The last part of `folder`, or the real name of `.`.
    pub fn of(folder: &Path) -> Result<Self> {
        let real = folder.canonicalize().ok();
        let last = folder.file_name().or_else(|| real.as_deref()?.file_name());
        let typed = last.with_context(|| format!("{folder:?} cannot be a project's folder"))?;
        let typed = typed.to_string_lossy().into_owned();
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        ensure!(
            typed.starts_with(|first: char| first.is_ascii_alphabetic())
                && typed.bytes().all(is_allowed)
                && typed.len() <= MAX_BYTES,
            "{typed:?} cannot be a project's name\n  help: start with a letter, and use at most \
             {MAX_BYTES} ASCII letters, digits, `-` and `_`"
        );
        let name = Self { package: typed.to_ascii_lowercase(), typed };
        ensure!(
            !TAKEN.contains(&&*name.library()),
            "{:?} is a name that the project's tools need\n  help: choose another",
            name.typed
        );
        Ok(name)
    }

    /// What cargo calls the package's library.
    pub fn library(&self) -> String {
        self.package.replace('-', "_")
    }
}
