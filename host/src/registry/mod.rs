//! Fetches a component from an OCI registry. Only `enclos pull` comes here.

mod client;
mod reference;
mod signature;

pub use client::{Credentials, Registry};
pub use reference::Reference;
pub use signature::PublicKey;

use crate::sandbox::MAX_CODE_BYTES;
use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use std::collections::HashMap;

const MANIFEST_TYPES: &str = "application/vnd.oci.image.manifest.v1+json, \
    application/vnd.oci.image.index.v1+json, application/vnd.docker.distribution.manifest.v2+json";
const LAYER_TYPE: &str = "application/wasm";
const MAX_MANIFEST_BYTES: u64 = 4 << 20;

pub struct Artifact {
    /// Of its manifest.
    pub digest: String,
    pub wasm: Vec<u8>,
    signature: Option<String>,
}

#[derive(Deserialize)]
struct Manifest {
    layers: Option<Vec<Layer>>,
    annotations: Option<HashMap<String, String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Layer {
    media_type: String,
    digest: String,
    size: u64,
}

impl Registry<'_> {
    pub fn fetch(&mut self) -> Result<Artifact> {
        let reference = self.reference;
        let path = format!("manifests/{}", reference.version());
        let bytes = self.get(&path, MANIFEST_TYPES, MAX_MANIFEST_BYTES)?;
        let digest = digest_of(&bytes);
        ensure!(
            reference.digest.as_ref().is_none_or(|asked| *asked == digest),
            "the registry sent another manifest, whose digest is {digest}"
        );
        let manifest: Manifest =
            serde_json::from_slice(&bytes).context("the answer is not an OCI manifest")?;
        let layer = manifest.component()?;
        let wasm = self.get(&format!("blobs/{}", layer.digest), "*/*", layer.size)?;
        let found = digest_of(&wasm);
        ensure!(
            found == layer.digest,
            "the component is damaged or was tampered with: its digest is {found}, and its manifest says {}",
            layer.digest
        );
        let signature = manifest.annotations.unwrap_or_default().remove(signature::ANNOTATION);
        Ok(Artifact { digest, wasm, signature })
    }
}

impl Manifest {
    fn component(&self) -> Result<&Layer> {
        let layers = self.layers.iter().flatten();
        let [layer] = Vec::from_iter(layers.filter(|layer| layer.media_type == LAYER_TYPE))[..]
        else {
            bail!(
                "it is not a Wasm artifact\n  help: its manifest must have one layer of type {LAYER_TYPE}, which an index or a container image lacks"
            );
        };
        let is_sha256 = |digits: &str| {
            digits.len() == 64 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        ensure!(
            layer.digest.strip_prefix("sha256:").is_some_and(is_sha256),
            "the digest of its layer is not a SHA-256"
        );
        ensure!(
            layer.size <= MAX_CODE_BYTES,
            "it is larger than the {} that a plugin may be",
            ByteSize(MAX_CODE_BYTES)
        );
        Ok(layer)
    }
}

fn digest_of(bytes: &[u8]) -> String {
    let digits = Sha256::digest(bytes).into_iter().map(|byte| format!("{byte:02x}"));
    format!("sha256:{}", String::from_iter(digits))
}
