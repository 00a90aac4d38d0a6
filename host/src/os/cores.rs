//! The cores on which calls may do work ahead of themselves.

use std::sync::LazyLock;
use tokio::sync::{Semaphore, SemaphorePermit};

/// Beyond this, a call cannot find work as fast as they do it.
const MAX_SPARE: usize = 7;

static SPARE: LazyLock<usize> = LazyLock::new(|| (count() - 1).clamp(1, MAX_SPARE));
static IDLE: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(spare()));

/// A confined process cannot read its container's quota, so this is right only before that.
pub fn count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// As of its first use. There is one even on one core, to fill the waits for a disk.
pub fn spare() -> usize {
    *SPARE
}

/// One of the spare cores, which all calls share.
pub fn take_idle() -> Option<SemaphorePermit<'static>> {
    IDLE.try_acquire().ok()
}
