//! The `documents` plugin. `fixtures/make.py` writes the fixtures.

mod formats;
mod index;
mod listing;
mod navigation;
mod office;
mod paging;
mod pdf;
mod pictures;
mod search;
mod unreadable;

use crate::support::*;

fn fixture(name: &str) -> String {
    format!("{ROOT}/tests/documents/fixtures/{name}")
}

/// A folder with copies of some fixtures.
fn folder(names: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    for name in names {
        scratch.copy(&fixture(name), name);
    }
    scratch
}

fn read(server: &mut Server, path: &str) -> Reply {
    server.call("read_document", json!({ "path": path }))
}

fn search(server: &mut Server, query: &str) -> String {
    server.call("search_documents", json!({ "query": query })).ok()
}

/// The text of a document with this name and these bytes.
fn read_bytes(name: &str, bytes: impl AsRef<[u8]>) -> Reply {
    let scratch = Scratch::new();
    scratch.write(name, bytes);
    read(&mut Server::start(&[&scratch.root]), name)
}

/// Calls `tool` until no cursor comes back, and gives each reply without its notice.
fn every_part(server: &mut Server, tool: &str, mut arguments: Value) -> Vec<String> {
    let mut parts = Vec::new();
    loop {
        let reply = server.call(tool, arguments.clone()).ok();
        let Some((rest, cursor)) = reply.rsplit_once("] To go on, repeat the call with cursor: ")
        else {
            parts.push(reply);
            return parts;
        };
        parts.push(rest.rsplit_once("\n\n[").unwrap().0.into());
        assert_ne!(arguments["cursor"], cursor, "the cursor does not advance");
        arguments["cursor"] = cursor.into();
    }
}
