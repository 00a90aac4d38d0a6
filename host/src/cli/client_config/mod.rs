//! Prints what a client needs to start this server with these grants, or to reach it over HTTP.

mod arguments;
mod executable;
mod formats;

use super::startup;
use crate::catalog::Plugin;
use crate::config::{Config, Grants};
use crate::database::Database;
use crate::mcp::{self, http::TOKEN_VARIABLE};
use crate::os::process::command_line;
use crate::sandbox::{Cache, Sandbox};
use anyhow::{Context, Result, ensure};
use formats::{Client, Launch, Setup, Transport};
use std::{net::IpAddr, path::PathBuf, sync::Arc, time::Duration};
use url::{Host, Url};

/// A call's time limit starts only once it has a slot, and its plugin is compiled.
const TIME_BEFORE_A_CALL: Duration = Duration::from_secs(50);
/// Without these, a server that a client starts would miss the cache and the history of this shell.
const FOLDER_VARIABLES: [&str; 2] = ["XDG_CACHE_HOME", "XDG_STATE_HOME"];

#[derive(clap::Args)]
pub struct ClientConfig {
    /// The client to set up
    #[arg(ignore_case = true)]
    client: Client,
    /// Directories to mount read-only
    #[arg(value_name = "DIR")]
    directories: Vec<PathBuf>,
    /// Narrow the mounts to the client's roots
    #[arg(long, conflicts_with = "http")]
    roots: bool,
    /// Reach a server that runs by itself, at this address or URL
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
    /// The variable that holds the client's bearer token [default: ENCLOS_TOKEN, if one is needed]
    #[arg(long, value_name = "VARIABLE", requires = "http")]
    token_env: Option<String>,
    #[command(flatten)]
    grants: Grants,
}

impl ClientConfig {
    pub fn run(self) -> Result<()> {
        // A mistake is far easier to see here than in a client's log.
        let config = Config::load(&self.directories, &self.grants)?;
        for spec in &config.databases {
            // This looks at its files, and connects to nothing.
            Database::new(spec.clone(), false)
                .with_context(|| format!("database \"{}\"", spec.name))?;
        }
        let mut launch = self.launch(&config)?;
        let mut how_to_serve = None;
        let transport = match &self.http {
            None => Transport::Stdio(launch),
            Some(address) => {
                if !address.contains("://") {
                    launch.arguments.extend(["--http".into(), address.clone()]);
                    if let Some((url, false)) = endpoint(address)
                        && let Some(name) = url.domain().filter(|name| *name != "localhost")
                    {
                        launch.arguments.extend(["--allow-host".into(), name.into()]);
                    }
                    how_to_serve = Some(command_line(launch.words())?);
                }
                self.remote(address, &config)?
            }
        };
        let timeouts = config.plugins.iter().map(|plugin| plugin.limits.timeout);
        let call_timeout = timeouts.fold(config.limits.timeout, Duration::max);
        let time_to_answer = if config.confirm { mcp::ANSWER_TIMEOUT } else { Duration::ZERO };
        let client_timeout = (call_timeout + TIME_BEFORE_A_CALL + time_to_answer).as_secs();
        let setup = Setup { transport, call_timeout, client_timeout };
        let snippet = self.client.snippet(&setup)?;

        if (self.http.is_none() || how_to_serve.is_some())
            && let Err(error) = fill_cache(&config)
        {
            eprintln!("warning: {error:#}");
        }
        // On stderr, so that stdout can go straight to a file.
        for note in self.client.notes(&setup) {
            eprintln!("{note}");
        }
        if let Some(command) = how_to_serve {
            eprintln!("Start the server with: {command}");
        }
        super::print(&snippet);
        Ok(())
    }

    fn launch(&self, config: &Config) -> Result<Launch> {
        let mut arguments = arguments::to_serve(&self.directories, &self.grants)?;
        arguments.extend(self.roots.then(|| "--roots".into()));
        let value = |name: &str| Some((name.into(), std::env::var(name).ok()?));
        Ok(Launch {
            command: arguments::path(&executable::lasting()?)?,
            arguments,
            variables: config.variables.clone(),
            environment: FOLDER_VARIABLES.into_iter().filter_map(value).collect(),
        })
    }

    fn remote(&self, address: &str, config: &Config) -> Result<Transport> {
        let (url, is_local) = endpoint(address).context(
            "--http takes an address or a URL, with no password\n  \
             help: write one such as 127.0.0.1:8080 or https://mcp.example.com/mcp",
        )?;
        let needs_token = !is_local
            || !config.http.tokens.is_empty()
            || std::env::var_os(TOKEN_VARIABLE).is_some();
        let token = self.token_env.clone().or(needs_token.then(|| TOKEN_VARIABLE.into()));
        let is_name = |name: &String| {
            !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        ensure!(token.iter().all(is_name), "--token-env takes the name of a variable");
        Ok(Transport::Http { url: url.into(), token })
    }
}

/// The URL of `/mcp`, and whether only this machine can reach it.
fn endpoint(address: &str) -> Option<(Url, bool)> {
    let mut url = if address.contains("://") {
        Url::parse(address).ok()?
    } else {
        address.rsplit_once(':')?.1.parse::<u16>().ok()?;
        Url::parse(&format!("http://{address}")).ok()?
    };
    if url.path() == "/" {
        url.set_path("/mcp");
    }
    let ip = match url.host()? {
        Host::Domain(_) => None,
        Host::Ipv4(ip) => Some(IpAddr::from(ip)),
        Host::Ipv6(ip) => Some(IpAddr::from(ip)),
    };
    let is_local = ip.map_or(url.host_str() == Some("localhost"), |ip| ip.is_loopback());
    // A server listens on "every address", but a client cannot connect to it.
    if ip.is_some_and(|ip| ip.is_unspecified()) {
        url.set_host(Some("localhost")).ok()?;
    }
    (matches!(url.scheme(), "http" | "https") && url.password().is_none())
        .then_some((url, is_local))
}

/// Clients give a server only seconds to start, and a first compile can take longer.
fn fill_cache(config: &Config) -> Result<()> {
    let sandbox = Arc::new(Sandbox::new(1, Cache::open())?);
    startup::block_on(1, async {
        for plugin in Plugin::read_all(config)? {
            if plugin.bytes_to_compile(&sandbox) > 0 {
                let failed = || format!("plugin \"{}\" does not load", plugin.config.name);
                plugin.program(&sandbox).await.with_context(failed)?;
            }
        }
        Ok(())
    })
}
