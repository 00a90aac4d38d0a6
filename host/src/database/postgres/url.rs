//! A `postgres://` URL, with libpq's meanings. Its password is never shown.

use super::tls::{Mode, Roots, Settings};
use crate::database::source::resolve_path;
use anyhow::{Context, Result, anyhow, bail, ensure};
use percent_encoding::percent_decode_str;
use std::fmt;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use tokio_postgres::Config;
use tokio_postgres::config::{Host, TargetSessionAttrs};

const DEFAULT_PORT: u16 = 5432;
const DEFAULT_SOCKET_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];

#[derive(Clone)]
pub struct Url {
    pub(super) config: Config,
    pub(super) addresses: Vec<Address>,
    pub(super) tls: Settings,
}

#[derive(Clone)]
pub enum Address {
    Tcp { host: String, ip: Option<IpAddr>, port: u16 },
    Socket(PathBuf),
}

impl Url {
    pub(in crate::database) fn parse(text: &str, base: &Path) -> Result<Self> {
        let (front, query) = text.split_once('?').unwrap_or((text, ""));
        let options = query.split('&').filter(|option| !option.is_empty());
        let options =
            Vec::from_iter(options.map(|pair| pair.split_once('=').unwrap_or((pair, ""))));
        // Otherwise a piece of the password would be taken for a host or an option, and be shown.
        ensure!(
            front.matches('@').count() <= 1 && !options.iter().any(|(key, _)| key.contains('@')),
            "the PostgreSQL URL is ambiguous\n  help: in a password, write @ as %40 and ? as %3F"
        );

        let mut tls = Settings::default();
        let mut others = Vec::new();
        for (key, raw) in options {
            let value = percent_decode_str(raw).decode_utf8_lossy();
            match key {
                "sslmode" => tls.mode = Some(Mode::parse(&value)?),
                "sslrootcert" if value == "system" => tls.roots = Some(Roots::System),
                "sslrootcert" => tls.roots = Some(Roots::File(resolve_path(&value, base)?)),
                "sslcert" => tls.certificate = Some(resolve_path(&value, base)?),
                "sslkey" => tls.key = Some(resolve_path(&value, base)?),
                _ => others.push(format!("{key}={}", raw.replace('@', "%40"))),
            }
        }
        let mut config: Config = (format!("{front}?{}", others.join("&")).parse())
            .map_err(|error| anyhow!(super::failure::with_causes(&error)))
            .context("the PostgreSQL URL is not valid")?;
        if config.get_target_session_attrs() != TargetSessionAttrs::Any {
            bail!("`target_session_attrs` is not supported\n  help: name the server to read from");
        }
        if config.get_application_name().is_none() {
            config.application_name("enclos");
        }
        Ok(Self { addresses: addresses(&config), config, tls })
    }

    pub(in crate::database) fn database(&self) -> &str {
        self.config.get_dbname().or(self.config.get_user()).unwrap_or("postgres")
    }
}

fn addresses(config: &Config) -> Vec<Address> {
    let (ips, ports) = (config.get_hostaddrs(), config.get_ports());
    let mut hosts = config.get_hosts().to_vec();
    if hosts.is_empty() {
        hosts.extend(ips.iter().map(|ip| Host::Tcp(ip.to_string())));
    }
    let last_port = ports.last().copied().unwrap_or(DEFAULT_PORT);
    let socket = |folder: &Path, port| Address::Socket(folder.join(format!(".s.PGSQL.{port}")));
    let named = hosts.iter().enumerate().filter_map(|(at, host)| {
        let port = if ports.len() == hosts.len() { ports[at] } else { last_port };
        match host {
            Host::Tcp(host) if host.is_empty() => None,
            Host::Tcp(host) => {
                Some(Address::Tcp { host: host.clone(), ip: ips.get(at).copied(), port })
            }
            Host::Unix(folder) => Some(socket(folder, port)),
        }
    });
    let mut addresses: Vec<Address> = named.collect();
    if addresses.is_empty() {
        addresses.extend(DEFAULT_SOCKET_FOLDERS.map(|folder| socket(folder.as_ref(), last_port)));
    }
    addresses
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp { host, port, .. } if host.contains(':') => {
                write!(formatter, "[{host}]:{port}")
            }
            Self::Tcp { host, port, .. } => write!(formatter, "{host}:{port}"),
            Self::Socket(path) => write!(formatter, "[{}]", path.display()),
        }
    }
}

impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let user = self.config.get_user().map(|user| format!("{user}@")).unwrap_or_default();
        let addresses = Vec::from_iter(self.addresses.iter().map(Address::to_string)).join(",");
        write!(formatter, "postgres://{user}{addresses}/{}", self.database())
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
