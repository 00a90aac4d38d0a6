//! `--watch`: loads a plugin again when its file changes.

use super::{Catalog, Offer, Plugin};
use crate::config::Source;
use crate::os::fs::{FileId, Stat, Time};
use anyhow::Result;
use std::{io, sync::Arc, time::Duration};

const INTERVAL: Duration = Duration::from_millis(200);

/// Changes with the file, even when a build replaces it and keeps its time.
type Stamp = Option<(FileId, u64, Time)>;

fn stamp(plugin: &Plugin) -> Stamp {
    let Source::File { path, .. } = &plugin.config.source else { return None };
    Stat::at(path).ok().map(|file| (file.id, file.size, file.changed))
}

impl Catalog {
    /// Never ends.
    pub async fn watch(&self) {
        let count = self.offer().await.plugins.len();
        // Nothing counts as seen, in case a file changed while it was first compiled.
        let (mut seen, mut tried): (Vec<Stamp>, Vec<Stamp>) =
            (vec![None; count], vec![None; count]);
        loop {
            tokio::time::sleep(INTERVAL).await;
            for index in 0..count {
                let now = stamp(&self.first_plugins[index]);
                // A file that is still changing is half written.
                let has_settled = now.is_some() && now == seen[index];
                seen[index] = now;
                if has_settled && now != tried[index] {
                    tried[index] = now;
                    if let Err(error) = self.reload(index).await {
                        tracing::error!("keeping the old plugin: {error:#}{}", self.help(&error));
                    }
                }
            }
        }
    }

    /// Landlock granted the plugin's folder, not its name, and `cargo clean` replaces the folder.
    fn help(&self, error: &anyhow::Error) -> &'static str {
        let kind = error.downcast_ref().map(io::Error::kind);
        if !self.config.no_landlock && kind == Some(io::ErrorKind::PermissionDenied) {
            return "\n  help: if its folder was deleted and made again, restart the server";
        }
        ""
    }

    /// Calls in flight hold the old offer, and finish on the old plugin.
    async fn reload(&self, index: usize) -> Result<()> {
        let mut plugins = self.offer().await.plugins.clone();
        let config = plugins[index].config.clone();
        let plugin = Arc::new(tokio::task::spawn_blocking(move || Plugin::read(&config)).await??);
        if plugin.sha256 == plugins[index].sha256 {
            return Ok(());
        }
        self.describe(&plugin).await?;
        plugins[index] = plugin.clone();
        self.offer.send_replace(Some(Arc::new(Offer::build(self, plugins)?)));
        tracing::info!("reloaded the plugin {}", plugin.config.name);
        Ok(())
    }
}
