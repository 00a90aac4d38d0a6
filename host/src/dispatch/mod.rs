//! Carries a request to its plugin and back: arguments, sandbox, reply, audit log. Results are
//! MCP's JSON.

mod arguments;
mod changes;
mod coerce;
mod companion;
mod picture;
mod queue;
mod rehearsal;
mod reply;
mod requests;
mod run;
mod script;
mod whole;

pub use queue::{Queue, Ticket};

use crate::audit::{self, Audit, Record};
use crate::catalog::{Item, Tool};
use crate::history::History;
use crate::mounts::{Denied, Report};
use crate::sandbox::{
    self, Answer, Answers, Content, ErrorKind, Event, Outcome, Questions, Request, Sandbox,
};
use crate::suggest;
use script::Script;
use serde_json::Value;
use std::{path::PathBuf, sync::Arc};
use tokio::sync::{Mutex, mpsc, watch};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

pub struct Dispatcher {
    sandbox: Arc<Sandbox>,
    audit: Option<Audit>,
    history: Option<Arc<History>>,
    confirms: bool,
    /// Held by the one exclusive call that is running.
    exclusive: Mutex<()>,
    scripts: TaskTracker,
}

/// Who makes a request, and what they let it see and do.
#[derive(Clone, Default)]
pub struct Caller {
    /// The name of their token, or else the one that the client gives itself.
    pub client: Option<Arc<str>>,
    pub cancel: CancellationToken,
    /// Where progress and logs go.
    pub events: Option<mpsc::Sender<Event>>,
    /// `None` leaves the mounts whole.
    pub roots: Option<Arc<[PathBuf]>>,
    pub can_ask: bool,
    pub can_sample: bool,
    /// To the questions that earlier attempts at this request ended with.
    pub answers: Answers,
    /// The server's own check for changes, which shows the client nothing and is not audited.
    pub is_polling: bool,
    /// Where the transport gives requests an order.
    pub ticket: Option<Ticket>,
    /// True while too many replies wait for the client to read them.
    pub is_backed_up: Option<watch::Receiver<bool>>,
}

pub enum Error {
    /// Nothing of that name is offered.
    Unknown(String),
    Call(sandbox::Error),
    /// Nothing has changed. Ask the client, and make the request again with its answers.
    NeedsInput(Questions),
}

impl Dispatcher {
    pub fn new(
        sandbox: Arc<Sandbox>,
        audit: Option<Audit>,
        history: Option<Arc<History>>,
        confirms: bool,
    ) -> Self {
        Self {
            sandbox,
            audit,
            history,
            confirms,
            exclusive: Mutex::default(),
            scripts: TaskTracker::new(),
        }
    }

    /// Before the process exits: a script that was stopped must get to take its changes back.
    pub async fn wait_for_scripts(&self) {
        self.scripts.close();
        self.scripts.wait().await;
    }

    /// Starts the audit record, with the arguments as they were sent.
    fn begin<'a>(
        &self,
        tool: &'a str,
        caller: &Caller,
        arguments: impl FnOnce() -> Value,
    ) -> Record<'a> {
        let arguments = self.audit.as_ref().map(|_| audit::capped(&arguments()));
        Record::new(tool, caller.client.clone(), arguments.unwrap_or_default())
    }

    /// A withheld name gets the same answer as one that never existed.
    fn unknown<'a>(
        &self,
        record: Record,
        kind: &str,
        name: &str,
        known: impl Iterator<Item = &'a String>,
    ) -> Error {
        let name = &name[..name.floor_char_boundary(200)];
        let error =
            Error::Unknown(format!("Unknown {kind} `{name}`: {}", suggest::advice(name, known)));
        let Some(audit) = &self.audit else { return error };
        let denied = vec![format!("no such {kind} is offered")];
        let record = Record { outcome: ErrorKind::Refused.name(), denied, ..record };
        audit.check().and_then(|()| audit.record(record)).map_or_else(refused, |()| error)
    }

    async fn dispatch(
        &self,
        record: Record<'_>,
        item: &Item,
        tool: Option<&Tool>,
        request: Result<Request, String>,
        caller: Caller,
        script: Option<Arc<Script>>,
    ) -> Result<Value, Error> {
        let _running = script.as_ref().map(|_| self.scripts.token());
        let audit = self.audit.as_ref().filter(|_| !caller.is_polling);
        audit.map_or(Ok(()), Audit::check).map_err(refused)?;
        let (Outcome { mut answer, mut denied, questions }, report) = match request {
            Ok(request) => {
                self.run_with_companion(item, request, caller, script.as_ref(), audit).await?
            }
            Err(complaint) => {
                (sandbox::Error::new(ErrorKind::Refused, complaint).into(), Report::default())
            }
        };
        denied.extend(script.iter().flat_map(|script| script.take_notes()));
        if let Ok(Answer::Tool { content, .. }) = &mut answer {
            let notices = denied.iter().filter(|denied| denied.affects_answer);
            content.extend(notices.filter_map(|denied| {
                Some(Content::Text(format!("[Note: {}.]", denied.for_model.as_ref()?)))
            }));
        }
        let limits = &item.grant.limits;
        let result = if questions.is_empty() {
            answer.and_then(|answer| reply::shape(answer, tool, limits)).map_err(|error| {
                let message = reply::cap_error(with_denials(error.message, &denied), item);
                Error::Call(sandbox::Error {
                    message: message + &changes::what_landed(&report),
                    ..error
                })
            })
        } else {
            Err(Error::NeedsInput(questions))
        };
        if let Some(audit) = audit {
            let record = Record {
                plugin: Some((&item.plugin.config.name, &item.plugin.sha256)),
                outcome: match &result {
                    Ok(_) => "ok",
                    Err(Error::Call(error)) => error.kind.name(),
                    Err(_) => "asked",
                },
                denied: denied.into_iter().map(|denied| denied.message).collect(),
                changed: &report.changed,
                change: report.id,
                id: script.as_ref().map(|script| &*script.id),
                is_dry_run: script.as_ref().is_some_and(|script| script.is_dry_run),
                ..record
            };
            let withheld = |reason| {
                let landed = changes::what_landed(&report);
                refused(format!("The call ran, but its result is withheld. {reason}{landed}"))
            };
            audit.record(record).map_err(withheld)?;
        }
        result
    }
}

fn refused(message: String) -> Error {
    Error::Call(sandbox::Error::new(ErrorKind::Refused, message))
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
