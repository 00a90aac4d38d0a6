//! Where a user's programs keep their own files. Each list starts with the folder in use, and goes
//! on with the usual one, which other servers of this user may be using.

use std::path::PathBuf;

pub fn cache() -> Vec<PathBuf> {
    candidates("XDG_CACHE_HOME", ".cache", dirs::cache_dir)
}

pub fn state() -> Vec<PathBuf> {
    candidates("XDG_STATE_HOME", ".local/state", dirs::data_local_dir)
}

fn candidates(variable: &str, on_linux: &str, elsewhere: fn() -> Option<PathBuf>) -> Vec<PathBuf> {
    let chosen = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let usual = if cfg!(target_os = "linux") {
        std::env::home_dir().map(|home| home.join(on_linux))
    } else {
        elsewhere()
    };
    chosen.into_iter().chain(usual).collect()
}
