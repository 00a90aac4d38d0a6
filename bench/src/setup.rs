//! Where everything is, and how each server starts.

use crate::client::Client;
use crate::fixtures::Fixtures;
use anyhow::{Context, Result, ensure};
use std::{path::Path, process::Command};
use tempfile::TempDir;

#[derive(Default)]
pub struct Options {
    pub quick: bool,
    pub sockets: bool,
    pub without: Vec<Server>,
    pub other_build: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Server {
    Enclos,
    OtherBuild,
    /// rust-mcp-filesystem
    Native,
    /// @modelcontextprotocol/server-filesystem
    Reference,
    Dbhub,
    Sqlite,
}

impl Server {
    pub fn name(self) -> &'static str {
        match self {
            Self::Enclos => "enclos",
            Self::OtherBuild => "the other build",
            Self::Native => "native",
            Self::Reference => "reference",
            Self::Dbhub => "dbhub",
            Self::Sqlite => "mcp-server-sqlite",
        }
    }

    pub fn named(name: &str) -> Result<Self> {
        let mut all =
            [Self::Enclos, Self::Native, Self::Reference, Self::Dbhub, Self::Sqlite].into_iter();
        all.find(|server| server.name() == name)
            .with_context(|| format!("{name:?} is no server: see --help"))
    }
}

pub struct Setup {
    pub options: Options,
    pub fixtures: Fixtures,
    pub cache: String,
    executable: String,
    guests: String,
    /// Every server's home and working folder. It is empty, so none finds settings there.
    home: TempDir,
}

impl Setup {
    pub fn new(options: Options) -> Result<Self> {
        let variable = |name| {
            std::env::var(name).with_context(|| format!("{name} is not set: run scripts/bench"))
        };
        let (executable, cache) = (variable("ENCLOS")?, variable("ENCLOS_BENCH_CACHE")?);
        let setup = Self {
            fixtures: Fixtures::new(&cache)?,
            guests: variable("ENCLOS_BENCH_GUESTS")?,
            home: tempfile::tempdir()?,
            options,
            cache,
            executable,
        };
        if setup.includes(Server::Enclos) {
            ensure!(
                Path::new(&setup.executable).is_file(),
                "there is no {}: run `cargo build --profile dist`, or set ENCLOS",
                setup.executable
            );
            let (notes, database) = (setup.fixtures.notes()?, setup.fixtures.database()?);
            let grants = ["--dir", &notes.folder, "--db", &database.path];
            setup.warm_cache(&grants)?;
            if let Some(other) = &setup.options.other_build {
                output(&mut setup.build_of_enclos(other, "check", &grants))?;
            }
        }
        Ok(setup)
    }

    pub fn includes(&self, server: Server) -> bool {
        !self.options.without.contains(&server)
    }

    pub fn runs(&self, in_full: usize) -> usize {
        if self.options.quick { in_full.div_ceil(10) } else { in_full }
    }

    pub fn guest(&self, name: &str) -> String {
        format!("{}/bench_{name}.wasm", self.guests)
    }

    /// A program with none of the user's environment, so that it has its default settings.
    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.home).env_clear().env("HOME", self.home.path());
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command
    }

    pub fn enclos(&self, subcommand: &str, grants: &[&str]) -> Command {
        self.build_of_enclos(&self.executable, subcommand, grants)
    }

    fn build_of_enclos(&self, executable: &str, subcommand: &str, grants: &[&str]) -> Command {
        let mut command = self.command(executable, &[subcommand]);
        command.args(grants).env("XDG_CACHE_HOME", format!("{}/compiled", self.cache));
        command
    }

    pub fn warm_cache(&self, grants: &[&str]) -> Result<()> {
        output(&mut self.enclos("check", grants)).map(drop)
    }

    pub fn start(&self, command: Command) -> Result<Client> {
        Client::start(command, self.options.sockets)
    }

    /// Starts a server on one folder, SQLite file or database URL.
    pub fn serve(&self, server: Server, path: &str) -> Result<Client> {
        let installed = |program: &str, arguments: &[&str]| {
            self.command(&format!("{}/{program}", self.cache), arguments)
        };
        let grants: &[&str] = if Path::new(path).is_dir() { &[path] } else { &["--db", path] };
        let command = match server {
            Server::Enclos => self.enclos("serve", grants),
            Server::OtherBuild => {
                let other = self.options.other_build.as_ref().context("name one with --beside")?;
                self.build_of_enclos(other, "serve", grants)
            }
            Server::Native => installed("bin/rust-mcp-filesystem", &[path]),
            Server::Reference => installed("npm/node_modules/.bin/mcp-server-filesystem", &[path]),
            Server::Dbhub => {
                let scheme = if path.contains("://") { "" } else { "sqlite://" };
                installed("npm/node_modules/.bin/dbhub", &["--dsn", &format!("{scheme}{path}")])
            }
            Server::Sqlite => installed("python/bin/mcp-server-sqlite", &["--db-path", path]),
        };
        self.start(command).context(server.name())
    }
}

/// What a program that must succeed prints.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_owned();
    let output = command.output().with_context(|| format!("cannot run {program:?}"))?;
    ensure!(
        output.status.success(),
        "{program:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}
