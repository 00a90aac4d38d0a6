//! Decides which thread runs a call.
//!
//! Most calls take less time than handing them to another thread would, so a call starts on the
//! runtime thread that read its request. One that is still computing after a few milliseconds
//! moves to a thread of its own, where it can spin or block without holding up anything else.

use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, OnceLock, Weak};
use std::{task::Poll, thread::Thread, time::Duration};
use tokio::runtime::Handle;
use wasmtime::Engine;

/// How often a running guest is interrupted.
const TICK: Duration = Duration::from_millis(4);
/// The clock runs on for this long after a call, so that the next need not wake it.
const IDLE_TICKS: u32 = 250;

/// How many runtime threads may be inside a guest at once.
static INLINE_CALLS: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from).min(8));

/// One more than may be inside guests, so that the protocol is always served.
pub fn worker_threads() -> usize {
    *INLINE_CALLS + 1
}

pub struct Scheduler {
    engine: Engine,
    running: AtomicUsize,
    inline: AtomicUsize,
    clock: OnceLock<Thread>,
}

/// Counts something for as long as it lives, even through a panic.
struct Counted<'a>(&'a AtomicUsize);

impl<'a> Counted<'a> {
    /// Also gives the count before.
    fn new(counter: &'a AtomicUsize) -> (Self, usize) {
        (Self(counter), counter.fetch_add(1, SeqCst))
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

impl Scheduler {
    pub fn new(engine: Engine) -> Arc<Self> {
        Arc::new(Self { engine, running: 0.into(), inline: 0.into(), clock: OnceLock::new() })
    }

    /// Runs `call`, which sets `slow` before it yields to the clock.
    pub fn spawn(
        self: &Arc<Self>,
        slow: Arc<AtomicBool>,
        call: impl Future<Output = ()> + Send + 'static,
    ) {
        let (this, mut call) = (self.clone(), Box::pin(call));
        tokio::spawn(async move {
            let _running = Counted::new(&this.running);
            this.clock.get_or_init(|| this.start_clock()).unpark();
            let finished = poll_fn(|context| {
                let (_inline, others) = Counted::new(&this.inline);
                if others >= *INLINE_CALLS {
                    return Poll::Ready(false);
                }
                match call.as_mut().poll(context) {
                    Poll::Pending if slow.load(SeqCst) => Poll::Ready(false),
                    polled => polled.map(|()| true),
                }
            });
            if !finished.await {
                let _ = tokio::task::spawn_blocking(|| Handle::current().block_on(call)).await;
            }
        });
    }

    fn start_clock(self: &Arc<Self>) -> Thread {
        let (this, runtime) = (Arc::downgrade(self), Handle::current());
        std::thread::spawn(move || keep_time(&this, &runtime)).thread().clone()
    }
}

fn keep_time(scheduler: &Weak<Scheduler>, runtime: &Handle) {
    let mut idle = 0;
    while let Some(scheduler) = scheduler.upgrade() {
        std::thread::sleep(TICK);
        scheduler.engine.increment_epoch();
        if scheduler.inline.load(SeqCst) > 0 {
            // That thread may be stuck in a slow system call while the others sleep. This wakes
            // one, which then takes over watching the timers and the client.
            runtime.spawn(async {});
        }
        idle = if scheduler.running.load(SeqCst) > 0 { 0 } else { idle + 1 };
        if idle > IDLE_TICKS {
            drop(scheduler);
            std::thread::park();
            idle = 0;
        }
    }
}
