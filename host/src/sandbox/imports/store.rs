//! `enclos:plugin/store`.

use super::database::{Attempt, from_guest};
use crate::database::store::{CacheName, Connection};
use crate::database::{self, Rows};
use crate::mounts::{KERNEL_TICK, Stamp};
use crate::sandbox::bindings::database::Value;
use crate::sandbox::bindings::store::Host;
use crate::sandbox::{ErrorKind, Grant, state::State};
use std::time::Instant;
use wasmtime::component::Resource;

/// Each takes the host a few system calls, during which the call cannot be stopped.
const MAX_PATHS: usize = 16_384;

impl State {
    /// Runs what the guest left with `on-crash`, if it did crash.
    pub(in crate::sandbox) async fn note_crash(&mut self, kind: ErrorKind) {
        let has_crashed =
            matches!(kind, ErrorKind::Trap | ErrorKind::Limit) || Instant::now() >= self.deadline;
        if let Some((sql, params)) =
            self.on_crash.take().filter(|_| has_crashed && self.store.is_some())
            && let Ok(store) = self.store().await
            && let Err(error) = store.execute_last(sql, params).await
        {
            tracing::warn!("{} could not note its crash: {error}", self.grant.plugin);
        }
    }

    async fn with_store<T>(
        &mut self,
        work: impl AsyncFnOnce(&Connection) -> Result<T, database::Error>,
    ) -> Attempt<T> {
        let outcome = match self.store().await {
            Ok(connection) => work(connection).await,
            Err(error) => Err(error),
        };
        Ok(self.relay(outcome))
    }

    async fn store(&mut self) -> Result<&Connection, database::Error> {
        let granted = self.grant.store.as_ref().ok_or_else(|| {
            database::Error::Refused("refused: this call is not granted the store".into())
        })?;
        let connection = match &mut self.store {
            Some(connection) => connection,
            none => {
                let Grant { view, settings, limits, .. } = &self.grant;
                // What could not be read within one memory limit may be within another.
                let owner = [
                    &*granted.plugin_digest,
                    settings,
                    &view.reach(),
                    &limits.max_memory.to_string(),
                ];
                none.insert(Connection::open(&granted.store, &owner, self.deadline)?)
            }
        };
        if self.has_queried_database {
            connection.freeze().await;
        }
        Ok(connection)
    }

    fn stamp_sources(&self, paths: &[String]) -> Result<Vec<Stamp>, database::Error> {
        if paths.len() > MAX_PATHS {
            return Err(database::Error::Limit(format!("a cache may have {MAX_PATHS} sources")));
        }
        let stamp = |path: &String| self.attempt("read", path, |access| access.stamp(path));
        let stamps: Result<_, _> = paths.iter().map(stamp).collect();
        stamps.map_err(|error| database::Error::Invalid(error.message))
    }

    /// `None` if a source has only just changed, so that its next change might not show.
    async fn cache_name(
        &mut self,
        key: &str,
        sources: &[String],
    ) -> Result<Option<CacheName>, database::Error> {
        let are_settled = |stamps: &[Stamp]| stamps.iter().all(|stamp| stamp.is_settled);
        let mut stamps = self.stamp_sources(sources)?;
        if !are_settled(&stamps) {
            tokio::time::sleep(KERNEL_TICK).await;
            stamps = self.stamp_sources(sources)?;
        }
        Ok(are_settled(&stamps).then(|| {
            CacheName::new(
                key,
                &Vec::from_iter(stamps.into_iter().map(|stamp| (stamp.path, stamp.number))),
            )
        }))
    }
}

impl Host for State {
    async fn attach(&mut self, schema: String, key: String, sources: Vec<String>) -> Attempt<bool> {
        let name = self.cache_name(&key, &sources).await;
        self.with_store(async move |store| store.attach(schema, name?).await).await
    }

    async fn attach_scratch(&mut self, schema: String) -> Attempt<()> {
        self.with_store(async move |store| store.attach(schema, None).await.map(drop)).await
    }

    async fn detach(&mut self, schema: String) -> Attempt<()> {
        self.with_store(async move |store| store.detach(schema).await).await
    }

    async fn execute(&mut self, sql: String, params: Vec<Value>) -> Attempt<u64> {
        let params = params.into_iter().map(from_guest).collect();
        self.with_store(async move |store| store.execute(sql, params).await).await
    }

    async fn execute_many(&mut self, sql: String, packed: Vec<u8>) -> Attempt<()> {
        self.with_store(async move |store| store.execute_many(sql, &packed).await).await
    }

    async fn query(
        &mut self,
        sql: String,
        params: Vec<Value>,
        batch_rows: u32,
    ) -> Attempt<Resource<Rows>> {
        if let Err(error) = self.require_room_for_query() {
            return Ok(Err(error));
        }
        let params = params.into_iter().map(from_guest).collect();
        let started =
            self.with_store(async move |store| store.query(sql, params, batch_rows).await).await?;
        self.open_queries += usize::from(started.is_ok());
        self.hand_out(started)
    }

    fn on_crash(&mut self, sql: String, params: Vec<Value>) -> wasmtime::Result<()> {
        self.on_crash =
            (!sql.is_empty()).then(|| (sql, params.into_iter().map(from_guest).collect()));
        Ok(())
    }

    fn stamps(&mut self, paths: Vec<String>) -> wasmtime::Result<Vec<Option<u64>>> {
        wasmtime::ensure!(paths.len() <= MAX_PATHS, "`stamps` takes at most {MAX_PATHS} paths");
        let stamp = |path: &String| self.attempt("read", path, |access| access.stamp(path)).ok();
        Ok(paths.iter().map(|path| stamp(path).map(|stamp| stamp.number)).collect())
    }
}
