//! `enclos:plugin/helpers`.

use crate::sandbox::bindings::helpers::Host;
use crate::sandbox::state::State;
use wasmtime::Result;

impl Host for State {
    fn is_helper(&mut self) -> Result<bool> {
        Ok(self.team.origin.is_none())
    }

    fn offer(&mut self, job: String) -> Result<bool> {
        let waiting = self.team.origin.as_ref().and_then(|_| self.team.jobs.offer(job));
        // The first instance does a lone job sooner than a helper starts.
        if waiting > Some(1) {
            self.start_helper();
        }
        Ok(waiting.is_some())
    }

    async fn take(&mut self) -> Result<Option<String>> {
        let team = &mut self.team;
        team.claim = None;
        let (job, claim) = match team.origin {
            Some(_) => team.jobs.take_meanwhile().unzip(),
            None => Some(team.jobs.take().await).unzip(),
        };
        team.claim = claim;
        Ok(job)
    }

    fn finish(&mut self, result: Vec<u8>) -> Result<()> {
        if let Some(claim) = self.team.claim.take() {
            claim.finish(result);
        }
        Ok(())
    }

    async fn collect(&mut self) -> Result<Option<Vec<u8>>> {
        // Or it could wait for itself.
        self.team.claim = None;
        Ok(if self.team.origin.is_some() { self.team.jobs.collect().await } else { None })
    }
}
