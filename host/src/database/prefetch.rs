//! Fetches a server's next batch while the plugin works on the last.

use super::engine::Cursor;
use super::{Batch, Error};
use async_trait::async_trait;
use tokio_util::task::AbortOnDropHandle;

type Fetched<C> = (Result<Batch, Error>, C);

pub struct Prefetching<C> {
    /// One of the two has the cursor, until its last batch.
    idle: Option<C>,
    running: Option<AbortOnDropHandle<Fetched<C>>>,
    works_ahead: bool,
}

impl<C: Cursor + 'static> Prefetching<C> {
    pub fn new(cursor: C) -> Box<Self> {
        Box::new(Self { idle: Some(cursor), running: None, works_ahead: false })
    }
}

#[async_trait]
impl<C: Cursor + 'static> Cursor for Prefetching<C> {
    async fn fetch(&mut self) -> Result<Batch, Error> {
        let fetch = |mut cursor: C| async move { (cursor.fetch().await, cursor) };
        let lost = || Error::Unavailable("the statement was cancelled".into());
        let (batch, cursor) = match self.running.take() {
            Some(running) => running.await.map_err(|_| lost())?,
            None => fetch(self.idle.take().ok_or_else(lost)?).await,
        };
        if self.works_ahead && batch.as_ref().is_ok_and(|batch| !batch.last) {
            self.running = Some(AbortOnDropHandle::new(tokio::spawn(fetch(cursor))));
        } else {
            self.idle = Some(cursor);
        }
        batch
    }

    fn work_ahead(&mut self) {
        self.works_ahead = true;
        self.idle.iter_mut().for_each(C::work_ahead);
    }
}
