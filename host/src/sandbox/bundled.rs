//! Parts a component from the files that it carries, so that new files need no new compile.

use crate::mounts::wasi::Bundle;
use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use wasmtime::wasmparser::BinaryReader;

const SECTION: &str = "enclos:files";
const HEADER_BYTES: usize = 8;

pub struct Parts {
    pub bundle: Bundle,
    pub file_sha256: String,
    /// Of what is left.
    pub code_sha256: String,
}

/// Takes the files off the end of `wasm`, if they are there.
pub fn split(wasm: &mut Vec<u8>) -> Result<Parts> {
    let hex = |hasher: Sha256| hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    let (start, contents) = find_section(wasm).unwrap_or((wasm.len(), wasm.len()));
    let section = bytes::Bytes::from(wasm.split_off(start));
    let code = Sha256::new_with_prefix(&*wasm);
    Ok(Parts {
        bundle: Bundle::parse(section.slice(contents - start..))
            .with_context(|| format!("the files in its section {SECTION} are not valid"))?,
        file_sha256: hex(code.clone().chain_update(section)),
        code_sha256: hex(code),
    })
}

/// Where the last section and its contents start, if it is the one.
fn find_section(wasm: &[u8]) -> Option<(usize, usize)> {
    let mut reader = BinaryReader::new(wasm.get(HEADER_BYTES..)?, HEADER_BYTES);
    loop {
        let start = reader.original_position();
        let (id, mut section) = (reader.read_u8().ok()?, reader.read_reader().ok()?);
        if reader.eof() {
            let is_it = id == 0 && section.read_string().ok()? == SECTION;
            return is_it.then(|| (start, section.original_position()));
        }
    }
}
