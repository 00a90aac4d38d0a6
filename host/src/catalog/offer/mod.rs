//! The tools, resources and prompts on offer, each with exactly what its calls get.

mod build;
mod newer_tools;
mod scripts;

use super::schema::Schema;
use super::template::Template;
use super::{Catalog, Needs, Plugin, definitions::PromptArgument};
use crate::config::{self, Config};
use crate::mounts::{Mount, View};
use crate::sandbox::{Grant, Reach};
use anyhow::Result;
use serde_json::{Map, Value};
use std::sync::Arc;

#[derive(Default)]
pub struct Offer {
    pub plugins: Vec<Arc<Plugin>>,
    pub tools: Vec<Tool>,
    pub resources: Vec<Resource>,
    pub prompts: Vec<Prompt>,
    pub left_out: Vec<LeftOut>,
}

/// What tools, resources and prompts have in common.
#[derive(Clone)]
pub struct Item {
    /// As clients see it.
    pub name: String,
    /// As the plugin knows it.
    pub own_name: String,
    pub plugin: Arc<Plugin>,
    pub grant: Grant,
    /// The MCP definition; for a tool, without its schemas.
    pub definition: Value,
}

pub struct Tool {
    pub item: Item,
    pub input: Schema,
    pub output: Option<Schema>,
    /// For arguments that a call leaves out.
    pub defaults: Map<String, Value>,
}

pub struct Resource {
    pub item: Item,
    pub address: Template,
    pub listable: bool,
}

pub struct Prompt {
    pub item: Item,
    pub arguments: Vec<PromptArgument>,
}

pub struct LeftOut {
    /// `tool`, `resource` or `prompt`.
    pub kind: &'static str,
    pub name: String,
    pub plugin: Arc<Plugin>,
    pub reason: String,
}

impl Item {
    pub fn uses_files(&self) -> bool {
        let reached = self.grant.reach.iter().map(|reach| &reach.view);
        let mut views = reached.chain([&self.grant.view]);
        views.any(|view| !view.places().is_empty()) || self.grant.history.is_some()
    }
}

impl Tool {
    pub fn listing(&self) -> Value {
        let mut definition = self.item.definition.clone();
        definition["inputSchema"] = self.input.json.clone();
        if let Some(output) = &self.output {
            definition["outputSchema"] = output.json.clone();
        }
        definition
    }
}

impl Offer {
    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.item.name == name)
    }

    pub fn prompt(&self, name: &str) -> Option<&Prompt> {
        self.prompts.iter().find(|prompt| prompt.item.name == name)
    }

    /// The resource at `uri` and its variables. An exact address comes before a template, and an
    /// operator's plugin before a built-in.
    pub fn resource(&self, uri: &str) -> Option<(&Resource, Value)> {
        let matching = self
            .resources
            .iter()
            .filter_map(|resource| Some((resource, resource.address.variables(uri)?)));
        matching.min_by_key(|(resource, _)| {
            (resource.address.is_template(), resource.item.plugin.is_built_in())
        })
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        let tools = self.tools.iter().map(|tool| &tool.item);
        tools
            .chain(self.resources.iter().map(|resource| &resource.item))
            .chain(self.prompts.iter().map(|prompt| &prompt.item))
    }

    pub(super) fn uses(&self, plugin: &Arc<Plugin>) -> bool {
        self.items().any(|item| Arc::ptr_eq(&item.plugin, plugin))
    }

    pub(super) fn require_filters_to_match(&self, config: &Config) -> Result<()> {
        let offered = self.tools.iter().map(|tool| (&tool.item.plugin, &*tool.item.name));
        let left_out = self
            .left_out
            .iter()
            .filter(|out| out.kind == "tool")
            .map(|out| (&out.plugin, &*out.name));
        let known = Vec::from_iter(offered.chain(left_out));
        for plugin in &self.plugins {
            let own = known.iter().filter(|(owner, _)| Arc::ptr_eq(owner, plugin));
            let spellings = own.flat_map(|(_, name)| {
                [name.strip_prefix(&plugin.config.prefix).unwrap_or(name), *name]
            });
            let mut spellings = Vec::from_iter(spellings);
            spellings.dedup();
            plugin.config.filter.require_matches(&spellings)?;
        }
        config.filter.require_matches(&Vec::from_iter(known.iter().map(|(_, name)| *name)))
    }
}

impl Catalog {
    /// What was declared, within what the operator granted to the plugin.
    pub(super) fn grant(&self, plugin: &config::Plugin, needs: Needs) -> Grant {
        let view = View::new(&self.mounts, |mount| {
            let (may_read, may_write) =
                (plugin.read.contains(&mount.spec.name), plugin.write.contains(&mount.spec.name));
            let writes = needs.write && may_write && mount.spec.writable;
            (writes || (needs.read && (may_read || may_write))).then_some(writes)
        });
        let keeps_history = needs.history && plugin.history && self.config.history.is_some();
        let writable = |mount: &Mount| {
            (mount.spec.writable && plugin.write.contains(&mount.spec.name)).then_some(true)
        };
        let history =
            keeps_history.then(|| View::new(&self.mounts, writable)).filter(View::may_write);
        let databases = self.databases.iter().filter(|database| {
            needs.database && plugin.databases.iter().any(|name| name == database.name())
        });
        // `scripts.rs` completes it, once the other tools are known.
        let reach = (needs.tools && plugin.call_tools).then(|| {
            let all = Needs { read: true, write: true, database: true, ..Needs::default() };
            let Grant { view, databases, .. } = self.grant(plugin, all);
            Reach { view, databases, may_write: false, may_block: false }
        });
        Grant {
            reach,
            plugin: plugin.name.as_str().into(),
            view,
            history,
            databases: databases.cloned().collect(),
            store: None,
            settings: plugin.settings.to_string().into(),
            secrets: Default::default(),
            limits: plugin.limits,
            is_exclusive: false,
            may_ask: needs.ask,
            may_sample: needs.sample && plugin.sample,
        }
    }
}
