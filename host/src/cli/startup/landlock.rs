//! Confines the whole process to what was granted, in case the sandbox or the rules fail.

use crate::config::{Config, Source};
use crate::database::{Database, Engine};
use crate::os::landlock::{self, Right, Rule};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

#[derive(Debug, Default, serde::Serialize)]
pub struct Confinement {
    pub in_force: bool,
    /// Landlock's version, or why it is not in force.
    pub status: String,
    pub rules: BTreeSet<Rule>,
    /// Where it may connect, if the kernel can restrict that. It can never listen anew.
    pub tcp_ports: Option<BTreeSet<u16>>,
}

/// Confines this process for good. It binds only the calling thread and what that starts, so it
/// must run before there is a second one. Files that are open already stay usable.
pub fn confine(
    config: &Config,
    databases: &[Arc<Database>],
    cache: Option<&Path>,
    scratch: Option<&Path>,
    watch: bool,
) -> Confinement {
    if config.no_landlock {
        return Confinement { status: "turned off by --no-landlock".into(), ..Default::default() };
    }
    let mut confinement = Confinement::default();
    for mount in &config.mounts {
        confinement.allow(
            if mount.writable { Right::Write } else { Right::Read },
            [&mount.path],
            "mount",
        );
    }
    confinement.allow(Right::Write, cache, "compile cache");
    for plugin in config.plugins.iter().filter(|_| watch) {
        if let Source::File { path, .. } = &plugin.source {
            let real = path.canonicalize().ok();
            confinement.allow(
                Right::Read,
                [path.parent(), real.as_deref().and_then(Path::parent)].into_iter().flatten(),
                "watched plugin",
            );
        }
    }
    confinement.allow(Right::Write, scratch, "removing the demo");
    confinement.allow(
        Right::RemoveEmptyDirectories,
        scratch.and_then(Path::parent),
        "removing the demo",
    );
    let mut ports = BTreeSet::new();
    for database in databases {
        let footprint = database.footprint();
        confinement.allow(Right::Read, footprint.read, "database");
        confinement.allow(Right::SideFiles, footprint.side_file_dirs, "database");
        ports.extend(footprint.tcp_ports);
    }
    if !databases.is_empty() {
        confinement.allow_libraries(
            databases.iter().any(|database| matches!(database.engine(), Engine::Sqlite)),
        );
    }
    match landlock::enforce(&confinement.rules, &ports) {
        Ok((status, restricts_tcp)) => Confinement {
            in_force: true,
            status,
            tcp_ports: restricts_tcp.then_some(ports),
            ..confinement
        },
        Err(error) => Confinement { status: format!("{error:#}"), ..Confinement::default() },
    }
}

impl Confinement {
    fn allow(
        &mut self,
        right: Right,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        why: &'static str,
    ) {
        let existing = paths.into_iter().filter_map(|path| path.as_ref().canonicalize().ok());
        self.rules.extend(existing.map(|path| Rule { right, path, why }));
    }

    /// The resolver loads libraries on demand, and SQLite's workers are this executable run again.
    fn allow_libraries(&mut self, starts_workers: bool) {
        let libraries = landlock::loaded_libraries();
        self.allow(
            Right::Read,
            libraries.iter().filter_map(|library| library.parent()),
            "system libraries",
        );
        self.allow(Right::Read, ["/etc/ld.so.cache"], "system libraries");
        if starts_workers {
            let loaders = libraries.iter().filter(|library| landlock::is_dynamic_loader(library));
            self.allow(Right::Execute, loaders, "SQLite worker");
            self.allow(Right::Execute, std::env::current_exe(), "SQLite worker");
        }
    }
}
