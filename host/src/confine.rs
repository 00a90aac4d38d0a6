//! The second wall: Landlock around the whole process, in case the sandbox or the rules fail.

use crate::config::{Config, Source};
use crate::database::{Database, Engine};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Right {
    Read,
    /// Read, create, change, move and remove files, directories and links.
    Write,
    /// Read, and create, change and remove files, but not list or move anything.
    SideFiles,
    Execute,
    RemoveEmptyDirectories,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Rule {
    pub right: Right,
    pub path: PathBuf,
    pub why: &'static str,
}

#[derive(Debug, Default, serde::Serialize)]
pub struct Wall {
    pub in_force: bool,
    /// Landlock's version, or why it is not in force.
    pub status: String,
    pub rules: BTreeSet<Rule>,
    /// Where it may connect, if the kernel can restrict that. It can never listen anew.
    pub tcp_ports: Option<BTreeSet<u16>>,
}

/// Confines this process for good. It binds only the calling thread and what that starts, so it
/// must run before there is a second one. Files that are open already stay usable.
pub fn raise(
    config: &Config,
    databases: &[Arc<Database>],
    cache: Option<&Path>,
    scratch: Option<&Path>,
    watch: bool,
) -> Wall {
    let mut wall = Wall::default();
    for mount in &config.mounts {
        wall.allow(if mount.writable { Right::Write } else { Right::Read }, [&mount.path], "mount");
    }
    wall.allow(Right::Write, cache, "compile cache");
    for plugin in config.plugins.iter().filter(|_| watch) {
        if let Source::File { path, .. } = &plugin.source {
            let real = path.canonicalize().ok();
            wall.allow(
                Right::Read,
                [path.parent(), real.as_deref().and_then(Path::parent)].into_iter().flatten(),
                "watched plugin",
            );
        }
    }
    wall.allow(Right::Write, scratch, "removing the demo");
    wall.allow(Right::RemoveEmptyDirectories, scratch.and_then(Path::parent), "removing the demo");
    let mut ports = BTreeSet::new();
    for database in databases {
        let footprint = database.footprint();
        wall.allow(Right::Read, footprint.read, "database");
        wall.allow(Right::SideFiles, footprint.side_file_dirs, "database");
        ports.extend(footprint.tcp_ports);
    }
    if !databases.is_empty() {
        wall.allow_libraries(
            databases.iter().any(|database| matches!(database.engine(), Engine::Sqlite)),
        );
    }
    match os::enforce(&wall.rules, &ports) {
        Ok((status, restricts_tcp)) => {
            Wall { in_force: true, status, tcp_ports: restricts_tcp.then_some(ports), ..wall }
        }
        Err(error) => Wall { status: format!("{error:#}"), ..Wall::default() },
    }
}

impl Wall {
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
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
        let mapped = maps.lines().filter_map(|line| Some(Path::new(&line[line.find('/')?..])));
        let name =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let libraries = BTreeSet::from_iter(mapped.filter(|path| name(path).contains(".so")));
        self.allow(
            Right::Read,
            libraries.iter().filter_map(|library| library.parent()),
            "system libraries",
        );
        self.allow(Right::Read, ["/etc/ld.so.cache"], "system libraries");
        if starts_workers {
            let loaders = libraries.iter().filter(|library| name(library).starts_with("ld"));
            self.allow(Right::Execute, loaders, "SQLite worker");
            self.allow(Right::Execute, std::env::current_exe(), "SQLite worker");
        }
    }
}

#[cfg(target_os = "linux")]
mod os {
    use super::{BTreeSet, Right, Rule};
    use anyhow::{Result, bail};
    use landlock::{
        ABI, Access, AccessFs, AccessNet, BitFlags, LandlockStatus, NetPort, PathBeneath, PathFd,
        Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, make_bitflags,
    };

    /// The newest whose rights are all accounted for below. An older kernel enforces what it can.
    const KNOWN: ABI = ABI::V6;

    fn access(right: Right) -> BitFlags<AccessFs> {
        let files =
            make_bitflags!(AccessFs::{ReadFile | WriteFile | Truncate | MakeReg | RemoveFile});
        match right {
            Right::Read => make_bitflags!(AccessFs::{ReadFile | ReadDir}),
            // Moving a link counts as making one.
            Right::Write => {
                files | make_bitflags!(AccessFs::{ReadDir | MakeDir | RemoveDir | Refer | MakeSym})
            }
            Right::SideFiles => files,
            Right::Execute => make_bitflags!(AccessFs::{ReadFile | Execute}),
            Right::RemoveEmptyDirectories => AccessFs::RemoveDir.into(),
        }
    }

    /// Gives the status, and whether TCP is restricted too.
    pub fn enforce(rules: &BTreeSet<Rule>, ports: &BTreeSet<u16>) -> Result<(String, bool)> {
        let handled = Ruleset::default().handle_access(AccessFs::from_all(KNOWN))?;
        let mut ruleset = handled
            .handle_access(AccessNet::from_all(KNOWN))?
            .scope(Scope::from_all(KNOWN))?
            .create()?;
        for rule in rules {
            let possible = if rule.path.is_dir() {
                AccessFs::from_all(KNOWN)
            } else {
                AccessFs::from_file(KNOWN)
            };
            ruleset = ruleset.add_rule(PathBeneath::new(
                PathFd::new(&rule.path)?,
                access(rule.right) & possible,
            ))?;
        }
        for port in ports {
            ruleset = ruleset.add_rule(NetPort::new(*port, AccessNet::ConnectTcp))?;
        }
        let moves_files =
            rules.iter().any(|rule| rule.right == Right::Write && rule.why == "mount");
        if moves_files && !can_allow_moves() {
            bail!(
                "this kernel's Landlock is missing, or would forbid moving a file to another directory (Linux 5.19 allows it)"
            );
        }
        match ruleset.restrict_self()?.landlock {
            LandlockStatus::Available { effective_abi, .. } => {
                Ok((format!("ABI {}", effective_abi.min(KNOWN)), effective_abi >= ABI::V4))
            }
            LandlockStatus::NotEnabled => bail!("this kernel has Landlock turned off"),
            LandlockStatus::NotImplemented => bail!("this kernel has no Landlock"),
        }
    }

    fn can_allow_moves() -> bool {
        use landlock::{CompatLevel, Compatible};
        Ruleset::default()
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::Refer)
            .is_ok()
    }
}

#[cfg(not(target_os = "linux"))]
mod os {
    use super::{BTreeSet, Rule};

    pub fn enforce(_: &BTreeSet<Rule>, _: &BTreeSet<u16>) -> anyhow::Result<(String, bool)> {
        anyhow::bail!("only Linux has Landlock")
    }
}
