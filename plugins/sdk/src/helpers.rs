//! Spreads a call that only reads over idle cores. `wit/helpers.wit` has the whole contract.
//!
//! ```
//! # use enclos_sdk::helpers;
//! # fn tool(paths: Vec<String>) -> usize {
//! let count_lines = |path: &str| {
//!     let text = std::fs::read_to_string(path).unwrap_or_default();
//!     text.lines().count().to_string().into_bytes()
//! };
//! if helpers::is_helper() {
//!     helpers::work(count_lines);
//!     return 0;
//! }
//! let mut total = 0;
//! for some in paths.chunks(helpers::MAX_JOBS) {
//!     for (path, is_offered) in Vec::from_iter(some.iter().map(|path| (path, helpers::offer(path)))) {
//!         let helped = is_offered.then(|| helpers::collect(count_lines)).flatten();
//!         let digits = helped.unwrap_or_else(|| count_lines(path));
//!         total += String::from_utf8_lossy(&digits).parse().unwrap_or(0);
//!     }
//! }
//! total
//! # }
//! # assert_eq!(tool(vec!["src/helpers.rs".into(); 2]), 2 * tool(vec!["src/helpers.rs".into()]));
//! ```

use crate::host::helpers as host;

/// How many may be offered and not yet collected.
pub const MAX_JOBS: usize = 128;

/// Whether this is a further instance of the call, which should only [`work`].
pub fn is_helper() -> bool {
    host::is_helper()
}

/// False if the job is over a limit. Then there is nothing to collect for it.
#[must_use]
pub fn offer(job: &str) -> bool {
    host::offer(job)
}

/// Does jobs: in a helper, until the call ends.
pub fn work(mut perform: impl FnMut(&str) -> Vec<u8>) {
    while let Some(job) = host::take() {
        host::finish(&perform(&job));
    }
}

/// The result of the oldest job, unless it is left to the caller. In place of waiting for a helper,
/// it performs later jobs.
pub fn collect(perform: impl FnMut(&str) -> Vec<u8>) -> Option<Vec<u8>> {
    work(perform);
    host::collect()
}
