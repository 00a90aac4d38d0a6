//! Tells clients of reloaded plugins and changed resources. Each era has its own way.

use super::error::Error;
use super::handler::Handler;
use super::relay::{Context, is_stateless};
use crate::dispatch::Caller;
use parking_lot::Mutex;
use rmcp::model::{ResourceUpdatedNotificationParam, SubscriptionFilter};
use rmcp::{Peer, RoleServer, service::SubscriptionContext};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::{sync::Arc, time::Duration};
use tokio_util::sync::{CancellationToken, DropGuard};

/// No instance outlives a call, so the way to see a change is to read the resource again.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const MAX_SUBSCRIPTIONS: usize = 64;

/// Those of one client of the `initialize` era.
pub struct Subscriptions {
    ended: CancellationToken,
    by_uri: Mutex<HashMap<String, DropGuard>>,
}

impl Subscriptions {
    pub fn new(ended: CancellationToken) -> Self {
        Self { ended, by_uri: Mutex::default() }
    }

    pub fn remove(&self, uri: &str) {
        self.by_uri.lock().remove(uri);
    }

    pub fn bounded(mut filter: SubscriptionFilter) -> SubscriptionFilter {
        if let Some(uris) = &mut filter.resource_subscriptions {
            uris.truncate(MAX_SUBSCRIPTIONS);
        }
        filter
    }
}

struct Watcher {
    server: super::Server,
    uri: String,
    /// Set if the client's roots bind; the peer, if it can be asked for them.
    roots: Option<(Arc<super::roots::Roots>, Option<Peer<RoleServer>>)>,
    digest: Option<u64>,
}

impl Watcher {
    async fn start(handler: &Handler, uri: &str, context: &Context) -> Self {
        let peer = (!is_stateless(context)).then(|| context.peer.clone());
        let roots = handler.is_bound_by_roots(context).then(|| (handler.roots.clone(), peer));
        let mut watcher =
            Self { server: handler.server.clone(), uri: uri.into(), roots, digest: None };
        watcher.digest = watcher.read().await;
        watcher
    }

    /// `None` while it cannot be read.
    async fn read(&self) -> Option<u64> {
        let roots = match &self.roots {
            Some((roots, Some(peer))) => Some(roots.ask(peer).await.ok()?),
            Some((roots, None)) => Some(roots.last().await),
            None => None,
        };
        let caller = Caller { roots, is_polling: true, ..Caller::default() };
        let contents = self
            .server
            .dispatcher
            .read_resource(&*self.server.catalog.offer().await, &self.uri, caller)
            .await
            .ok()?;
        let mut hasher = DefaultHasher::new();
        contents.hash(&mut hasher);
        Some(hasher.finish())
    }

    async fn next_change(&mut self) {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let digest = self.read().await;
            if std::mem::replace(&mut self.digest, digest) != digest {
                return;
            }
        }
    }
}

impl Handler {
    pub async fn subscribe_by_request(&self, uri: &str, context: &Context) -> Result<(), Error> {
        if self.offer(context).await?.resource(uri).is_none() {
            return Err(Error::Unknown("No such resource.".into()));
        }
        let ended = self.subscriptions.ended.child_token();
        {
            let mut by_uri = self.subscriptions.by_uri.lock();
            if by_uri.len() >= MAX_SUBSCRIPTIONS && !by_uri.contains_key(uri) {
                return Err(Error::refused(format!(
                    "A client may subscribe to {MAX_SUBSCRIPTIONS} resources."
                )));
            }
            by_uri.insert(uri.into(), ended.clone().drop_guard());
        }
        let (mut watcher, peer) = (Watcher::start(self, uri, context).await, context.peer.clone());
        tokio::spawn(ended.run_until_cancelled_owned(async move {
            loop {
                watcher.next_change().await;
                let _ = peer
                    .notify_resource_updated(ResourceUpdatedNotificationParam::new(&watcher.uri))
                    .await;
            }
        }));
        Ok(())
    }

    pub fn announce_reloads(&self, peer: Peer<RoleServer>) {
        let catalog = self.server.catalog.clone();
        if catalog.config.watch {
            tokio::spawn(self.subscriptions.ended.clone().run_until_cancelled_owned(async move {
                let mut reloads = catalog.reloads().await;
                while reloads.changed().await.is_ok() {
                    let _ = peer.notify_tool_list_changed().await;
                    let _ = peer.notify_prompt_list_changed().await;
                    let _ = peer.notify_resource_list_changed().await;
                }
            }));
        }
    }

    /// Serves a `subscriptions/listen` until the client or the server ends it. The sink drops what
    /// the client did not ask for.
    pub async fn serve_listener(&self, subscription: &SubscriptionContext) {
        let sink = subscription.sink();
        let lists = async {
            let mut reloads = self.server.catalog.reloads().await;
            while reloads.changed().await.is_ok() {
                let _ = sink.notify_tool_list_changed().await;
                let _ = sink.notify_prompt_list_changed().await;
                let _ = sink.notify_resource_list_changed().await;
            }
        };
        let uris = subscription.accepted().resource_subscriptions.iter().flatten();
        let resources = futures::future::join_all(uris.map(|uri| async move {
            let mut watcher = Watcher::start(self, uri, subscription.request_context()).await;
            loop {
                watcher.next_change().await;
                let _ = sink.notify_resource_updated(uri).await;
            }
        }));
        tokio::select! {
            _ = futures::future::join(lists, resources) => {}
            () = subscription.cancelled() => {}
            () = self.server.closing.cancelled() => {}
        }
    }
}
