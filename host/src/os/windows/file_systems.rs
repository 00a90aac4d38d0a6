//! Whether reading a mount can hang, as it can on a network.

pub struct FileSystems;

impl FileSystems {
    pub fn read() -> Self {
        Self
    }

    /// The real path of a mapped drive is that of its share.
    pub fn are_local(&self, directory: &str) -> bool {
        !directory.starts_with("/unc/")
    }
}
