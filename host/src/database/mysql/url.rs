//! A `mysql://` or `mariadb://` URL. Its password is never shown.

use super::tls::{Mode, Settings};
use crate::database::source::resolve_path;
use anyhow::{Context, Result, bail, ensure};
use percent_encoding::percent_decode_str;
use std::fmt;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::time::Duration;
use url::Host;

const DEFAULT_PORT: u16 = 3306;

/// What frameworks and hosts put in their URLs, and changes nothing here.
const WITHOUT_EFFECT: &[&str] = &[
    "charset",
    "pooltimeout",
    "reconnect",
    "serverversion",
    "sockettimeout",
    "statementcachesize",
];

#[derive(Clone)]
pub struct Url {
    pub(super) names_mariadb: bool,
    pub(super) user: String,
    pub(super) password: Option<String>,
    pub(super) address: Address,
    pub(super) database: Option<String>,
    pub(super) tls: Settings,
    pub(super) connect_timeout: Option<Duration>,
    pub(super) max_connections: Option<u16>,
}

#[derive(Clone)]
pub enum Address {
    Tcp { host: String, port: u16 },
    Socket(PathBuf),
}

impl Url {
    pub(in crate::database) fn parse(text: &str, base: &Path) -> Result<Self> {
        const HELP: &str = "help: write mysql://USER:PASSWORD@HOST:PORT/DATABASE; \
            in a password, write / as %2F, ? as %3F and # as %23";
        let url = match url::Url::parse(text) {
            Ok(url) => url,
            Err(error) => bail!("the MySQL URL is not valid: {error}\n  {HELP}"),
        };
        // Otherwise a piece of the password would be taken for a host or an option, and be shown.
        let after_host = &url[url::Position::BeforePath..];
        ensure!(!after_host.contains(['@', '#']), "the MySQL URL is ambiguous\n  {HELP}");
        ensure!(!url.username().is_empty(), "the MySQL URL names no user\n  {HELP}");

        let host = match url.host() {
            Some(Host::Ipv6(ip)) => ip.to_string(),
            _ => decoded(url.host_str().unwrap_or("localhost")),
        };
        let database = decoded(url.path().trim_start_matches('/'));
        let mut parsed = Self {
            names_mariadb: url.scheme() == "mariadb",
            user: decoded(url.username()),
            password: url.password().map(decoded),
            address: Address::Tcp { host, port: url.port().unwrap_or(DEFAULT_PORT) },
            database: Some(database).filter(|name| !name.is_empty()),
            tls: Settings::default(),
            connect_timeout: None,
            max_connections: None,
        };
        for (key, value) in url.query_pairs() {
            parsed
                .set(&key, &value, base)
                .with_context(|| format!("in the MySQL URL's `{key}`"))?;
        }
        Ok(parsed)
    }

    /// Drivers write the same option as `ssl-mode`, `ssl_mode` and `sslMode`.
    fn set(&mut self, key: &str, value: &str, base: &Path) -> Result<()> {
        let tls = &mut self.tls;
        match (&key.to_lowercase().replace(['-', '_'], "")[..], value) {
            ("sslmode", mode) => tls.mode = Some(Mode::parse(mode)?),
            ("ssl", "true") | ("sslaccept", "accept_invalid_certs") => {
                tls.mode = tls.mode.or(Some(Mode::Required));
            }
            ("ssl", r#"{"rejectUnauthorized":true}"#) | ("sslaccept", "strict") => {
                tls.mode = Some(Mode::VerifyIdentity);
            }
            ("sslca", file) => tls.roots = Some(resolve_path(file, base)?),
            ("sslcert", file) => tls.certificate = Some(resolve_path(file, base)?),
            ("sslkey", file) => tls.key = Some(resolve_path(file, base)?),
            ("socket" | "socketpath" | "unixsocket", path) => {
                self.address = Address::Socket(resolve_path(path, base)?);
            }
            ("connecttimeout", seconds) => {
                let seconds: u32 = seconds.parse()?;
                self.connect_timeout = (seconds > 0).then(|| Duration::from_secs(seconds.into()));
            }
            ("connectionlimit", limit) => {
                self.max_connections = Some(limit.parse::<NonZeroU16>()?.get());
            }
            (key, _) if WITHOUT_EFFECT.contains(&key) => {}
            _ => bail!(
                "unknown option or value\n  help: the options are ssl-mode, ssl-ca, ssl-cert, \
                 ssl-key, socket, connect_timeout and connection_limit"
            ),
        }
        Ok(())
    }

    pub(in crate::database) fn database(&self) -> &str {
        self.database.as_deref().unwrap_or_default()
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp { host, port } if host.contains(':') => write!(formatter, "[{host}]:{port}"),
            Self::Tcp { host, port } => write!(formatter, "{host}:{port}"),
            Self::Socket(path) => write!(formatter, "[{}]", path.display()),
        }
    }
}

impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if self.names_mariadb { "mariadb" } else { "mysql" };
        write!(formatter, "{scheme}://{}@{}/{}", self.user, self.address, self.database())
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
        Url::parse(text, "/base".as_ref())
    }

    #[cfg(unix)]
    #[test]
    fn an_address_is_shown_without_its_password() {
        for (text, shown) in [
            ("mysql://me:a@b%2F+@db/my%20shop", "mysql://me@db:3306/my shop"),
            ("mariadb://me:a@b%2F+@[::1]:7", "mariadb://me@[::1]:7/"),
            (
                "mysql://me:a@b%2F+@localhost/shop?unix_socket=my.sock",
                "mysql://me@[/base/my.sock]/shop",
            ),
        ] {
            let url = parse(text).unwrap();
            assert_eq!((&url.to_string()[..], url.password.as_deref()), (shown, Some("a@b/+")));
        }
    }

    #[test]
    fn each_spelling_of_tls_means_at_least_what_it_asks() {
        for (options, mode) in [
            ("charset=utf8mb4", Mode::Preferred),
            ("ssl-mode=DISABLED", Mode::Disabled),
            ("sslmode=require", Mode::Required),
            ("ssl=true", Mode::Required),
            ("ssl_ca=ca.pem", Mode::VerifyCa),
            ("ssl-mode=REQUIRED&ssl-ca=ca.pem", Mode::VerifyCa),
            ("sslMode=VERIFY_IDENTITY&ssl=true", Mode::VerifyIdentity),
            ("sslaccept=strict", Mode::VerifyIdentity),
            (r#"ssl={"rejectUnauthorized":true}"#, Mode::VerifyIdentity),
        ] {
            assert_eq!(
                parse(&format!("mysql://me@db?{options}")).unwrap().tls.mode(),
                mode,
                "{options}"
            );
        }
    }

    #[test]
    fn an_error_names_the_cause_and_not_the_password() {
        for (text, part) in [
            ("mysql://me:hunter2@db?sslmod=required", "sslmod"),
            ("mysql://me:hunter2@db?ssl-mode=on", "VERIFY_IDENTITY"),
            ("mysql://me:hunter2@db?connection_limit=0", "connection_limit"),
            ("mysql://me:1/hunter2@db", "%2F"),
            ("mysql://me:a@1?hunter2@db", "%3F"),
            ("mysql://me:a#hunter2@db", "%23"),
            ("mysql://db/shop", "no user"),
        ] {
            let message = format!("{:#}", parse(text).unwrap_err());
            assert!(message.contains(part) && !message.contains("hunter2"), "{message}");
        }
    }
}
