use super::{logging, startup};
use crate::config::{Config, Grants};
use crate::mcp::{self, http::Endpoint};
use crate::os::{cores, process::close_on_signals};
use crate::sandbox::Cache;
use anyhow::{Result, ensure};
use std::{io::IsTerminal, path::PathBuf, sync::Arc};
use tokio_util::task::TaskTracker;

#[derive(clap::Args)]
pub struct Serve {
    /// Directories to mount read-only
    #[arg(value_name = "DIR")]
    directories: Vec<PathBuf>,
    /// Load a plugin again when its file changes
    #[arg(long)]
    watch: bool,
    /// Narrow the mounts to the client's roots
    #[arg(long)]
    roots: bool,
    /// Serve Streamable HTTP at http://ADDR/mcp, not stdio; ENCLOS_TOKEN sets a bearer token
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
    /// A name by which HTTP clients may reach this server, besides localhost; repeatable
    #[arg(long, value_name = "NAME", requires = "http")]
    allow_host: Vec<String>,
    /// For a bundle's settings, which can give a list but cannot repeat --rw
    #[arg(long, value_name = "DIR", num_args = 0.., hide = true)]
    rw_each: Vec<PathBuf>,
    #[command(flatten)]
    grants: Grants,
}

impl Serve {
    pub fn run(mut self) -> Result<()> {
        self.grants.rw.append(&mut self.rw_each);
        let mut config = Config::load_for_serving(&self.directories, &self.grants)?;
        (config.watch, config.is_serving) = (self.watch, true);
        let asks_for_roots = self.roots || config.roots;
        ensure!(
            !asks_for_roots || self.http.is_none(),
            "--roots cannot go with --http: a remote client's folders are not this machine's\n  help: drop one of them"
        );
        let endpoint = self
            .http
            .as_deref()
            .map(|address| Endpoint::bind(address, &self.allow_host, &config.http))
            .transpose()?;

        // Replicas on one machine accept each other's questions through this folder.
        let cache = endpoint.as_ref().map(|_| Cache::open());
        let shared = cache.and_then(|cache| Some(cache.directory()?.join("questions")));

        // One client is served fastest by one thread, which never has to wake another.
        let threads = if endpoint.is_some() { cores::count() } else { 1 };

        startup::run(config, threads, async |host| {
            logging::stop_blocking();
            host.prepare_for_calls().await;
            let startup::Host { catalog, dispatcher, .. } = host;
            let loads_first = catalog.loads_quickly();
            if loads_first {
                catalog.load().await?;
            }
            // It ends only in failure.
            let background = async {
                if !loads_first {
                    catalog.load().await?;
                }
                if catalog.offer().await.tools.is_empty() {
                    tracing::warn!(
                        "no tool is offered: grant a directory or a database, or see why with `enclos check`"
                    );
                }
                let watching = async {
                    if self.watch {
                        catalog.watch().await
                    }
                };
                tokio::join!(catalog.warm_cache(), watching);
                std::future::pending().await
            };
            let closing = close_on_signals()?;
            let server = mcp::Server {
                catalog: catalog.clone(),
                dispatcher,
                states: Arc::new(mcp::States::new(shared)),
                asks_for_roots,
                closing,
                busy: TaskTracker::new(),
            };
            let serving = async {
                match endpoint {
                    Some(endpoint) => mcp::http::serve(server, endpoint).await,
                    None => {
                        if std::io::stdin().is_terminal() {
                            tracing::info!(
                                "waiting for an MCP client on stdin; `enclos client-config` prints how to set one up"
                            );
                        }
                        mcp::stdio::serve(server).await
                    }
                }
            };
            tokio::select! { biased; failed = background => failed, result = serving => result }
        })
    }
}
