//! "What can this agent do?"

mod report;
mod screen;

use super::{print, with_catalog};
use crate::config::{Config, Grants};
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Check {
    /// Directories to mount read-only, as for `serve`
    #[arg(value_name = "DIR")]
    directories: Vec<PathBuf>,
    /// Print JSON, for scripts
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    grants: Grants,
}

impl Check {
    pub fn run(self) -> Result<()> {
        with_catalog(Config::load(&self.directories, &self.grants)?, false, 1, async |catalog| {
            let offer = catalog.load().await?;
            catalog.compile_all().await?;
            let report = report::Report::new(&catalog, &offer);
            print(&if self.json {
                format!("{:#}\n", serde_json::to_value(&report)?)
            } else {
                screen::render(&report)
            });
            Ok(())
        })
    }
}
