//! A script that runs without changing anything: for `dryRun`, or to find what to ask the person.

use super::Dispatcher;
use super::changes::{halted, list};
use crate::history::Changed;
use crate::mounts::{Access, ChangeSet};
use crate::sandbox::{Answer, Call, Content, ErrorKind, Outcome, Program, Scope};
use std::sync::Arc;

/// For the heading, and the count of what is left out.
const WORDING_BYTES: usize = 250;

impl Dispatcher {
    pub(super) async fn dry_run(
        &self,
        scope: &Arc<Scope>,
        program: Arc<Program>,
        mut call: Call,
    ) -> Outcome {
        // The script and the list share one page.
        let limits = &mut call.grant.limits;
        let page = limits.page_bytes().min(limits.max_reply_chars());
        limits.page_bytes = Some(page / 2);
        let mut outcome = self.run_until_settled(scope, program, call).await;
        scope.changes.close();
        let changed = scope.changes.rehearsed();
        let list = list(&changed, lines_within(&changed, page as usize / 2));
        match &mut outcome.answer {
            Ok(Answer::Tool { content, .. }) => content.push(Content::Text(match changed.len() {
                0 => "[Dry run: the script would change nothing.]".into(),
                count => format!(
                    "[Dry run: nothing was changed. Changes that it would make: {count}.]{list}"
                ),
            })),
            Err(error) if changed.is_empty() => error.message += "\nNothing was changed.",
            Err(error) => {
                error.message += &format!(
                    "\nDry run: nothing was changed, so the script's reads saw the old files. \
                     Before it stopped, it would have:{list}"
                );
            }
            Ok(_) => {}
        }
        outcome
    }
}

fn lines_within(changed: &[Changed], bytes: usize) -> usize {
    let mut total = WORDING_BYTES;
    let fits = |change: &&Changed| {
        total += serde_json::Value::from(format!("\n- {change}")).to_string().len();
        total <= bytes
    };
    changed.iter().take_while(fits).count()
}

/// Turns a rehearsal into the question for `--confirm`. One that would change nothing was the real run.
pub fn confirm(mut outcome: Outcome, access: &Access, changes: &ChangeSet) -> Outcome {
    // Its own error may come only from reading a file that it has not really written.
    let could_succeed =
        outcome.answer.as_ref().err().is_none_or(|error| error.kind == ErrorKind::Plugin);
    if could_succeed {
        access.confirm_rehearsed(changes.rehearsed(), outcome.answer.is_err());
    }
    if let Some(halt) = changes.take_halt() {
        return halted(halt, outcome);
    }
    if let Err(error) = &mut outcome.answer {
        error.message += "\nNothing was changed.";
    }
    outcome
}
