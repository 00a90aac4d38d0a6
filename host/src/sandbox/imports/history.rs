//! `enclos:plugin/history`.

use super::files::Attempt;
use crate::history::{History, Summary};
use crate::mounts::{Denial, Error, View};
use crate::sandbox::{bindings::history::Host, state::State};
use std::sync::Arc;

const MAX_ENTRIES: u32 = 1000;
/// Bounds the host's memory. A longer list is an error, since a short one would pass for the end.
const MAX_CHANGES: usize = 400_000;

impl State {
    fn history(&self) -> Result<(&Arc<History>, &View), Error> {
        let history = self.scope.changes.history();
        Ok(history.zip(self.grant.history.as_ref()).ok_or(Denial::NoHistory)?)
    }
}

impl Host for State {
    fn entries(
        &mut self,
        path: Option<String>,
        before: Option<String>,
        limit: u32,
    ) -> Attempt<String> {
        let listed =
            self.attempt("list the changes to", path.as_deref().unwrap_or("the mounts"), |_| {
                let (history, view) = self.history()?;
                let before = before.map(|id| id.parse::<u64>()).transpose();
                let before =
                    before.map_err(|_| Error::Other("that is not the id of a change".into()))?;
                let path = path.as_deref().map(|path| view.as_recorded(path));
                view.recover(history);
                let mut named = 0;
                let summaries = view
                    .entries(history)
                    .filter(|(entry, _)| before.is_none_or(|before| entry.id < before))
                    .map(|(entry, body)| entry.summary(&body))
                    .filter(|summary| path.as_ref().is_none_or(|path| summary.touches(path)))
                    .take(limit.min(MAX_ENTRIES) as usize)
                    .map(|summary| {
                        named += summary.changed.len();
                        let too_many = || Error::Other("they are too many; name a path".into());
                        (named <= MAX_CHANGES).then_some(summary).ok_or_else(too_many)
                    });
                summaries.collect::<Result<Vec<Summary>, _>>()
            });
        Ok(listed.map(|summaries| serde_json::json!(summaries).to_string()))
    }

    fn undo(&mut self, id: Option<String>) -> Attempt<String> {
        let what = id.as_ref().map_or("the latest change".into(), |id| format!("change {id}"));
        let undone = self
            .attempt("undo", &what, |access| access.undo(self.history()?.1, id.as_deref(), false));
        Ok(undone.map(|summary| serde_json::json!(summary).to_string()))
    }
}
