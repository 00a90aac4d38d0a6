//! Bearer tokens: `ENCLOS_TOKEN`, and the named ones of `[http.tokens]`.

use anyhow::{Context, Result, bail, ensure};
use http::{HeaderMap, header};
use sha2::{Digest, Sha256};
use std::sync::Arc;
use subtle::ConstantTimeEq;

pub const TOKEN_VARIABLE: &str = "ENCLOS_TOKEN";

/// The token that a request came with.
#[derive(Clone, PartialEq)]
pub struct Token {
    pub name: Option<Arc<str>>,
    /// Digests are compared, so that not even a token's length shows in the timing.
    pub digest: [u8; 32],
}

pub struct Tokens(Vec<Token>);

impl Tokens {
    /// `named` pairs each name with its variable.
    pub fn from_environment(named: &[(String, String)]) -> Result<Self> {
        let mut tokens: Vec<Token> = Vec::new();
        for (name, variable) in named {
            let digest = read(variable)?.with_context(|| {
                format!(
                    "{variable}, which holds the token of \"{name}\", is not set\n  \
                     help: set it to what `openssl rand -hex 32` prints"
                )
            })?;
            if let Some(other) = tokens.iter().find(|other| other.digest == digest) {
                bail!(
                    "\"{}\" and \"{name}\" have the same token, so the audit log could not tell \
                     them apart\n  help: give each its own",
                    other.name.as_deref().unwrap_or_default()
                );
            }
            tokens.push(Token { name: Some(name.as_str().into()), digest });
        }
        // It comes last, so that a name given to the same token wins.
        tokens.extend(read(TOKEN_VARIABLE)?.map(|digest| Token { name: None, digest }));
        Ok(Self(tokens))
    }

    pub fn are_required(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn find(&self, headers: &HeaderMap) -> Option<&Token> {
        let (scheme, given) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
        let given = scheme.eq_ignore_ascii_case("bearer").then(|| Sha256::digest(given.trim()))?;
        self.0.iter().find(|token| token.digest[..].ct_eq(&given[..]).into())
    }
}

fn read(variable: &str) -> Result<Option<[u8; 32]>> {
    let Some(token) = std::env::var_os(variable) else { return Ok(None) };
    // One that comes from a file often ends with a line break.
    let token = token.as_encoded_bytes().trim_ascii();
    ensure!(
        !token.is_empty() && token.iter().all(u8::is_ascii_graphic),
        "{variable} is empty, or holds a space or a character that is not ASCII\n  \
         help: set it to what `openssl rand -hex 32` prints"
    );
    Ok(Some(Sha256::digest(token).into()))
}
