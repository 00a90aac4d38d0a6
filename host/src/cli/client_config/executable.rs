//! The executable that a client's settings should name.

use crate::os;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

/// In the path of what `npx`, `uvx` and their like unpack for one run, and may delete at any time.
const TEMPORARY_FOLDERS: [&str; 5] = ["_npx", "dlx", "archive-v", "environments-v", "bunx-"];

/// This executable, or a copy of it if it will not last. Naming `npx` would not do: a desktop client
/// often has none on its `PATH`, and each start would wait for it.
pub fn lasting() -> Result<PathBuf> {
    let running = std::env::current_exe()?;
    if !is_temporary(&running) {
        return Ok(running);
    }
    let state = os::folders::state().into_iter().next().context("there is no home folder")?;
    let folder = state.join("enclos").join("bin").join(env!("CARGO_PKG_VERSION"));
    let copy = folder.join(format!("enclos{}", std::env::consts::EXE_SUFFIX));
    let write = || {
        os::fs::create_private_directory(&folder)?;
        // A server may be running from it, and on Windows that keeps it from being replaced.
        if copy.exists() && std::fs::read(&copy)? == std::fs::read(&running)? {
            return Ok(());
        }
        let staged = tempfile::NamedTempFile::new_in(&folder)?.into_temp_path();
        std::fs::copy(&running, &staged)?;
        anyhow::Ok(staged.persist(&copy)?)
    };
    write().with_context(|| format!("cannot copy enclos to {}", copy.display()))?;
    eprintln!("enclos was run from a cache, so the settings name a copy: {}", copy.display());
    Ok(copy)
}

fn is_temporary(executable: &Path) -> bool {
    let is_one = |name: &str, start: &str| {
        name.strip_prefix(start).is_some_and(|rest| {
            rest.is_empty() || rest.starts_with(|first: char| first.is_ascii_digit())
        })
    };
    let mut names = executable.iter().filter_map(|name| name.to_str());
    names.any(|name| TEMPORARY_FOLDERS.iter().any(|start| is_one(name, start)))
}
