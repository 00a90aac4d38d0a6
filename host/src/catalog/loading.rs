//! Start-up: checks the databases, and loads the plugins.

use super::plugin::error_heading;
use super::{Catalog, Offer};
use crate::{config, database};
use anyhow::{Context, Result, bail};
use futures::{StreamExt, TryStreamExt, stream};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// About a second and a half of compiling. Up to this much, plugins load before the server
/// answers anything, so that a mistake in them stops it before it serves.
pub(super) const QUICK_TO_COMPILE_BYTES: usize = 1 << 20;
const PLUGINS_AT_ONCE: usize = 4;
/// A call that comes at once should not have to share the cores with a compile it does not need.
const WARMING_DELAY: Duration = Duration::from_millis(300);

impl Catalog {
    pub async fn check_databases(&self) -> Result<()> {
        for database in &self.databases {
            database
                .verify()
                .await
                .with_context(|| self.config.database_heading(database.name()))?;
            for query in
                self.config.queries.iter().filter(|query| query.database == database.name())
            {
                let deadline = Instant::now() + Duration::from_secs(2);
                match database.check_statement(&query.statement, deadline).await {
                    Ok(()) => {}
                    Err(database::Error::Unavailable(_) | database::Error::Limit(_)) => {
                        tracing::warn!(
                            "the queries on database \"{}\" are unchecked, as it does not answer",
                            database.name()
                        );
                        break;
                    }
                    Err(error) => bail!(
                        "{}: the SQL of query \"{}\" cannot run: {error}",
                        query.origin,
                        query.name
                    ),
                }
            }
        }
        Ok(())
    }

    /// The operator's rules that will not do what they seem to.
    pub async fn warnings(&self) -> Vec<String> {
        let mut warnings = self.config.warnings.clone();
        let is_word =
            |text: &&String| text.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        let patterns = BTreeSet::from_iter(
            self.config.mounts.iter().flat_map(|mount| &mount.hide).filter(is_word),
        );
        for (pattern, database) in patterns
            .iter()
            .flat_map(|pattern| self.databases.iter().map(move |database| (pattern, database)))
        {
            if database.describe(pattern, Instant::now() + Duration::from_millis(500)).await.is_ok()
            {
                warnings.push(format!(
                    "the pattern `{pattern}` hides files only, and not the table of that name in database \"{}\"\n  help: {}",
                    database.name(),
                    config::HOW_TO_HIDE_A_TABLE
                ));
            }
        }
        warnings
    }

    /// Starts loading the plugin that the first call most likely needs, if the cache has it, so
    /// that this overlaps the rest of start-up and the handshake.
    pub fn load_ahead(&self) {
        let name = if self.config.mounts.is_empty() { "sql" } else { "files" };
        let likely = self.first_plugins.iter().find(|plugin| {
            plugin.is_built_in()
                && plugin.config.name == name
                && plugin.bytes_to_compile(&self.sandbox) == 0
        });
        if let Some(plugin) = likely {
            plugin.start_loading(&self.sandbox);
        }
    }

    pub fn loads_quickly(&self) -> bool {
        let files = self.first_plugins.iter().filter(|plugin| !plugin.is_built_in());
        files.map(|plugin| plugin.bytes_to_compile(&self.sandbox)).sum::<usize>()
            <= QUICK_TO_COMPILE_BYTES
    }

    /// Makes the first offer. Built-in plugins are listed without being compiled.
    pub async fn load(&self) -> Result<Arc<Offer>> {
        let describing =
            Vec::from_iter(self.first_plugins.iter().map(|plugin| self.describe(plugin)));
        stream::iter(describing).buffered(PLUGINS_AT_ONCE).try_collect::<()>().await?;
        let offer = Arc::new(Offer::build(self, self.first_plugins.clone())?);
        offer.require_filters_to_match(&self.config)?;
        self.offer.send_replace(Some(offer.clone()));
        Ok(offer)
    }

    /// Compiles every plugin now.
    pub async fn compile_all(&self) -> Result<()> {
        for plugin in &self.first_plugins {
            plugin.program(&self.sandbox).await.with_context(|| error_heading(&plugin.config))?;
        }
        Ok(())
    }

    /// Compiles the offered plugins that the cache lacks, while no call is waiting for a compile.
    pub async fn warm_cache(&self) {
        let offer = self.offer().await;
        let mut cold = offer.plugins.clone();
        cold.retain(|plugin| offer.uses(plugin) && plugin.bytes_to_compile(&self.sandbox) > 0);
        cold.sort_by_key(|plugin| plugin.bytes_to_compile(&self.sandbox));
        for plugin in cold {
            tokio::time::sleep(WARMING_DELAY).await;
            while offer.plugins.iter().any(|plugin| plugin.is_compiling()) {
                tokio::time::sleep(WARMING_DELAY).await;
            }
            if let Err(error) = plugin.fill_cache(&self.sandbox).await {
                tracing::error!("{}: {error:#}", error_heading(&plugin.config));
            }
        }
    }
}
