//! Flags and the configuration file become one validated [`Config`], once.

mod file;
mod filter;
mod flags;
mod http;
mod locations;
mod plugins;
mod queries;
mod rules;
mod units;

pub use filter::ToolFilter;
pub use flags::Grants;
pub use http::Http;
pub use locations::{absolute, split_label};
pub use plugins::{Plugin, Source};
pub use queries::Query;
pub use rules::HOW_TO_HIDE_A_TABLE;
pub use units::{Age, LimitOverrides};

use crate::sandbox::Limits;
use crate::{database, demo_shop::DemoShop, history, mounts};
use anyhow::{Context, Result, bail};
use std::collections::BTreeSet;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const DEFAULT_MAX_CALLS: u32 = 32;

pub struct Config {
    pub mounts: Vec<mounts::Spec>,
    pub databases: Vec<database::Spec>,
    pub plugins: Vec<Plugin>,
    pub disabled_plugins: Vec<PathBuf>,
    pub queries: Vec<Query>,
    /// For a plugin that has none of its own.
    pub limits: Limits,
    pub max_calls: u32,
    pub filter: ToolFilter,
    pub audit: Option<PathBuf>,
    pub roots: bool,
    /// Whether plugins are loaded again when their files change.
    pub watch: bool,
    /// A client is waiting for its first call.
    pub is_serving: bool,
    pub no_landlock: bool,
    pub confirm: bool,
    /// `None` if it is turned off.
    pub history: Option<history::Spec>,
    pub store: database::store::Spec,
    pub http: Http,
    /// What the operator should hear of, though the server can run.
    pub warnings: Vec<String>,
    pub file: Option<PathBuf>,
    /// The environment variables that say where databases are, or hold plugins' settings.
    pub variables: Vec<String>,
    /// Its files last as long as this.
    pub demo: Option<DemoShop>,
    /// The file and line of each database that the file defines.
    database_origins: HashMap<String, String>,
}

impl Config {
    /// How an error about a database starts.
    pub fn database_heading(&self, name: &str) -> String {
        let origin = self.database_origins.get(name).map(|origin| format!("{origin}: "));
        format!("{}database \"{name}\"", origin.unwrap_or_default())
    }

    /// `directories` are further read-only mounts.
    pub fn load(directories: &[PathBuf], grants: &Grants) -> Result<Self> {
        let config = Self::load_for_serving(directories, grants)?;
        match config.mounts.iter().find_map(|mount| mount.missing.as_ref()) {
            Some(reason) => bail!("{reason}"),
            None => Ok(config),
        }
    }

    /// A client starts its server unattended, so one unplugged drive must not cost it all the rest.
    pub fn load_for_serving(directories: &[PathBuf], grants: &Grants) -> Result<Self> {
        let here = Path::new(".");
        let mut file =
            grants.config.as_deref().map(file::File::read).transpose()?.unwrap_or_default();
        let grants = &file.under(grants);

        let mut mounts = file.mounts()?;
        let read_only = directories.iter().chain(&grants.dir).map(|path| (path, false));
        for (path, writable) in read_only.chain(grants.rw.iter().map(|path| (path, true))) {
            mounts.push(locations::mount(None, path, here, writable)?);
        }
        let mut databases = file.databases()?;
        for text in &grants.db {
            databases.push(locations::database_flag(text)?);
        }
        let demo =
            grants.demo.then(DemoShop::unpack).transpose().context("cannot unpack the demo")?;
        if let Some(demo) = &demo {
            mounts.push(locations::mount(Some("documents"), &demo.documents(), here, false)?);
            databases.push(locations::database_flag(&demo.database().to_string_lossy())?);
        }
        if let Some(Some(reason)) = mounts.first().map(|mount| &mount.missing)
            && databases.is_empty()
            && mounts.iter().all(|mount| mount.missing.is_some())
        {
            bail!("{reason}");
        }
        require_distinct_names(&databases)?;
        let mut warnings = rules::apply(&mut mounts, &file, grants)?;
        warnings.extend(mounts.iter().filter_map(|mount| mount.missing.clone()));

        let limits = file.limits.over(Limits::default());
        let granted = plugins::Granted { mounts: &mounts, databases: &databases, limits };
        let mut plugins = file.plugins(&granted, !grants.no_builtins)?;
        for (texts, may_write) in [(&grants.plugin, false), (&grants.rw_plugin, true)] {
            for text in texts {
                plugins.push(Plugin::from_flag(text, may_write, &granted)?);
            }
        }
        for plugin in &mut plugins {
            plugin.limits = grants.limits.over(plugin.limits);
        }

        let mut filter = std::mem::take(&mut file.filter);
        filter.add_flags(grants.tools.as_deref(), &grants.deny_tools)?;
        let audit =
            grants.audit.as_deref().map(|path| locations::audit_log(path, here)).transpose()?;
        let mut http = file.http()?;
        for text in &grants.allow_origin {
            http.allow_origin.push(http::origin(text)?);
        }
        Ok(Self {
            http,
            warnings,
            history: (!grants.no_history).then_some(history::Spec {
                max_bytes: grants.history_size.map(|size| size.0),
                max_age: grants.history_age.map(|age| age.0),
            }),
            store: database::store::Spec::new(
                !grants.no_store,
                grants.store_size.map(|size| size.0),
            ),
            watch: false,
            is_serving: false,
            no_landlock: grants.no_landlock,
            confirm: grants.confirm,
            queries: file.queries(&databases)?,
            limits: grants.limits.over(limits),
            max_calls: grants
                .limits
                .max_calls
                .or(file.limits.max_calls)
                .map_or(DEFAULT_MAX_CALLS, |calls| calls.0),
            audit: audit.or(file.audit()?),
            roots: file.roots(),
            disabled_plugins: file.disabled_plugins(),
            database_origins: file.database_origins(),
            file: file.path(),
            variables: variables(&file, grants, &plugins),
            mounts,
            databases,
            plugins,
            filter,
            demo,
        })
    }
}

fn variables(file: &file::File, grants: &Grants, plugins: &[Plugin]) -> Vec<String> {
    let locations =
        file.database_locations().chain(grants.db.iter().map(|text| split_label(text).1));
    let mut names =
        BTreeSet::from_iter(locations.filter_map(|location| location.strip_prefix("env:")));
    names.extend(
        plugins.iter().flat_map(|plugin| plugin.settings_from_env.values()).map(String::as_str),
    );
    names.into_iter().map(String::from).collect()
}

fn require_distinct_names(databases: &[database::Spec]) -> Result<()> {
    for (index, database) in databases.iter().enumerate() {
        if databases[..index].iter().any(|earlier| earlier.name == database.name) {
            bail!(
                "two databases are named \"{}\"\n  help: name one otherwise, with --db NAME=…",
                database.name
            );
        }
    }
    Ok(())
}
