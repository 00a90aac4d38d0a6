//! Which names a request may use for this server, and which web pages may send one.

use anyhow::{Context, Result, ensure};
use http::header::{self, HeaderMap, HeaderValue};
use http::uri::Authority;
use std::net::IpAddr;
use url::{Position, Url};

const EXPOSED_HEADERS: &str = "Mcp-Session-Id, Mcp-Protocol-Version, WWW-Authenticate";
const PREFLIGHT_SECONDS: u32 = 600;

pub struct Origins {
    hosts: Vec<String>,
    /// From `--allow-origin`, as a browser writes them.
    pages: Vec<String>,
}

impl Origins {
    pub fn new(own: IpAddr, allowed_hosts: &[String], allowed_origins: &[String]) -> Result<Self> {
        let mut hosts = Vec::from(["localhost", "127.0.0.1", "[::1]"].map(String::from));
        match own {
            _ if own.is_unspecified() => {}
            IpAddr::V4(ip) => hosts.push(ip.to_string()),
            IpAddr::V6(ip) => hosts.push(format!("[{ip}]")),
        }
        for host in allowed_hosts {
            let is_name = host.parse().is_ok_and(|parsed: Authority| parsed.host() == host);
            ensure!(
                is_name && !host.contains(['*', ',']),
                "`{host}` is not a host name\n  \
                 help: give each --allow-host one name alone, such as mcp.example.com"
            );
            hosts.push(host.clone());
        }
        let pages = allowed_origins.iter().map(|text| {
            origin(text).with_context(|| {
                format!(
                    "`{text}` is not an origin\n  help: give each --allow-origin a scheme and a \
                     host, with no path or wildcard, such as https://app.example.com"
                )
            })
        });
        Ok(Self { hosts, pages: pages.collect::<Result<_>>()? })
    }

    /// Keeps out DNS rebinding, and pages of other sites.
    pub fn check(&self, headers: &HeaderMap) -> Result<(), &'static str> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        if !text(header::HOST).is_some_and(|host| self.is_own(host)) {
            return Err("this Host is not allowed; the server's --allow-host adds one");
        }
        let is_own = |origin: &str| match origin.split_once("://") {
            Some(("http" | "https", authority)) => self.is_own(authority),
            _ => false,
        };
        if !text(header::ORIGIN).is_none_or(is_own) && self.page(headers).is_none() {
            return Err("this Origin is not allowed; the server's --allow-origin adds one");
        }
        Ok(())
    }

    /// The CORS headers of the reply to a request. Only the pages of `--allow-origin` get any.
    pub fn cors(&self, request: &HeaderMap) -> HeaderMap {
        let mut cors = HeaderMap::new();
        let fixed = HeaderValue::from_static;
        if !self.pages.is_empty() {
            cors.insert(header::VARY, fixed("Origin"));
        }
        let Some(page) = self.page(request) else { return cors };
        cors.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, page.clone());
        cors.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, fixed(EXPOSED_HEADERS));
        if request.contains_key(header::ACCESS_CONTROL_REQUEST_METHOD) {
            cors.insert(header::ACCESS_CONTROL_ALLOW_METHODS, fixed("GET, POST, DELETE"));
            cors.insert(header::ACCESS_CONTROL_MAX_AGE, PREFLIGHT_SECONDS.into());
            // Chrome asks for this before a public page may reach a private address.
            cors.insert("access-control-allow-private-network", fixed("true"));
        }
        // A tool's schema can add headers of its own, so no fixed list would do.
        if let Some(names) = request.get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
            cors.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, names.clone());
        }
        cors
    }

    fn is_own(&self, authority: &str) -> bool {
        authority.parse().is_ok_and(|authority: Authority| {
            self.hosts.iter().any(|host| host.eq_ignore_ascii_case(authority.host()))
        })
    }

    fn page<'a>(&self, headers: &'a HeaderMap) -> Option<&'a HeaderValue> {
        headers.get(header::ORIGIN).filter(|origin| self.pages.iter().any(|page| page == *origin))
    }
}

/// `Url::origin` would not do: it has none for the schemes of extensions and desktop apps.
fn origin(text: &str) -> Option<String> {
    let url = Url::parse(text).ok()?;
    let is_bare = url.has_host()
        && url[Position::BeforeUsername..Position::BeforeHost].is_empty()
        && matches!(&url[Position::BeforePath..], "" | "/");
    (is_bare && !text.contains(['*', ','])).then(|| url[..Position::AfterPort].to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::origin;

    #[test]
    fn an_origin_is_written_as_a_browser_sends_it() {
        for (typed, sent) in [
            ("HTTPS://App.Example:443/", "https://app.example"),
            ("http://localhost:5173", "http://localhost:5173"),
            ("https://bücher.example", "https://xn--bcher-kva.example"),
            ("chrome-extension://abcdef", "chrome-extension://abcdef"),
        ] {
            assert_eq!(origin(typed).as_deref(), Some(sent));
        }
    }

    #[test]
    fn anything_more_or_less_than_an_origin_is_refused() {
        for typed in [
            "*",
            "null",
            "app.example",
            "localhost:5173",
            "https://*.example",
            "https://app.example/chat",
            "https://ann@app.example",
            "https://app.example?a",
            "file:///",
        ] {
            assert_eq!(origin(typed), None, "{typed}");
        }
    }
}
