//! A minisign signature of the component, which travels in an annotation of its manifest.

use super::Artifact;
use anyhow::{Context, Result, anyhow};
use minisign_verify::{Error, Signature};
use std::path::Path;

pub(super) const ANNOTATION: &str = "enclos.minisig";

pub struct PublicKey(minisign_verify::PublicKey);

impl PublicKey {
    pub fn read(path: &Path) -> Result<Self> {
        let shown = path.display();
        let bytes = std::fs::read(path).with_context(|| format!("cannot read the key {shown}"))?;
        // People also copy the key without the comment above it.
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let key = text.split_whitespace().last().unwrap_or_default();
        minisign_verify::PublicKey::from_base64(key).map(Self).map_err(|_| {
            anyhow!("{shown} is not a minisign public key\n  help: ask the author for the .pub file that `minisign -G` made")
        })
    }

    /// Gives the comment that was signed with it.
    pub fn verify(&self, artifact: &Artifact) -> Result<String> {
        let text = artifact.signature.as_ref().with_context(|| {
            format!("it is not signed\n  help: its manifest needs the annotation {ANNOTATION}")
        })?;
        let signature =
            Signature::decode(text.trim()).map_err(|_| anyhow!("its signature is malformed"))?;
        self.0.verify(&artifact.wasm, &signature, true).map_err(|error| match error {
            Error::UnexpectedKeyId => anyhow!("it is signed with another key"),
            _ => anyhow!("its signature does not hold: it was changed after it was signed"),
        })?;
        Ok(signature.trusted_comment().into())
    }
}
