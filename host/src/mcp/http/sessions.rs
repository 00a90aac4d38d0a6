//! The sessions of clients that send `initialize`: whose they are, and which may make way.

use super::Token;
use parking_lot::Mutex;
use rmcp::model::ProtocolVersion;
use rmcp::transport::streamable_http_server::session::{
    SessionManager, local::LocalSessionManager,
};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

const MAX_SESSIONS: usize = 1024;
/// Many clients never recover from the end of their session, so it outlasts a night.
const MAX_IDLE: Duration = Duration::from_secs(24 * 60 * 60);
/// When there is no place for a new session, one that has been idle this long is ended.
const MIN_IDLE_TO_EVICT: Duration = Duration::from_secs(5 * 60);

/// A request holds its session until its reply has ended.
pub struct Session {
    pub version: ProtocolVersion,
    owner: Option<Token>,
    last_used: Mutex<Instant>,
}

pub struct Sessions {
    pub manager: Arc<LocalSessionManager>,
    by_id: Mutex<HashMap<Arc<str>, Arc<Session>>>,
}

impl Sessions {
    pub fn new() -> Self {
        let mut manager = LocalSessionManager::default();
        manager.session_config.keep_alive = Some(MAX_IDLE);
        Self { manager: Arc::new(manager), by_id: Mutex::default() }
    }

    pub fn insert(&self, id: &str, version: ProtocolVersion, owner: Option<Token>) -> Arc<Session> {
        let session = Arc::new(Session { version, owner, last_used: Instant::now().into() });
        self.by_id.lock().insert(id.into(), session.clone());
        session
    }

    /// Another token's session is as unknown as one that never was.
    pub fn find(&self, id: &str, token: Option<&Token>) -> Option<Arc<Session>> {
        let session = self.by_id.lock().get(id)?.clone();
        (session.owner.as_ref() == token).then(|| {
            *session.last_used.lock() = Instant::now();
            session
        })
    }

    /// False if every place is taken by a session in use.
    pub async fn make_space(&self, now: Instant) -> bool {
        if self.by_id.lock().len() < MAX_SESSIONS {
            return true;
        }
        let evicted = {
            let live = self.manager.sessions.read().await;
            let mut by_id = self.by_id.lock();
            by_id.retain(|id, _| live.contains_key(id));
            if by_id.len() < MAX_SESSIONS {
                return true;
            }
            let idle = by_id.iter().filter(|(_, session)| Arc::strong_count(session) == 1);
            let oldest = idle.map(|(id, session)| (*session.last_used.lock(), id.clone())).min();
            let oldest = oldest.filter(|(used, _)| now.duration_since(*used) >= MIN_IDLE_TO_EVICT);
            let Some((_, id)) = oldest else { return false };
            by_id.remove(&id);
            id
        };
        self.manager.close_session(&evicted).await.is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn only_the_longest_idle_session_makes_way_and_only_when_all_places_are_taken() {
        let sessions = Sessions::new();
        let later = Instant::now() + Duration::from_secs(6 * 60);
        assert!(sessions.manager.session_config.keep_alive > Some(later - Instant::now()));
        let (mut opened, mut streaming) = (Vec::new(), None);
        for _ in 0..MAX_SESSIONS {
            assert!(sessions.make_space(later).await);
            let (id, transport) = sessions.manager.create_session().await.unwrap();
            sessions.insert(&id, ProtocolVersion::V_2025_11_25, None);
            streaming = streaming.or_else(|| sessions.find(&id, None));
            opened.push((id, transport));
        }
        assert!(!sessions.make_space(Instant::now()).await);
        assert!(sessions.make_space(later).await);

        let is_gone = |index: &usize| sessions.find(&opened[*index].0, None).is_none();
        assert_eq!(Vec::from_iter((0..MAX_SESSIONS).filter(is_gone)), [1]);
        assert!(!sessions.manager.has_session(&opened[1].0).await.unwrap());
    }
}
