//! What only raw WASI can ask for.

use enclos_sdk::{Context, Result, arguments, bail, tool};
use wasip2::filesystem::preopens::get_directories;
use wasip2::filesystem::types::{Descriptor, DescriptorFlags, OpenFlags, PathFlags};

fn first_mount() -> Result<(Descriptor, String)> {
    get_directories().into_iter().next().context("no preopen")
}

/// Asks to truncate without asking to write.
pub fn truncate_read_only(path: &str) -> Result<()> {
    let (mount, root) = first_mount()?;
    let relative = path.strip_prefix(&root).unwrap_or(path).trim_start_matches('/');
    mount.open_at(
        PathFlags::SYMLINK_FOLLOW,
        relative,
        OpenFlags::TRUNCATE,
        DescriptorFlags::READ,
    )?;
    Ok(())
}

#[arguments]
pub struct Move {
    from: String,
    to: String,
    create: String,
}

/// Open a directory, move it, and create a file through the old handle.
#[tool(needs = "write")]
pub fn through_moved_directory(args: Move) -> Result<()> {
    let (mount, _) = first_mount()?;
    let flags = DescriptorFlags::READ | DescriptorFlags::MUTATE_DIRECTORY;
    let directory = mount.open_at(PathFlags::empty(), &args.from, OpenFlags::DIRECTORY, flags)?;
    if args.from != args.to {
        mount.rename_at(&args.from, &mount, &args.to)?;
    }
    directory.open_at(
        PathFlags::empty(),
        &args.create,
        OpenFlags::CREATE,
        DescriptorFlags::WRITE,
    )?;
    Ok(())
}

#[arguments]
pub struct Hoard {
    /// files, listings or pollables.
    kind: String,
    count: u32,
}

/// Open many things and keep them. The files are all `file` in the first mount.
#[tool(needs = "read")]
pub fn hoard(args: Hoard) -> Result<()> {
    let (mount, _) = first_mount()?;
    for _ in 0..args.count {
        match &*args.kind {
            "files" => std::mem::forget(mount.open_at(
                PathFlags::empty(),
                "file",
                OpenFlags::empty(),
                DescriptorFlags::READ,
            )?),
            "listings" => std::mem::forget(mount.read_directory()?),
            "pollables" => std::mem::forget(wasip2::clocks::monotonic_clock::subscribe_duration(1)),
            other => bail!("cannot hoard {other}"),
        }
    }
    Ok(())
}
