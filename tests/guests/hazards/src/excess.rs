//! Too much time, memory or stack.

use enclos_sdk::context::{self, Level};
use enclos_sdk::{arguments, tool};
use std::{hint::black_box, time::Duration};

#[arguments]
pub struct Amount {
    pub amount: u32,
}

/// Report progress once, then compute for ever.
#[tool]
pub fn spin() {
    context::progress(1.0, None, None);
    loop {
        black_box(());
    }
}

/// Report progress once, then sleep for some milliseconds.
#[tool]
pub fn sleep(args: Amount) -> &'static str {
    context::progress(1.0, None, None);
    std::thread::sleep(Duration::from_millis(args.amount.into()));
    "slept"
}

/// Fill some MiB of memory.
#[tool]
pub fn allocate(args: Amount) -> String {
    black_box(Vec::from_iter((0..args.amount).map(|_| vec![1_u8; 1 << 20]))).len().to_string()
}

/// Recurse to some depth.
#[tool]
pub fn recurse(args: Amount) -> String {
    fn descend(levels: u32) -> u32 {
        if levels == 0 { 0 } else { descend(levels - 1).rotate_left(1).wrapping_mul(3) ^ levels }
    }
    descend(args.amount).to_string()
}

/// Have the host allocate some random bytes.
#[tool]
pub fn random(args: Amount) -> String {
    wasip2::random::random::get_random_bytes(args.amount.into()).len().to_string()
}

/// Report progress and log, many times.
#[tool]
pub fn report(args: Amount) {
    for step in 1..=args.amount {
        context::progress(step.into(), Some(args.amount.into()), Some("working"));
        context::log(Level::Warning, "a step");
    }
}

/// Print some numbered lines, then panic.
#[tool]
pub fn crash(args: Amount) {
    (1..=args.amount).for_each(|number| println!("line {number}."));
    panic!("the sky fell");
}
