//! Landlock, with which a Linux process gives up its own access to files and ports.

use std::collections::BTreeSet;
use std::path::PathBuf;

pub use kernel::enforce;

pub const EXISTS: bool = cfg!(target_os = "linux");

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Right {
    Read,
    /// Read, create, change, move and remove files, directories and links.
    Write,
    RemoveEmptyDirectories,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Rule {
    pub right: Right,
    pub path: PathBuf,
    pub why: &'static str,
}

#[cfg(target_os = "linux")]
mod kernel {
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
            // What is missing stays closed. An error here would leave everything open.
            if let Ok(path) = PathFd::new(&rule.path) {
                ruleset =
                    ruleset.add_rule(PathBeneath::new(path, access(rule.right) & possible))?;
            }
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
mod kernel {
    use super::{BTreeSet, Rule};

    pub fn enforce(_: &BTreeSet<Rule>, _: &BTreeSet<u16>) -> anyhow::Result<(String, bool)> {
        anyhow::bail!("only Linux has Landlock")
    }
}
