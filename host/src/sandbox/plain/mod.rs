//! Makes tools of the functions that an ordinary component exports.

mod command;
mod docs;
mod from_json;
mod schema;
mod to_json;

use super::state::State;
use super::{Answer, Content, Definitions};
use docs::Docs;
use schema::Schemas;
use serde_json::{Value, json};
use wasmtime::Store;
use wasmtime::component::types::{ComponentFunc, ComponentItem, Type};
use wasmtime::component::{Component, ComponentExportIndex, Instance, Val};

#[derive(Default)]
pub struct PlainTools {
    functions: Vec<Function>,
    unmapped: Vec<(String, String)>,
    command: Option<String>,
}

struct Function {
    name: String,
    index: ComponentExportIndex,
    signature: ComponentFunc,
    description: String,
    input_schema: Value,
}

struct Export {
    /// Without package or version.
    interface: Option<String>,
    name: String,
    is_command: bool,
    index: ComponentExportIndex,
    signature: ComponentFunc,
}

fn snake_case(name: &str) -> String {
    name.to_ascii_lowercase().replace('-', "_")
}

/// An interface's name without its package or version.
fn short_name(interface: &str) -> &str {
    let name = interface.split_once('@').map_or(interface, |(name, _)| name);
    name.rsplit_once('/').map_or(name, |(_, name)| name)
}

impl PlainTools {
    pub fn find(component: &Component, docs: Option<&[u8]>) -> Self {
        let (exports, docs) = (exported_functions(component), Docs::parse(docs, component));
        let mut tools = Self::default();
        for export in &exports {
            let is_shared = exports.iter().filter(|other| other.name == export.name).count() > 1;
            let name = match &export.interface {
                Some(interface) if is_shared => snake_case(&format!("{interface}-{}", export.name)),
                _ => snake_case(&export.name),
            };
            let input_schema = if export.is_command {
                tools.command = Some(name.clone());
                Ok(command::input_schema())
            } else {
                Schemas(&docs).of_function(&export.name, &export.signature)
            };
            match input_schema {
                Err(reason) => tools.unmapped.push((name, reason)),
                Ok(input_schema) => {
                    let described = docs.of_function(export.interface.as_deref(), &export.name);
                    let described = export.is_command.then_some(command::DESCRIPTION).or(described);
                    let description = described.map_or_else(
                        || format!("Calls the function `{}`.", export.name),
                        Into::into,
                    );
                    let (index, signature) = (export.index, export.signature.clone());
                    tools.functions.push(Function {
                        name,
                        index,
                        signature,
                        description,
                        input_schema,
                    });
                }
            }
        }
        tools
    }

    pub fn definitions(&self) -> Definitions {
        let define = |Function { name, description, input_schema, .. }: &Function| json!({ "name": name, "description": description, "inputSchema": input_schema });
        let tools = self.functions.iter().map(define).collect();
        let (unmapped, command) = (self.unmapped.clone(), self.command.clone());
        Definitions { tools, unmapped, command, ..Definitions::default() }
    }

    pub async fn call(
        &self,
        store: &mut Store<State>,
        instance: &Instance,
        name: &str,
        arguments: &Value,
    ) -> wasmtime::Result<Result<Answer, String>> {
        let missing = || wasmtime::format_err!("it has no function `{name}`");
        let function =
            self.functions.iter().find(|function| function.name == name).ok_or_else(missing)?;
        let callable = instance.get_func(&mut *store, function.index).ok_or_else(missing)?;
        if self.command.as_deref() == Some(name) {
            return command::run(store, callable, arguments).await;
        }
        let convert = |(name, kind): (&str, Type)| {
            let name = snake_case(name);
            from_json::convert(&arguments[&name], &kind).map_err(|misfit| {
                format!("Invalid argument `{name}{}`: {}", misfit.place, misfit.reason)
            })
        };
        let params = match function.signature.params().map(convert).collect::<Result<Vec<_>, _>>() {
            Ok(params) => params,
            Err(message) => return Ok(Err(message)),
        };
        let mut results = vec![Val::Bool(false); function.signature.results().len()];
        callable.call_async(store, &params, &mut results).await?;

        let outcome = match results.pop() {
            Some(Val::Result(Ok(value))) => Ok(value.map(|value| text(*value))),
            Some(Val::Result(Err(error))) => {
                Err(error.map_or("The function failed.".into(), |error| text(*error)))
            }
            value => Ok(value.map(text)),
        };
        let answer = |text: Option<String>| vec![Content::Text(text.unwrap_or("Done.".into()))];
        Ok(outcome.map(|text| Answer::Tool { content: answer(text), structured: None }))
    }
}

fn text(value: Val) -> String {
    match value {
        Val::String(text) => text,
        other => to_json::convert(other).to_string(),
    }
}

/// componentize-py exports the function with which it starts the interpreter during a build.
fn is_toolchains_own(interface: Option<&str>, name: &str, signature: &ComponentFunc) -> bool {
    (interface, name) == (Some("exports"), "init")
        && signature.params().any(|(parameter, _)| parameter == "app-name")
}

fn exported_functions(component: &Component) -> Vec<Export> {
    let engine = component.engine();
    let mut exports = Vec::new();
    let mut add = |interface: Option<&str>, name: &str| {
        let parent = interface.and_then(|interface| component.get_export_index(None, interface));
        if let Some((ComponentItem::ComponentFunc(signature), index)) =
            component.get_export(parent.as_ref(), name)
            && !is_toolchains_own(interface, name, &signature)
        {
            exports.push(Export {
                interface: interface.map(|name| short_name(name).into()),
                name: name.into(),
                is_command: interface.is_some_and(|interface| command::is_command(interface, name)),
                index,
                signature,
            });
        }
    };
    for (name, export) in component.component_type().exports(engine) {
        match export.ty {
            ComponentItem::ComponentInstance(instance) => {
                instance.exports(engine).for_each(|(function, _)| add(Some(name), function));
            }
            _ => add(None, name),
        }
    }
    exports
}
