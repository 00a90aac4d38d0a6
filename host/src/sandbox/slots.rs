//! How many calls run at once. Those that can wait on something outside this machine's own disks get
//! only most of the slots, so that a server that hangs does not stop all other work.

use super::Grant;
use std::sync::Arc;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub struct Slots {
    max_calls: usize,
    all: Arc<Semaphore>,
    for_databases: Arc<Semaphore>,
    for_remote_mounts: Arc<Semaphore>,
}

/// Given back when it is dropped.
pub struct Slot {
    _permits: [Option<OwnedSemaphorePermit>; 3],
}

impl Slots {
    pub fn new(max_calls: usize) -> Self {
        let most = max_calls - max_calls / 4;
        let [all, for_databases, for_remote_mounts] =
            [max_calls, most, most].map(|count| Semaphore::new(count).into());
        Self { max_calls, all, for_databases, for_remote_mounts }
    }

    pub async fn acquire(&self, grant: &Grant) -> Slot {
        // A script can call any tool.
        let is_script = grant.reach.is_some();
        // The shares come first, so that a call which waits for one holds no slot.
        let database = permit(&self.for_databases, is_script || !grant.databases.is_empty()).await;
        let mount = permit(&self.for_remote_mounts, is_script || grant.view.is_remote()).await;
        Slot { _permits: [database, mount, permit(&self.all, true).await] }
    }

    /// For a helper, while more than half are free.
    pub fn spare(&self, grant: &Grant) -> Option<Slot> {
        let take = |semaphore: &Arc<Semaphore>| semaphore.clone().try_acquire_owned().ok();
        let mount =
            if grant.view.is_remote() { Some(take(&self.for_remote_mounts)?) } else { None };
        let any =
            (self.all.available_permits() > self.max_calls / 2).then(|| take(&self.all))??;
        Some(Slot { _permits: [None, mount, Some(any)] })
    }
}

async fn permit(semaphore: &Arc<Semaphore>, is_needed: bool) -> Option<OwnedSemaphorePermit> {
    if is_needed { semaphore.clone().acquire_owned().await.ok() } else { None }
}
