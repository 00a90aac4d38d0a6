//! Carries a request to its plugin: arguments, audit, sandbox, reply. Results are MCP's JSON.

use super::{Catalog, Item, Offer, PlaceInLine, Resource, Tool, reply};
use crate::audit::{self, Audit, Record};
use crate::mounts::Denied;
use crate::sandbox::{Caller, Failure, FailureKind, Outcome, Request};
use crate::suggest;
use serde_json::{Map, Value, json};
use std::{path::PathBuf, sync::Arc, time::Instant};

/// Who asks, and what they let a call see.
#[derive(Clone, Default)]
pub struct Asker {
    pub caller: Caller,
    /// `None` leaves the mounts whole.
    pub roots: Option<Arc<[PathBuf]>>,
    /// The server's own check for changes, which shows the client nothing and is not audited.
    pub is_polling: bool,
    /// Where the transport gives requests an order.
    pub place: Option<PlaceInLine>,
}

pub enum Refusal {
    /// Nothing of that name is offered.
    Unknown(String),
    Failed(Failure),
}

/// A request on its way, as the audit log will show it.
struct Ticket<'a> {
    label: &'a str,
    arguments: Value,
    started: Instant,
}

impl Catalog {
    pub async fn call_tool(
        &self,
        offer: &Offer,
        name: &str,
        arguments: Map<String, Value>,
        asker: Asker,
    ) -> Result<Value, Refusal> {
        let ticket = self.ticket(name, || arguments.clone().into());
        let Some(tool) = offer.tool(name) else {
            return Err(self.unknown(
                ticket,
                "tool",
                name,
                offer.tools.iter().map(|tool| &tool.item.name),
            ));
        };
        let request = tool
            .accept(arguments)
            .map(|arguments| Request::Tool { name: tool.item.own_name.clone(), arguments });
        self.dispatch(ticket, &tool.item, Some(tool), request, asker).await
    }

    pub async fn read_resource(
        &self,
        offer: &Offer,
        uri: &str,
        asker: Asker,
    ) -> Result<Value, Refusal> {
        let ticket = self.ticket("resources/read", || json!({ "uri": uri }));
        let Some((resource, variables)) = offer.resource(uri) else {
            return Err(self.unknown(
                ticket,
                "resource",
                uri,
                offer.resources.iter().map(|resource| &resource.address.text),
            ));
        };
        let request =
            Request::Read { name: resource.item.own_name.clone(), uri: uri.into(), variables };
        self.dispatch(ticket, &resource.item, None, Ok(request), asker).await
    }

    pub async fn page(
        &self,
        resource: &Resource,
        cursor: Option<String>,
        asker: Asker,
    ) -> Result<Value, Refusal> {
        let ticket = self.ticket("resources/list", || json!({ "cursor": cursor }));
        let request = Request::Page { name: resource.item.own_name.clone(), cursor };
        self.dispatch(ticket, &resource.item, None, Ok(request), asker).await
    }

    pub async fn get_prompt(
        &self,
        offer: &Offer,
        name: &str,
        arguments: Map<String, Value>,
        asker: Asker,
    ) -> Result<Value, Refusal> {
        let ticket = self.ticket("prompts/get", || json!({ "name": name, "arguments": arguments }));
        let Some(prompt) = offer.prompt(name) else {
            return Err(self.unknown(
                ticket,
                "prompt",
                name,
                offer.prompts.iter().map(|prompt| &prompt.item.name),
            ));
        };
        let request = prompt
            .accept(arguments)
            .map(|arguments| Request::Prompt { name: prompt.item.own_name.clone(), arguments });
        self.dispatch(ticket, &prompt.item, None, request, asker).await
    }

    pub async fn complete(
        &self,
        item: &Item,
        is_prompt: bool,
        argument: String,
        typed: String,
        asker: Asker,
    ) -> Result<Value, Refusal> {
        let ticket = self.ticket(
            "completion/complete",
            || json!({ "name": item.name, "argument": argument, "value": typed }),
        );
        let name = item.own_name.clone();
        let request = if is_prompt {
            Request::CompletePrompt { name, argument, typed }
        } else {
            Request::CompleteResource { name, argument, typed }
        };
        self.dispatch(ticket, item, None, Ok(request), asker).await
    }

    fn ticket<'a>(&self, label: &'a str, arguments: impl FnOnce() -> Value) -> Ticket<'a> {
        let arguments =
            self.audit.as_ref().map(|_| audit::capped(&arguments())).unwrap_or_default();
        Ticket { label, arguments, started: Instant::now() }
    }

    /// A withheld name gets the same answer as one that never existed.
    fn unknown<'a>(
        &self,
        ticket: Ticket,
        kind: &str,
        name: &str,
        known: impl Iterator<Item = &'a String>,
    ) -> Refusal {
        let name = &name[..name.floor_char_boundary(200)];
        let refusal =
            Refusal::Unknown(format!("Unknown {kind} `{name}`: {}", suggest::advice(name, known)));
        let Some(audit) = &self.audit else { return refusal };
        let denied = vec![format!("no such {kind} is offered")];
        let recorded = audit.check().and_then(|()| {
            audit.record(ticket.into_record(None, Some(FailureKind::Refused), denied))
        });
        recorded.map_or_else(refused, |()| refusal)
    }

    async fn dispatch(
        &self,
        ticket: Ticket<'_>,
        item: &Item,
        tool: Option<&Tool>,
        request: Result<Request, String>,
        asker: Asker,
    ) -> Result<Value, Refusal> {
        let audit = self.audit.as_ref().filter(|_| !asker.is_polling);
        audit.map_or(Ok(()), Audit::check).map_err(refused)?;
        let Outcome { answer, denied } = match request {
            Ok(request) => self.run(item, request, asker, audit).await?,
            Err(complaint) => Failure::new(FailureKind::Refused, complaint).into(),
        };
        let limits = &item.grant.limits;
        let result =
            answer.and_then(|answer| reply::shape(answer, tool, limits)).map_err(|failure| {
                let message = reply::cap_error(with_denials(failure.message, &denied), limits);
                Failure { message, ..failure }
            });
        if let Some(audit) = audit {
            let failure = result.as_ref().err().map(|failure| failure.kind);
            let denied = denied.into_iter().map(|denied| denied.message).collect();
            let withheld =
                |reason| refused(format!("The call ran, but its result is withheld. {reason}"));
            audit.record(ticket.into_record(Some(item), failure, denied)).map_err(withheld)?;
        }
        result.map_err(Refusal::Failed)
    }

    async fn run(
        &self,
        item: &Item,
        request: Request,
        asker: Asker,
        audit: Option<&Audit>,
    ) -> Result<Outcome, Refusal> {
        let takes_turns = item.grant.takes_turns;
        let waiting = async {
            let front = match &asker.place {
                Some(place) if takes_turns => place.reach_front().await,
                place => {
                    place.iter().for_each(PlaceInLine::leave);
                    None
                }
            };
            let program = item.plugin.program(&self.sandbox).await?;
            anyhow::Ok((front, program, self.sandbox.admit(takes_turns).await))
        };
        let (_front, program, admission) =
            match asker.caller.cancel.run_until_cancelled(waiting).await {
                Some(Ok(ready)) => ready,
                Some(Err(error)) => {
                    let message = format!("The plugin did not load: {error:#}");
                    return Ok(Failure::new(FailureKind::Trap, message).into());
                }
                None => return Ok(Failure::cancelled().into()),
            };
        // The log may have failed during the wait.
        audit.map_or(Ok(()), Audit::check).map_err(refused)?;
        let mut grant = item.grant.clone();
        if let Some(roots) = &asker.roots {
            grant.view = grant.view.within(roots);
        }
        Ok(self.sandbox.run(admission, program, request, grant, asker.caller).await)
    }
}

impl<'a> Ticket<'a> {
    fn into_record(
        self,
        item: Option<&'a Item>,
        failure: Option<FailureKind>,
        denied: Vec<String>,
    ) -> Record<'a> {
        let plugin = item.map(|item| (&*item.plugin.config.name, &*item.plugin.sha256));
        Record {
            tool: self.label,
            plugin,
            arguments: self.arguments,
            failure,
            took: self.started.elapsed(),
            denied,
        }
    }
}

fn refused(message: String) -> Refusal {
    Refusal::Failed(Failure::new(FailureKind::Refused, message))
}

/// WASI gives a guest only an error code, so the host adds its reason unless the guest has.
fn with_denials(mut message: String, denied: &[Denied]) -> String {
    let unsaid = denied.iter().rev().filter_map(|denied| denied.for_model.as_ref()).take(3);
    for explanation in
        unsaid.filter(|explanation| !message.contains(*explanation)).cloned().collect::<Vec<_>>()
    {
        message = format!("{message}\n{explanation}");
    }
    message
}
