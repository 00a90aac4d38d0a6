//! A plugin's bytes, and what can be told about them without compiling.

use super::bindings::VERSION;
use anyhow::{Context, Result, anyhow, bail, ensure};
use sha2::{Digest, Sha256};
use std::{borrow::Cow, io::Read, path::Path};
use wasmtime::wasmparser::{Parser, Payload};

/// Compiling takes time and memory in proportion. A Python guest is about 20 MiB.
const MAX_BYTES: u64 = 128 << 20;

pub struct Code {
    pub(super) wasm: Cow<'static, [u8]>,
    pub sha256: String,
    /// The `package-docs` section, where WIT doc comments travel.
    pub(super) docs: Option<Vec<u8>>,
}

impl Code {
    pub fn embedded(wasm: &'static [u8], sha256: &str) -> Self {
        Self { wasm: wasm.into(), sha256: sha256.into(), docs: None }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let metadata = path.metadata().context("cannot read it")?;
        ensure!(metadata.is_file(), "it is not a regular file");
        let mut wasm = Vec::with_capacity(metadata.len().min(MAX_BYTES) as usize);
        let file = std::fs::File::open(path).context("cannot read it")?;
        if metadata.len() > MAX_BYTES
            || file.take(MAX_BYTES + 1).read_to_end(&mut wasm)? as u64 > MAX_BYTES
        {
            bail!("it is larger than the {} that a plugin may be", bytesize::ByteSize(MAX_BYTES));
        }
        let docs = inspect(&wasm)?;
        let sha256 = Sha256::digest(&wasm).iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { wasm: wasm.into(), sha256, docs })
    }

    pub fn size(&self) -> usize {
        self.wasm.len()
    }
}

/// Checks the outline of a component, and gives its documentation section.
fn inspect(wasm: &[u8]) -> Result<Option<Vec<u8>>> {
    const HOW: &str = "help: build a component, as `cargo build --target wasm32-wasip2` does";
    ensure!(
        !Parser::is_core_wasm(wasm),
        "it is a core WebAssembly module, not a component\n  {HOW}"
    );
    ensure!(Parser::is_component(wasm), "it is not a WebAssembly component\n  {HOW}");
    let damaged =
        |error| anyhow!("it is truncated or damaged: {error}\n  help: build or copy it again");

    let (mut depth, mut docs, mut export_count) = (0, None, 0);
    for payload in Parser::new(0).parse_all(wasm) {
        match payload.map_err(damaged)? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(imports) if depth == 1 => {
                for import in imports {
                    check_version(import.map_err(damaged)?.name.name)?;
                }
            }
            Payload::ComponentExportSection(exports) if depth == 1 => {
                export_count += exports.count();
                for export in exports {
                    check_version(export.map_err(damaged)?.name.name)?;
                }
            }
            Payload::CustomSection(section) if section.name() == "package-docs" => {
                docs = Some(section.data().to_vec());
            }
            _ => {}
        }
    }
    ensure!(
        export_count > 0,
        "it exports no function\n  help: a Rust plugin needs `plugin!`, or wit-bindgen's `export!`"
    );
    Ok(docs)
}

fn check_version(interface: &str) -> Result<()> {
    let Some(rest) = interface.strip_prefix("enclos:plugin/") else { return Ok(()) };
    let version = rest.split_once('@').map_or("", |(_, version)| version);
    let numbers: Vec<u64> = version.split('.').map_while(|number| number.parse().ok()).collect();
    let known = VERSION.map(|number| number.to_string()).join(".");
    ensure!(
        numbers[..] <= VERSION[..],
        "it needs {interface}, which is newer than this server's enclos:plugin@{known}\n  help: upgrade enclos"
    );
    ensure!(
        numbers.len() == 3 && numbers[0] > 0,
        "it needs {interface}, which was never released\n  help: build it against enclos:plugin@{known}"
    );
    Ok(())
}
