//! `[plugins.NAME]`: narrows a built-in, or loads a file with only the grants that it lists.

use super::File;
use super::tables::{self, in_order};
use crate::config::locations;
use crate::config::plugins::{
    BUILT_INS, CommandLabel, Granted, Plugin, Source, Stated, check_prefix,
};
use crate::suggest;
use anyhow::Result;
use serde_json::Value;
use std::path::PathBuf;
use toml::Spanned;

impl File {
    pub(in crate::config) fn plugins(
        &self,
        granted: &Granted,
        with_built_ins: bool,
    ) -> Result<Vec<Plugin>> {
        let built_ins = BUILT_INS.iter().map(|built_in| {
            Plugin::with_everything(built_in.name, Source::BuiltIn(built_in), granted)
        });
        let mut plugins = Vec::from_iter(built_ins);
        for (name, table) in in_order(&self.document.plugins) {
            let built_in = plugins.iter().position(|plugin| plugin.name == *name.get_ref());
            // A table with a path is the operator's own plugin, even if a later release brings a
            // built-in of that name.
            match (&table.path, built_in, table.enabled != Some(false)) {
                (Some(_), _, false) => {}
                (Some(path), _, true) => {
                    let mut plugin = Plugin::with_nothing(
                        name.get_ref(),
                        self.source(path, table)?,
                        granted.limits,
                    );
                    self.apply(name, table, granted, &mut plugin)?;
                    plugins.push(plugin);
                }
                (None, Some(index), false) => drop(plugins.remove(index)),
                (None, Some(index), true) => {
                    self.apply(name, table, granted, &mut plugins[index])?
                }
                (None, None, _) => {
                    let advice = suggest::advice(
                        name.get_ref(),
                        BUILT_INS.iter().map(|built_in| built_in.name),
                    );
                    let help =
                        format!("add `path = \"{name}.wasm\"`, or name a built-in: {advice}");
                    return Err(self.text.error(
                        name,
                        format!("plugin \"{name}\" has no path, and is not built in"),
                        help,
                    ));
                }
            }
        }
        plugins.retain(|plugin| with_built_ins || matches!(plugin.source, Source::File { .. }));
        Ok(plugins)
    }

    /// The files of plugins that are turned off, and may be turned on again.
    pub(in crate::config) fn disabled_plugins(&self) -> Vec<PathBuf> {
        let disabled = self.document.plugins.values().filter(|table| table.enabled == Some(false));
        let paths = disabled.filter_map(|table| table.path.as_ref());
        paths.filter_map(|path| locations::absolute(path.get_ref(), self.folder()).ok()).collect()
    }

    fn source(&self, path: &Spanned<PathBuf>, table: &tables::Plugin) -> Result<Source> {
        let check = |pin: &Spanned<String>| {
            let digits = pin.get_ref().trim().trim_start_matches("sha256:").to_ascii_lowercase();
            let is_digest =
                digits.len() == 64 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
            let error = || {
                self.text.error(
                    pin,
                    "sha256 must be 64 hexadecimal digits",
                    "`sha256sum FILE` prints them, as does `enclos check`",
                )
            };
            is_digest.then_some(digits).ok_or_else(error)
        };
        Ok(Source::File {
            path: self
                .text
                .blame(path, locations::existing("plugin", path.get_ref(), self.folder()))?,
            pin: table.sha256.as_ref().map(check).transpose()?,
        })
    }

    fn apply(
        &self,
        name: &Spanned<String>,
        table: &tables::Plugin,
        granted: &Granted,
        plugin: &mut Plugin,
    ) -> Result<()> {
        if let (Some(pin), None) = (&table.sha256, &table.path) {
            return Err(self.text.error(
                pin,
                format!("plugin \"{name}\" is built in, and changes only with enclos"),
                "remove `sha256`",
            ));
        }
        if table.limits.max_calls.is_some() {
            return Err(self.text.error(
                name,
                "max-calls counts the calls of all plugins together",
                "move it under [limits]",
            ));
        }
        if let Some(prefix) = &table.prefix {
            plugin.prefix = self.text.blame(prefix, check_prefix(prefix.get_ref()))?;
        }
        let mounts = |names: &[Spanned<String>], writes| -> Result<Vec<String>> {
            names
                .iter()
                .map(|mount| self.require_mount(name.get_ref(), mount, writes, granted))
                .collect()
        };
        if let Some(read) = &table.read {
            plugin.read = mounts(read, false)?;
            // Writing includes reading, so it would undo the narrowing.
            plugin.write.retain(|mount| plugin.read.contains(mount));
        }
        if let Some(write) = &table.write {
            plugin.write = mounts(write, true)?;
        }
        if let Some(databases) = &table.databases {
            let user = format!("plugin \"{name}\"");
            plugin.databases = databases
                .iter()
                .map(|database| self.require_database(&user, database, granted.databases))
                .collect::<Result<_>>()?;
        }
        plugin.stated = Stated {
            read: table.read.is_some(),
            write: table.write.is_some(),
            databases: table.databases.is_some(),
        };
        plugin.history = table.history.unwrap_or(plugin.history);
        plugin.call_tools = table.call_tools.unwrap_or(plugin.call_tools);
        plugin.sample = table.sample;
        plugin.store = table.store.unwrap_or(plugin.store);
        plugin.filter = self.filter(&table.tools, &table.deny_tools)?;
        plugin.origin = Some(self.text.origin(name));
        plugin.limits = table.limits.over(plugin.limits);
        plugin.command = self.command_label(table)?;
        self.apply_settings(table, plugin)
    }

    fn command_label(&self, table: &tables::Plugin) -> Result<Option<CommandLabel>> {
        let is_name = |name: &str| !name.is_empty() && check_prefix(name).is_ok();
        if let Some(name) = table.name.as_ref().filter(|name| !is_name(name.get_ref())) {
            return Err(self.text.error(
                name,
                format!("{:?} cannot name a tool", name.get_ref()),
                "use up to 63 ASCII letters, digits, `_` and `-`",
            ));
        }
        let text = |key: &Option<Spanned<String>>| key.as_ref().map(|text| text.get_ref().clone());
        Ok(table.name.as_ref().or(table.description.as_ref()).map(|first| CommandLabel {
            name: text(&table.name),
            description: text(&table.description),
            origin: self.text.origin(first),
        }))
    }

    fn apply_settings(&self, table: &tables::Plugin, plugin: &mut Plugin) -> Result<()> {
        for (key, value) in in_order(&table.settings) {
            plugin.settings[key.get_ref()] = to_json(value);
            plugin.setting_origins.insert(key.to_string(), self.text.origin(key));
        }
        for (key, variable) in in_order(&table.settings_from_env) {
            if plugin.setting_origins.insert(key.to_string(), self.text.origin(key)).is_some() {
                return Err(self.text.error(
                    key,
                    format!("the setting `{key}` is in both `settings` and `settings-from-env`"),
                    "remove one",
                ));
            }
            if !is_variable_name(variable.get_ref()) {
                return Err(self.text.error(
                    variable,
                    format!("the setting `{key}` needs the name of a variable, not its value"),
                    "write the name alone, with no `$`",
                ));
            }
            plugin.settings_from_env.insert(key.to_string(), variable.to_string());
        }
        Ok(())
    }

    fn require_mount(
        &self,
        plugin: &str,
        name: &Spanned<String>,
        writes: bool,
        granted: &Granted,
    ) -> Result<String> {
        let verb = if writes { "writes to" } else { "reads" };
        let (problem, help) =
            match granted.mounts.iter().find(|mount| mount.name == *name.get_ref()) {
                Some(mount) if mount.writable || !writes => return Ok(mount.name.clone()),
                Some(_) => (
                    "read-only",
                    format!(
                        "add `write = true` under [mounts.{name}], or list \"{name}\" under `read`"
                    ),
                ),
                None => {
                    let advice = suggest::advice(
                        name.get_ref(),
                        granted.mounts.iter().map(|mount| &mount.name),
                    );
                    ("not defined", format!("add [mounts.{name}]; {advice}"))
                }
            };
        Err(self.text.error(
            name,
            format!("plugin \"{plugin}\" {verb} mount \"{name}\", which is {problem}"),
            help,
        ))
    }
}

fn is_variable_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn to_json(value: &toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.as_str().into(),
        toml::Value::Integer(integer) => (*integer).into(),
        toml::Value::Float(real) => (*real).into(),
        toml::Value::Boolean(flag) => (*flag).into(),
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.iter().map(to_json).collect(),
        toml::Value::Table(table) => {
            table.iter().map(|(key, value)| (key, to_json(value))).collect()
        }
    }
}
