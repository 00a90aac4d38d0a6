//! A script's calls to the other tools. Each is checked, granted and audited like a client's.

use super::{Caller, Dispatcher, whole, with_denials};
use crate::audit::{Audit, Record};
use crate::catalog::{Item, Offer, Tool};
use crate::mounts::Denied;
use crate::sandbox::{
    Error, ErrorKind, Event, Grant, Outcome, Outer, Program, Reach, Request, Scope, Toolbox, Whole,
};
use crate::suggest;
use futures::{FutureExt, future::BoxFuture};
use parking_lot::Mutex;
use serde_json::{Map, Value};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, Instant};

const COMPILE_REPORT_INTERVAL: Duration = Duration::from_secs(2);
/// Parsed, JSON takes many times its size in the host's memory. A client's line is no longer.
const MAX_ARGUMENT_BYTES: usize = 16 << 20;

pub struct Script {
    /// For the audit log.
    pub id: String,
    pub is_dry_run: bool,
    dispatcher: Arc<Dispatcher>,
    offer: Arc<Offer>,
    reach: Reach,
    caller: Caller,
    started: Instant,
    /// What the model must hear of, though the calls that it befell succeeded.
    notes: Mutex<Vec<Denied>>,
}

/// A call's audit line, which is written even if the script is stopped in the middle of the call.
struct Line<'a> {
    audit: Option<&'a Audit>,
    scope: &'a Scope,
    record: Option<Record<'a>>,
}

impl Script {
    /// `None` unless `tool` may call others.
    pub(super) fn new(
        dispatcher: &Arc<Dispatcher>,
        offer: &Arc<Offer>,
        tool: &Tool,
        arguments: &Value,
        caller: &Caller,
    ) -> Option<Arc<Self>> {
        let reach = tool.item.grant.reach.clone()?;
        let Caller { client, roots, events, .. } = caller.clone();
        Some(Arc::new(Self {
            id: format!("{:012x}", RandomState::new().hash_one(()) >> 16),
            is_dry_run: arguments["dryRun"] == true,
            dispatcher: dispatcher.clone(),
            offer: offer.clone(),
            reach,
            caller: Caller { client, roots, events, ..Caller::default() },
            started: Instant::now(),
            notes: Mutex::default(),
        }))
    }

    pub(super) fn take_notes(&self) -> Vec<Denied> {
        std::mem::take(&mut self.notes.lock())
    }

    /// A first script may wait for several compiles, so a client that listens is kept from giving up.
    pub(super) async fn load(&self, item: &Item) -> anyhow::Result<Arc<Program>> {
        let mut loading = std::pin::pin!(item.plugin.program(&self.dispatcher.sandbox));
        loop {
            if let Ok(loaded) = tokio::time::timeout(COMPILE_REPORT_INTERVAL, &mut loading).await {
                return loaded;
            }
            let message = Some(format!("Compiling {}, once only", item.plugin.config.name));
            let done = self.started.elapsed().as_secs_f64();
            let event = Event::Progress { done, total: None, message };
            let _ = self.caller.events.as_ref().map(|events| events.try_send(event));
        }
    }

    async fn call_audited(&self, name: &str, json: &str, outer: Outer) -> Result<Whole, String> {
        let audit = self.dispatcher.audit.as_ref();
        audit.map_or(Ok(()), Audit::check)?;
        let (tool, arguments) = (self.find(name), parse(json));
        let plugin = tool.as_ref().ok().map(|tool| &tool.item.plugin);
        let record = Record {
            plugin: plugin.map(|plugin| (&*plugin.config.name, &*plugin.sha256)),
            script: Some(&self.id),
            is_dry_run: outer.scope.changes.is_rehearsing(),
            ..self
                .dispatcher
                .begin(name, &self.caller, || arguments.clone().unwrap_or_default().into())
        };
        let mut line = Line { audit, scope: &outer.scope, record: Some(record) };
        let (result, denied) = match tool {
            Ok(tool) => self.run(tool, arguments, &outer).await,
            Err(message) => {
                let denied =
                    Denied { message: message.clone(), for_model: None, affects_answer: false };
                (Err(Error::new(ErrorKind::Refused, message)), vec![denied])
            }
        };
        line.write(result.as_ref().err().map_or("ok", |error| error.kind.name()), &denied)?;
        let whole = result.map_err(|error| with_denials(error.message, &denied))?;
        let mut notes = self.notes.lock();
        for note in denied.into_iter().filter(|denied| denied.affects_answer) {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        Ok(whole)
    }

    /// A withheld name gets the same answer as one that never existed.
    fn find(&self, name: &str) -> Result<&Tool, String> {
        match self.offer.tool(name) {
            Some(tool) if tool.item.grant.reach.is_none() => Ok(tool),
            Some(_) => Err("A script cannot start a script. Define a function instead.".into()),
            None => {
                let name = &name[..name.floor_char_boundary(200)];
                Err(format!("Unknown tool `{name}`: {}", suggest::advice(name, self.names())))
            }
        }
    }

    async fn run(
        &self,
        tool: &Tool,
        arguments: Result<Map<String, Value>, String>,
        outer: &Outer,
    ) -> (Result<Whole, Error>, Vec<Denied>) {
        let item = &tool.item;
        let request = match arguments.and_then(|arguments| tool.accept(arguments)) {
            Ok(arguments) => Request::Tool { name: item.own_name.clone(), arguments },
            Err(complaint) => return (Err(Error::new(ErrorKind::Refused, complaint)), Vec::new()),
        };
        let mut grant = self.reach.narrow(&item.grant).within(self.caller.roots.as_deref());
        grant.limits.is_for_script = true;
        let mut outcome = self.run_item(item, grant.clone(), request, outer).await;
        if let Some((companion, request)) = super::companion::handed_over(item, &outcome) {
            outcome = self.run_item(&companion, grant.clone(), request, outer).await;
        }
        let Outcome { answer, denied, .. } = outcome;
        (answer.and_then(|answer| whole::require(answer, item, &grant.limits)), denied)
    }

    async fn run_item(
        &self,
        item: &Item,
        grant: Grant,
        request: Request,
        outer: &Outer,
    ) -> Outcome {
        let sandbox = &self.dispatcher.sandbox;
        let program = if item.plugin.is_loaded() {
            item.plugin.program(sandbox).await
        } else {
            outer.scope.pause_for(self.load(item)).await
        };
        match program {
            Ok(program) => sandbox.run_inside(outer, &program, grant, request).await,
            Err(error) => super::run::not_loaded(&error).into(),
        }
    }
}

impl Toolbox for Script {
    fn names(&self) -> Vec<String> {
        self.offer.callable_tools().map(|tool| tool.item.name.clone()).collect()
    }

    fn definition(&self, name: &str) -> Option<Value> {
        self.offer.callable_tools().find(|tool| tool.item.name == name).map(Tool::listing)
    }

    fn call<'a>(
        &'a self,
        name: &'a str,
        arguments: &'a str,
        outer: Outer,
    ) -> BoxFuture<'a, Result<Whole, String>> {
        self.call_audited(name, arguments, outer).boxed()
    }
}

fn parse(json: &str) -> Result<Map<String, Value>, String> {
    if json.len() > MAX_ARGUMENT_BYTES {
        return Err("The arguments are over 16 MiB. Give less at a time.".into());
    }
    serde_json::from_str(json)
        .map_err(|error| format!("The arguments are not a JSON object: {error}"))
}

impl Line<'_> {
    fn write(&mut self, outcome: &'static str, denied: &[Denied]) -> Result<(), String> {
        let Some((audit, record)) = self.audit.zip(self.record.take()) else { return Ok(()) };
        let denied = denied.iter().map(|denied| denied.message.clone()).collect();
        audit.record(Record { outcome, denied, ..record })
    }
}

impl Drop for Line<'_> {
    fn drop(&mut self) {
        let kind = if self.scope.has_expired() { ErrorKind::Timeout } else { ErrorKind::Cancelled };
        let _ = self.write(kind.name(), &[]);
    }
}
