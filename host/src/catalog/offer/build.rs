//! Decides what is offered: valid, granted, let through by the filters, and not shadowed.

use super::{Item, LeftOut, Offer, Prompt, Resource, Tool, newer_tools};
use crate::catalog::definitions::{self, Declared, check_name, object};
use crate::catalog::{Catalog, Needs, Plugin, schema::Schema, template::Template};
use crate::config::{self, Query, Source};
use crate::sandbox::StoreGrant;
use crate::text::one_line;
use anyhow::{Result, bail};
use serde_json::{Value, json};
use std::{collections::HashMap, sync::Arc};

/// The `sql` plugin's tool that runs each `[queries.NAME]`, under that name and never its own.
const DECLARED_QUERY: &str = "declared_query";

enum Omission {
    /// The plugin's author has something to mend.
    Invalid(String),
    Withheld(String),
}

impl From<String> for Omission {
    fn from(reason: String) -> Self {
        Self::Invalid(reason)
    }
}

struct Builder<'a> {
    catalog: &'a Catalog,
    offer: Offer,
    /// Who has each (kind, name), and whether that is a built-in.
    owners: HashMap<(&'static str, String, bool), String>,
}

impl Offer {
    /// The last of `plugins` runs the declared queries, if there are any.
    pub(in crate::catalog) fn build(catalog: &Catalog, plugins: Vec<Arc<Plugin>>) -> Result<Self> {
        let mut builder = Builder { catalog, offer: Self::default(), owners: HashMap::new() };
        let (configured, for_queries) = plugins.split_at(catalog.config.plugins.len());
        // The operator's come first, to shadow built-ins of the same name.
        for plugin in for_queries {
            catalog.config.queries.iter().try_for_each(|query| builder.add_query(plugin, query))?;
        }
        for built_in in [false, true] {
            for plugin in configured.iter().filter(|plugin| plugin.is_built_in() == built_in) {
                builder.add_plugin(plugin)?;
            }
        }
        configured.iter().try_for_each(|plugin| builder.add_tools(plugin, true))?;
        builder.offer.complete_scripts();
        Ok(Self { plugins, ..builder.offer })
    }
}

impl Builder<'_> {
    fn add_plugin(&mut self, plugin: &Arc<Plugin>) -> Result<()> {
        let Some(described) = plugin.described.get() else { return Ok(()) };
        let own_name =
            |definition: &Value| definition["name"].as_str().unwrap_or_default().to_owned();
        let listed = |name: &str| format!("{}{name}", plugin.config.prefix);
        for (name, reason) in &described.definitions.unmapped {
            self.leave_out("tool", listed(name), plugin, Omission::Withheld(reason.clone()));
        }
        self.add_tools(plugin, false)?;
        for definition in &described.definitions.resources {
            let name = listed(&own_name(definition));
            match self.resource(plugin, &name, definition) {
                Ok(resource) => self.offer.resources.push(resource),
                Err(omission) => self.leave_out("resource", name, plugin, omission),
            }
        }
        for definition in &described.definitions.prompts {
            let name = listed(&own_name(definition));
            self.claim("prompt", &name, plugin)?;
            match self.prompt(plugin, &name, definition) {
                Ok(prompt) => self.offer.prompts.push(prompt),
                Err(omission) => self.leave_out("prompt", name, plugin, omission),
            }
        }
        Ok(())
    }

    /// Either the built-in tools that came after the first release, or all others.
    fn add_tools(&mut self, plugin: &Arc<Plugin>, newer: bool) -> Result<()> {
        for definition in plugin.definitions().iter().flat_map(|definitions| &definitions.tools) {
            let own_name = plugin.renamed(definition["name"].as_str().unwrap_or_default());
            let is_newer = plugin.is_built_in() && newer_tools::is_newer(own_name);
            if is_newer != newer || (is_newer && own_name == DECLARED_QUERY) {
                continue;
            }
            let name = format!("{}{own_name}", plugin.config.prefix);
            if let Some(reason) = plugin.config.filter.objection(&[own_name, &name]) {
                self.leave_out("tool", name, plugin, Omission::Withheld(reason));
                continue;
            }
            self.claim("tool", &name, plugin)?;
            let is_named = self.catalog.config.filter.names(&[&name])
                || plugin.config.filter.names(&[own_name, &name]);
            let make =
                |config: &_| self.tool(plugin, config, &name, definitions::parse(definition)?);
            let made = make(&plugin.config).and_then(|tool| {
                if !is_newer || is_named {
                    return Ok(tool);
                }
                if tool.item.grant.reach.is_some() {
                    let is_listed =
                        plugin.config.origin.is_some() || newer_tools::admits_script(&self.offer);
                    return is_listed
                        .then_some(tool)
                        .ok_or_else(|| Omission::Withheld(newer_tools::SCRIPT_REASON.into()));
                }
                let Declared { needs, wants } = definitions::parse(definition)?;
                let narrowed = newer_tools::narrow(&plugin.config, needs.union(wants), &self.offer);
                make(&narrowed).map_err(|_| Omission::Withheld(newer_tools::REASON.into()))
            });
            match made {
                Ok(tool) => self.offer.tools.push(tool),
                Err(omission) => self.leave_out("tool", name, plugin, omission),
            }
        }
        Ok(())
    }

    fn add_query(&mut self, plugin: &Arc<Plugin>, query: &Query) -> Result<()> {
        self.claim_for("tool", &query.name, format!("the query at {}", query.origin), false)?;
        let config = config::Plugin {
            databases: vec![query.database.clone()],
            settings: query.settings(),
            ..plugin.config.clone()
        };
        let definition = definitions::Tool {
            name: DECLARED_QUERY.into(),
            description: Some(query.description.clone()),
            input_schema: query.input_schema(),
            declared: Declared {
                needs: Needs { database: true, ..Needs::default() },
                ..Declared::default()
            },
            ..definitions::Tool::default()
        };
        match self.tool(plugin, &config, &query.name, definition) {
            Ok(tool) => self.offer.tools.push(Tool { defaults: query.defaults(), ..tool }),
            Err(Omission::Invalid(reason)) => {
                bail!("{}: query \"{}\" cannot be a tool: {reason}", query.origin, query.name)
            }
            Err(withheld) => self.leave_out("tool", query.name.clone(), plugin, withheld),
        }
        Ok(())
    }

    fn tool(
        &self,
        plugin: &Arc<Plugin>,
        config: &config::Plugin,
        name: &str,
        definition: definitions::Tool,
    ) -> Result<Tool, Omission> {
        check_name(name)?;
        if let Some(reason) = self.catalog.config.filter.objection(&[name]) {
            return Err(Omission::Withheld(reason));
        }
        if let Some(tool) = self.offer.tool(name) {
            return Err(Omission::Withheld(format!(
                "shadowed by the tool of {}",
                tool.item.plugin.config.name
            )));
        }
        let mut item = self.item(plugin, config, name, definition.name, definition.declared)?;
        item.grant.is_exclusive = definition.is_exclusive;
        let writes = item.grant.view.places().iter().any(|place| place.writable);
        let hints = object([
            ("readOnlyHint", json!(!writes)),
            ("destructiveHint", json!(definition.annotations.destructive_hint.filter(|_| writes))),
            ("idempotentHint", json!(definition.annotations.idempotent_hint.filter(|_| writes))),
            ("openWorldHint", json!(false)),
        ]);
        item.definition = object([
            ("name", json!(name)),
            ("title", json!(definition.title)),
            ("description", json!(definition.description)),
            ("annotations", hints),
        ]);
        let schema = |json, key: &str| {
            let schema =
                if plugin.is_built_in() { Ok(Schema::tested(json)) } else { Schema::check(json) };
            schema.map_err(|reason| format!("its {key} is invalid: {reason}"))
        };
        Ok(Tool {
            item,
            input: schema(definition.input_schema, "inputSchema")?,
            output: definition
                .output_schema
                .map(|json| schema(json, "outputSchema"))
                .transpose()?,
            defaults: Default::default(),
        })
    }

    fn resource(
        &self,
        plugin: &Arc<Plugin>,
        name: &str,
        definition: &Value,
    ) -> Result<Resource, Omission> {
        let definition: definitions::Resource = definitions::parse(definition)?;
        let address = Template::parse(
            definition
                .uri
                .as_ref()
                .xor(definition.uri_template.as_ref())
                .ok_or("it needs `uri` or `uriTemplate`".to_owned())?,
        )?;
        let mut item =
            self.item(plugin, &plugin.config, name, definition.name, definition.declared)?;
        let is_offered = |own_name: &String| {
            self.offer.tools.iter().any(|tool| {
                tool.item.own_name == *own_name && Arc::ptr_eq(&tool.item.plugin, plugin)
            })
        };
        if let Some(tool) = definition.with_tool.filter(|tool| !is_offered(tool)) {
            return Err(Omission::Withheld(format!(
                "it goes with the tool {tool}, which is left out"
            )));
        }
        if let Some(other) =
            self.offer.resources.iter().find(|other| other.address.text == address.text)
        {
            return Err(Omission::Withheld(format!(
                "shadowed by the resource of {}",
                other.item.plugin.config.name
            )));
        }
        item.definition = object([
            (if address.is_template() { "uriTemplate" } else { "uri" }, json!(address.text)),
            ("name", json!(name)),
            ("title", json!(definition.title)),
            ("description", json!(definition.description)),
            ("mimeType", json!(definition.mime_type)),
        ]);
        Ok(Resource { item, listable: definition.listable && address.is_template(), address })
    }

    fn prompt(
        &self,
        plugin: &Arc<Plugin>,
        name: &str,
        definition: &Value,
    ) -> Result<Prompt, Omission> {
        let definition: definitions::Prompt = definitions::parse(definition)?;
        check_name(name)?;
        if let Some(prompt) = self.offer.prompt(name) {
            return Err(Omission::Withheld(format!(
                "shadowed by the prompt of {}",
                prompt.item.plugin.config.name
            )));
        }
        let mut item =
            self.item(plugin, &plugin.config, name, definition.name, definition.declared)?;
        item.definition = object([
            ("name", json!(name)),
            ("title", json!(definition.title)),
            ("description", json!(definition.description)),
            ("arguments", json!(definition.arguments)),
        ]);
        Ok(Prompt { item, arguments: definition.arguments })
    }

    fn item(
        &self,
        plugin: &Arc<Plugin>,
        config: &config::Plugin,
        name: &str,
        own_name: String,
        Declared { needs, wants }: Declared,
    ) -> Result<Item, Omission> {
        let everything = Needs { read: true, write: true, database: true, ..Needs::default() };
        let mut grant = self
            .catalog
            .grant(config, if plugin.is_plain() { everything } else { needs.union(wants) });
        // The runner of declared queries has other settings for each, and none from variables.
        if let Some(described) = plugin.described.get()
            && !config.settings_from_env.is_empty()
        {
            described.settings.add_to(&mut grant);
        }
        let store = self.catalog.store.clone().filter(|_| config.store && needs.union(wants).store);
        grant.store =
            store.map(|store| StoreGrant { store, plugin_digest: plugin.sha256.as_str().into() });
        let places = grant.view.places();
        let unmet = [
            (needs.read && places.is_empty(), "a mount (--dir)"),
            (
                needs.write && !places.iter().any(|place| place.writable),
                "a mount that its plugin may write to (--rw, --rw-plugin)",
            ),
            (needs.database && grant.databases.is_empty(), "a database (--db)"),
            (
                plugin.is_built_in() && newer_tools::has_nothing(wants, &grant),
                "a mount (--dir) or a database (--db)",
            ),
            (
                needs.history && self.catalog.config.history.is_none(),
                "the history, which --no-history turns off",
            ),
            (
                needs.history && grant.history.is_none(),
                "a writable mount, and `history = true` unless it is built in",
            ),
            (needs.tools && grant.reach.is_none(), "the other tools (`call-tools = true`)"),
            (needs.sample && !grant.may_sample, "the client's model (`sample = true`)"),
            (needs.store && grant.store.is_none(), "the store (`store = true`)"),
        ];
        if let Some((_, missing)) = unmet.iter().find(|(is_unmet, _)| *is_unmet) {
            return Err(Omission::Withheld(format!("it needs {missing}")));
        }
        Ok(Item {
            name: name.into(),
            own_name,
            plugin: plugin.clone(),
            grant,
            definition: Value::Null,
        })
    }

    fn claim(&mut self, kind: &'static str, name: &str, plugin: &Plugin) -> Result<()> {
        let owner = match &plugin.config.source {
            Source::File { path, .. } => format!("the plugin {}", path.display()),
            Source::BuiltIn(built_in) => format!("the built-in plugin {}", built_in.name),
        };
        self.claim_for(kind, name, owner, plugin.is_built_in())
    }

    fn claim_for(
        &mut self,
        kind: &'static str,
        name: &str,
        owner: String,
        is_built_in: bool,
    ) -> Result<()> {
        match self.owners.insert((kind, name.into(), is_built_in), owner.clone()) {
            Some(first) if check_name(name).is_ok() => bail!(
                "two {kind}s are named `{name}`: one of {first}, and one of {owner}\n  help: give a plugin a prefix, with --plugin PREFIX=FILE.wasm or `prefix = \"…\"`"
            ),
            _ => Ok(()),
        }
    }

    fn leave_out(
        &mut self,
        kind: &'static str,
        name: String,
        plugin: &Arc<Plugin>,
        omission: Omission,
    ) {
        let shorten = |text: &str| one_line(&text[..text.floor_char_boundary(400)]);
        let (Omission::Invalid(reason) | Omission::Withheld(reason)) = &omission;
        let (name, reason) = (shorten(&name), shorten(reason));
        if let Omission::Invalid(_) = omission {
            tracing::warn!("leaving out the {kind} `{name}` of {}: {reason}", plugin.config.name);
        }
        self.offer.left_out.push(LeftOut { kind, name, plugin: plugin.clone(), reason });
    }
}
