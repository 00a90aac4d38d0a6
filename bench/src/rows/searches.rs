//! Searches through a whole tree, beside the shell's own tools.

use super::{FILE_SERVERS, finish_all, peak_memory, serve_all};
use crate::call::{Answer, Call};
use crate::fixtures::Tree;
use crate::race::{Runner, race};
use crate::report::{self, Target};
use crate::setup::{Server, Setup, output};
use anyhow::Result;
use std::time::Instant;

const FOLDERS: usize = 1000;

struct Search {
    tool: &'static str,
    call: fn(&Tree, Server) -> Call,
    shell_name: &'static str,
    shell: fn(&Tree) -> Vec<String>,
}

const BY_NAME: Search = Search {
    tool: "search_files",
    call: |tree, _| tree.search_files(),
    shell_name: "`find`",
    shell: Tree::find,
};
const BY_TEXT: Search = Search {
    tool: "search_text",
    call: Tree::search_text,
    shell_name: "`grep -r`",
    shell: Tree::grep,
};

pub fn by_name(setup: &Setup) -> Result<()> {
    let targets = [(BY_NAME.shell_name, 2.0), ("native", 1.0), ("reference", 1.0 / 20.0)];
    BY_NAME.beside_peers(setup, &FILE_SERVERS, &[30, 30, 5], &targets)
}

/// The reference server has no such tool.
pub fn by_text(setup: &Setup) -> Result<()> {
    let targets = [(BY_TEXT.shell_name, 2.0), ("native", 1.0 / 20.0)];
    BY_TEXT.beside_peers(setup, &[Server::Enclos, Server::Native], &[30, 3], &targets)
}

pub fn large(setup: &Setup) -> Result<()> {
    BY_NAME.beside_smaller_tree(setup)?;
    BY_TEXT.beside_smaller_tree(setup)
}

impl Search {
    fn beside_peers(
        &self,
        setup: &Setup,
        servers: &[Server],
        runs: &[usize],
        targets: &[Target],
    ) -> Result<()> {
        let tree = setup.fixtures.tree(FOLDERS)?;
        let mut clients = serve_all(setup, servers, &tree.root)?;
        let runs = servers.iter().zip(runs).filter(|(server, _)| setup.includes(**server));
        let mut runners = Vec::new();
        for ((server, client), (_, runs)) in clients.iter_mut().zip(runs) {
            let call = (self.call)(&tree, *server);
            runners
                .push(Runner::new(server.name(), setup.runs(*runs), move |_| client.call(&call)));
        }
        runners.push(self.in_shell(setup, &tree, 30)?);
        let work = format!("`{}`, 10,000 files in 1,000 folders (41 MB)", self.tool);
        report::row(&work, &race(runners)?, targets);
        finish_all(clients)
    }

    /// The peers would take minutes here.
    fn beside_smaller_tree(&self, setup: &Setup) -> Result<()> {
        const SMALLER: &str = "enclos, 10,000 files";
        /// Ten times the work, and a fifth more, since it no longer fits the processor's caches.
        const IN_PROPORTION: f64 = 12.0;
        const HARDLY_MORE: f64 = 1.25;

        let (large, small) = (setup.fixtures.tree(10 * FOLDERS)?, setup.fixtures.tree(FOLDERS)?);
        let (mut on_large, mut on_small) =
            (setup.serve(Server::Enclos, &large.root)?, setup.serve(Server::Enclos, &small.root)?);
        let [in_large, in_small] = [&large, &small].map(|tree| (self.call)(tree, Server::Enclos));
        let times = race(vec![
            Runner::new("enclos", setup.runs(5), |_| on_large.call(&in_large)),
            Runner::new(SMALLER, setup.runs(15), |_| on_small.call(&in_small)),
            self.in_shell(setup, &large, 5)?,
        ])?;
        let work = format!("`{}`, 100,000 files in 10,000 folders (410 MB)", self.tool);
        report::row(&work, &times, &[(SMALLER, IN_PROPORTION), (self.shell_name, 2.0)]);
        let peaks = [peak_memory("enclos", &on_large)?, peak_memory(SMALLER, &on_small)?];
        report::row("… its peak memory", &peaks, &[(SMALLER, HARDLY_MORE)]);
        Ok(())
    }

    /// Runs the command once first, which brings the tree into the page cache for everyone.
    fn in_shell(&self, setup: &Setup, tree: &Tree, runs: usize) -> Result<Runner<'static>> {
        let (line, call) = ((self.shell)(tree), (self.call)(tree, Server::Enclos));
        let mut command = setup.command(&line[0], &[]);
        command.args(&line[1..]);
        output(&mut command)?;
        Ok(Runner::new(self.shell_name, setup.runs(runs), move |_| {
            let started = Instant::now();
            let text = output(&mut command)?;
            let time = started.elapsed();
            call.check(&Answer { text, is_error: false }).map(|()| time)
        }))
    }
}
