//! Files and directories, reached by handle and never through a link.

mod attributes;
mod directory;
mod error;
mod file;
mod stat;

pub use attributes::{Attributes, NewTime, set_times};
pub use directory::{Directory, Entries, Rename};
pub use error::{Error, Result};
pub use file::{append, create_private_directory, open_without_waiting, private_options};
pub use file::{read_at, require_private, reserve_space, write_at};
pub use stat::{FileId, Kind, Stat, Time};
