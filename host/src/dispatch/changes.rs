//! What dispatch does about a call's changes: it runs the call again after a conflict, turns the
//! gate's halts into questions and refusals, and reports what landed.

use super::{Caller, Dispatcher, Script};
use crate::audit::Record;
use crate::catalog::Item;
use crate::history::{Changed, Summary};
use crate::mounts::{Access, ChangeSet, Confirm, Denied, Halt, Policy, Report, ScriptPolicy, View};
use crate::os::paths::to_system;
use crate::sandbox::{self, Call, ErrorKind, Outcome, Program, Question, Scope};
use crate::text::one_line;
use std::sync::Arc;
use std::time::{Duration, Instant};

const MAX_REPLAYS: usize = 200;
/// With less time left, a replay would only turn a conflict into a timeout.
const MIN_REPLAY_TIME: Duration = Duration::from_millis(100);
const MAX_REPORTED_CHANGES: usize = 20;

impl Dispatcher {
    pub(super) fn change_set(
        &self,
        item: &Item,
        caller: &Caller,
        script: Option<&Arc<Script>>,
    ) -> ChangeSet {
        let answers = caller.answers.iter().filter(|(key, _)| key.starts_with("confirm"));
        let confirm = self.confirms.then(|| Confirm {
            can_ask: caller.can_ask,
            answers: answers.map(|(key, answer)| (key.clone(), *answer == true)).collect(),
        });
        let (history, client) = (self.history.clone(), caller.client.clone());
        let script = script.filter(|_| item.grant.may_write()).map(|script| ScriptPolicy {
            max_write: item.grant.limits.max_write,
            is_dry_run: script.is_dry_run,
        });
        ChangeSet::new(Policy { history, confirm, tool: item.name.clone(), client, script })
    }

    /// Runs a call that may write, and ends its changes.
    pub(super) async fn run_writer(
        &self,
        scope: &Arc<Scope>,
        program: Arc<Program>,
        call: Call,
    ) -> (Outcome, Report) {
        let view = call.grant.reach.as_ref().map_or(&call.grant.view, |reach| &reach.view).clone();
        let mut outcome = self.run_until_settled(scope, program, call).await;
        scope.changes.close();
        let access = || Access::new(view, 0, scope.changes.clone());
        if scope.changes.is_rehearsing() {
            return (
                super::rehearsal::confirm(outcome, &access(), &scope.changes),
                Report::default(),
            );
        }
        if !scope.changes.has_begun() {
            let rollback = scope.changes.is_script().then_some(Ok(0));
            return (outcome, Report { rollback, ..Report::default() });
        }
        let access = access();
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

    /// Runs it again for as long as it meets a conflict before its first change.
    pub(super) async fn run_until_settled(
        &self,
        scope: &Arc<Scope>,
        program: Arc<Program>,
        call: Call,
    ) -> Outcome {
        let mut replays = 0;
        loop {
            let outcome = self.sandbox.run(scope, program.clone(), call.clone()).await;
            let may_replay =
                replays < MAX_REPLAYS && Instant::now() + MIN_REPLAY_TIME < scope.deadline();
            match scope.changes.take_halt() {
                None => return outcome,
                Some(Halt::Conflict(_)) if may_replay => replays += 1,
                Some(halt) => return halted(halt, outcome),
            }
        }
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
            script: None,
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

pub fn halted(halt: Halt, outcome: Outcome) -> Outcome {
    match halt {
        Halt::Conflict(path) => {
            refusal(format!("Another program keeps changing {}.", one_line(&to_system(&path))))
        }
        Halt::Refused(message) => refusal(message),
        Halt::Ask { key, message } => {
            Outcome { questions: [(key, Question::Confirm { message })].into(), ..outcome }
        }
    }
}

fn refusal(reason: String) -> Outcome {
    let error = sandbox::Error::new(ErrorKind::Refused, format!("{reason} Nothing was changed."));
    let denied = vec![Denied { message: reason, for_model: None, affects_answer: false }];
    Outcome { denied, ..error.into() }
}

/// What an error must add, so that nobody takes it for a call that changed nothing.
pub fn what_landed(Report { changed, id, rollback, .. }: &Report) -> String {
    let cause = match (rollback, changed.is_empty()) {
        (None, true) => return String::new(),
        (Some(Ok(0) | Err(_)), true) => return "\nNothing was changed.".into(),
        (Some(Ok(1)), true) => return "\nThe script's one change was taken back.".into(),
        (Some(Ok(count)), true) => {
            return format!("\nThe script's {count} changes were all taken back.");
        }
        (None, false) => String::new(),
        (Some(Ok(_)), false) => {
            "\nNot all of the script could be taken back; the server's log says why.".into()
        }
        (Some(Err(cause)), false) => {
            format!("\nThe script was not taken back, as {}.", one_line(cause))
        }
    };
    let entry = id.map(|id| format!(" (change {id} in the history)")).unwrap_or_default();
    let list = list(changed, MAX_REPORTED_CHANGES);
    format!("{cause}\nThese changes were made all the same{entry}:{list}")
}

pub fn list(changed: &[Changed], max_lines: usize) -> String {
    let mut text = String::new();
    for line in changed.iter().take(max_lines).map(ToString::to_string) {
        text += &format!("\n- {}", &line[..line.floor_char_boundary(600)]);
    }
    if let Some(more @ 1..) = changed.len().checked_sub(max_lines) {
        text += &format!("\n- and {more} more");
    }
    text
}
