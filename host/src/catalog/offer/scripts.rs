//! A script is a tool that calls others, so what it may do follows from them.

use super::{LeftOut, Offer, Tool};

impl Offer {
    /// What a script may call: no script, so that calls nest only once.
    pub fn callable_tools(&self) -> impl Iterator<Item = &Tool> {
        self.tools.iter().filter(|tool| tool.item.grant.reach.is_none())
    }

    pub(super) fn complete_scripts(&mut self) {
        let callable = Vec::from_iter(self.callable_tools().map(|tool| tool.item.grant.clone()));
        if callable.is_empty() {
            self.left_out.extend(self.tools.drain(..).map(|Tool { item, .. }| LeftOut {
                kind: "tool",
                name: item.name,
                plugin: item.plugin,
                reason: "it needs another tool to call".into(),
            }));
        }
        for Tool { item, .. } in &mut self.tools {
            let Some(reach) = &mut item.grant.reach else { continue };
            let grants = Vec::from_iter(callable.iter().map(|grant| reach.narrow(grant)));
            reach.may_write = grants.iter().any(|grant| grant.may_write());
            reach.may_block = grants.iter().any(|grant| grant.may_block());
            // Its calls take no turns of their own, and a rollback must meet no other writer.
            item.grant.is_exclusive |=
                item.grant.may_write() || grants.iter().any(|grant| grant.is_exclusive);
            item.definition["annotations"]["readOnlyHint"] = (!item.grant.may_write()).into();
        }
    }
}
