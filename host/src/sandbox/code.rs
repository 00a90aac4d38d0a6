//! A plugin's bytes, and what can be told about them without compiling.

use super::{About, bindings::VERSION, bundled, wasip1};
use crate::mounts::wasi::Bundle;
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::{borrow::Cow, io::Read, path::Path, sync::Arc};
use wasmtime::wasmparser::{Parser, Payload};

/// Compiling takes time and memory in proportion. A Python guest with a few packages is about 70 MiB.
pub const MAX_CODE_BYTES: u64 = 128 << 20;

pub struct Code {
    /// A component, even if the file is a module.
    pub(super) wasm: Cow<'static, [u8]>,
    pub(super) precompiled: Option<&'static [u8]>,
    /// Of the file.
    pub sha256: String,
    /// Without the files that it carries.
    pub(super) code_sha256: String,
    pub(super) bundle: Arc<Bundle>,
    pub(super) sections: Sections,
}

#[derive(Default)]
pub(super) struct Sections {
    /// `package-docs`, where WIT doc comments travel.
    pub docs: Option<Vec<u8>>,
    pub about: About,
}

impl Code {
    pub fn embedded(wasm: &'static [u8], sha256: &str, precompiled: Option<&'static [u8]>) -> Self {
        Self {
            precompiled,
            wasm: wasm.into(),
            sha256: sha256.into(),
            code_sha256: sha256.into(),
            bundle: Arc::default(),
            sections: Sections::default(),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let metadata = path.metadata().context("cannot read it")?;
        ensure!(metadata.is_file(), "it is not a regular file");
        let mut wasm = Vec::with_capacity(metadata.len().min(MAX_CODE_BYTES) as usize);
        let file = std::fs::File::open(path).context("cannot read it")?;
        if metadata.len() > MAX_CODE_BYTES
            || file.take(MAX_CODE_BYTES + 1).read_to_end(&mut wasm)? as u64 > MAX_CODE_BYTES
        {
            bail!(
                "it is larger than the {} that a plugin may be",
                bytesize::ByteSize(MAX_CODE_BYTES)
            );
        }
        Self::parse(wasm)
    }

    pub fn parse(mut wasm: Vec<u8>) -> Result<Self> {
        let sections = inspect(&wasm)?;
        let bundled::Parts { bundle, file_sha256: sha256, code_sha256 } =
            bundled::split(&mut wasm)?;
        if Parser::is_core_wasm(&wasm) {
            wasm = wasip1::to_component(&wasm)?;
        }
        Ok(Self {
            wasm: wasm.into(),
            sha256,
            code_sha256,
            bundle: bundle.into(),
            sections,
            precompiled: None,
        })
    }

    pub fn size(&self) -> usize {
        self.wasm.len()
    }
}

/// Checks the outline of a component or a module.
fn inspect(wasm: &[u8]) -> Result<Sections> {
    let is_module = Parser::is_core_wasm(wasm);
    ensure!(
        is_module || Parser::is_component(wasm),
        "it is not a WebAssembly component\n  help: build one, as `cargo build --target wasm32-wasip2` does"
    );
    let damaged =
        |error| anyhow!("it is truncated or damaged: {error}\n  help: build or copy it again");

    let (mut depth, mut sections, mut export_count) = (0, Sections::default(), 0);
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
                sections.docs = Some(section.data().to_vec());
            }
            Payload::CustomSection(section) if depth == 1 => sections.about.read_section(&section),
            _ => {}
        }
    }
    ensure!(
        is_module || export_count > 0,
        "it exports no function\n  help: a Rust plugin needs `plugin!`, or wit-bindgen's `export!`"
    );
    Ok(sections)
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
