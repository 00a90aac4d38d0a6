//! Which plugins load, and what each is granted.

use super::{ToolFilter, locations};
use crate::sandbox::Limits;
use crate::{database, mounts};
use anyhow::{Result, ensure};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub struct BuiltIn {
    pub name: &'static str,
    pub wasm: &'static [u8],
    pub sha256: &'static str,
    /// Machine code, which only a package has.
    pub precompiled: Option<&'static [u8]>,
    /// What it describes, kept beside its source so that listing need not wait for a compile.
    pub definitions: &'static str,
    /// Code that few of its calls need, compiled only when one is handed over to it.
    pub companion: Option<&'static BuiltIn>,
}

/// `build.rs` has the list.
pub static BUILT_INS: &[BuiltIn] = include!(concat!(env!("OUT_DIR"), "/built_ins.rs"));

#[derive(Clone)]
pub enum Source {
    BuiltIn(&'static BuiltIn),
    File { path: PathBuf, pin: Option<String> },
}

#[derive(Clone)]
pub struct Plugin {
    pub name: String,
    pub source: Source,
    /// The file and line of its table, if it has one.
    pub origin: Option<String>,
    pub prefix: String,
    pub filter: ToolFilter,
    /// Names of mounts.
    pub read: Vec<String>,
    pub write: Vec<String>,
    pub databases: Vec<String>,
    /// Which of those three its table gives, as opposed to a default.
    pub stated: Stated,
    /// Whether it may list and undo the changes in the mounts that it writes to.
    pub history: bool,
    /// Whether it may call the other tools, on the mounts and databases that it is granted.
    pub call_tools: bool,
    /// Whether it may use the client's model.
    pub sample: bool,
    pub store: bool,
    pub limits: Limits,
    /// Those that are written in the file.
    pub settings: serde_json::Value,
    /// Each setting that comes from the environment, and its variable.
    pub settings_from_env: BTreeMap<String, String>,
    /// The file and line of each setting.
    pub setting_origins: BTreeMap<String, String>,
    pub command: Option<CommandLabel>,
}

/// How the operator presents a WASI command's tool.
#[derive(Clone)]
pub struct CommandLabel {
    pub name: Option<String>,
    pub description: Option<String>,
    pub origin: String,
}

#[derive(Clone, Copy, Default)]
pub struct Stated {
    pub read: bool,
    pub write: bool,
    pub databases: bool,
}

/// All that the operator granted to the server.
pub(super) struct Granted<'a> {
    pub mounts: &'a [mounts::Spec],
    pub databases: &'a [database::Spec],
    pub limits: Limits,
}

impl Plugin {
    pub(super) fn with_nothing(name: &str, source: Source, limits: Limits) -> Self {
        Self {
            name: name.into(),
            history: matches!(source, Source::BuiltIn(_)),
            call_tools: matches!(source, Source::BuiltIn(_)),
            sample: false,
            store: matches!(source, Source::BuiltIn(_)),
            source,
            origin: None,
            prefix: String::new(),
            filter: ToolFilter::default(),
            read: Vec::new(),
            write: Vec::new(),
            databases: Vec::new(),
            stated: Stated::default(),
            limits,
            settings: serde_json::json!({}),
            settings_from_env: BTreeMap::new(),
            setting_origins: BTreeMap::new(),
            command: None,
        }
    }

    pub(super) fn with_everything(name: &str, source: Source, granted: &Granted) -> Self {
        let mounts = || granted.mounts.iter();
        Self {
            read: mounts().map(|mount| mount.name.clone()).collect(),
            write: mounts()
                .filter(|mount| mount.writable)
                .map(|mount| mount.name.clone())
                .collect(),
            databases: granted.databases.iter().map(|database| database.name.clone()).collect(),
            ..Self::with_nothing(name, source, granted.limits)
        }
    }

    pub(super) fn from_flag(text: &str, may_write: bool, granted: &Granted) -> Result<Self> {
        let (prefix, file) = locations::split_label(text);
        let path = locations::existing("plugin", Path::new(file), Path::new("."))?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut plugin = Self::with_everything(&name, Source::File { path, pin: None }, granted);
        plugin.prefix = check_prefix(prefix.unwrap_or_default())?;
        plugin.write.retain(|_| may_write);
        Ok(plugin)
    }

    /// The `sql` plugin as it runs declared queries, whatever else is said of it.
    pub fn for_queries(limits: Limits) -> Option<Self> {
        let sql = BUILT_INS.iter().find(|built_in| built_in.name == "sql")?;
        Some(Self::with_nothing("queries", Source::BuiltIn(sql), limits))
    }
}

pub(super) fn check_prefix(prefix: &str) -> Result<String> {
    ensure!(
        prefix.len() < 64
            && prefix.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)),
        "\"{prefix}\" cannot go before a tool's name\n  help: use only ASCII letters, digits, `_` and `-`"
    );
    Ok(prefix.into())
}
