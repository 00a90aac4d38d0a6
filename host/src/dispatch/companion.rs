//! Lets a built-in plugin hand a call over to its companion, which then runs with the same grant.

use super::{Caller, Dispatcher, Error, Script};
use crate::audit::Audit;
use crate::catalog::Item;
use crate::mounts::Report;
use crate::sandbox::{Answer, Body, Content, Outcome, Request};
use std::sync::Arc;

/// An answer that is one resource at `companion:TOOL` hands over. Its text is the arguments.
const SCHEME: &str = "companion:";

impl Dispatcher {
    pub(super) async fn run_with_companion(
        &self,
        item: &Item,
        request: Request,
        caller: Caller,
        script: Option<&Arc<Script>>,
        audit: Option<&Audit>,
    ) -> Result<(Outcome, Report), Error> {
        if item.plugin.companion.is_none() {
            return self.run(item, request, caller, script, audit).await;
        }
        let first = self.run(item, request, caller.clone(), script, audit).await?;
        let Some((item, request)) = handed_over(item, &first.0) else { return Ok(first) };
        drop(first);
        self.run(&item, request, Caller { ticket: None, ..caller }, script, audit).await
    }
}

/// What is to run next, if `outcome` is not yet the answer to the call of `item`.
pub(super) fn handed_over(item: &Item, outcome: &Outcome) -> Option<(Item, Request)> {
    let plugin = item.plugin.companion.clone()?;
    let Ok(Answer::Tool { content, .. }) = &outcome.answer else { return None };
    let [Content::Embedded(resource)] = &content[..] else { return None };
    let Body::Text(arguments) = &resource.body else { return None };
    let name = resource.uri.strip_prefix(SCHEME)?.into();
    let request = Request::Tool { name, arguments: serde_json::from_str(arguments).ok()? };
    Some((Item { plugin, ..item.clone() }, request))
}
