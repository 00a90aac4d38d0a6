//! The client's roots, which only ever narrow the mounts. When in doubt a call sees nothing.

use super::error::{Error, typed};
use super::handler::Handler;
use super::relay::{Context, is_stateless};
use crate::catalog::Item;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use rmcp::model::{
    InputRequest, InputRequiredResult, InputResponses, ListRootsRequest, ListRootsResult,
};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::{path::PathBuf, sync::Arc, time::Duration};
use url::Url;

const QUESTION: &str = "roots";
const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ROOTS: usize = 256;

type Paths = Arc<[PathBuf]>;

#[derive(Default)]
pub struct Roots {
    changes: AtomicU64,
    /// The last answer, and the count of changes when it was asked for.
    known: tokio::sync::Mutex<Option<(u64, Paths)>>,
}

impl Roots {
    /// The transport calls this as it reads the notification, so that no later request can overtake it.
    pub fn changed(&self) {
        self.changes.fetch_add(1, SeqCst);
    }

    /// The roots as they are now, from a client of the `initialize` era.
    pub async fn ask(&self, peer: &rmcp::Peer<rmcp::RoleServer>) -> Result<Paths, Error> {
        let mut known = self.known.lock().await;
        let changes = self.changes.load(SeqCst);
        // A client that does not announce changes has to be asked each time.
        let announces = peer.peer_info().is_some_and(|info| {
            info.capabilities.roots.as_ref().is_some_and(|roots| roots.list_changed == Some(true))
        });
        if let Some((_, paths)) = known.as_ref().filter(|(as_of, _)| announces && *as_of == changes)
        {
            return Ok(paths.clone());
        }
        let answer = tokio::time::timeout(TIMEOUT, peer.list_roots()).await;
        let answer = answer
            .map_err(|_| "no answer came".to_owned())
            .and_then(|answer| answer.map_err(|error| error.to_string()));
        let answer = answer.map_err(|cause| {
            Error::refused(format!(
                "No file can be reached, as the client did not give its roots: {cause}"
            ))
        })?;
        Ok(known.insert((changes, paths(&answer))).1.clone())
    }

    /// Under 2026-07-28, the roots that came with the latest request that brought any.
    pub async fn last(&self) -> Paths {
        self.known.lock().await.as_ref().map_or_else(|| Arc::from([]), |(_, paths)| paths.clone())
    }
}

impl Handler {
    /// `None` leaves the mounts whole.
    pub async fn roots_for(
        &self,
        item: Option<&Item>,
        context: &Context,
        responses: &mut InputResponses,
    ) -> Result<Option<Paths>, Error> {
        if !item.is_some_and(Item::uses_files) || !self.is_bound_by_roots(context) {
            return Ok(None);
        }
        if !is_stateless(context) {
            return context
                .ct
                .run_until_cancelled(self.roots.ask(&context.peer))
                .await
                .ok_or_else(Error::cancelled)?
                .map(Some);
        }
        let Some(answer) = responses.remove(QUESTION) else {
            let question =
                [(QUESTION.into(), InputRequest::ListRoots(ListRootsRequest::default()))];
            return Err(Error::InputRequired(Box::new(InputRequiredResult::from_input_requests(
                question.into(),
            ))));
        };
        let paths = paths(
            &typed(answer)
                .map_err(|_| Error::refused("The client's answer is not a list of roots."))?,
        );
        *self.roots.known.lock().await = Some((0, paths.clone()));
        Ok(Some(paths))
    }

    /// For listing and completing, which 2026-07-28 does not let answer with a question.
    pub async fn roots_without_asking_back(
        &self,
        item: &Item,
        context: &Context,
    ) -> Result<Option<Paths>, Error> {
        match self.roots_for(Some(item), context, &mut InputResponses::new()).await {
            Err(Error::InputRequired(_)) => Ok(Some(self.roots.last().await)),
            other => other,
        }
    }

    pub fn is_bound_by_roots(&self, context: &Context) -> bool {
        self.server.asks_for_roots
            && context.client_capabilities().is_some_and(|client| client.roots.is_some())
    }
}

/// Whatever is not a local path that exists is left out.
pub fn paths(answer: &ListRootsResult) -> Paths {
    let resolve = |uri: &str| {
        // Some clients give a bare path. Some do not encode, and then a `%` in a name is just that.
        let spellings = [file_path(uri), file_path(&uri.replace('%', "%25")), Some(uri.into())];
        let mut paths = spellings.into_iter().flatten().filter(|path| path.is_absolute());
        paths.find_map(|path| path.canonicalize().ok())
    };
    answer.roots.iter().take(MAX_ROOTS).filter_map(|root| resolve(&root.uri)).collect()
}

fn file_path(uri: &str) -> Option<PathBuf> {
    // A URL's parser would drop these or cut the path at them, and so name another folder.
    const IN_NAMES: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'?').add(b'\\');
    let uri = &uri.replace(std::path::MAIN_SEPARATOR, "/");
    let url = Url::parse(&utf8_percent_encode(uri, IN_NAMES).to_string()).ok()?;
    // It also reads a missing path as `/`.
    let has_path = url.path() != "/" || uri.ends_with(":///");
    (url.scheme() == "file" && has_path).then(|| url.to_file_path().ok())?
}

#[cfg(test)]
mod tests {
    use super::file_path;

    #[test]
    fn a_uri_never_names_a_wider_folder_than_it_says() {
        let drive = if cfg!(windows) { "C:/" } else { "" };
        for rest in ["a/#b/c?d ", ""] {
            let expected = std::path::Path::new("/").join(format!("{drive}{rest}"));
            assert_eq!(file_path(&format!("file:///{drive}{rest}")), Some(expected));
        }
        for uri in ["file:", "file://", "file://localhost", "http://localhost/a"] {
            assert_eq!(file_path(uri), None, "{uri}");
        }
    }
}
