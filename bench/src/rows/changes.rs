//! What the history costs.

use super::peak_memory;
use crate::call::{Call, Expected};
use crate::client::Client;
use crate::process;
use crate::race::{Runner, race};
use crate::report::{self, Figure, Unit};
use crate::setup::Setup;
use anyhow::{Result, ensure};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::{self, Read};
use tempfile::TempDir;

/// A server with a mount and a history of its own, on one real disk.
struct Writer {
    client: Client,
    folder: TempDir,
}

impl Writer {
    fn start(setup: &Setup, flags: &[&str]) -> Result<Self> {
        let folder = tempfile::tempdir_in(&setup.cache)?;
        let mount = folder.path().join("mount");
        fs::create_dir(&mount)?;
        let mut command = setup.enclos("serve", flags);
        command.arg("--rw").arg(mount).env("XDG_STATE_HOME", folder.path());
        Ok(Self { client: setup.start(command)?, folder })
    }

    fn file(&self) -> std::path::PathBuf {
        self.folder.path().join("mount/file")
    }
}

fn call(tool: &str, arguments: Value) -> Call {
    Call::new(tool, arguments, Expected::Containing("file".into()))
}

pub fn replace(setup: &Setup) -> Result<()> {
    const WITHOUT: &str = "enclos --no-history";
    let mut writers = [
        ("enclos", Writer::start(setup, &[])?),
        (WITHOUT, Writer::start(setup, &["--no-history"])?),
    ];
    let runners = writers.iter_mut().map(|(name, writer)| {
        Runner::new(name, setup.runs(1000), |number| {
            let text = format!("{number:07}\n").repeat(512);
            let time = writer
                .client
                .call(&call("write_file", json!({ "path": "file", "content": text })))?;
            ensure!(fs::read_to_string(writer.file())? == text, "the write did not land");
            Ok(time)
        })
    });
    report::row("`write_file` over a file of 4 KB", &race(runners.collect())?, &[(WITHOUT, 2.0)]);
    Ok(())
}

pub fn remove(setup: &Setup) -> Result<()> {
    const SMALL: &str = "enclos, 1 MB";
    let (mut times, mut written, mut peaks) = (Vec::new(), Vec::new(), Vec::new());
    for (name, size) in [("enclos", 1_000_000_000), (SMALL, 1_000_000)] {
        let mut writer = Writer::start(setup, &["--timeout", "2m"])?;
        let mut file = File::create(writer.file())?;
        io::copy(&mut io::repeat(b'x').take(size), &mut file)?;
        file.sync_all()?;
        writer.client.call(&call("list_directory", json!({ "path": "." })))?;

        let counters = format!("/proc/{}/io", writer.client.pid());
        let bytes_written =
            || anyhow::Ok(process::field(&counters, "write_bytes")?.parse::<f64>()?);
        let before = bytes_written()?;
        let time = writer.client.call(&call("delete_file", json!({ "path": "file" })))?;
        ensure!(!writer.file().exists(), "the file is still there");
        times.push(Figure::new(name, Unit::Milliseconds, vec![time.as_secs_f64() * 1000.0]));
        written.push(Figure::new(
            name,
            Unit::Mebibytes,
            vec![(bytes_written()? - before) / f64::from(1 << 20)],
        ));

        writer.client.call(&call("undo_change", json!({})))?;
        writer
            .client
            .call(&call("copy_file", json!({ "source": "file", "destination": "file 2" })))?;
        ensure!(writer.file().metadata()?.len() == size, "the file did not come back whole");
        peaks.push(peak_memory(name, &writer.client)?);
    }
    report::row("`delete_file` of 1 GB", &times, &[]);
    report::row("… what it writes to disk", &written, &[("enclos", 1.0)]);
    report::row("… peak memory, with its undo and a copy", &peaks, &[(SMALL, 1.25)]);
    Ok(())
}
