//! Who may call the server over HTTP.

use anyhow::{Result, ensure};

#[derive(Default)]
pub struct Http {
    /// As browsers send them in `Origin`.
    pub allow_origin: Vec<String>,
    /// Each token's name, and the environment variable that holds it.
    pub tokens: Vec<(String, String)>,
}

pub fn origin(text: &str) -> Result<String> {
    let origin = text.trim().trim_end_matches('/').to_ascii_lowercase();
    let parsed = origin.parse::<http::Uri>().ok();
    let parts = parsed.as_ref().and_then(|uri| uri.scheme_str().zip(uri.authority()));
    ensure!(
        parts.is_some_and(|(scheme, authority)| origin == format!("{scheme}://{authority}"))
            && !origin.contains(['*', ',', '@']),
        "`{text}` is not an origin\n  help: give each one by itself, such as https://app.example.com"
    );
    // Browsers leave out the usual port.
    let usual = [("https:", ":443"), ("http:", ":80")].into_iter();
    let mut bare = usual.filter(|(scheme, _)| origin.starts_with(scheme));
    Ok(bare.find_map(|(_, port)| origin.strip_suffix(port)).unwrap_or(&origin).into())
}

/// Never quotes `text`, which may be the token itself.
pub fn token_variable(text: &str) -> Result<String> {
    let name = text.strip_prefix("env:").unwrap_or(text);
    ensure!(
        name.starts_with(|first: char| first.is_ascii_uppercase() || first == '_')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'),
        "a token is kept out of this file\n  help: name the variable that holds it, as in support = \"SUPPORT_TOKEN\""
    );
    Ok(name.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_spelt_as_a_browser_sends_it() {
        assert_eq!(origin("HTTPS://App.example.com:443/").unwrap(), "https://app.example.com");
        assert_eq!(origin("http://localhost:443").unwrap(), "http://localhost:443");
        for wrong in ["*", "null", "app.example.com", "https://*.example.com", "https://a.b/c"] {
            assert!(origin(wrong).is_err(), "{wrong}");
        }
    }
}
