//! Waits until a request may run, and runs it in the sandbox.

use super::{Caller, Dispatcher, Error, Script, Ticket, refused};
use crate::audit::Audit;
use crate::catalog::Item;
use crate::mounts::Report;
use crate::sandbox::{self, Call, Dialogue, ErrorKind, Outcome, Request};
use std::sync::Arc;

impl Dispatcher {
    pub(super) async fn run(
        &self,
        item: &Item,
        request: Request,
        caller: Caller,
        script: Option<&Arc<Script>>,
        audit: Option<&Audit>,
    ) -> Result<(Outcome, Report), Error> {
        let is_exclusive = item.grant.is_exclusive;
        let waiting = async {
            let front = match &caller.ticket {
                Some(ticket) if is_exclusive => ticket.reach_front().await,
                ticket => {
                    ticket.iter().for_each(Ticket::leave);
                    None
                }
            };
            let program = match script {
                Some(script) => script.load(item).await?,
                None => item.plugin.program(&self.sandbox).await?,
            };
            // The lock comes first, so that calls waiting for it keep no slot from others.
            let lock = if is_exclusive { Some(self.exclusive.lock().await) } else { None };
            let scope = loop {
                let scope =
                    self.sandbox.admit(&item.grant, self.change_set(item, &caller, script)).await;
                // Calls that already wait for a slot must pause too, and their time with them.
                let backed_up = caller.is_backed_up.as_ref().filter(|is| *is.borrow());
                let Some(mut backed_up) = backed_up.cloned() else { break scope };
                drop(scope);
                if backed_up.wait_for(|is| !is).await.is_err() {
                    caller.cancel.cancelled().await;
                }
            };
            anyhow::Ok(((front, lock), program, scope))
        };
        let (_order, program, scope) = match caller.cancel.run_until_cancelled(waiting).await {
            Some(Ok(ready)) => ready,
            Some(Err(error)) => return Ok((not_loaded(&error).into(), Report::default())),
            None => return Ok((sandbox::Error::cancelled().into(), Report::default())),
        };
        // The log may have failed during the wait.
        audit.map_or(Ok(()), Audit::check).map_err(refused)?;
        let grant = item.grant.clone().within(caller.roots.as_deref());
        let Caller { cancel, events, can_ask, can_sample, answers, .. } = caller;
        let dialogue = Dialogue { can_ask, can_sample, answers, ..Dialogue::default() };
        let toolbox = script.map(|script| script.clone() as _);
        let call = Call { request, grant, cancel, events, dialogue, toolbox };
        Ok(match script {
            Some(script) if script.is_dry_run => {
                (self.dry_run(&scope, program, call).await, Report::default())
            }
            _ if call.grant.may_write() => self.run_writer(&scope, program, call).await,
            _ => (self.sandbox.run(&scope, program, call).await, Report::default()),
        })
    }
}

pub(super) fn not_loaded(error: &anyhow::Error) -> sandbox::Error {
    sandbox::Error::new(ErrorKind::Trap, format!("The plugin did not load: {error:#}"))
}
