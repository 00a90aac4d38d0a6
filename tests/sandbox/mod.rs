//! Each guard, against a guest with no checks of its own. A test shows that the permitted twin of
//! the action works, and looks at the host's side afterwards.

mod ambient;
mod bundled;
mod defaults;
mod escapes;
mod grants;
mod helpers;
#[cfg(target_os = "linux")]
mod landlock;
mod limits;
mod load;
mod missing_mounts;
mod own_files;
mod random_operations;
mod read_ahead;
mod replies;
mod rules;
mod temporary;
mod wasi;
mod writes;
