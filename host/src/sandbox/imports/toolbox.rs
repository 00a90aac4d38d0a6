//! `enclos:plugin/toolbox`.

use crate::sandbox::bindings::toolbox::{Answer, Host};
use crate::sandbox::error::{MAX_SCRIPT_CALLS, TooManyCalls};
use crate::sandbox::{Outer, Whole, state::State};
use wasmtime::Result;

impl Host for State {
    fn names(&mut self) -> Result<Vec<String>> {
        Ok(self.toolbox.as_ref().map(|toolbox| toolbox.names()).unwrap_or_default())
    }

    fn definition(&mut self, name: String) -> Result<Option<String>> {
        let definition = self.toolbox.as_ref().and_then(|toolbox| toolbox.definition(&name));
        Ok(definition.map(|definition| definition.to_string()))
    }

    async fn call(&mut self, name: String, arguments: String) -> Result<Result<Answer, String>> {
        let Some(toolbox) = self.toolbox.clone() else {
            let message = "this call is not granted the other tools (`call-tools = true`)";
            self.access.note(message);
            return Ok(Err(message.into()));
        };
        self.calls_made += 1;
        if self.calls_made > MAX_SCRIPT_CALLS {
            return Err(TooManyCalls.into());
        }
        let (scope, memory_left) = (self.scope.clone(), self.memory_left());
        let answer = toolbox.call(&name, &arguments, Outer { scope, memory_left }).await;
        // The script is about to be stopped. It must not catch that as an error, and succeed.
        if self.scope.has_expired() || self.scope.changes.is_halted() {
            std::future::pending::<()>().await;
        }
        self.deadline = self.scope.deadline();
        Ok(answer.map(|Whole { content, structured }| Answer { content, structured }))
    }
}
