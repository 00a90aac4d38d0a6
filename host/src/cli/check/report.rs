//! What `check` found. Scripts read it as JSON, so keys are only ever added.

use crate::catalog::{Item, Offer};
use crate::cli::startup::{Confinement, Host};
use crate::config::Source;
use crate::{database, sandbox};
use serde::Serialize;
use std::path::Path;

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
}

/// Exactly what a call gets.
#[derive(Serialize)]
pub struct Reach<'a> {
    pub name: &'a str,
    pub plugin: &'a str,
    /// Paths, the writable ones included.
    pub read: Vec<&'a str>,
    pub write: Vec<&'a str>,
    pub databases: Vec<&'a str>,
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
    pub path: &'a str,
    pub writable: bool,
    pub extensions: &'a [String],
    pub hide: &'a [String],
    pub protect: &'a [String],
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
            max_rows: limits.max_rows,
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
            read: places().map(|place| &*place.root).collect(),
            write: places().filter(|place| place.writable).map(|place| &*place.root).collect(),
            databases: item.grant.databases.iter().map(|database| database.name()).collect(),
        }
    }
}

impl<'a> Report<'a> {
    pub fn new(
        Host { catalog, confinement, .. }: &'a Host,
        offer: &'a Offer,
        summaries: Vec<Result<database::Summary, database::Error>>,
    ) -> Self {
        let config = &catalog.config;
        let text = |path: &Path| path.display().to_string();
        let left_out = offer.left_out.iter().map(|out| LeftOut {
            kind: out.kind,
            name: &out.name,
            plugin: &out.plugin.config.name,
            reason: &out.reason,
        });
        let mounts = config.mounts.iter().map(|mount| Mount {
            name: &mount.name,
            path: &mount.path,
            writable: mount.writable,
            extensions: &mount.extensions,
            hide: &mount.hide,
            protect: &mount.protect,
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
                limits: plugin.config.limits.into(),
            }
        });
        Self {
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
            mounts: mounts.collect(),
            databases: databases.collect(),
            plugins: plugins.collect(),
            limits: config.limits.into(),
            max_calls: config.max_calls,
            audit: config.audit.as_deref().map(text),
            roots: config.roots,
            landlock: confinement,
        }
    }
}
