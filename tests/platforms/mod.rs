//! What differs between systems.

mod other_spellings;
#[cfg(windows)]
mod windows;
