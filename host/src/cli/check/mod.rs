//! "What can this agent do?"

mod report;
mod screen;

use super::{print, startup};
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
        startup::run(Config::load(&self.directories, &self.grants)?, 1, async |host| {
            let offer = host.catalog.load().await?;
            host.catalog.compile_all().await?;
            let summaries = host.catalog.databases.iter().map(|database| database.summary());
            let summaries = futures::future::join_all(summaries).await;
            let report = report::Report::new(&host, &offer, summaries, host.warnings().await)?;
            print(&if self.json {
                format!("{:#}\n", serde_json::to_value(&report)?)
            } else {
                screen::render(&report)
            });
            Ok(())
        })
    }
}
