//! What is measured, and the targets.

mod builds;
mod calls;
mod changes;
mod exports;
mod index;
mod paging;
mod pdf;
mod scripts;
mod searches;
mod servers;
mod starts;
mod tables;

use crate::client::Client;
use crate::process;
use crate::report::{Figure, Unit};
use crate::setup::{Server, Setup};
use anyhow::{Context, Result};

pub struct Row {
    pub name: &'static str,
    pub summary: &'static str,
    pub measure: fn(&Setup) -> Result<()>,
}

/// Database servers in the background would disturb the other rows, and `builds` needs `--beside`.
pub const ONLY_IF_NAMED: [&str; 2] = ["servers", "builds"];

pub static ALL: &[Row] = &[
    Row { name: "start", summary: "spawn to first result, warm cache", measure: starts::warm },
    Row { name: "read", summary: "read_text_file of 4 KB", measure: calls::read },
    Row { name: "sql", summary: "one row by key, also after a pause", measure: calls::sql },
    Row { name: "search-files", summary: "10,000 files, by name", measure: searches::by_name },
    Row { name: "search-text", summary: "10,000 files, by text", measure: searches::by_text },
    Row { name: "memory", summary: "peak after 3,000 reads", measure: calls::memory },
    Row { name: "plain", summary: "a plain component reads 4 KB", measure: calls::plain },
    Row { name: "in-flight", summary: "calls a second, 64 at a time", measure: calls::in_flight },
    Row {
        name: "replace",
        summary: "4 KB, with and without the history",
        measure: changes::replace,
    },
    Row { name: "remove", summary: "1 GB into the history, and back", measure: changes::remove },
    Row { name: "pdf", summary: "whole PDFs, and one page of a long one", measure: pdf::read },
    Row { name: "script", summary: "`1+1`, 1,000 reads or rows, memory", measure: scripts::all },
    Row { name: "cold", summary: "first answers, empty cache", measure: starts::cold },
    Row { name: "plugins", summary: "start-up with 50 plugins", measure: starts::many_plugins },
    Row { name: "large", summary: "the searches on 100,000 files", measure: searches::large },
    Row { name: "sources", summary: "the searches on real code", measure: searches::in_sources },
    Row { name: "paging", summary: "a folder of 100,000 names", measure: paging::list },
    Row { name: "csv", summary: "a group-by on 1,000,000 rows", measure: tables::group_by },
    Row { name: "large-csv", summary: "the same on 10,000,000", measure: tables::large },
    Row { name: "index", summary: "1,000 and 10,000 documents searched", measure: index::search },
    Row {
        name: "servers",
        summary: "`sql` and an export on PostgreSQL and MariaDB; only if named",
        measure: servers::on_each,
    },
    Row {
        name: "builds",
        summary: "the commonest work, beside another build; only if named",
        measure: builds::compare,
    },
];

const FILE_SERVERS: [Server; 3] = [Server::Enclos, Server::Native, Server::Reference];

/// Starts those of the servers that are not left out.
fn serve_all(setup: &Setup, servers: &[Server], path: &str) -> Result<Vec<(Server, Client)>> {
    let included = servers.iter().filter(|server| setup.includes(**server));
    included.map(|&server| Ok((server, setup.serve(server, path)?))).collect()
}

fn finish_all(clients: Vec<(Server, Client)>) -> Result<()> {
    clients.into_iter().try_for_each(|(server, client)| client.finish().context(server.name()))
}

fn peak_memory(name: &str, client: &Client) -> Result<Figure> {
    Ok(Figure::new(name, Unit::Mebibytes, vec![process::peak_memory(client.pid())?]))
}
