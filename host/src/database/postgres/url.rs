//! A `postgres://` URL or a `key=value` string, with libpq's meanings. Its password is never shown.

use super::error::with_causes;
use super::options::{self, Pairs};
use super::tls::{Mode, Roots, Settings};
use crate::database::source::resolve_path;
use crate::os::database::DEFAULT_SOCKET_FOLDERS;
use anyhow::{Context, Result, anyhow, bail};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use std::fmt;
use std::net::IpAddr;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslNegotiation, TargetSessionAttrs};

const DEFAULT_PORT: u16 = 5432;

/// What drivers and hosts put in their URLs, and changes nothing here. Text always arrives as UTF-8,
/// and every connection is fit for a pooler.
const WITHOUT_EFFECT: &[&str] = &[
    "client_encoding",
    "fallback_application_name",
    "keepalives_count",
    "pgbouncer",
    "pool_timeout",
    "socket_timeout",
    "sslcompression",
    "sslsni",
    "statement_cache_size",
    "supa",
    "uselibpqcompat",
    "workaround",
];

#[derive(Clone)]
pub struct Url {
    pub(super) config: Config,
    pub(super) addresses: Vec<Address>,
    pub(super) tls: Settings,
    /// Prisma's `schema`, which replaces the search path.
    pub(super) schema: Option<String>,
    /// Prisma's `connection_limit`.
    pub(super) max_connections: Option<u16>,
}

#[derive(Clone)]
pub enum Address {
    Tcp { host: String, ip: Option<IpAddr>, port: u16 },
    Socket(PathBuf),
}

impl Url {
    pub(in crate::database) fn parse(text: &str, base: &Path) -> Result<Self> {
        let (front, options) = options::split_url(text)?;
        Self::from_parts(front, options, base)
    }

    pub(in crate::database) fn from_pairs(options: Pairs, base: &Path) -> Result<Self> {
        Self::from_parts("postgres://", options, base)
    }

    fn from_parts(front: &str, options: Pairs, base: &Path) -> Result<Self> {
        let (mut tls, mut schema, mut max_connections) = (Settings::default(), None, None);
        let (mut place, mut others) = (Vec::new(), Vec::new());
        for (key, value) in &options {
            match (&key[..], &value[..]) {
                ("sslmode", mode) => tls.mode = Some(Mode::parse(mode)?),
                ("ssl", "true") => tls.mode = tls.mode.or(Some(Mode::Require)),
                ("sslaccept", "strict" | "accept_invalid_certs") => {}
                ("sslrootcert", "system") => tls.roots = Some(Roots::System),
                ("sslrootcert", file) => tls.roots = Some(Roots::File(resolve_path(file, base)?)),
                ("sslcert", file) => tls.certificate = Some(resolve_path(file, base)?),
                ("sslkey", file) => tls.key = Some(resolve_path(file, base)?),
                ("ssl_min_protocol_version", "TLSv1" | "TLSv1.1" | "TLSv1.2") => {}
                ("gssencmode", "disable" | "prefer") => {}
                ("gssencmode", _) => bail!("GSSAPI is not supported\n  help: use sslmode=require"),
                ("schema", name) => schema = Some(name.to_owned()).filter(|name| !name.is_empty()),
                ("connection_limit", limit) => {
                    let limit: NonZeroU16 =
                        limit.parse().context("`connection_limit` is not valid")?;
                    max_connections = Some(limit.get());
                }
                (key, _) if WITHOUT_EFFECT.contains(&key) => {}
                ("host", hosts) => place.extend(hosts.split(',').map(|host| ("host", host))),
                ("port", ports) => place.push(("port", ports)),
                other => others.push(other),
            }
        }
        // Prisma's way to ask for the checks. It must not depend on the order of the options.
        let is_strict = options.iter().any(|(key, value)| key == "sslaccept" && value == "strict");
        if is_strict && tls.mode() != Mode::Disable {
            tls.mode = Some(Mode::VerifyFull);
        }
        let mut config = driver_config(front, &others)?;
        if config.get_target_session_attrs() != TargetSessionAttrs::Any {
            bail!("`target_session_attrs` is not supported\n  help: name the server to read from");
        }
        // It would fail, and be followed by an attempt in the clear.
        if config.get_ssl_negotiation() == SslNegotiation::Direct && tls.mode().attempts().len() > 1
        {
            bail!("`sslnegotiation=direct` needs sslmode=require, verify-ca or verify-full");
        }
        if config.get_application_name().is_none() {
            config.application_name("enclos");
        }
        let addresses = addresses(&config, &driver_config("postgres://", &place)?);
        Ok(Self { addresses, config, tls, schema, max_connections })
    }

    pub(in crate::database) fn database(&self) -> &str {
        self.config.get_dbname().or(self.config.get_user()).unwrap_or("postgres")
    }
}

fn driver_config(front: &str, options: &[(&str, &str)]) -> Result<Config> {
    let encoded = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
    let options = options.iter().map(|(key, value)| format!("{}={}", encoded(key), encoded(value)));
    (format!("{front}?{}", Vec::from_iter(options).join("&")).parse())
        .map_err(|error| anyhow!(with_causes(&error)))
        .context("the PostgreSQL URL is not valid")
}

/// The options `host` and `port` replace those before the path. The driver would add to them.
fn addresses(config: &Config, options: &Config) -> Vec<Address> {
    let ports = if options.get_ports().is_empty() { config } else { options }.get_ports();
    let hosts = if options.get_hosts().is_empty() { config } else { options }.get_hosts();
    let (ips, mut hosts) = (config.get_hostaddrs(), hosts.to_vec());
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
            #[cfg(unix)]
            Host::Unix(folder) => Some(socket(folder, port)),
        }
    });
    let mut addresses: Vec<Address> = named.collect();
    if addresses.is_empty() {
        addresses
            .extend(DEFAULT_SOCKET_FOLDERS.iter().map(|folder| socket(folder.as_ref(), last_port)));
    }
    if addresses.is_empty() {
        addresses.push(Address::Tcp { host: "localhost".into(), ip: None, port: last_port });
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

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Url> {
        match options::key_value_pairs(text) {
            Some(pairs) => Url::from_pairs(pairs, "/base".as_ref()),
            None => Url::parse(text, "/base".as_ref()),
        }
    }

    #[cfg(unix)]
    #[test]
    fn addresses_are_those_that_psql_would_try() {
        for (text, shown) in [
            ("postgres://me:pw@one:1,[::1]/shop", "me@one:1,[::1]:5432/shop"),
            ("postgres://me@localhost/shop?host=/run/pg", "me@[/run/pg/.s.PGSQL.5432]/shop"),
            ("postgres://me@localhost:7/shop?host=a,b", "me@a:7,b:7/shop"),
            ("postgres://me@a:7/shop?port=8&dbname=crm&user=you", "you@a:8/crm"),
            ("postgres://me@%2Frun:7", "me@[/run/.s.PGSQL.7]/me"),
            (
                "postgres://me@/shop",
                "me@[/var/run/postgresql/.s.PGSQL.5432],[/tmp/.s.PGSQL.5432]/shop",
            ),
            ("hostaddr=127.0.0.1 port=7 dbname='a b'", "127.0.0.1:7/a b"),
            ("host=a,/run port=1,2 user=me", "me@a:1,[/run/.s.PGSQL.2]/me"),
        ] {
            assert_eq!(parse(text).unwrap().to_string(), format!("postgres://{shown}"), "{text}");
        }
    }

    #[test]
    fn a_password_arrives_whole() {
        for text in [
            "postgres://me:a%40b+%26%20c@db",
            "postgres://db?password=a@b+%26%20c",
            "host=db password='a@b+& c'",
        ] {
            assert_eq!(parse(text).unwrap().config.get_password(), Some(&b"a@b+& c"[..]), "{text}");
        }
    }

    #[test]
    fn what_hosts_and_prisma_hand_out_is_taken() {
        for (options, mode) in [
            ("pgbouncer=true&sslmode=require&supa=base-pooler.x", Mode::Require),
            ("sslmode=require&channel_binding=require&options=endpoint%3Dep-1", Mode::Require),
            ("sslmode=verify-full&sslrootcert=bundle.pem", Mode::VerifyFull),
            ("sslrootcert=system", Mode::VerifyFull),
            ("sslaccept=strict&sslmode=require", Mode::VerifyFull),
            ("sslmode=verify-ca&ssl=true", Mode::VerifyCa),
            ("ssl=true", Mode::Require),
            ("client_encoding=latin1&gssencmode=disable&pool_timeout=0", Mode::Prefer),
        ] {
            assert!(
                parse(&format!("postgresql://db?{options}")).unwrap().tls.mode() == mode,
                "{options}"
            );
        }
        let url = parse("postgres://db?schema=Sales&connection_limit=5&sslkey=my.key").unwrap();
        assert_eq!((url.schema.as_deref(), url.max_connections), (Some("Sales"), Some(5)));
        assert_eq!(url.tls.key, std::path::absolute("/base/my.key").ok());
    }

    #[test]
    fn what_would_be_lost_is_refused() {
        for (options, part) in [
            ("sslmod=require", "sslmod"),
            ("shema=public", "shema"),
            ("gssencmode=require", "GSSAPI"),
            ("ssl_min_protocol_version=TLSv1.3", "ssl_min_protocol_version"),
            ("sslnegotiation=direct", "sslmode=require"),
            ("connection_limit=0", "connection_limit"),
            ("target_session_attrs=read-write", "target_session_attrs"),
        ] {
            let message = format!("{:#}", parse(&format!("postgres://db?{options}")).unwrap_err());
            assert!(message.contains(part), "{message}");
        }
    }
}
