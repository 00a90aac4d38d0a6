//! `enclos:plugin/context`.

use crate::os::paths::{to_guest, to_system};
use crate::sandbox::bindings::context::{Host, Level, Mount};
use crate::sandbox::{Event, state::State};
use crate::text::one_line;
use std::borrow::Cow;
use std::time::{Duration, Instant};
use wasmtime::Result;

/// After this many reports in one call, only one per `PROGRESS_INTERVAL` and the last get through.
const PROGRESS_BURST: u32 = 20;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
const MAX_PROGRESS_MESSAGE_BYTES: usize = 500;
/// Told to a call from a script, so that it never settles for a part of its answer.
const AMPLE_TIME: Duration = Duration::from_secs(24 * 3600);

impl State {
    fn tell(&self, event: Event) {
        // A client that does not keep up loses events, and never holds up the call.
        let _ = self.events.as_ref().map(|events| events.try_send(event));
    }
}

impl Host for State {
    fn mounts(&mut self) -> Result<Vec<Mount>> {
        let places = self.grant.view.places().iter();
        Ok(places
            .map(|place| Mount { path: place.root.clone(), writable: place.writable })
            .collect())
    }

    fn home(&mut self) -> Result<Option<String>> {
        let home = (!self.grant.view.places().is_empty()).then(std::env::home_dir).flatten();
        Ok(home.and_then(|home| Some(to_guest(home.canonicalize().ok()?.to_str()?).into())))
    }

    fn guest_path(&mut self, path: String) -> Result<String> {
        Ok(to_guest(&path).into())
    }

    fn system_path(&mut self, path: String) -> Result<String> {
        Ok(match to_system(&path) {
            // A script's `os.path` and `pathlib` know only this slash.
            Cow::Owned(own) if self.grant.limits.is_for_script => own.replace('\\', "/"),
            shown => shown.into(),
        })
    }

    fn settings(&mut self) -> Result<String> {
        Ok(self.grant.settings.to_string())
    }

    fn bundled_file(&mut self, path: String) -> Result<Option<Vec<u8>>> {
        Ok(self.surroundings.bundle.file(&path).map(|bytes| bytes.to_vec()))
    }

    fn max_rows(&mut self) -> Result<u32> {
        Ok(self.grant.limits.max_rows())
    }

    fn max_chars(&mut self) -> Result<u32> {
        Ok(self.grant.limits.max_chars())
    }

    fn page_bytes(&mut self) -> Result<u32> {
        Ok(self.grant.limits.page_bytes())
    }

    fn max_reply_chars(&mut self) -> Result<u32> {
        Ok(self.grant.limits.max_reply_chars())
    }

    fn max_reply_bytes(&mut self) -> Result<u32> {
        Ok(self.grant.limits.max_reply_bytes())
    }

    fn time_left_ms(&mut self) -> Result<u64> {
        if self.grant.limits.is_for_script {
            return Ok(AMPLE_TIME.as_millis() as u64);
        }
        Ok(self.deadline.saturating_duration_since(Instant::now()).as_millis() as u64)
    }

    fn progress(
        &mut self,
        done: f64,
        total: Option<f64>,
        mut message: Option<String>,
    ) -> Result<()> {
        let total = total.filter(|total| total.is_finite());
        let is_last = total == Some(done) && self.progress.reports != u32::MAX;
        let is_due = self.progress.last.is_none_or(|(before, at)| {
            done > before
                && (is_last
                    || self.progress.reports < PROGRESS_BURST
                    || at.elapsed() >= PROGRESS_INTERVAL)
        });
        if done.is_finite() && is_due {
            self.progress.reports =
                if is_last { u32::MAX } else { self.progress.reports.saturating_add(1) };
            self.progress.last = Some((done, Instant::now()));
            if let Some(message) = &mut message {
                *message =
                    message[..message.floor_char_boundary(MAX_PROGRESS_MESSAGE_BYTES)].into();
            }
            self.tell(Event::Progress { done, total, message });
        }
        Ok(())
    }

    fn log(&mut self, level: Level, message: String) -> Result<()> {
        let Some(message) = self.printed.admit(&message) else { return Ok(()) };
        let (plugin, line) = (self.grant.plugin.clone(), one_line(&message));
        match level {
            Level::Debug => tracing::debug!("{plugin}: {line}"),
            Level::Info => tracing::info!("{plugin}: {line}"),
            Level::Warning => tracing::warn!("{plugin}: {line}"),
            Level::Error => tracing::error!("{plugin}: {line}"),
        }
        self.tell(Event::Log { level, plugin, message });
        Ok(())
    }
}
