//! The server's own files, which no mount may expose.

use crate::config::{Config, Source};
use crate::database::Database;
use crate::history::History;
use crate::mounts::Reserved;
use crate::os::paths::BACK_DOORS;
use crate::sandbox::Cache;
use std::{path::PathBuf, sync::Arc};

pub fn reserve(config: &Config, databases: &[Arc<Database>]) -> Reserved {
    let mut reserved = Reserved::default();
    let plugins = config.plugins.iter().filter_map(|plugin| match &plugin.source {
        Source::File { path, .. } => Some(path.clone()),
        Source::BuiltIn(_) => None,
    });
    let databases = databases.iter().flat_map(|database| database.footprint().own_files);
    let others =
        [Cache::locations(), History::locations(), BACK_DOORS.iter().map(PathBuf::from).collect()];
    for path in plugins
        .chain(config.disabled_plugins.clone())
        .chain(databases)
        .chain(others.into_iter().flatten())
    {
        reserved.hide(&path);
    }
    for path in config.file.iter().chain(&config.audit) {
        reserved.hide_with_copies(path);
    }
    for path in std::env::current_exe().into_iter().chain(started_as()) {
        reserved.protect(&path);
    }
    reserved
}

/// Where the next start may look for the executable. Any of these can be a link, or not exist yet.
fn started_as() -> Vec<PathBuf> {
    let Some(name) = std::env::args_os().next().map(PathBuf::from) else { return Vec::new() };
    match (name.components().count(), std::env::var_os("PATH")) {
        (0, _) => Vec::new(),
        (1, Some(path)) => std::env::split_paths(&path).map(|folder| folder.join(&name)).collect(),
        _ => vec![name],
    }
}
