//! What only raw WASI can ask for.

use enclos_sdk::{Context, Result, arguments, bail, tool};
use wasip2::filesystem::preopens::get_directories;
use wasip2::filesystem::types::{
    Advice, Datetime, Descriptor, DescriptorFlags, NewTimestamp, OpenFlags, PathFlags,
};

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

/// One operation on the preopen `root`. Gives the name of its error code, or `ok`.
pub fn raw(step: &[&str]) -> Result<String> {
    let preopens = get_directories();
    let [verb, root, path] = *step else {
        return Ok(Vec::from_iter(preopens.into_iter().map(|(_, path)| path)).join(" "));
    };
    let (root, _) = preopens.iter().find(|(_, name)| name == root).context("no such preopen")?;
    let open = |how, flags| root.open_at(PathFlags::empty(), path, how, flags);
    let [reading, writing] = [DescriptorFlags::READ, DescriptorFlags::WRITE]
        .map(|flags| move || open(OpenFlags::empty(), flags));
    let bad_time = NewTimestamp::Timestamp(Datetime { seconds: 0, nanoseconds: (1 << 30) - 1 });
    let outcome = match verb {
        "open" => reading().map(drop),
        "open-to-write" => writing().map(drop),
        "create-directory" => {
            open(OpenFlags::CREATE | OpenFlags::DIRECTORY, DescriptorFlags::READ).map(drop)
        }
        "read-from-writer" => writing().and_then(|file| file.read_via_stream(0).map(drop)),
        "write-to-reader" => reading().and_then(|file| file.write(b"x", 0).map(drop)),
        "advise" => reading().and_then(|file| file.advise(0, 0, Advice::Normal)),
        "resize-to-most" => writing().and_then(|file| file.set_size(u64::MAX)),
        "set-bad-time" => root.set_times_at(PathFlags::empty(), path, bad_time, bad_time),
        "mkdir" => root.create_directory_at(path),
        "rmdir" => root.remove_directory_at(path),
        "remove" => root.unlink_file_at(path),
        "rename" => root.rename_at(path, root, "renamed"),
        other => bail!("unknown verb {other}"),
    };
    Ok(outcome.map_or_else(|code| code.name(), |()| "ok").into())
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
