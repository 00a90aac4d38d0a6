//! Compiled plugins on disk, keyed by content and engine. Whatever goes wrong here only costs time.

use super::Code;
use crate::os::{self, fs::Kind, fs::Stat};
use anyhow::{Result, ensure};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};
use wasmtime::{Engine, component::Component};

/// Beyond this the oldest entries go. Each rebuild of a watched plugin adds one.
const MAX_BYTES: u64 = 2 << 30;

/// The CRC-32 of any bytes followed by their own CRC-32.
const CRC_OF_INTACT: u32 = 0x2144_df1c;

/// The fraction of a second that an entry's time is given once it is on disk. Any later write takes
/// it away, so an entry that has it need not be read through at each start.
const UNTOUCHED_NANOS: u32 = 123_456_700;

#[derive(Default)]
pub struct Cache {
    /// `None` if it cannot be used.
    directory: Option<PathBuf>,
}

impl Cache {
    /// The folder in use, then the one that a server without `XDG_CACHE_HOME` uses.
    pub fn locations() -> Vec<PathBuf> {
        let bases = os::folders::cache().into_iter();
        bases.map(|base| base.join("enclos")).collect()
    }

    pub fn open() -> Self {
        let usable = |directory: &PathBuf| {
            let warn = |error: &_| {
                tracing::warn!("not using the cache in {}: {error}", directory.display())
            };
            os::fs::create_private_directory(directory).inspect_err(warn).is_ok()
        };
        Self { directory: Self::locations().into_iter().next().filter(usable) }
    }

    pub fn directory(&self) -> Option<&Path> {
        self.directory.as_deref()
    }

    pub(super) fn has(&self, engine: &Engine, code: &Code) -> bool {
        self.entry(engine, code).is_some_and(|entry| entry.exists())
    }

    pub(super) fn compile(&self, engine: &Engine, code: &Code) -> Result<Component> {
        let entry = self.entry(engine, code);
        if let Some(entry) = entry.as_ref().filter(|entry| entry.exists()) {
            match fetch(engine, entry) {
                Ok(component) => return Ok(component),
                Err(error) => {
                    tracing::warn!("compiling again, as {} is unusable: {error:#}", entry.display())
                }
            }
        }
        let component = precompiled(engine, code)
            .map_or_else(|| Component::from_binary(engine, &code.wasm), Ok)?;
        if let (Some(directory), Some(entry)) = (&self.directory, &entry)
            && let Err(error) = store(directory, entry, &component)
        {
            tracing::warn!("cannot write to the cache in {}: {error:#}", directory.display());
        }
        Ok(component)
    }

    fn entry(&self, engine: &Engine, code: &Code) -> Option<PathBuf> {
        let mut hasher = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut hasher);
        Some(self.directory.as_ref()?.join(format!(
            "{}-{:016x}.cwasm",
            code.code_sha256,
            hasher.finish()
        )))
    }
}

/// `None` too if this processor or this engine is not what it was compiled for. It goes into the
/// cache like any other, from which it can be mapped in place of being copied.
#[allow(unsafe_code)]
fn precompiled(engine: &Engine, code: &Code) -> Option<Component> {
    // SAFETY: wasmtime requires its own unaltered output, which the build put in this executable.
    let loaded = unsafe { Component::deserialize(engine, code.precompiled?) };
    loaded.inspect_err(|error| tracing::info!("compiling a built-in plugin: {error:#}")).ok()
}

#[allow(unsafe_code)]
fn fetch(engine: &Engine, entry: &Path) -> Result<Component> {
    let file = os::fs::open_without_waiting(entry)?;
    let stat = Stat::of(&file)?;
    ensure!(stat.kind == Kind::File, "it is not a file");
    // It is native code: whoever can write to it can run anything as this user.
    os::fs::require_private(&file)?;
    ensure!(stat.modified.1 == UNTOUCHED_NANOS || has_its_checksum(file)?, "it is damaged");
    // SAFETY: wasmtime requires its own unaltered output. Only this user can write the file or its
    // directory, no plugin can see either, it is as it was written, and entries are only ever replaced.
    Ok(unsafe {
        match os::fs::REPLACES_OPEN_FILES {
            true => Component::deserialize_file(engine, entry),
            // Mapped, it could not be pruned.
            false => Component::deserialize(engine, fs::read(entry)?),
        }
    }?)
}

fn has_its_checksum(file: fs::File) -> Result<bool> {
    let (mut reader, mut crc) =
        (BufReader::with_capacity(64 << 10, file), crc32fast::Hasher::new());
    while let chunk @ [_, ..] = reader.fill_buf()? {
        crc.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(crc.finalize() == CRC_OF_INTACT)
}

fn store(directory: &Path, entry: &Path, component: &Component) -> Result<()> {
    let bytes = component.serialize()?;
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    file.write_all(&bytes)?;
    file.write_all(&crc32fast::hash(&bytes).to_le_bytes())?;
    let untouched = UNIX_EPOCH + Duration::new(UNIX_EPOCH.elapsed()?.as_secs(), UNTOUCHED_NANOS);
    // Where this fails, the checksum serves.
    let _ = file.as_file().sync_data().and_then(|()| file.as_file().set_modified(untouched));
    file.persist(entry)?;
    prune(directory)
}

fn prune(directory: &Path) -> Result<()> {
    let entries = fs::read_dir(directory)?.flatten();
    let mut entries: Vec<_> = entries
        .filter_map(|entry| {
            Some((entry.path(), entry.metadata().ok().filter(fs::Metadata::is_file)?))
        })
        .collect();
    entries.sort_by_key(|(_, metadata)| std::cmp::Reverse(metadata.modified().ok()));
    let mut total = 0;
    for (path, metadata) in entries {
        total += metadata.len();
        if total > MAX_BYTES {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
