//! The host's end of one call's connection to the store.

use super::folder::{self, CacheName, Folder};
use super::{Request, Store};
use crate::database::error::engine_time;
use crate::database::sqlite::process::Process;
use crate::database::sqlite::wire::{self, Reply};
use crate::database::{Batch, Error, MAX_BATCH_ROWS, Rows, Value, check_size, engine};
use async_trait::async_trait;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::Mutex;

const MAX_SCHEMA_BYTES: usize = 256;
const LAST_STATEMENT_TIME: Duration = Duration::from_secs(1);

/// Dropping it and its rows rolls back what is not committed.
pub struct Connection {
    link: Arc<Mutex<Link>>,
    is_frozen: bool,
}

struct Link {
    store: Arc<Store>,
    folder: Option<Folder>,
    /// Here only while it is not being waited for. Then it belongs to a future, and dies with it.
    process: Option<Process>,
    /// Requests that have no reply. They go with the next one.
    queued: Vec<u8>,
    awaits_reply: bool,
    /// Counts requests, so that a cursor can tell that its statement has been ended.
    requests: u64,
    may_have_grown: bool,
    deadline: Instant,
}

impl Connection {
    /// Calls share caches only if their `owner` is the same.
    pub fn open(store: &Arc<Store>, owner: &[&str], deadline: Instant) -> Result<Self, Error> {
        let owner = if store.spec.keeps { owner } else { &[] };
        let folder = store.root.as_deref().and_then(|root| {
            let warn = |error: &_| tracing::warn!("not using {}: {error}", root.display());
            Folder::open(root, owner).inspect_err(warn).ok()
        });
        let begin = wire::frame(&Request::Begin(engine_time(deadline)));
        let process = loop {
            let Some(mut process) = store.take_idle(folder.as_ref().map(|folder| folder.id)) else {
                let mut process = Process::launch(&store.launcher)?;
                let path = wire::frame(&folder.as_ref().map(|folder| &folder.path));
                // If it did not start, the first request says so.
                process.send_at_once(&[path, begin].concat());
                break process;
            };
            // It may have been killed while it was idle.
            if process.send_at_once(&begin) {
                break process;
            }
        };
        let link = Link {
            store: store.clone(),
            folder,
            process: Some(process),
            queued: Vec::new(),
            awaits_reply: false,
            requests: 0,
            may_have_grown: false,
            deadline,
        };
        Ok(Self { link: Arc::new(link.into()), is_frozen: false })
    }

    /// From now on, nothing that the call writes is kept.
    pub async fn freeze(&mut self) {
        if !std::mem::replace(&mut self.is_frozen, true) {
            let mut link = self.link.lock().await;
            link.queued.extend(wire::frame(&Request::Freeze));
            link.requests += 1;
        }
    }

    /// Without `cache` the schema is a scratch one. Gives whether what is written there is kept.
    pub async fn attach(&self, schema: String, cache: Option<CacheName>) -> Result<bool, Error> {
        check_schema(&schema)?;
        let mut link = self.link.lock().await;
        let file = cache.and_then(|name| link.file_of(&name, !self.is_frozen));
        let is_kept = file.is_some() && !self.is_frozen;
        link.ask_for_count(&Request::Attach { schema, file }).await.map(|_| is_kept)
    }

    pub async fn detach(&self, schema: String) -> Result<(), Error> {
        check_schema(&schema)?;
        self.link.lock().await.ask_for_count(&Request::Detach(schema)).await.map(drop)
    }

    pub async fn execute(&self, sql: String, params: Vec<Value>) -> Result<u64, Error> {
        check_size(&sql, &params)?;
        self.link.lock().await.ask_for_count(&Request::Execute { sql, params }).await
    }

    /// For a call that has crashed, perhaps at its deadline.
    pub async fn execute_last(&self, sql: String, params: Vec<Value>) -> Result<u64, Error> {
        let mut link = self.link.lock().await;
        link.deadline = Instant::now() + LAST_STATEMENT_TIME;
        if link.awaits_reply {
            let _ = link.receive().await;
        }
        link.queued.extend(wire::frame(&Request::Recover(LAST_STATEMENT_TIME)));
        drop(link);
        self.execute(sql, params).await
    }

    /// Does not wait for the outcome, so that the plugin can prepare its next rows meanwhile.
    pub async fn execute_many(&self, sql: String, packed: &[u8]) -> Result<(), Error> {
        check_size(&sql, &[])?;
        let request = Request::ExecuteMany { sql, packed_bytes: packed.len() };
        self.link.lock().await.send(&request, packed).await
    }

    pub async fn query(
        &self,
        sql: String,
        params: Vec<Value>,
        batch_rows: u32,
    ) -> Result<Rows, Error> {
        check_size(&sql, &params)?;
        let batch_rows = batch_rows.clamp(1, MAX_BATCH_ROWS);
        let mut link = self.link.lock().await;
        let (columns, batch) =
            link.ask_for_rows(&Request::Query { sql, params, batch_rows }).await?;
        let cursor = Cursor { link: self.link.clone(), last_request: link.requests };
        Ok(Rows::new(columns, batch, Some(Box::new(cursor))))
    }
}

fn check_schema(schema: &str) -> Result<(), Error> {
    if schema.is_empty() || schema.len() > MAX_SCHEMA_BYTES || schema.contains('\0') {
        let rule = format!("a schema's name takes 1 to {MAX_SCHEMA_BYTES} bytes, and no NUL");
        return Err(Error::Invalid(rule));
    }
    Ok(())
}

impl Link {
    fn file_of(&mut self, name: &CacheName, may_create: bool) -> Option<PathBuf> {
        let folder = self.folder.as_ref().filter(|_| self.store.spec.keeps)?;
        let warn = |error: &_| tracing::warn!("not using {}: {error}", folder.path.display());
        folder
            .find(name)
            .or_else(|| may_create.then(|| folder.create(name).inspect_err(warn).ok())?)
    }

    async fn ask_for_count(&mut self, request: &Request) -> Result<u64, Error> {
        self.send(request, &[]).await?;
        match self.receive().await? {
            Reply::Changed(rows) => Ok(rows),
            other => Err(other.into_error()),
        }
    }

    async fn ask_for_rows(&mut self, request: &Request) -> Result<(Vec<String>, Batch), Error> {
        self.send(request, &[]).await?;
        match self.receive().await? {
            Reply::Rows { columns, batch } => Ok((columns, batch)),
            other => Err(other.into_error()),
        }
    }

    async fn send(&mut self, request: &Request, trailer: &[u8]) -> Result<(), Error> {
        if self.awaits_reply {
            self.receive().await?;
        }
        self.may_have_grown |=
            matches!(request, Request::Execute { .. } | Request::ExecuteMany { .. });
        self.requests += 1;
        let mut process = self.take_process()?;
        let message = [std::mem::take(&mut self.queued), wire::frame(request)].concat();
        process.send(&message, self.deadline).await?;
        process.send(trailer, self.deadline).await?;
        (self.process, self.awaits_reply) = (Some(process), true);
        Ok(())
    }

    async fn receive(&mut self) -> Result<Reply, Error> {
        let mut process = self.take_process()?;
        let reply = process.receive(self.deadline).await?;
        (self.process, self.awaits_reply) = (Some(process), false);
        match reply {
            Reply::Error(error) => Err(error),
            reply => Ok(reply),
        }
    }

    fn take_process(&mut self) -> Result<Process, Error> {
        let lost = || Error::Unavailable("this call's connection to the store is lost".into());
        self.process.take().ok_or_else(lost)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if let Some(mut process) = self.process.take().filter(|_| !self.awaits_reply)
            && process.send_at_once(&wire::frame(&Request::End))
        {
            self.store.put_idle(self.folder.as_ref().map(|folder| folder.id), process);
        }
        if let Some(root) =
            self.store.root.as_ref().filter(|_| self.may_have_grown && self.store.spec.keeps)
        {
            folder::trim(root, self.store.spec.max_bytes);
        }
    }
}

struct Cursor {
    link: Arc<Mutex<Link>>,
    last_request: u64,
}

#[async_trait]
impl engine::Cursor for Cursor {
    async fn fetch(&mut self) -> Result<Batch, Error> {
        let mut link = self.link.lock().await;
        if link.requests != self.last_request {
            return Err(Error::Invalid("a later use of the store has ended these rows".into()));
        }
        let (_, batch) = link.ask_for_rows(&Request::Fetch).await?;
        self.last_request = link.requests;
        Ok(batch)
    }
}
