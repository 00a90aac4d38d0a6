//! Confines the whole process to what was granted, in case the sandbox or the rules fail.

use crate::config::{Config, Source};
use crate::database::Database;
use crate::os::confine::{self, Right, Rule};
use std::collections::{BTreeMap, BTreeSet};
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
    /// By database, what its worker processes confine themselves to.
    pub workers: BTreeMap<String, Vec<Rule>>,
}

/// Where the server itself writes.
pub struct OwnFolders<'a> {
    pub cache: Option<&'a Path>,
    pub history: Option<&'a Path>,
    /// The demo's, which it removes at the end.
    pub scratch: Option<&'a Path>,
}

/// Confines this process for good. It binds only the calling thread and what that starts, so it
/// must run before there is a second one. Files that are open already stay usable.
pub fn confine(
    config: &Config,
    databases: &[Arc<Database>],
    OwnFolders { cache, history, scratch }: OwnFolders,
) -> Confinement {
    if config.no_landlock {
        return Confinement { status: "turned off by --no-landlock".into(), ..Default::default() };
    }
    let mut confinement = Confinement::default();
    for mount in config.mounts.iter().filter(|mount| mount.missing.is_none()) {
        confinement.allow(
            if mount.writable { Right::Write } else { Right::Read },
            [&*mount.system_path()],
            "mount",
        );
    }
    confinement.allow(Right::Write, cache, "compile cache");
    confinement.allow(Right::Write, history, "history");
    for plugin in config.plugins.iter().filter(|_| config.watch) {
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
        ports.extend(footprint.tcp_ports);
        if !footprint.worker_rules.is_empty() {
            confinement.workers.insert(database.name().into(), footprint.worker_rules);
        }
    }
    match confine::enforce(&confinement.rules, &ports) {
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
}
