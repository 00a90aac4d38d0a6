//! What Linux's /proc says of a server, with all the processes under it.

use anyhow::{Context, Result, ensure};
use std::fs;

/// The sum of each process's highest resident memory, in MiB. Shared pages count in each.
pub fn peak_memory(pid: u32) -> Result<f64> {
    sum_of_sizes(pid, "status", "VmHWM")
}

/// Resident memory now, in MiB. A page that the processes share counts once.
pub fn memory(pid: u32) -> Result<f64> {
    sum_of_sizes(pid, "smaps_rollup", "Pss")
}

/// The resident memory that no file backs, in MiB. This is where a leak shows.
pub fn anonymous_memory(pid: u32) -> Result<f64> {
    sum_of_sizes(pid, "smaps_rollup", "Anonymous")
}

/// What each open descriptor refers to.
pub fn descriptors(pid: u32) -> Result<Vec<String>> {
    let of_one = |pid| {
        let entries = fs::read_dir(format!("/proc/{pid}/fd"))?.flatten();
        let links = entries.filter_map(|entry| fs::read_link(entry.path()).ok());
        Ok(Vec::from_iter(links.map(|link| link.display().to_string())))
    };
    Ok(of_family(pid, of_one)?.concat())
}

pub fn require_no_network(pid: u32) -> Result<()> {
    const INODE_COLUMN: usize = 9;
    let open = descriptors(pid)?;
    for protocol in ["tcp", "tcp6", "udp", "udp6"] {
        let table = fs::read_to_string(format!("/proc/{pid}/net/{protocol}")).unwrap_or_default();
        for row in table.lines().skip(1) {
            let inode = row.split_whitespace().nth(INODE_COLUMN).unwrap_or_default();
            ensure!(
                !open.contains(&format!("socket:[{inode}]")),
                "the server has a {protocol} socket: {row}"
            );
        }
    }
    Ok(())
}

/// The value after `name:` in one of /proc's files.
pub fn field(file: &str, name: &str) -> Result<String> {
    let text = fs::read_to_string(file).with_context(|| format!("cannot read {file}"))?;
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    let found = fields.find(|(key, _)| key.trim() == name);
    Ok(found.with_context(|| format!("{file} has no {name}"))?.1.trim().into())
}

/// A field in kB, as MiB.
pub fn size(file: &str, name: &str) -> Result<f64> {
    Ok(field(file, name)?.trim_end_matches(" kB").parse::<f64>()? / 1024.0)
}

fn sum_of_sizes(pid: u32, file: &str, name: &str) -> Result<f64> {
    Ok(of_family(pid, |pid| size(&format!("/proc/{pid}/{file}"), name))?.iter().sum())
}

/// Starts again if a process cannot be read, as a child may end at any moment.
fn of_family<T>(pid: u32, read: impl Fn(u32) -> Result<T>) -> Result<Vec<T>> {
    let attempt = || -> Result<Vec<T>> { family(pid)?.into_iter().map(&read).collect() };
    attempt().or_else(|_| attempt()).or_else(|_| attempt())
}

/// The process and its living descendants.
fn family(pid: u32) -> Result<Vec<u32>> {
    let with_parent = |entry: fs::DirEntry| {
        let pid: u32 = entry.file_name().to_str()?.parse().ok()?;
        let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
        let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
        let (state, parent) = (fields.next()?, fields.next()?.parse::<u32>().ok()?);
        (state != "Z").then_some((pid, parent))
    };
    let all: Vec<_> = fs::read_dir("/proc")?.flatten().filter_map(with_parent).collect();
    let (mut family, mut next) = (vec![pid], 0);
    while let Some(&elder) = family.get(next) {
        family.extend(all.iter().filter(|(_, parent)| *parent == elder).map(|(pid, _)| pid));
        next += 1;
    }
    Ok(family)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use std::process::{Command, Stdio};

    #[test]
    fn a_child_is_counted() {
        let mut child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        assert!(family(std::process::id()).unwrap().contains(&child.id()));
        child.wait().unwrap();
    }

    #[test]
    fn a_listener_is_noticed() {
        require_no_network(std::process::id()).unwrap();
        let _listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        assert!(require_no_network(std::process::id()).is_err());
    }
}
