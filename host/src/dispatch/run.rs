//! Waits until a request may run, and runs it in the sandbox.

use super::{Caller, Dispatcher, Error, Ticket, refused};
use crate::audit::Audit;
use crate::catalog::Item;
use crate::mounts::Report;
use crate::sandbox::{self, Call, Dialogue, ErrorKind, Outcome, Request};

impl Dispatcher {
    pub(super) async fn run(
        &self,
        item: &Item,
        request: Request,
        caller: Caller,
        audit: Option<&Audit>,
    ) -> Result<(Outcome, Report), Error> {
        let is_exclusive = item.grant.is_exclusive && caller.scope.is_none();
        let waiting = async {
            let front = match &caller.ticket {
                Some(ticket) if is_exclusive => ticket.reach_front().await,
                ticket => {
                    ticket.iter().for_each(Ticket::leave);
                    None
                }
            };
            let program = item.plugin.program(&self.sandbox).await?;
            // The lock comes first, so that calls waiting for it keep no slot from others.
            let lock = if is_exclusive { Some(self.exclusive.lock().await) } else { None };
            let scope = match &caller.scope {
                Some(shared) => shared.clone(),
                None => loop {
                    let scope = self
                        .sandbox
                        .admit(&item.grant.limits, self.change_set(&item.name, &caller))
                        .await;
                    // Calls that already wait for a slot must pause too, and their time with them.
                    let backed_up = caller.is_backed_up.as_ref().filter(|is| *is.borrow());
                    let Some(mut backed_up) = backed_up.cloned() else { break scope };
                    drop(scope);
                    if backed_up.wait_for(|is| !is).await.is_err() {
                        caller.cancel.cancelled().await;
                    }
                },
            };
            anyhow::Ok(((front, lock), program, scope))
        };
        let (_order, program, scope) = match caller.cancel.run_until_cancelled(waiting).await {
            Some(Ok(ready)) => ready,
            Some(Err(error)) => {
                let message = format!("The plugin did not load: {error:#}");
                return Ok((
                    sandbox::Error::new(ErrorKind::Trap, message).into(),
                    Report::default(),
                ));
            }
            None => return Ok((sandbox::Error::cancelled().into(), Report::default())),
        };
        // The log may have failed during the wait.
        audit.map_or(Ok(()), Audit::check).map_err(refused)?;
        let mut grant = item.grant.clone();
        if let Some(roots) = &caller.roots {
            grant.view = grant.view.within(roots);
            grant.history = grant.history.map(|view| view.within(roots));
        }
        // The changes of a call inside another are the outer one's to end.
        let ends_changes = grant.view.may_write() && caller.scope.is_none();
        let Caller { cancel, events, can_ask, can_sample, answers, .. } = caller;
        let dialogue = Dialogue { can_ask, can_sample, answers, ..Dialogue::default() };
        let call = Call { request, grant, cancel, events, dialogue };
        if ends_changes {
            return Ok(self.run_writer(&scope, program, call).await);
        }
        Ok((self.sandbox.run(&scope, program, call).await, Report::default()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::{Catalog, Plugin};
    use crate::config::{Config, Grants};
    use crate::mounts::{ChangeSet, Mounts};
    use crate::sandbox::{Cache, Sandbox};
    use std::{sync::Arc, time::Duration};

    const SEVEN: &str = r#"(component
        (core module $module (func (export "f") (result i32) i32.const 7))
        (core instance $instance (instantiate $module))
        (func (export "seven") (result u32) (canon lift (core func $instance "f"))))"#;

    #[tokio::test(flavor = "multi_thread")]
    async fn a_call_that_shares_a_scope_needs_no_slot_of_its_own() -> anyhow::Result<()> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, wat::parse_str(SEVEN)?)?;
        let plugin = vec![file.path().display().to_string()];
        let config = Config::load(&[], &Grants { plugin, no_builtins: true, ..Grants::default() })?;
        let sandbox = Arc::new(Sandbox::new(1, Cache::default())?);
        let (mounts, plugins) =
            (Mounts::open(&[], Default::default())?, Plugin::read_all(&config)?);
        let only_slot = sandbox.admit(&config.limits, ChangeSet::default()).await;
        let offer =
            Catalog::new(config, mounts, Vec::new(), None, plugins, sandbox.clone()).load().await?;
        let dispatcher = Dispatcher::new(sandbox, None, None, false);

        let call = |scope| {
            dispatcher.call_tool(
                &offer,
                "seven",
                Default::default(),
                Caller { scope, ..Caller::default() },
            )
        };
        assert!(tokio::time::timeout(Duration::from_millis(50), call(None)).await.is_err());
        let Ok(inner) = call(Some(only_slot)).await else { anyhow::bail!("the inner call failed") };
        assert_eq!(inner["content"][0]["text"], "7");
        Ok(())
    }
}
