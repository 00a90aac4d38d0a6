//! What a client of 2026-07-28 carries from one round of questions to the next. It is signed, good
//! for one request, and can be used once.

use super::ANSWER_TIMEOUT;
use crate::mcp::{error::Error, http::Token};
use crate::sandbox::{self, Answers};
use parking_lot::Mutex;
use rmcp::model::{RequestStateCodec, RequestStateError, SealOptions};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use std::{fs, mem};

const KEY_FILE: &str = "key";

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    nonce: [u64; 2],
    pub round: u32,
    /// The keys of the host's own questions in this round.
    pub confirmations: Vec<String>,
    pub answers: Answers,
    pub roots: Option<Vec<PathBuf>>,
}

pub struct States {
    /// Where the servers of one machine keep their key, and mark the states that they have taken.
    shared: Option<PathBuf>,
    lifetime: Duration,
    /// For a client with no token.
    key: OnceLock<Option<[u8; 32]>>,
    spent: Mutex<Spent>,
}

/// Two generations, so that a nonce is kept for at least as long as its state lives.
struct Spent {
    since: Instant,
    recent: HashSet<[u64; 2]>,
    older: HashSet<[u64; 2]>,
}

impl States {
    pub fn new(shared: Option<PathBuf>) -> Self {
        let spent = Spent { since: Instant::now(), recent: HashSet::new(), older: HashSet::new() };
        Self { shared, lifetime: ANSWER_TIMEOUT, key: OnceLock::new(), spent: spent.into() }
    }

    pub(super) fn seal(
        &self,
        state: State,
        subject: &[u8],
        token: Option<&Token>,
    ) -> Result<String, Error> {
        let random = || getrandom::u64().map_err(|_| in_host());
        let state = State { nonce: [random()?, random()?], ..state };
        let options = SealOptions::new().associated_data(subject).ttl(self.lifetime);
        self.codec(token)?.seal_json_with(&state, &options).map_err(|_| in_host())
    }

    /// `None` if it has expired.
    pub(super) fn redeem(
        &self,
        sealed: &str,
        subject: &[u8],
        token: Option<&Token>,
    ) -> Result<Option<State>, Error> {
        match self.codec(token)?.open_json_with::<State>(sealed, subject) {
            Ok(state) if self.spend(state.nonce) => Ok(Some(state)),
            Ok(_) => Err(Error::invalid_params(
                "This requestState has been used. Make the request again without it.",
            )),
            Err(RequestStateError::Expired) => Ok(None),
            Err(_) => Err(Error::invalid_params(
                "This requestState was not given to this client for this request. \
                 Make the request again without it.",
            )),
        }
    }

    /// Replicas on any machine know the client's token, so it serves as their common key. Its holder
    /// gains nothing by signing: they could as well ask, and answer yes.
    fn codec(&self, token: Option<&Token>) -> Result<RequestStateCodec, Error> {
        let own = || {
            let mut fresh = [0; 32];
            getrandom::fill(&mut fresh).ok()?;
            let shared = self.shared.as_deref().and_then(|folder| shared_key(folder, fresh).ok());
            Some(shared.unwrap_or(fresh))
        };
        let key = token.map(|token| token.digest).or_else(|| *self.key.get_or_init(own));
        key.map(RequestStateCodec::new_unchecked).ok_or_else(in_host)
    }

    /// False if it was spent already.
    fn spend(&self, nonce: [u64; 2]) -> bool {
        let mut spent = self.spent.lock();
        if spent.since.elapsed() > self.lifetime {
            (spent.since, spent.older) = (Instant::now(), mem::take(&mut spent.recent));
            self.shared.iter().for_each(|folder| drop(remove_old_marks(folder, self.lifetime)));
        }
        let is_marked = |folder: &PathBuf| {
            let mark = folder.join(format!("{:016x}{:016x}", nonce[0], nonce[1]));
            let marked = fs::create_dir_all(folder).is_ok().then(|| fs::File::create_new(mark));
            matches!(marked, Some(Err(error)) if error.kind() == io::ErrorKind::AlreadyExists)
        };
        !spent.older.contains(&nonce)
            && spent.recent.insert(nonce)
            && !self.shared.as_ref().is_some_and(is_marked)
    }
}

/// The first server to need a key gives its own.
fn shared_key(folder: &Path, fresh: [u8; 32]) -> io::Result<[u8; 32]> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&fresh)?;
    let _ = file.persist_noclobber(folder.join(KEY_FILE));
    fs::read(folder.join(KEY_FILE))?.try_into().map_err(|_| io::ErrorKind::InvalidData.into())
}

fn remove_old_marks(folder: &Path, lifetime: Duration) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten().filter(|entry| entry.file_name() != KEY_FILE) {
        if entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > lifetime) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

fn in_host() -> Error {
    tracing::error!("cannot seal the state of a question");
    Error::Call(sandbox::Error::in_host())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sealed(states: &States) -> String {
        states.seal(State { round: 3, ..State::default() }, b"subject", None).ok().unwrap()
    }

    #[test]
    fn a_state_opens_once_for_its_own_subject() {
        let states = States::new(None);
        let state = sealed(&states);
        assert!(states.redeem(&state, b"other", None).is_err());
        assert!(States::new(None).redeem(&state, b"subject", None).is_err());
        assert!(matches!(
            states.redeem(&state, b"subject", None),
            Ok(Some(State { round: 3, .. }))
        ));
        assert!(states.redeem(&state, b"subject", None).is_err());
    }

    #[test]
    fn a_state_expires_and_its_mark_is_then_removed() {
        let folder = tempfile::tempdir().unwrap();
        let lifetime = Duration::from_millis(20);
        let states = States { lifetime, ..States::new(Some(folder.path().into())) };
        let state = sealed(&states);
        assert!(states.spend([1, 1]));
        std::thread::sleep(3 * lifetime);
        assert!(matches!(states.redeem(&state, b"subject", None), Ok(None)));
        assert!(states.spend([2, 2]));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), ["key", "one mark"].len());
    }
}
