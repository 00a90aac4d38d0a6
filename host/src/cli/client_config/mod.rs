//! Prints what a client needs to start this server with these grants.

mod arguments;
mod formats;

use crate::config::{Config, Grants};
use crate::database::Database;
use anyhow::{Context, Result};
use formats::{Client, Launch};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct ClientConfig {
    /// The client to set up
    #[arg(ignore_case = true)]
    client: Client,
    /// Directories to mount read-only
    #[arg(value_name = "DIR")]
    directories: Vec<PathBuf>,
    #[command(flatten)]
    grants: Grants,
}

impl ClientConfig {
    pub fn run(self) -> Result<()> {
        // A mistake is far easier to see here than in a client's log.
        let config = Config::load(&self.directories, &self.grants)?;
        for spec in &config.databases {
            // This looks at its files, and connects to nothing.
            Database::new(spec.clone(), false)
                .with_context(|| format!("database \"{}\"", spec.name))?;
        }
        let launch = Launch {
            command: arguments::path(&std::env::current_exe()?)?,
            arguments: arguments::to_serve(&self.directories, &self.grants)?,
            variables: config.variables,
        };
        // On stderr, so that stdout can go straight to a file.
        for note in self.client.notes(&launch) {
            eprintln!("{note}");
        }
        super::print(&self.client.snippet(&launch));
        Ok(())
    }
}
