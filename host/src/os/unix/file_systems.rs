//! Whether reading a mount can hang, as it can on a network or FUSE file system.

use std::path::Path;

/// The system's mount points in order, each with whether it is local. Empty where that is unknown.
pub struct FileSystems(Vec<(String, bool)>);

impl FileSystems {
    #[cfg(not(target_os = "macos"))]
    pub fn read() -> Self {
        const LOCAL: [&str; 11] = [
            "ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay",
            "squashfs",
        ];
        let table = std::fs::read("/proc/self/mounts").unwrap_or_default();
        let parse = |line: &str| {
            let mut fields = line.split(' ').skip(1);
            let point = fields
                .next()?
                .replace("\\040", " ")
                .replace("\\011", "\t")
                .replace("\\012", "\n")
                .replace("\\134", "\\");
            Some((point, LOCAL.contains(&fields.next()?)))
        };
        Self(String::from_utf8_lossy(&table).lines().filter_map(parse).collect())
    }

    #[cfg(target_os = "macos")]
    #[allow(unsafe_code)]
    pub fn read() -> Self {
        let mut table = std::ptr::null_mut();
        // SAFETY: it points `table` at that many entries, which last until it is called again.
        let count = unsafe { libc::getmntinfo(&mut table, libc::MNT_NOWAIT) };
        let entry = |index| {
            // SAFETY: the index is in range.
            let entry: &libc::statfs = unsafe { &*table.add(index) };
            let point = entry.f_mntonname.iter().map(|byte| *byte as u8);
            let point = Vec::from_iter(point.take_while(|byte| *byte != 0));
            (String::from_utf8_lossy(&point).into(), entry.f_flags & libc::MNT_LOCAL as u32 != 0)
        };
        Self((0..count as usize).map(entry).collect())
    }

    /// Whether `directory` and all that is mounted inside it are local.
    pub fn are_local(&self, directory: &str) -> bool {
        let holders = self.0.iter().filter(|(point, _)| Path::new(directory).starts_with(point));
        let mut inside = self
            .0
            .iter()
            .filter(|(point, _)| point != directory && Path::new(point).starts_with(directory));
        holders.max_by_key(|(point, _)| point.len()).is_some_and(|(_, is_local)| *is_local)
            && inside.all(|(_, is_local)| *is_local)
    }
}
