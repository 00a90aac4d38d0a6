//! Requests to a registry, with the login that it asks for.

use super::Reference;
use crate::text::one_line;
use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use http::{Response, StatusCode, header};
use regex::Regex;
use serde_json::Value;
use std::{io::Read, sync::Arc, time::Duration};
use ureq::tls::{Certificate, TlsConfig};
use ureq::{Agent, Body, ResponseExt};

const CONNECT_TIME: Duration = Duration::from_secs(20);
const SILENCE_TIME: Duration = Duration::from_secs(60);
/// Of a token, or of an error.
const MAX_JSON_BYTES: u64 = 1 << 20;
const MAX_REASON_BYTES: usize = 300;

pub struct Credentials {
    /// Without one, the token is a bearer token for the registry itself.
    pub user: Option<String>,
    pub token: String,
}

pub struct Registry<'a> {
    pub(super) reference: &'a Reference,
    agent: Agent,
    base: String,
    credentials: Option<Credentials>,
    authorization: Option<String>,
}

impl<'a> Registry<'a> {
    pub fn new(
        reference: &'a Reference,
        credentials: Option<Credentials>,
        plain_http: bool,
    ) -> Self {
        let roots = rustls_native_certs::load_native_certs().certs;
        let roots = roots.iter().map(|root| Certificate::from_der(root).to_owned());
        #[expect(
            deprecated,
            reason = "it has no post-quantum key exchange, but is far lighter to build"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(provider)
            .root_certs(roots.into());
        // It follows redirects, as to the store that has a blob, but without the authorization.
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .https_only(!plain_http)
            .http_status_as_error(false)
            .user_agent(concat!("enclos/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(CONNECT_TIME))
            .timeout_per_read(Some(SILENCE_TIME));
        let scheme = if plain_http { "http" } else { "https" };
        Self {
            reference,
            agent: config.build().into(),
            base: format!("{scheme}://{}/v2/{}", reference.host, reference.repository),
            credentials,
            authorization: None,
        }
    }

    /// `path` is within the repository.
    pub(super) fn get(&mut self, path: &str, accept: &str, max_bytes: u64) -> Result<Vec<u8>> {
        let url = format!("{}/{path}", self.base);
        let mut response = self.send(&url, accept, self.authorization.as_deref())?;
        // Only the registry may say where the credentials go, and not a host that it redirects to.
        if response.status() == StatusCode::UNAUTHORIZED && *response.get_uri() == *url {
            let challenge = response.headers().get(header::WWW_AUTHENTICATE);
            self.authorization =
                self.log_in(challenge.and_then(|text| text.to_str().ok()).unwrap_or_default())?;
            response = self.send(&url, accept, self.authorization.as_deref())?;
        }
        self.body(response, max_bytes)
    }

    /// The authorization that meets `challenge`, if there is any.
    fn log_in(&self, challenge: &str) -> Result<Option<String>> {
        let basic = match &self.credentials {
            Some(Credentials { user: None, token }) => return Ok(Some(format!("Bearer {token}"))),
            Some(Credentials { user: Some(user), token }) => {
                Some(format!("Basic {}", STANDARD.encode(format!("{user}:{token}"))))
            }
            None => None,
        };
        if !challenge.to_ascii_lowercase().starts_with("bearer ") {
            return Ok(basic);
        }
        let parameters = Regex::new(r#"([a-z]+)="([^"]*)""#)?;
        let parameter = |name: &str| {
            let found = parameters.captures_iter(challenge).find(|parts| &parts[1] == name);
            found.map(|parts| parts[2].to_owned())
        };
        let realm = parameter("realm").and_then(|realm| url::Url::parse(&realm).ok());
        let mut realm = realm.context("the registry asks for a token, but not from where")?;
        realm
            .query_pairs_mut()
            .extend_pairs(parameter("service").map(|service| ("service", service)))
            .append_pair("scope", &format!("repository:{}:pull", self.reference.repository));
        let response = self.send(realm.as_str(), "application/json", basic.as_deref())?;
        let answer: Value =
            serde_json::from_slice(&self.body(response, MAX_JSON_BYTES)?).unwrap_or_default();
        let token = answer["token"].as_str().or(answer["access_token"].as_str());
        Ok(Some(format!("Bearer {}", token.context("the registry's login gave no token")?)))
    }

    fn send(&self, url: &str, accept: &str, authorization: Option<&str>) -> Result<Response<Body>> {
        let mut request = self.agent.get(url).header(header::ACCEPT, accept);
        if let Some(authorization) = authorization {
            request = request.header(header::AUTHORIZATION, authorization);
        }
        request.call().map_err(|error| {
            let reason = one_line(&error.to_string());
            let help = match error {
                ureq::Error::RequireHttpsOnly(_) => {
                    return anyhow!("the registry leads to an address without TLS");
                }
                _ if reason.contains("certificate") => {
                    "SSL_CERT_FILE can name the certificate of a private authority"
                }
                _ if reason.contains("corrupt message") => "if it has no TLS, pass --plain-http",
                _ => "check the registry's name, and HTTPS_PROXY if there is a proxy",
            };
            anyhow!("the request failed: {reason}\n  help: {help}")
        })
    }

    fn body(&self, response: Response<Body>, max_bytes: u64) -> Result<Vec<u8>> {
        let (status, reader) = (response.status(), response.into_body().into_reader());
        let mut bytes = Vec::new();
        if status.is_success() {
            reader.take(max_bytes + 1).read_to_end(&mut bytes).context("the download broke off")?;
            ensure!(
                bytes.len() as u64 <= max_bytes,
                "the registry sent more than the {max_bytes} bytes that were due"
            );
            return Ok(bytes);
        }
        let _ = reader.take(MAX_JSON_BYTES).read_to_end(&mut bytes);
        let answer: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let reason = answer["errors"][0]["message"].as_str().map(|text| {
            format!(": {}", one_line(&text[..text.floor_char_boundary(MAX_REASON_BYTES)]))
        });
        let help = match (status.as_u16(), &self.credentials) {
            (401 | 403, None) => "check its name; if it is private, pass --user and --token-env",
            (401 | 403, Some(Credentials { user: None, .. })) => "most registries need --user too",
            (401 | 403, Some(_)) => "check that this user and token may read it",
            (404, _) => "check its name and its tag",
            _ => "try again later",
        };
        bail!("the registry answered {status}{}\n  help: {help}", reason.unwrap_or_default())
    }
}
