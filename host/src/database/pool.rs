//! Connections to a database server, lent to one statement at a time.

use super::Error;
use super::error::{OpenError, engine_deadline, until};
use async_trait::async_trait;
use parking_lot::Mutex;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use tokio::runtime::Handle;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;

/// A burst of calls must not keep a crowd of the server's connections.
const MAX_IDLE_CONNECTIONS: usize = 8;

/// All but one idle connection close after this, since other programs may share their limit.
const SPARE_TIMEOUT: Duration = Duration::from_secs(2);

/// After this long, a change to the account or its password takes effect.
const MAX_CONNECTION_AGE: Duration = Duration::from_secs(300);

/// How long an idle connection has to prove that it is alive, and a used one to clean up.
pub const RESPONSE_TIMEOUT: Duration = Duration::from_secs(2);

/// For logging in at one address, unless the URL sets another.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);

/// How often a server that had no connection to spare is asked again.
const RETRY_INTERVAL: Duration = Duration::from_millis(200);

#[async_trait]
pub(super) trait Server: Send + Sync + 'static {
    type Connection: Send;

    /// Logs in, and refuses an account that can do more than read.
    async fn connect(&self, deadline: Instant) -> Result<Self::Connection, OpenError>;

    /// Makes the connection read-only for a call that ends at `deadline`.
    async fn begin(
        &self,
        connection: &mut Self::Connection,
        deadline: Instant,
    ) -> Result<(), Error>;

    /// Stops what still runs, and undoes what the call left. Gives the connection if it is reusable.
    async fn end(&self, connection: Self::Connection) -> Option<Self::Connection>;
}

pub(super) struct Pool<S: Server> {
    pub server: S,
    /// The most recently used is last.
    idle: Mutex<Vec<Pooled<S>>>,
    permits: Arc<Semaphore>,
    /// The calls that wait for a connection, in order. Only the first keeps asking the server.
    queue: tokio::sync::Mutex<()>,
    returned: Notify,
    closing_spares: AtomicBool,
    /// The leases that have not been cleaned up yet.
    leases: TaskTracker,
}

struct Pooled<S: Server> {
    connection: S::Connection,
    opened: Instant,
    used: Instant,
    _permit: OwnedSemaphorePermit,
}

impl<S: Server> Pool<S> {
    pub fn new(server: S, max_connections: Option<u16>) -> Arc<Self> {
        Arc::new(Self {
            server,
            idle: Mutex::default(),
            permits: Arc::new(Semaphore::new(max_connections.unwrap_or(u16::MAX).into())),
            queue: tokio::sync::Mutex::default(),
            returned: Notify::new(),
            closing_spares: AtomicBool::new(false),
            leases: TaskTracker::new(),
        })
    }

    /// Opens the first connection.
    pub async fn verify(&self, deadline: Instant) -> Result<(), OpenError> {
        let pooled = self.connect(deadline).await?;
        self.idle.lock().push(pooled);
        Ok(())
    }

    pub async fn close(&self) {
        self.leases.close();
        let _ = timeout(RESPONSE_TIMEOUT, self.leases.wait()).await;
    }

    /// Waits while the account or the server has all the connections that it may have.
    pub async fn lease(self: &Arc<Self>, deadline: Instant) -> Result<Lease<S>, Error> {
        let cause = match self.try_lease(deadline).await {
            Err(OpenError::Full(cause)) => cause,
            outcome => return Ok(outcome?),
        };
        let waiting = async {
            let _first = self.queue.lock().await;
            loop {
                if self.idle.lock().is_empty() {
                    let _ = timeout(RETRY_INTERVAL, self.returned.notified()).await;
                }
                match self.try_lease(deadline).await {
                    Err(OpenError::Full(_)) => {}
                    outcome => return outcome,
                }
            }
        };
        let limit = engine_deadline(deadline);
        match tokio::time::timeout_at(limit.into(), waiting).await {
            Ok(Ok(lease)) => Ok(lease),
            // An attempt that the deadline cut short would blame the server for not answering.
            Ok(Err(error)) if Instant::now() < limit => Err(error.into()),
            _ => Err(OpenError::Full(format!("no connection came free in time: {cause}")).into()),
        }
    }

    async fn try_lease(self: &Arc<Self>, deadline: Instant) -> Result<Lease<S>, OpenError> {
        let lease = |pooled| Lease {
            pool: self.clone(),
            pooled: Some(pooled),
            runtime: Handle::current(),
            token: self.leases.token(),
            deadline,
        };
        if let Some(mut pooled) = self.take_idle() {
            let limit = engine_deadline(deadline).min(Instant::now() + RESPONSE_TIMEOUT);
            if until(limit, self.server.begin(&mut pooled.connection, deadline)).await.is_ok() {
                return Ok(lease(pooled));
            }
            // The server has restarted or moved, so the others are dead too.
            self.idle.lock().clear();
        }
        let mut pooled = self.connect(engine_deadline(deadline)).await?;
        let begun = until(deadline, self.server.begin(&mut pooled.connection, deadline)).await;
        begun.map_err(|error| OpenError::Temporary(error.to_string()))?;
        Ok(lease(pooled))
    }

    async fn connect(&self, deadline: Instant) -> Result<Pooled<S>, OpenError> {
        let full = |_| OpenError::Full("the URL's `connection_limit` is reached".into());
        let _permit = self.permits.clone().try_acquire_owned().map_err(full)?;
        let connection = self.server.connect(deadline).await?;
        Ok(Pooled { connection, opened: Instant::now(), used: Instant::now(), _permit })
    }

    fn take_idle(&self) -> Option<Pooled<S>> {
        let mut idle = self.idle.lock();
        idle.retain(|pooled| pooled.opened.elapsed() < MAX_CONNECTION_AGE);
        idle.pop()
    }

    async fn take_back(&self, pooled: Pooled<S>, token: TaskTrackerToken) {
        let ended = timeout(RESPONSE_TIMEOUT, self.server.end(pooled.connection)).await;
        drop(token);
        let Ok(Some(connection)) = ended else { return };
        {
            let mut idle = self.idle.lock();
            if idle.len() < MAX_IDLE_CONNECTIONS {
                idle.push(Pooled { connection, used: Instant::now(), ..pooled });
            }
        }
        self.returned.notify_one();
        if !self.closing_spares.swap(true, Relaxed) {
            while self.close_spares() {
                tokio::time::sleep(SPARE_TIMEOUT).await;
            }
        }
    }

    /// Whether there are spares left, to come back for.
    fn close_spares(&self) -> bool {
        let mut idle = self.idle.lock();
        while idle.len() > 1 && idle[0].used.elapsed() >= SPARE_TIMEOUT {
            idle.remove(0);
        }
        self.closing_spares.store(idle.len() > 1, Relaxed);
        idle.len() > 1
    }
}

/// A connection on loan. Once this is dropped, it is cleaned up in the background.
pub(super) struct Lease<S: Server> {
    pool: Arc<Pool<S>>,
    /// Taken only on drop.
    pooled: Option<Pooled<S>>,
    runtime: Handle,
    token: TaskTrackerToken,
    pub deadline: Instant,
}

impl<S: Server> Deref for Lease<S> {
    type Target = S::Connection;

    fn deref(&self) -> &Self::Target {
        &self.pooled.as_ref().expect("a lease has its connection until it is dropped").connection
    }
}

impl<S: Server> DerefMut for Lease<S> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        let pooled = self.pooled.as_mut();
        &mut pooled.expect("a lease has its connection until it is dropped").connection
    }
}

impl<S: Server> Drop for Lease<S> {
    fn drop(&mut self) {
        if let Some(pooled) = self.pooled.take() {
            let (pool, token) = (self.pool.clone(), self.token.clone());
            self.runtime.spawn(async move { pool.take_back(pooled, token).await });
        }
    }
}
