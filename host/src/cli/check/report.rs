//! What `check` found. Scripts read it as JSON, so keys are only ever added.

use crate::catalog::{Item, Offer};
use crate::cli::startup::{Confinement, Host};
use crate::config::Source;
use crate::mounts::{self, DEFAULT_HIDE, DEFAULT_PROTECT, Matches};
use crate::os::paths::{to_guest, to_system};
use crate::{database, sandbox};
use anyhow::Result;
use serde::Serialize;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Serialize)]
pub struct Report<'a> {
    pub tools: Vec<Reach<'a>>,
    pub resources: Vec<Reach<'a>>,
    pub prompts: Vec<Reach<'a>>,
    pub left_out: Vec<LeftOut<'a>>,
    pub mounts: Vec<Mount<'a>>,
    pub databases: Vec<Database<'a>>,
    pub plugins: Vec<Plugin<'a>>,
    pub limits: Limits,
    pub max_calls: u32,
    pub audit: Option<String>,
    pub roots: bool,
    pub landlock: &'a Confinement,
    /// `None` if it is off, or nothing is writable.
    pub history: Option<History>,
    pub confirm: bool,
    /// `None` if no tool uses it.
    pub store: Option<Store>,
    pub http: Http<'a>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct History {
    pub folder: String,
    pub max_bytes: u64,
    pub max_age_ms: u64,
}

#[derive(Serialize)]
pub struct Store {
    /// `None` if nothing is kept past a call.
    pub folder: Option<String>,
    pub max_bytes: u64,
}

#[derive(Serialize)]
pub struct Http<'a> {
    pub allow_origin: &'a [String],
    /// Each name, and the variable that holds its token.
    pub tokens: BTreeMap<&'a str, &'a str>,
}

/// Exactly what a call gets.
#[derive(Serialize)]
pub struct Reach<'a> {
    pub name: &'a str,
    pub plugin: &'a str,
    /// Paths, the writable ones included.
    pub read: Vec<Cow<'a, str>>,
    pub write: Vec<Cow<'a, str>>,
    pub databases: Vec<&'a str>,
    /// Of `history`, `ask`, `sample`, `store` and `tools`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<&'a str>,
}

#[derive(Serialize)]
pub struct LeftOut<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    pub plugin: &'a str,
    pub reason: &'a str,
}

#[derive(Serialize)]
pub struct Mount<'a> {
    pub name: &'a str,
    pub path: Cow<'a, str>,
    pub writable: bool,
    pub extensions: &'a [String],
    pub default_rules: bool,
    /// The defaults come first.
    pub hide: Vec<&'a str>,
    pub protect: Vec<&'a str>,
    pub matches: Matches,
}

#[derive(Serialize)]
pub struct Database<'a> {
    pub name: &'a str,
    pub engine: &'a str,
    pub location: String,
    pub hide: &'a [String],
    /// `None` on SQLite, and if it does not answer.
    pub account: Option<String>,
    /// How many tables and views can be read.
    pub tables: Option<usize>,
    /// Why there is no count.
    pub error: Option<String>,
}

#[derive(Serialize)]
pub struct Plugin<'a> {
    pub name: &'a str,
    /// `None` for a built-in.
    pub path: Option<String>,
    pub sha256: &'a str,
    pub pinned: bool,
    pub plain: bool,
    pub command: bool,
    pub version: Option<&'a str>,
    /// Each setting, and its variable.
    pub settings_from_env: &'a BTreeMap<String, String>,
    pub limits: Limits,
}

#[derive(Serialize, PartialEq)]
pub struct Limits {
    pub max_rows: u32,
    pub max_chars: u32,
    pub page_size: u32,
    pub timeout_ms: u64,
    pub max_memory: u64,
    pub max_write: u64,
}

impl From<sandbox::Limits> for Limits {
    fn from(limits: sandbox::Limits) -> Self {
        Self {
            max_rows: limits.max_rows(),
            max_chars: limits.max_chars(),
            page_size: limits.page_bytes(),
            timeout_ms: limits.timeout.as_millis() as u64,
            max_memory: limits.max_memory,
            max_write: limits.max_write,
        }
    }
}

impl<'a> Reach<'a> {
    fn new(name: &'a str, item: &'a Item) -> Self {
        let places = || item.grant.view.places().iter();
        Self {
            name,
            plugin: &item.plugin.config.name,
            read: places().map(|place| to_system(&place.root)).collect(),
            write: places()
                .filter(|place| place.writable)
                .map(|place| to_system(&place.root))
                .collect(),
            databases: item.grant.databases.iter().map(|database| database.name()).collect(),
            also: [
                ("history", item.grant.history.is_some()),
                ("tools", item.grant.reach.is_some()),
                ("ask", item.grant.may_ask),
                ("sample", item.grant.may_sample),
                ("store", item.grant.store.is_some()),
            ]
            .into_iter()
            .filter_map(|(need, is_granted)| is_granted.then_some(need))
            .collect(),
        }
    }
}

impl<'a> Mount<'a> {
    fn new(mount: &'a mounts::Mount) -> Result<Self> {
        let spec = &mount.spec;
        let patterns = |defaults: &[&'static str], own: &'a [String]| {
            let defaults = defaults.iter().copied().filter(|_| spec.has_default_rules);
            defaults.chain(own.iter().map(String::as_str)).collect()
        };
        Ok(Self {
            name: &spec.name,
            path: spec.system_path(),
            writable: spec.writable,
            extensions: &spec.extensions,
            default_rules: spec.has_default_rules,
            hide: patterns(DEFAULT_HIDE, &spec.hide),
            protect: patterns(DEFAULT_PROTECT, &spec.protect),
            matches: mount.matches()?,
        })
    }
}

/// No list of default rules can name all that such a folder holds.
fn breadth_warning(mount: &mounts::Spec) -> Option<String> {
    let path = Path::new(&mount.path);
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let home = home.map(|home| PathBuf::from(&*to_guest(&home.to_string_lossy())));
    let what = match path.parent().and_then(Path::to_str) {
        _ if Path::new(&*mount.system_path()).parent().is_none() => "the whole file system",
        _ if home.as_deref() == Some(path) => "your home folder",
        _ if home.is_some_and(|home| home.starts_with(path)) => {
            "a folder that holds your home folder"
        }
        Some("/home" | "/Users" | "/c/Users") => "a home folder",
        _ => return None,
    };
    Some(format!(
        "the mount {} is {what}, and the default rules cannot know every secret in it\n  help: mount only the folders that the job needs",
        mount.system_path()
    ))
}

impl<'a> Report<'a> {
    pub fn new(
        Host { catalog, confinement, history, .. }: &'a Host,
        offer: &'a Offer,
        summaries: Vec<Result<database::Summary, database::Error>>,
        mut warnings: Vec<String>,
    ) -> Result<Self> {
        let config = &catalog.config;
        let text = |path: &Path| path.display().to_string();
        let left_out = offer.left_out.iter().map(|out| LeftOut {
            kind: out.kind,
            name: &out.name,
            plugin: &out.plugin.config.name,
            reason: &out.reason,
        });
        let databases =
            catalog.databases.iter().zip(summaries).map(|(database, summary)| Database {
                name: database.name(),
                engine: database.dialect(),
                location: database.location(),
                hide: database.hidden_tables(),
                error: summary.as_ref().err().map(ToString::to_string),
                tables: summary.as_ref().ok().map(|summary| summary.tables),
                account: summary.ok().and_then(|summary| summary.account),
            });
        let plugins = offer.plugins.iter().map(|plugin| {
            let (path, pinned) = match &plugin.config.source {
                Source::File { path, pin } => (Some(text(path)), pin.is_some()),
                Source::BuiltIn(_) => (None, false),
            };
            Plugin {
                name: &plugin.config.name,
                path,
                sha256: &plugin.sha256,
                pinned,
                plain: plugin.is_plain(),
                command: plugin.is_command(),
                version: plugin.version(),
                settings_from_env: &plugin.config.settings_from_env,
                limits: plugin.config.limits.into(),
            }
        });
        warnings.extend(config.mounts.iter().filter_map(breadth_warning));
        Ok(Self {
            tools: offer.tools.iter().map(|tool| Reach::new(&tool.item.name, &tool.item)).collect(),
            resources: offer
                .resources
                .iter()
                .map(|resource| Reach::new(&resource.address.text, &resource.item))
                .collect(),
            prompts: offer
                .prompts
                .iter()
                .map(|prompt| Reach::new(&prompt.item.name, &prompt.item))
                .collect(),
            left_out: left_out.collect(),
            mounts: catalog.mounts.iter().map(Mount::new).collect::<Result<_>>()?,
            databases: databases.collect(),
            plugins: plugins.collect(),
            limits: config.limits.into(),
            max_calls: config.max_calls,
            audit: config.audit.as_deref().map(text),
            roots: config.roots,
            landlock: confinement,
            history: history.as_ref().map(|history| History {
                folder: text(&history.folder),
                max_bytes: history.spec.max_bytes(),
                max_age_ms: history.spec.max_age().as_millis() as u64,
            }),
            confirm: config.confirm,
            store: offer.items().find_map(|item| item.grant.store.as_ref()).map(|granted| Store {
                folder: granted.store.root.as_deref().filter(|_| config.store.keeps).map(text),
                max_bytes: config.store.max_bytes,
            }),
            http: Http {
                allow_origin: &config.http.allow_origin,
                tokens: config
                    .http
                    .tokens
                    .iter()
                    .map(|(name, variable)| (&**name, &**variable))
                    .collect(),
            },
            warnings,
        })
    }
}
