//! One version of a plugin: its code, compiled at most once, and what it describes.

use super::loading::QUICK_TO_COMPILE_BYTES;
use super::settings::Settings;
use crate::config::{self, Config, Source};
use crate::sandbox::{About, Code, Definitions, Program, Sandbox};
use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock};

pub struct Plugin {
    pub config: config::Plugin,
    pub sha256: String,
    /// Only a built-in can have one.
    pub companion: Option<Arc<Self>>,
    /// Dropped once compiled.
    code: Mutex<Option<Arc<Code>>>,
    program: OnceLock<Result<Arc<Program>, String>>,
    /// Lets one task wait for the compile on a thread, and the others wait for that one.
    compiling: Arc<tokio::sync::Mutex<()>>,
    pub(super) described: OnceLock<Described>,
}

pub(super) struct Described {
    pub about: About,
    pub settings: Settings,
    pub definitions: Definitions,
    /// It declares no needs, so its tools get the whole grant.
    pub is_plain: bool,
}

impl Plugin {
    /// The configured plugins in order, then the one that runs declared queries, if there are any.
    pub fn read_all(config: &Config) -> Result<Vec<Arc<Self>>> {
        let for_queries =
            config::Plugin::for_queries(config.limits).filter(|_| !config.queries.is_empty());
        let plugins = config.plugins.iter().chain(&for_queries);
        plugins.map(|plugin| Self::read(plugin).map(Arc::new)).collect()
    }

    pub(super) fn read(config: &config::Plugin) -> Result<Self> {
        let code = match &config.source {
            Source::BuiltIn(built_in) => Ok(Code::embedded(built_in.wasm, built_in.sha256, built_in.precompiled)),
            Source::File { path, pin } => Code::read(path).and_then(|code| {
                ensure!(
                    pin.as_ref().is_none_or(|pin| *pin == code.sha256),
                    "its SHA-256 is {}, not the pinned one\n  help: if you trust this file, put that digest in `sha256`",
                    code.sha256
                );
                Ok(code)
            }),
        };
        let code = code.with_context(|| error_heading(config))?;
        let companion = match config.source {
            Source::BuiltIn(built_in) => built_in.companion.map(Source::BuiltIn),
            Source::File { .. } => None,
        };
        let companion = companion.map(|source| config::Plugin { source, ..config.clone() });
        Ok(Self {
            config: config.clone(),
            companion: companion.as_ref().map(Self::read).transpose()?.map(Arc::new),
            sha256: code.sha256.clone(),
            code: Mutex::new(Some(Arc::new(code))),
            program: OnceLock::new(),
            compiling: Arc::default(),
            described: OnceLock::new(),
        })
    }

    pub fn is_built_in(&self) -> bool {
        matches!(self.config.source, Source::BuiltIn(_))
    }

    pub fn definitions(&self) -> Option<&Definitions> {
        self.described.get().map(|described| &described.definitions)
    }

    pub fn version(&self) -> Option<&str> {
        self.described.get()?.about.version.as_deref()
    }

    pub fn is_command(&self) -> bool {
        self.definitions().is_some_and(|definitions| definitions.command.is_some())
    }

    /// The name of one of its tools, as the operator has it before any prefix.
    pub(super) fn renamed<'a>(&'a self, own_name: &'a str) -> &'a str {
        let command = self.definitions().and_then(|definitions| definitions.command.as_deref());
        let label = self.config.command.as_ref().filter(|_| command == Some(own_name));
        label.and_then(|label| label.name.as_deref()).unwrap_or(own_name)
    }

    pub fn is_plain(&self) -> bool {
        self.described.get().is_some_and(|described| described.is_plain)
    }

    /// How much Wasm loading it would have to compile.
    pub fn bytes_to_compile(&self, sandbox: &Sandbox) -> usize {
        self.code
            .lock()
            .clone()
            .filter(|code| !sandbox.has_compiled(code))
            .map_or(0, |code| code.size())
    }

    pub fn is_loaded(&self) -> bool {
        self.program.get().is_some()
    }

    pub(super) fn is_compiling(&self) -> bool {
        self.compiling.try_lock().is_err()
    }

    /// A failure is kept for whoever asks for the [`program`](Self::program).
    pub(super) fn start_loading(self: &Arc<Self>, sandbox: &Arc<Sandbox>) {
        let Ok(compiling) = self.compiling.clone().try_lock_owned() else { return };
        let (plugin, sandbox) = (self.clone(), sandbox.clone());
        std::thread::spawn(move || {
            plugin.compile(&sandbox);
            drop(compiling);
        });
    }

    pub async fn program(self: &Arc<Self>, sandbox: &Arc<Sandbox>) -> Result<Arc<Program>> {
        if self.program.get().is_none() {
            let _compiling = self.compiling.lock().await;
            if self.program.get().is_none() {
                let (plugin, sandbox) = (self.clone(), sandbox.clone());
                tokio::task::spawn_blocking(move || plugin.compile(&sandbox)).await?;
            }
        }
        self.program
            .get()
            .context("it did not compile")?
            .clone()
            .map_err(|message| anyhow!(message))
    }

    /// Compiles it for the cache alone, so that a plugin that is never called takes no memory.
    pub(super) async fn fill_cache(self: &Arc<Self>, sandbox: &Arc<Sandbox>) -> Result<()> {
        let compiling = self.compiling.lock().await;
        let Some(code) = self.code.lock().clone() else { return Ok(()) };
        let (plugin, own_sandbox) = (self.clone(), sandbox.clone());
        let compile = move || match own_sandbox.load(&code) {
            Ok(_) if own_sandbox.has_compiled(&code) => {}
            loaded => plugin.keep(loaded),
        };
        tokio::task::spawn_blocking(compile).await?;
        drop(compiling);
        if self.is_loaded() { self.program(sandbox).await.map(drop) } else { Ok(()) }
    }

    fn compile(&self, sandbox: &Sandbox) {
        let Some(code) = self.code.lock().clone() else { return };
        if !self.is_built_in() && self.bytes_to_compile(sandbox) > QUICK_TO_COMPILE_BYTES {
            let (name, size) = (&self.config.name, bytesize::ByteSize(code.size() as u64));
            tracing::info!("compiling the plugin {name} ({size}), which is then cached");
        }
        self.keep(sandbox.load(&code));
    }

    fn keep(&self, loaded: Result<Program>) {
        self.program.get_or_init(|| loaded.map(Arc::new).map_err(|error| format!("{error:#}")));
        *self.code.lock() = None;
    }
}

pub(super) fn error_heading(config: &config::Plugin) -> String {
    let origin = config.origin.as_ref().map(|origin| format!("{origin}: ")).unwrap_or_default();
    match &config.source {
        Source::File { path, .. } => format!("{origin}cannot load the plugin {}", path.display()),
        Source::BuiltIn(_) => format!("cannot load the built-in plugin {}", config.name),
    }
}
