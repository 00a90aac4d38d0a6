//! `enclos.toml`. Every error names its line and the fix.

mod plugins;
mod tables;
mod text;

use super::filter::Entry;
use super::{Grants, Http, LimitOverrides, Query, ToolFilter, http, locations};
use crate::{database, mounts, suggest};
use anyhow::Result;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use tables::{Document, in_order};
use text::Text;
use toml::Spanned;

/// The default is an empty file.
#[derive(Default)]
pub struct File {
    pub limits: LimitOverrides,
    pub filter: ToolFilter,
    pub hide: Vec<String>,
    pub protect: Vec<String>,
    document: Document,
    text: Text,
    path: Option<PathBuf>,
}

impl File {
    pub fn read(typed: &Path) -> Result<Self> {
        let path = locations::existing("configuration", typed, Path::new("."))?;
        let text = Text::read(&path, typed)?;
        let mut file = Self { document: text.parse()?, text, path: Some(path), ..Self::default() };
        file.limits = file.document.limits;
        file.filter = file.filter(&file.document.tools, &file.document.deny_tools)?;
        file.hide = file.each(&file.document.hide, locations::pattern)?;
        file.protect = file.each(&file.document.protect, locations::pattern)?;
        Ok(file)
    }

    pub fn path(&self) -> Option<PathBuf> {
        self.path.clone()
    }

    pub fn roots(&self) -> bool {
        self.document.roots
    }

    /// `grants`, with what the file says of the flags that need no checking.
    pub fn under(&self, grants: &Grants) -> Grants {
        let file = &self.document;
        Grants {
            no_landlock: grants.no_landlock || file.no_landlock,
            confirm: grants.confirm || file.confirm,
            no_history: grants.no_history || file.no_history,
            history_size: grants.history_size.or(file.history_size),
            history_age: grants.history_age.or(file.history_age),
            no_store: grants.no_store || file.no_store,
            store_size: grants.store_size.or(file.store_size),
            ..grants.clone()
        }
    }

    pub fn http(&self) -> Result<Http> {
        let table = &self.document.http;
        let token = |(name, variable): (&Spanned<String>, &Spanned<String>)| {
            let variable = self.text.blame(variable, http::token_variable(variable.get_ref()))?;
            Ok((name.to_string(), variable))
        };
        Ok(Http {
            allow_origin: self.each(&table.allow_origin, http::origin)?,
            tokens: in_order(&table.tokens).map(token).collect::<Result<_>>()?,
        })
    }

    pub fn audit(&self) -> Result<Option<PathBuf>> {
        let resolve = |path: &Spanned<PathBuf>| {
            self.text.blame(path, locations::audit_log(path.get_ref(), self.folder()))
        };
        self.document.audit.as_ref().map(resolve).transpose()
    }

    pub fn mounts(&self) -> Result<Vec<mounts::Spec>> {
        let convert = |(name, table): (&Spanned<String>, &tables::Mount)| {
            let mount = locations::mount(
                Some(name.get_ref()),
                table.path.get_ref(),
                self.folder(),
                table.write,
            );
            if table.extensions.as_ref().is_some_and(Vec::is_empty) {
                return Err(self.text.error(
                    name,
                    format!("mount \"{name}\" allows no extension"),
                    "fill `extensions`, or remove it to allow all",
                ));
            }
            let mount = self.text.blame(&table.path, mount)?;
            let origin = self.text.origin(&table.path);
            Ok(mounts::Spec {
                missing: mount.missing.as_ref().map(|reason| format!("{origin}: {reason}")),
                extensions: self
                    .each(table.extensions.as_deref().unwrap_or_default(), locations::extension)?,
                hide: self.each(&table.hide, locations::pattern)?,
                protect: self.each(&table.protect, locations::pattern)?,
                ..mount
            })
        };
        in_order(&self.document.mounts).map(convert).collect()
    }

    pub fn databases(&self) -> Result<Vec<database::Spec>> {
        let convert = |(name, table): (&Spanned<String>, &tables::Database)| {
            let located =
                locations::database(Some(name.get_ref()), table.url.get_ref(), self.folder());
            Ok(database::Spec {
                hide: table.hide.clone(),
                immutable: table.immutable,
                allow_privileged: table.allow_privileged,
                ..self.text.blame(&table.url, located)?
            })
        };
        in_order(&self.document.databases).map(convert).collect()
    }

    /// As typed.
    pub fn database_locations(&self) -> impl Iterator<Item = &str> {
        self.document.databases.values().map(|table| table.url.get_ref().as_str())
    }

    pub fn database_origins(&self) -> HashMap<String, String> {
        self.document
            .databases
            .keys()
            .map(|name| (name.to_string(), self.text.origin(name)))
            .collect()
    }

    pub fn queries(&self, databases: &[database::Spec]) -> Result<Vec<Query>> {
        let convert = |(name, table): (&Spanned<String>, &tables::Query)| {
            self.require_database(&format!("query \"{name}\""), &table.database, databases)?;
            for (index, param) in table.params.iter().enumerate() {
                let is_repeated = table.params[..index]
                    .iter()
                    .any(|earlier| earlier.get_ref().name == param.get_ref().name);
                let repeated = is_repeated.then(|| {
                    (
                        format!("two parameters are named \"{}\"", param.get_ref().name),
                        "use the same $N twice in the SQL",
                    )
                });
                if let Some((message, help)) = repeated.or_else(|| param.get_ref().mistake()) {
                    return Err(self.text.error(param, message, help));
                }
            }
            let nullable =
                Vec::from_iter(table.params.iter().map(|param| param.get_ref().nullable_type()));
            let database = databases.iter().find(|spec| spec.name == *table.database.get_ref());
            let source = &database.expect("the database is required above").source;
            Ok(Query {
                name: name.to_string(),
                origin: self.text.origin(&table.sql),
                database: table.database.to_string(),
                description: table.description.clone(),
                statement: source.declare(table.sql.get_ref(), &nullable),
                params: table.params.iter().map(|param| param.get_ref().clone()).collect(),
            })
        };
        in_order(&self.document.queries).map(convert).collect()
    }

    fn require_database(
        &self,
        user: &str,
        name: &Spanned<String>,
        databases: &[database::Spec],
    ) -> Result<String> {
        let known = || databases.iter().map(|database| &database.name);
        if known().any(|known| known == name.get_ref()) {
            return Ok(name.to_string());
        }
        let message = format!("{user} uses database \"{name}\", which is not defined");
        Err(self.text.error(
            name,
            message,
            format!("add [databases.{name}]; {}", suggest::advice(name.get_ref(), known())),
        ))
    }

    fn filter(
        &self,
        only: &Option<Vec<Spanned<String>>>,
        denied: &[Spanned<String>],
    ) -> Result<ToolFilter> {
        let entries = |texts: &[Spanned<String>]| -> Result<Vec<Entry>> {
            texts.iter().map(|text| Entry::new(text.get_ref(), self.text.origin(text))).collect()
        };
        Ok(ToolFilter::new(only.as_deref().map(entries).transpose()?, entries(denied)?))
    }

    fn each(
        &self,
        texts: &[Spanned<String>],
        convert: fn(&str) -> Result<String>,
    ) -> Result<Vec<String>> {
        texts.iter().map(|text| self.text.blame(text, convert(text.get_ref()))).collect()
    }

    fn folder(&self) -> &Path {
        self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("."))
    }
}
