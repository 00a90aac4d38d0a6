//! Has helpers do steps, and does none itself.

use enclos_sdk::serde_json::{Value, json};
use enclos_sdk::{arguments, database, helpers, tool};
use std::{hint::black_box, time::Duration};

#[arguments]
pub struct Jobs {
    /// Each is a verb and its operands.
    steps: Vec<Vec<String>>,
    /// End the call without collecting.
    leave: Option<bool>,
}

/// Offer each step, and give what a helper made of it, or null.
#[tool(needs = "read", wants = "database")]
pub fn spread(jobs: Jobs) -> String {
    play(jobs)
}

/// The same, having declared writing too.
#[tool(needs = "read, write")]
pub fn spread_as_writer(jobs: Jobs) -> String {
    play(jobs)
}

fn play(jobs: Jobs) -> String {
    if helpers::is_helper() {
        helpers::work(|job| perform(&Vec::from_iter(job.split('\0'))).into_bytes());
    }
    let offered = jobs.steps.iter().take_while(|step| helpers::offer(&step.join("\0"))).count();
    // Time for a helper to begin them all.
    std::thread::sleep(Duration::from_millis(500));
    let collect =
        |_| json!(helpers::collect(|_| Vec::new()).map(String::from_utf8).map(Result::ok));
    Value::from_iter((0..if jobs.leave == Some(true) { 0 } else { offered }).map(collect))
        .to_string()
}

fn perform(step: &[&str]) -> String {
    match *step {
        ["spin"] => loop {
            black_box(());
        },
        ["crash"] => panic!("the helper fell"),
        ["allocate", bytes] => black_box(vec![1_u8; bytes.parse().unwrap()]).len().to_string(),
        ["databases"] => database::names().len().to_string(),
        ["offer"] => helpers::offer("more").to_string(),
        _ => crate::files::perform(step).unwrap_or_else(|error| format!("error: {error}")),
    }
}
