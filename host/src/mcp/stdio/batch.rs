//! Gathers the replies to a batch of messages into one array.

use rmcp::model::RequestId;
use serde_json::Value;
use std::collections::HashSet;

#[derive(Default)]
pub struct Batch {
    pub awaited: HashSet<RequestId>,
    pub replies: Vec<Value>,
}

/// Those that still await a reply.
#[derive(Default)]
pub struct Batches(Vec<Batch>);

impl Batches {
    pub fn awaits(&self, id: &RequestId) -> bool {
        self.0.iter().any(|batch| batch.awaited.contains(id))
    }

    /// Gives the array to send, if the batch has nothing to wait for.
    pub fn open(&mut self, batch: Batch) -> Option<Vec<Value>> {
        self.0.push(batch);
        self.take_if_complete(self.0.len() - 1)
    }

    /// Gives the array to send, if `id` was the last of its batch. A cancelled request has no reply.
    pub fn settle(&mut self, id: &RequestId, reply: Option<Value>) -> Option<Vec<Value>> {
        let index = self.0.iter_mut().position(|batch| batch.awaited.remove(id))?;
        self.0[index].replies.extend(reply);
        self.take_if_complete(index)
    }

    fn take_if_complete(&mut self, index: usize) -> Option<Vec<Value>> {
        let complete = self.0[index].awaited.is_empty().then(|| self.0.swap_remove(index))?;
        Some(complete.replies).filter(|replies| !replies.is_empty())
    }
}
