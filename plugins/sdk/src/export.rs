//! Connects the definitions that the macros generate to the WIT exports. Not a public interface.

use crate::bindings::enclos::plugin::types::ResourceContents;
use crate::bindings::exports::enclos::plugin::{about, prompts, resources, tools};
use crate::{Contents, Context, Message, Page, Reply, Result};
use serde_json::{Value, json};
use std::marker::PhantomData;

pub use crate::schema::{schema_of, settings_schema_of};

type Complete = fn(&str, &str) -> Result<Vec<String>>;

pub struct Common {
    pub name: &'static str,
    pub title: Option<&'static str>,
    pub description: &'static str,
    pub needs: &'static [&'static str],
    pub wants: &'static [&'static str],
}

pub struct Tool {
    pub common: Common,
    pub takes_turns: bool,
    pub idempotent: bool,
    pub additive: bool,
    pub input_schema: fn() -> Value,
    pub output_schema: fn() -> Option<Value>,
    pub run: fn(&str) -> Result<Reply>,
}

pub struct Resource {
    pub common: Common,
    pub uri: &'static str,
    pub mime_type: Option<&'static str>,
    pub with_tool: Option<&'static str>,
    pub list: Option<fn(Option<String>) -> Result<Page>>,
    pub complete: Option<Complete>,
    pub run: fn(&str) -> Result<Contents>,
}

pub struct Prompt {
    pub common: Common,
    pub input_schema: fn() -> Value,
    pub complete: Option<Complete>,
    pub run: fn(&str) -> Result<Vec<Message>>,
}

pub trait Plugin {
    const TOOLS: &[Tool];
    const RESOURCES: &[Resource];
    const PROMPTS: &[Prompt];
    const NAME: Option<&str> = None;
    const VERSION: Option<&str> = None;
    const DESCRIPTION: Option<&str> = None;
    const SETTINGS: Option<fn() -> Value> = None;
    const WORKING_DIRECTORY: bool = true;
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoArguments {}

pub fn parse<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).context("invalid arguments")
}

impl Common {
    fn may_get(&self, need: &str) -> bool {
        self.needs.contains(&need) || self.wants.contains(&need)
    }

    /// The keys of `more` that are null are left out.
    fn definition(&self, more: Value) -> Value {
        let mut definition = json!({
            "name": self.name,
            "title": self.title,
            "description": self.description,
            "needs": self.needs,
            "wants": (!self.wants.is_empty()).then_some(self.wants),
        });
        if let (Value::Object(keys), Value::Object(more)) = (&mut definition, more) {
            keys.extend(more);
            keys.retain(|_, value| !value.is_null());
        }
        definition
    }
}

pub struct Exports<P>(PhantomData<P>);

impl<P: Plugin> about::Guest for Exports<P> {
    fn describe() -> String {
        let about = json!({
            "name": P::NAME,
            "version": P::VERSION,
            "description": P::DESCRIPTION.filter(|text| !text.is_empty()),
            "settings": P::SETTINGS.map(|schema| schema()),
        });
        about.to_string()
    }
}

impl<P: Plugin> tools::Guest for Exports<P> {
    fn describe() -> String {
        describe_all(P::TOOLS, |tool| {
            let writes = tool.common.may_get("write");
            let hints =
                json!({ "destructiveHint": !tool.additive, "idempotentHint": tool.idempotent });
            tool.common.definition(json!({
                "inputSchema": (tool.input_schema)(),
                "outputSchema": (tool.output_schema)(),
                "annotations": writes.then_some(hints),
                "takesTurns": tool.takes_turns.then_some(true),
            }))
        })
    }

    fn call(name: String, arguments: String) -> Result<tools::Output, String> {
        Self::enter(
            P::TOOLS,
            |tool| &tool.common,
            &name,
            |tool| {
                let Reply { content, structured } = (tool.run)(&arguments)?;
                Ok(tools::Output { content, structured: structured.map(|value| value.to_string()) })
            },
        )
    }
}

impl<P: Plugin> resources::Guest for Exports<P> {
    fn describe() -> String {
        describe_all(P::RESOURCES, |resource| {
            let address = if resource.uri.contains('{') { "uriTemplate" } else { "uri" };
            resource.common.definition(json!({
                address: resource.uri,
                "mimeType": resource.mime_type,
                "listable": resource.list.map(|_| true),
                "withTool": resource.with_tool,
            }))
        })
    }

    fn page(name: String, cursor: Option<String>) -> Result<String, String> {
        Self::enter(
            P::RESOURCES,
            |resource| &resource.common,
            &name,
            |resource| {
                let list = resource.list.context("this resource cannot be listed")?;
                Ok(serde_json::to_string(&list(cursor)?)?)
            },
        )
    }

    fn read(name: String, uri: String, variables: String) -> Result<Vec<ResourceContents>, String> {
        Self::enter(
            P::RESOURCES,
            |resource| &resource.common,
            &name,
            |resource| {
                let mut contents = (resource.run)(&variables)?;
                contents.mime_type = contents.mime_type.or(resource.mime_type.map(Into::into));
                Ok(vec![contents.at(&uri)])
            },
        )
    }

    fn complete(name: String, argument: String, typed: String) -> Result<Vec<String>, String> {
        Self::enter(
            P::RESOURCES,
            |resource| &resource.common,
            &name,
            |resource| {
                resource.complete.map_or(Ok(Vec::new()), |complete| complete(&argument, &typed))
            },
        )
    }
}

impl<P: Plugin> prompts::Guest for Exports<P> {
    fn describe() -> String {
        describe_all(P::PROMPTS, |prompt| {
            prompt
                .common
                .definition(json!({ "arguments": prompt_arguments(&(prompt.input_schema)()) }))
        })
    }

    fn get(name: String, arguments: String) -> Result<Vec<Message>, String> {
        Self::enter(P::PROMPTS, |prompt| &prompt.common, &name, |prompt| (prompt.run)(&arguments))
    }

    fn complete(name: String, argument: String, typed: String) -> Result<Vec<String>, String> {
        Self::enter(
            P::PROMPTS,
            |prompt| &prompt.common,
            &name,
            |prompt| prompt.complete.map_or(Ok(Vec::new()), |complete| complete(&argument, &typed)),
        )
    }
}

fn describe_all<T>(items: &[T], describe: impl Fn(&T) -> Value) -> String {
    Value::from_iter(items.iter().map(describe)).to_string()
}

fn prompt_arguments(schema: &Value) -> Value {
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let properties = schema["properties"].as_object().into_iter().flatten();
    Value::from_iter(properties.map(|(name, property)| {
        let mut argument =
            json!({ "name": name, "required": required.iter().any(|key| key == name) });
        if let Some(description) = property.get("description") {
            argument["description"] = description.clone();
        }
        argument
    }))
}

impl<P: Plugin> Exports<P> {
    /// Finds the item called `name` and runs it, from the first mount if it uses files.
    fn enter<T, R>(
        items: &[T],
        common: fn(&T) -> &Common,
        name: &str,
        run: impl FnOnce(&T) -> Result<R>,
    ) -> Result<R, String> {
        let item = items.iter().find(|item| common(item).name == name);
        let item = item.ok_or_else(|| format!("this plugin has no `{name}`"))?;
        if P::WORKING_DIRECTORY
            && (common(item).may_get("read") || common(item).may_get("write"))
            && let Some(mount) = crate::context::mounts().first()
        {
            // If the mount has gone, the tool's own file operations will say so.
            let _ = std::env::set_current_dir(&mount.path);
        }
        run(item).map_err(|error| format!("{error:#}"))
    }
}
