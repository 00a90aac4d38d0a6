//! Flags and the configuration file become one validated [`Config`], once.

mod file;
mod filter;
mod flags;
mod http;
mod locations;
mod plugins;
mod queries;
mod units;

pub use filter::ToolFilter;
pub use flags::Grants;
pub use http::Http;
pub use locations::{absolute, split_label};
pub use plugins::{Plugin, Source};
pub use queries::Query;
pub use units::LimitOverrides;

use crate::sandbox::Limits;
use crate::{database, demo_shop::DemoShop, mounts};
use anyhow::{Context, Result, bail, ensure};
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
    pub no_landlock: bool,
    pub confirm: bool,
    pub http: Http,
    pub file: Option<PathBuf>,
    /// The environment variables that say where databases are.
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
        require_distinct_names(&databases)?;
        grants
            .hide
            .iter()
            .chain(&grants.protect)
            .try_for_each(|text| locations::one_pattern(text))?;
        for mount in &mut mounts {
            add_common_rules(mount, &file, grants)?;
        }
        require_patterns_to_start_in_mounts(&mounts)?;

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
            watch: false,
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
            variables: variables(&file, grants),
            mounts,
            databases,
            plugins,
            filter,
            demo,
        })
    }
}

fn variables(file: &file::File, grants: &Grants) -> Vec<String> {
    let locations =
        file.database_locations().chain(grants.db.iter().map(|text| split_label(text).1));
    let names = BTreeSet::from_iter(locations.filter_map(|location| location.strip_prefix("env:")));
    names.into_iter().map(String::from).collect()
}

/// Later patterns win, so the order is: defaults, the file's, the mount's own, the flags'.
fn add_common_rules(mount: &mut mounts::Spec, file: &file::File, grants: &Grants) -> Result<()> {
    let combine = |defaults: &[&str],
                   common: &[String],
                   own: &[String],
                   flags: &[String]|
     -> Result<Vec<String>> {
        let defaults = defaults.iter().copied().filter(|_| !grants.no_default_rules);
        let given = common.iter().chain(own).chain(flags).map(String::as_str);
        defaults.map(|pattern| Ok(pattern.into())).chain(given.map(locations::pattern)).collect()
    };
    mount.hide = combine(mounts::DEFAULT_HIDE, &file.hide, &mount.hide, &grants.hide)?;
    mount.protect =
        combine(mounts::DEFAULT_PROTECT, &file.protect, &mount.protect, &grants.protect)?;

    let allowed =
        grants.ext.iter().map(|text| locations::extension(text)).collect::<Result<Vec<_>>>()?;
    if mount.extensions.is_empty() {
        mount.extensions = allowed;
    } else if !allowed.is_empty() {
        mount.extensions.retain(|extension| allowed.contains(extension));
        ensure!(
            !mount.extensions.is_empty(),
            "--ext and the extensions of mount \"{}\" have nothing in common, so no file would exist there\n  help: drop one of them",
            mount.name
        );
    }
    Ok(())
}

fn require_patterns_to_start_in_mounts(mounts: &[mounts::Spec]) -> Result<()> {
    for pattern in mounts.iter().flat_map(|mount| mount.hide.iter().chain(&mount.protect)) {
        if let Some(meant) = mounts::meant_instead(pattern, mounts) {
            bail!(
                "the pattern `{pattern}` would match nothing, as patterns start inside a mount\n  help: write `{meant}`"
            );
        }
    }
    Ok(())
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
