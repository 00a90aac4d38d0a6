//! Each kind of request: finds what it names in the offer, and checks its arguments.

use super::{Caller, Dispatcher, Error, Script};
use crate::catalog::{Item, Offer, Resource};
use crate::sandbox::Request;
use serde_json::{Map, Value, json};
use std::sync::Arc;

impl Dispatcher {
    pub async fn call_tool(
        self: &Arc<Self>,
        offer: &Arc<Offer>,
        name: &str,
        arguments: Map<String, Value>,
        caller: Caller,
    ) -> Result<Value, Error> {
        let record = self.begin(name, &caller, || arguments.clone().into());
        let Some(tool) = offer.tool(name) else {
            return Err(self.unknown(
                record,
                "tool",
                name,
                offer.tools.iter().map(|tool| &tool.item.name),
            ));
        };
        let accepted = tool.accept(arguments);
        let script = accepted
            .as_ref()
            .ok()
            .and_then(|arguments| Script::new(self, offer, tool, arguments, &caller));
        let request =
            accepted.map(|arguments| Request::Tool { name: tool.item.own_name.clone(), arguments });
        self.dispatch(record, &tool.item, Some(tool), request, caller, script).await
    }

    pub async fn read_resource(
        &self,
        offer: &Offer,
        uri: &str,
        caller: Caller,
    ) -> Result<Value, Error> {
        let record = self.begin("resources/read", &caller, || json!({ "uri": uri }));
        let Some((resource, variables)) = offer.resource(uri) else {
            return Err(self.unknown(
                record,
                "resource",
                uri,
                offer.resources.iter().map(|resource| &resource.address.text),
            ));
        };
        let request =
            Request::Read { name: resource.item.own_name.clone(), uri: uri.into(), variables };
        self.dispatch(record, &resource.item, None, Ok(request), caller, None).await
    }

    pub async fn page(
        &self,
        resource: &Resource,
        cursor: Option<String>,
        caller: Caller,
    ) -> Result<Value, Error> {
        let record = self.begin("resources/list", &caller, || json!({ "cursor": cursor }));
        let request = Request::Page { name: resource.item.own_name.clone(), cursor };
        self.dispatch(record, &resource.item, None, Ok(request), caller, None).await
    }

    pub async fn get_prompt(
        &self,
        offer: &Offer,
        name: &str,
        arguments: Map<String, Value>,
        caller: Caller,
    ) -> Result<Value, Error> {
        let record =
            self.begin("prompts/get", &caller, || json!({ "name": name, "arguments": arguments }));
        let Some(prompt) = offer.prompt(name) else {
            return Err(self.unknown(
                record,
                "prompt",
                name,
                offer.prompts.iter().map(|prompt| &prompt.item.name),
            ));
        };
        let request = prompt
            .accept(arguments)
            .map(|arguments| Request::Prompt { name: prompt.item.own_name.clone(), arguments });
        self.dispatch(record, &prompt.item, None, request, caller, None).await
    }

    pub async fn complete(
        &self,
        item: &Item,
        is_prompt: bool,
        argument: String,
        typed: String,
        caller: Caller,
    ) -> Result<Value, Error> {
        let record = self.begin(
            "completion/complete",
            &caller,
            || json!({ "name": item.name, "argument": argument, "value": typed }),
        );
        let name = item.own_name.clone();
        let request = if is_prompt {
            Request::CompletePrompt { name, argument, typed }
        } else {
            Request::CompleteResource { name, argument, typed }
        };
        self.dispatch(record, item, None, Ok(request), caller, None).await
    }
}
