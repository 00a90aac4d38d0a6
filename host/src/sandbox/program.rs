//! A compiled plugin, linked once, and the requests that it can answer.

use super::bindings::{about, prompts, resources, tools};
use super::plain::PlainTools;
use super::state::State;
use super::{About, Code, Content, Message, ResourceContents, imports};
use crate::mounts::wasi::{Bundle, Layout, Surroundings};
use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::Arc;
use wasmtime::Store;
use wasmtime::component::{Component, InstancePre, Linker};

/// Definitions stay in memory, and go to the model whole.
const MAX_DEFINITION_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub enum Request {
    About,
    Describe,
    Tool { name: String, arguments: Value },
    Page { name: String, cursor: Option<String> },
    Read { name: String, uri: String, variables: Value },
    Prompt { name: String, arguments: Value },
    CompleteResource { name: String, argument: String, typed: String },
    CompletePrompt { name: String, argument: String, typed: String },
}

/// Straight from the plugin: nothing is checked or capped yet.
pub enum Answer {
    About(Box<About>),
    Definitions(Definitions),
    Tool { content: Vec<Content>, structured: Option<String> },
    Page(String),
    Contents(Vec<ResourceContents>),
    Messages(Vec<Message>),
    Completions(Vec<String>),
}

/// What a plugin says that it offers.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Definitions {
    pub tools: Vec<Value>,
    pub resources: Vec<Value>,
    pub prompts: Vec<Value>,
    /// A plain component's functions that cannot be tools, and why.
    #[serde(skip)]
    pub unmapped: Vec<(String, String)>,
    /// The name of the tool that runs it, if it is a WASI command.
    #[serde(skip)]
    pub command: Option<String>,
}

pub struct Program {
    instance: InstancePre<State>,
    exports: Exports,
    /// What its custom sections say.
    pub about: About,
    layout: Layout,
    bundle: Arc<Bundle>,
}

enum Exports {
    Plugin(Box<Interfaces>),
    Plain(PlainTools),
}

struct Interfaces {
    about: Option<about::GuestIndices>,
    tools: tools::GuestIndices,
    resources: Option<resources::GuestIndices>,
    prompts: Option<prompts::GuestIndices>,
}

impl Program {
    pub(super) fn link(linker: &Linker<State>, component: &Component, code: &Code) -> Result<Self> {
        let instance = imports::with_http_refused(linker, component)?
            .instantiate_pre(component)
            .map_err(|error| {
                anyhow!("{error:#}\n  help: a plugin may import only WASI 0.2, wasi:config and enclos:plugin")
            })?;
        let outline = component.component_type();
        let has = |interface: &str| {
            let prefix = format!("enclos:plugin/{interface}@");
            outline.exports(component.engine()).any(|(name, _)| name.starts_with(&prefix))
        };
        let exports = if has("tools") {
            Exports::Plugin(Box::new(Interfaces {
                about: has("about").then(|| about::GuestIndices::new(&instance)).transpose()?,
                tools: tools::GuestIndices::new(&instance)?,
                resources: has("resources")
                    .then(|| resources::GuestIndices::new(&instance))
                    .transpose()?,
                prompts: has("prompts")
                    .then(|| prompts::GuestIndices::new(&instance))
                    .transpose()?,
            }))
        } else {
            anyhow::ensure!(
                !has("resources") && !has("prompts") && !has("about"),
                "it exports about, resources or prompts without enclos:plugin/tools\n  help: export that too, even with no tools"
            );
            Exports::Plain(PlainTools::find(component, code.sections.docs.as_deref()))
        };
        Ok(Self {
            instance,
            exports,
            about: code.sections.about.clone(),
            layout: layout(component),
            bundle: code.bundle.clone(),
        })
    }

    pub(super) fn surroundings(&self, max_temporary_bytes: u64) -> Surroundings {
        Surroundings::new(self.layout, self.bundle.clone(), max_temporary_bytes)
    }

    /// Whether it can answer [`Request::About`].
    pub fn exports_about(&self) -> bool {
        matches!(&self.exports, Exports::Plugin(interfaces) if interfaces.about.is_some())
    }

    /// The names of the interfaces that it imports.
    pub fn imports(&self) -> Vec<String> {
        let component = self.instance.component();
        component
            .component_type()
            .imports(component.engine())
            .map(|(name, _)| name.into())
            .collect()
    }

    /// The definitions of a plain component, which come from its types and not from a call.
    pub fn plain_definitions(&self) -> Option<Definitions> {
        match &self.exports {
            Exports::Plain(functions) => Some(functions.definitions()),
            Exports::Plugin(_) => None,
        }
    }

    /// The outer error is a trap; the inner one is the plugin's own.
    pub(super) async fn invoke(
        &self,
        store: &mut Store<State>,
        request: &Request,
    ) -> wasmtime::Result<Result<Answer, String>> {
        let instance = self.instance.instantiate_async(&mut *store).await?;
        let interfaces = match (&self.exports, request) {
            (Exports::Plugin(interfaces), _) => interfaces,
            (Exports::Plain(functions), Request::Tool { name, arguments }) => {
                return functions.call(store, &instance, name, arguments).await;
            }
            (Exports::Plain(_), _) => return Ok(Err("a plain component has only tools".into())),
        };
        let missing = || wasmtime::format_err!("it does not export that interface");
        let resources = |store: &mut Store<State>| {
            interfaces.resources.as_ref().ok_or_else(missing)?.load(store, &instance)
        };
        let prompts = |store: &mut Store<State>| {
            interfaces.prompts.as_ref().ok_or_else(missing)?.load(store, &instance)
        };
        Ok(match request {
            Request::About => {
                let about = interfaces.about.as_ref().ok_or_else(missing)?;
                let json = about.load(&mut *store, &instance)?.call_describe(store).await?;
                let about = self.about.under(&json).map_err(|error| format!("{error:#}"));
                about.map(|about| Answer::About(about.into()))
            }
            Request::Describe => {
                let mut lists = [
                    interfaces
                        .tools
                        .load(&mut *store, &instance)?
                        .call_describe(&mut *store)
                        .await?,
                    "[]".into(),
                    "[]".into(),
                ];
                if interfaces.resources.is_some() {
                    lists[1] = resources(store)?.call_describe(&mut *store).await?;
                }
                if interfaces.prompts.is_some() {
                    lists[2] = prompts(store)?.call_describe(&mut *store).await?;
                }
                parse_definitions(&lists)
                    .map(Answer::Definitions)
                    .map_err(|error| format!("{error:#}"))
            }
            Request::Tool { name, arguments } => {
                let tools = interfaces.tools.load(&mut *store, &instance)?;
                let output =
                    tools.call_call(store, name, &serde_json::to_string(arguments)?).await?;
                output.map(|tools::Output { content, structured }| Answer::Tool {
                    content,
                    structured,
                })
            }
            Request::Page { name, cursor } => {
                resources(store)?.call_page(store, name, cursor.as_deref()).await?.map(Answer::Page)
            }
            Request::Read { name, uri, variables } => resources(store)?
                .call_read(store, name, uri, &variables.to_string())
                .await?
                .map(Answer::Contents),
            Request::Prompt { name, arguments } => prompts(store)?
                .call_get(store, name, &arguments.to_string())
                .await?
                .map(Answer::Messages),
            Request::CompleteResource { name, argument, typed } => resources(store)?
                .call_complete(store, name, argument, typed)
                .await?
                .map(Answer::Completions),
            Request::CompletePrompt { name, argument, typed } => prompts(store)?
                .call_complete(store, name, argument, typed)
                .await?
                .map(Answer::Completions),
        })
    }
}

fn layout(component: &Component) -> Layout {
    let outline = component.component_type();
    let mut exports = outline.exports(component.engine());
    match exports.find_map(|(name, _)| name.strip_prefix("enclos:plugin/tools@")) {
        Some("1.0.0") => Layout::MountsOnly,
        Some(_) => Layout::Full,
        None => Layout::FromFirstMount,
    }
}

fn parse_definitions([tools, resources, prompts]: &[String; 3]) -> Result<Definitions> {
    let parse = |json: &str, interface: &str| {
        anyhow::ensure!(
            json.len() <= MAX_DEFINITION_BYTES,
            "{interface}.describe gave more than 4 MiB"
        );
        serde_json::from_str(json)
            .with_context(|| format!("{interface}.describe must give a JSON array"))
    };
    Ok(Definitions {
        tools: parse(tools, "tools")?,
        resources: parse(resources, "resources")?,
        prompts: parse(prompts, "prompts")?,
        ..Definitions::default()
    })
}
