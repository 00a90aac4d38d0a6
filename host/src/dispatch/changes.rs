//! What dispatch does about a call's changes: it runs the call again after a conflict, turns the
//! gate's halts into questions and refusals, and reports what landed.

use super::{Caller, Dispatcher};
use crate::audit::Record;
use crate::history::Summary;
use crate::mounts::{Access, ChangeSet, Confirm, Denied, Halt, Policy, Report, View};
use crate::sandbox::{self, Call, ErrorKind, Outcome, Program, Question, Scope};
use crate::text::one_line;
use std::sync::Arc;
use std::time::{Duration, Instant};

const MAX_REPLAYS: usize = 200;
/// With less time left, a replay would only turn a conflict into a timeout.
const MIN_REPLAY_TIME: Duration = Duration::from_millis(100);
const MAX_REPORTED_CHANGES: usize = 20;

impl Dispatcher {
    pub(super) fn change_set(&self, tool: &str, caller: &Caller) -> ChangeSet {
        let answers = caller.answers.iter().filter(|(key, _)| key.starts_with("confirm"));
        let confirm = self.confirms.then(|| Confirm {
            can_ask: caller.can_ask,
            answers: answers.map(|(key, answer)| (key.clone(), *answer == true)).collect(),
        });
        let (history, client) = (self.history.clone(), caller.client.clone());
        ChangeSet::new(Policy { history, confirm, tool: tool.into(), client })
    }

    /// Runs a call that may write, and ends its changes.
    pub(super) async fn run_writer(
        &self,
        scope: &Arc<Scope>,
        program: Arc<Program>,
        call: Call,
    ) -> (Outcome, Report) {
        let mut replays = 0;
        let mut outcome = loop {
            let outcome = self.sandbox.run(scope, program.clone(), call.clone()).await;
            let may_replay =
                replays < MAX_REPLAYS && Instant::now() + MIN_REPLAY_TIME < scope.deadline;
            match scope.changes.take_halt() {
                None => break outcome,
                Some(Halt::Conflict(_)) if may_replay => replays += 1,
                Some(Halt::Conflict(path)) => {
                    break refusal(format!("Another program keeps changing {}.", one_line(&path)));
                }
                Some(Halt::Refused(message)) => break refusal(message),
                Some(Halt::Ask { key, message }) => {
                    let questions = [(key, Question::Confirm { message })].into();
                    break Outcome { questions, ..outcome };
                }
            }
        };
        scope.changes.close();
        if !scope.changes.has_begun() {
            return (outcome, Report::default());
        }
        let access = Access::new(call.grant.view, 0, scope.changes.clone());
        let has_failed = outcome.answer.is_err();
        let Ok(report) = tokio::task::spawn_blocking(move || access.finish(has_failed)).await
        else {
            return (sandbox::Error::in_host().into(), Report::default());
        };
        if let (Some(message), false) = (&report.error, has_failed) {
            outcome.answer = Err(sandbox::Error::new(ErrorKind::Limit, message));
        }
        (outcome, report)
    }

    /// The operator's own undo, which no tool and no question stands in the way of.
    pub fn undo(&self, view: &View, id: Option<&str>, force: bool) -> Result<Summary, String> {
        let caller = Caller { client: Some("enclos undo".into()), ..Caller::default() };
        let record =
            self.begin("undo", &caller, || serde_json::json!({ "id": id, "force": force }));
        self.audit.as_ref().map_or(Ok(()), |audit| audit.check())?;
        let policy = Policy {
            history: self.history.clone(),
            confirm: None,
            tool: "undo".into(),
            client: caller.client,
        };
        let access = Access::begin(view, u64::MAX, ChangeSet::new(policy).into());
        let undone =
            access.undo(access.view(), id, force).map_err(|error| one_line(&error.to_string()));
        let report = access.finish(undone.is_err());
        let undone = undone.and_then(|summary| report.error.clone().map_or(Ok(summary), Err));
        if let Some(audit) = &self.audit {
            let outcome = if undone.is_ok() { "ok" } else { ErrorKind::Refused.name() };
            let denied = Vec::from_iter(undone.as_ref().err().cloned());
            audit.record(Record {
                outcome,
                denied,
                changed: &report.changed,
                change: report.id,
                ..record
            })?;
        }
        undone.map_err(|message| message + &what_landed(&report))
    }
}

fn refusal(reason: String) -> Outcome {
    let error = sandbox::Error::new(ErrorKind::Refused, format!("{reason} Nothing was changed."));
    let denied = vec![Denied { message: reason, for_model: None, affects_answer: false }];
    Outcome { denied, ..error.into() }
}

/// What an error must add, so that nobody takes it for a call that changed nothing.
pub fn what_landed(Report { changed, id, .. }: &Report) -> String {
    if changed.is_empty() {
        return String::new();
    }
    let entry = id.map(|id| format!(" (change {id} in the history)")).unwrap_or_default();
    let mut text = format!("\nThese changes were made all the same{entry}:");
    for line in changed.iter().take(MAX_REPORTED_CHANGES).map(ToString::to_string) {
        text += &format!("\n- {}", &line[..line.floor_char_boundary(600)]);
    }
    if let Some(more @ 1..) = changed.len().checked_sub(MAX_REPORTED_CHANGES) {
        text += &format!("\n- and {more} more");
    }
    text
}
