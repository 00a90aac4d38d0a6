//! Keeps one client's writes in the order that it sent them. Each request runs as a task of its
//! own, and tasks start in any order.

use futures::FutureExt;
use futures::future::{BoxFuture, MaybeDone, maybe_done};
use std::sync::Arc;
use tokio::sync::{Mutex, OwnedMutexGuard};

#[derive(Default)]
pub struct Queue(Arc<Mutex<()>>);

type Waiting = MaybeDone<BoxFuture<'static, OwnedMutexGuard<()>>>;

/// A position in the queue, given up when the last copy is dropped.
#[derive(Clone)]
pub struct Ticket(Arc<parking_lot::Mutex<Option<Waiting>>>);

impl Queue {
    pub fn join(&self) -> Ticket {
        // The lock is fair, and the first poll joins its queue.
        let mut waiting =
            maybe_done(tokio::task::unconstrained(self.0.clone().lock_owned()).boxed());
        (&mut waiting).now_or_never();
        Ticket(Arc::new(Some(waiting).into()))
    }
}

impl Ticket {
    pub(super) fn leave(&self) {
        self.0.lock().take();
    }

    /// Waits for those ahead. Those behind wait until the result is dropped.
    pub(super) async fn reach_front(&self) -> Option<impl Send + use<>> {
        let mut waiting = self.0.lock().take()?;
        (&mut waiting).await;
        Some(waiting)
    }
}
