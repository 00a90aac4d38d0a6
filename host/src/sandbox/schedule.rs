//! Decides which thread runs a call.
//!
//! Most calls take less time than handing them to another thread would. So a call that cannot
//! block starts on the thread that read its request, and moves to one of its own only if it is
//! still computing after a few milliseconds.

use crate::os::allocator;
use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock, Weak};
use std::{pin::Pin, task::Poll, thread::Thread, time::Duration};
use tokio::runtime::Handle;
use wasmtime::Engine;

/// How often a running guest is interrupted.
const TICK: Duration = Duration::from_millis(4);
/// The clock runs on for this long after a call, so that the next need not wake it.
const IDLE_TICKS: u32 = 250;

pub struct Scheduler {
    pub engine: Engine,
    running: Counter,
    /// Calls that turned out slow. While there is one, the next may well be another.
    moved: Counter,
    clock: OnceLock<Thread>,
}

#[derive(Default)]
struct Counter(Arc<AtomicUsize>);

/// Counts as one for as long as it lives.
struct Counted(Arc<AtomicUsize>);

impl Counter {
    fn count(&self) -> Counted {
        self.0.fetch_add(1, SeqCst);
        Counted(self.0.clone())
    }

    fn is_zero(&self) -> bool {
        self.0.load(SeqCst) == 0
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

impl Scheduler {
    pub fn new(engine: Engine) -> Arc<Self> {
        let (running, moved) = Default::default();
        Arc::new(Self { engine, running, moved, clock: OnceLock::new() })
    }

    /// Runs `call`, which sets `slow` before it yields to the clock. `None` if its thread failed.
    pub async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        mut call: Pin<Box<dyn Future<Output = T> + Send>>,
        slow: &AtomicBool,
        may_block: bool,
    ) -> Option<T> {
        let running = self.running.count();
        self.clock.get_or_init(|| self.start_clock()).unpark();
        let mut moved = None;
        if !may_block && self.moved.is_zero() {
            let while_quick = poll_fn(|context| match call.as_mut().poll(context) {
                Poll::Pending if slow.load(SeqCst) => Poll::Ready(None),
                polled => polled.map(Some),
            });
            if let Some(output) = while_quick.await {
                return Some(output);
            }
            moved = Some(self.moved.count());
        }
        let on_own_thread = move || {
            let _counted = (running, moved);
            Handle::current().block_on(call)
        };
        tokio::task::spawn_blocking(on_own_thread).await.ok()
    }

    /// For a running call's helper, which gets a thread of its own and is not waited for.
    pub fn run_apart(&self, helper: impl Future<Output = ()> + Send + 'static) {
        let running = self.running.count();
        tokio::task::spawn_blocking(move || {
            let _counted = running;
            Handle::current().block_on(helper);
        });
    }

    fn start_clock(self: &Arc<Self>) -> Thread {
        let this = Arc::downgrade(self);
        std::thread::spawn(move || keep_time(&this)).thread().clone()
    }
}

fn keep_time(scheduler: &Weak<Scheduler>) {
    let (mut idle, mut since_trim) = (0, 0);
    while let Some(scheduler) = scheduler.upgrade() {
        std::thread::sleep(TICK);
        scheduler.engine.increment_epoch();
        since_trim = (since_trim + 1) % IDLE_TICKS;
        idle = if scheduler.running.is_zero() { idle + 1 } else { 0 };
        if since_trim == 0 || idle > IDLE_TICKS {
            allocator::return_free_memory();
        }
        if idle > IDLE_TICKS {
            drop(scheduler);
            std::thread::park();
            idle = 0;
        }
    }
}
