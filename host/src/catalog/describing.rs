//! Has a plugin say what it is and what it offers, with no mount and no database.

use super::plugin::{Described, error_heading};
use super::{Catalog, Needs, Plugin, schema::Schema, settings::Settings};
use crate::config::{self, Source};
use crate::mounts::ChangeSet;
use crate::sandbox::{About, Answer, Call, Definitions, ErrorKind, Request};
use crate::text::one_line;
use anyhow::{Context, Result, anyhow, bail};
use std::{sync::Arc, time::Duration};

const DESCRIBE_TIME: std::ops::RangeInclusive<Duration> =
    Duration::from_secs(2)..=Duration::from_secs(10);

/// What a plugin shows before it has any settings.
pub struct Inspection {
    pub sha256: String,
    pub about: About,
    pub imports: Vec<String>,
    pub is_plain: bool,
    pub definitions: Result<Definitions>,
}

impl Catalog {
    pub(super) async fn describe(&self, plugin: &Arc<Plugin>) -> Result<()> {
        let heading = || error_heading(&plugin.config);
        let (about, schema) = self.about(plugin).await.with_context(heading)?;
        let settings = Settings::resolve(&plugin.config, schema.as_ref())?;
        let (mut definitions, is_plain) =
            self.definitions(plugin, Some(&settings)).await.with_context(heading)?;
        describe_command(&plugin.config, &about, &mut definitions)?;
        plugin.described.get_or_init(|| Described { about, settings, definitions, is_plain });
        Ok(())
    }

    /// Of the first plugin.
    pub async fn inspect(&self) -> Result<Inspection> {
        let plugin = self.first_plugins.first().context("there is no plugin")?;
        let (about, _) = self.about(plugin).await.with_context(|| error_heading(&plugin.config))?;
        let program = plugin.program(&self.sandbox).await?;
        Ok(Inspection {
            sha256: plugin.sha256.clone(),
            about,
            imports: program.imports(),
            is_plain: program.plain_definitions().is_some(),
            definitions: self.definitions(plugin, None).await.map(|(definitions, _)| definitions),
        })
    }

    /// With the schema of its settings.
    async fn about(&self, plugin: &Arc<Plugin>) -> Result<(About, Option<Schema>)> {
        if plugin.is_built_in() {
            return Ok(Default::default());
        }
        let program = plugin.program(&self.sandbox).await?;
        if !program.exports_about() {
            return Ok((program.about.clone(), None));
        }
        let Answer::About(about) =
            self.ask(plugin, Request::About, None, "describing itself").await?
        else {
            bail!("it did not describe itself");
        };
        let schema = about.settings.clone().map(Schema::check).transpose();
        let invalid = |reason: String| {
            anyhow!("the schema of its settings is invalid: {}", one_line(&reason))
        };
        Ok((*about, schema.map_err(invalid)?))
    }

    /// With whether it is a plain component.
    async fn definitions(
        &self,
        plugin: &Arc<Plugin>,
        settings: Option<&Settings>,
    ) -> Result<(Definitions, bool)> {
        if let Source::BuiltIn(built_in) = &plugin.config.source {
            return Ok((serde_json::from_str(built_in.definitions)?, false));
        }
        if let Some(definitions) = plugin.program(&self.sandbox).await?.plain_definitions() {
            return Ok((definitions, true));
        }
        match self.ask(plugin, Request::Describe, settings, "listing its tools").await? {
            Answer::Definitions(definitions) => Ok((definitions, false)),
            _ => bail!("it did not list its tools"),
        }
    }

    async fn ask(
        &self,
        plugin: &Arc<Plugin>,
        request: Request,
        settings: Option<&Settings>,
        activity: &str,
    ) -> Result<Answer> {
        let program = plugin.program(&self.sandbox).await?;
        let mut grant = self.grant(&plugin.config, Needs::default());
        match settings {
            Some(settings) => settings.add_to(&mut grant),
            None => grant.settings = "{}".into(),
        }
        let time = grant.limits.timeout.clamp(*DESCRIBE_TIME.start(), *DESCRIBE_TIME.end());
        grant.limits.timeout = time;
        let scope = self.sandbox.admit(&grant, ChangeSet::default()).await;
        let call = Call::unattended(grant, request);
        self.sandbox.run(&scope, program, call).await.answer.map_err(|error| match error.kind {
            ErrorKind::Timeout => anyhow!(
                "it hung while {activity}, and was stopped after {}",
                humantime::format_duration(time)
            ),
            _ => {
                let lines = Vec::from_iter(error.message.lines().map(one_line));
                anyhow!("it failed while {activity}: {}", lines.join("\n"))
            }
        })
    }
}

/// A command's own definition cannot say which program it is.
fn describe_command(
    config: &config::Plugin,
    about: &About,
    definitions: &mut Definitions,
) -> Result<()> {
    let Definitions { tools, command, .. } = definitions;
    let is_command = |name: Option<&str>| name.is_some() && name == command.as_deref();
    let Some(tool) = tools.iter_mut().find(|tool| is_command(tool["name"].as_str())) else {
        return config.command.as_ref().map_or(Ok(()), |label| {
            bail!(
                "{}: `name` and `description` are for a WASI command, and plugin \"{}\" is not one\n  help: remove them; `prefix` goes before the names of any plugin's tools",
                label.origin,
                config.name
            )
        });
    };
    let given = config.command.as_ref().and_then(|label| label.description.clone());
    let purpose = about.description.as_ref().map(|text| format!(" ({text})")).unwrap_or_default();
    let usage = tool["description"].as_str().unwrap_or_default();
    let usual = format!("Run the program `{}`{purpose}. {usage}", config.name);
    tool["description"] = given.unwrap_or(usual).into();
    Ok(())
}
