//! A plugin's settings: those of the file and of the environment, checked against its schema.

use super::schema::Schema;
use crate::config;
use crate::sandbox::{Grant, Secrets};
use crate::text::one_line;
use anyhow::{Result, anyhow, bail};
use serde_json::Value;
use std::{env, sync::Arc};

pub(super) struct Settings {
    json: Arc<str>,
    secrets: Secrets,
}

impl Settings {
    /// No error quotes a value.
    pub fn resolve(plugin: &config::Plugin, schema: Option<&Schema>) -> Result<Self> {
        let heading = |key: Option<&str>| {
            let origin = key.and_then(|key| plugin.setting_origins.get(key));
            let origin = origin.or(plugin.origin.as_ref()).map(|origin| format!("{origin}: "));
            format!("{}plugin \"{}\"", origin.unwrap_or_default(), plugin.name)
        };
        let (mut json, mut texts) = (plugin.settings.clone(), Vec::new());
        for (key, variable) in &plugin.settings_from_env {
            let text = read_variable(variable).map_err(|problem| {
                anyhow!(
                    "{}: the setting `{key}` comes from ${variable}, which is {problem}\n  help: set it where the server starts; `enclos client-config` shows how for a client",
                    heading(Some(key))
                )
            })?;
            json[key] = by_schema(&text, key, schema);
            texts.push(text);
        }
        if let Some((key, complaint)) = schema.and_then(|schema| schema.misfit(&json, "setting")) {
            let variable = key.as_ref().and_then(|key| plugin.settings_from_env.get(key));
            let help = match (variable, &plugin.origin) {
                (Some(variable), _) => format!("it comes from ${variable}"),
                (None, Some(_)) => "`enclos inspect` lists a plugin's settings".into(),
                (None, None) => {
                    "load it from a table of --config, which can have `settings`".into()
                }
            };
            bail!("{}: {}\n  help: {help}", heading(key.as_deref()), one_line(&complaint));
        }
        let secrets = Secrets::new(texts.iter().map(String::as_str));
        Ok(Self { json: json.to_string().into(), secrets })
    }

    pub fn add_to(&self, grant: &mut Grant) {
        (grant.settings, grant.secrets) = (self.json.clone(), self.secrets.clone());
    }
}

fn read_variable(name: &str) -> Result<String, &'static str> {
    match env::var(name) {
        // Clients pass a variable that they lack as an empty one.
        Ok(text) if text.is_empty() => Err("empty"),
        Ok(text) => Ok(text),
        Err(env::VarError::NotPresent) => Err("not set"),
        Err(env::VarError::NotUnicode(_)) => Err("not UTF-8"),
    }
}

/// A variable's text stays text, unless the schema wants something else: then it is read as JSON.
fn by_schema(text: &str, key: &str, schema: Option<&Schema>) -> Value {
    let plain = Value::from(text);
    let property = schema.and_then(Schema::root).and_then(|root| root.property(key));
    let is_wanted = property.is_none_or(|property| property.fits(&plain));
    if is_wanted { plain } else { serde_json::from_str(text).unwrap_or(plain) }
}
