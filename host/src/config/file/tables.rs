//! The shape of `enclos.toml`.

use crate::config::queries::Param;
use crate::config::units::{Age, LimitOverrides, Size};
use serde::Deserialize;
use std::{collections::BTreeMap, path::PathBuf};
use toml::Spanned;

pub type Named<T> = BTreeMap<Spanned<String>, T>;
type Texts = Vec<Spanned<String>>;

pub fn in_order<T>(tables: &Named<T>) -> impl Iterator<Item = (&Spanned<String>, &T)> {
    let mut tables = Vec::from_iter(tables);
    tables.sort_by_key(|(name, _)| name.span().start);
    tables.into_iter()
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Document {
    /// Checked before the rest is read.
    #[serde(rename = "version")]
    _version: serde::de::IgnoredAny,
    pub audit: Option<Spanned<PathBuf>>,
    pub roots: bool,
    pub tools: Option<Texts>,
    pub deny_tools: Texts,
    pub hide: Texts,
    pub protect: Texts,
    pub no_landlock: bool,
    pub confirm: bool,
    pub no_history: bool,
    pub history_size: Option<Size<1000>>,
    pub history_age: Option<Age>,
    pub no_store: bool,
    pub store_size: Option<Size<1000>>,
    pub http: Http,
    pub limits: LimitOverrides,
    pub mounts: Named<Mount>,
    pub databases: Named<Database>,
    pub plugins: Named<Plugin>,
    pub queries: Named<Query>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub struct Http {
    pub allow_origin: Texts,
    pub tokens: Named<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `path`")]
pub struct Mount {
    pub path: Spanned<PathBuf>,
    #[serde(default)]
    pub write: bool,
    pub extensions: Option<Texts>,
    #[serde(default)]
    pub hide: Texts,
    #[serde(default)]
    pub protect: Texts,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table with `url`")]
pub struct Database {
    pub url: Spanned<String>,
    #[serde(default)]
    pub hide: Vec<String>,
    #[serde(default)]
    pub immutable: bool,
    #[serde(default)]
    pub allow_privileged: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub struct Plugin {
    pub enabled: Option<bool>,
    pub path: Option<Spanned<PathBuf>>,
    pub sha256: Option<Spanned<String>>,
    pub prefix: Option<Spanned<String>>,
    pub tools: Option<Texts>,
    pub deny_tools: Texts,
    pub read: Option<Texts>,
    pub write: Option<Texts>,
    pub databases: Option<Texts>,
    pub history: Option<bool>,
    pub sample: bool,
    pub store: Option<bool>,
    pub call_tools: Option<bool>,
    pub limits: LimitOverrides,
    pub settings: Named<toml::Value>,
    pub settings_from_env: Named<Spanned<String>>,
    pub name: Option<Spanned<String>>,
    pub description: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `database`, `description` and `sql`")]
pub struct Query {
    pub database: Spanned<String>,
    pub description: String,
    pub sql: Spanned<String>,
    #[serde(default)]
    pub params: Vec<Spanned<Param>>,
}
