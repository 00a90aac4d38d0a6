//! The `files` interface, natively, on the real file system.

use crate::bindings::enclos::plugin::files::SortedPage;
use crate::files::{Chunk, Entry, ErrorKind, Info, Kind, Order, SortedEntry};
use std::cell::{Cell, RefCell};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, path::Path};

pub use crate::bindings::enclos::plugin::files::Error;

fn attempt<T>(path: &str, operation: impl FnOnce() -> io::Result<T>) -> Result<T, Error> {
    operation().map_err(|error| {
        let kind = match error.kind() {
            io::ErrorKind::NotFound => ErrorKind::NotFound,
            io::ErrorKind::PermissionDenied => ErrorKind::Denied,
            io::ErrorKind::AlreadyExists => ErrorKind::AlreadyExists,
            io::ErrorKind::NotADirectory => ErrorKind::NotADirectory,
            io::ErrorKind::IsADirectory => ErrorKind::IsADirectory,
            _ => ErrorKind::Other,
        };
        Error { kind, message: format!("{path}: {error}") }
    })
}

fn kind_of(file_type: fs::FileType) -> Kind {
    match file_type {
        _ if file_type.is_file() => Kind::File,
        _ if file_type.is_dir() => Kind::Directory,
        _ if file_type.is_symlink() => Kind::Symlink,
        _ => Kind::Other,
    }
}

fn require_absent(path: &str) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
        Err(_) => Ok(()),
    }
}

pub fn stat(path: &str, follow: bool) -> Result<Info, Error> {
    let millis =
        |time: SystemTime| time.duration_since(UNIX_EPOCH).map_or(0, |age| age.as_millis() as i64);
    attempt(path, || {
        let metadata = if follow { fs::metadata(path) } else { fs::symlink_metadata(path) }?;
        #[cfg(unix)]
        let mode = std::os::unix::fs::MetadataExt::mode(&metadata) & 0o7777;
        #[cfg(not(unix))]
        let mode = 0o644;
        Ok(Info {
            kind: kind_of(metadata.file_type()),
            size: metadata.len(),
            mode,
            modified: millis(metadata.modified()?),
            accessed: millis(metadata.accessed()?),
            created: metadata.created().ok().map(millis),
        })
    })
}

pub fn real_path(path: &str) -> Result<String, Error> {
    attempt(path, || {
        let path = Path::new(path);
        let real =
            path.canonicalize().or_else(|error| match (path.parent(), path.file_name()) {
                (Some(parent), Some(name)) => Ok(parent.canonicalize()?.join(name)),
                _ => Err(error),
            })?;
        Ok(real.display().to_string())
    })
}

/// Only a hint, which changes no result.
pub fn read_ahead(_paths: &[String]) {}

pub fn list_ahead() {}

pub fn read(path: &str, offset: u64, length: u32) -> Result<Chunk, Error> {
    attempt(path, || {
        let mut file = fs::File::open(path)?;
        let mut chunk = Chunk { bytes: Vec::new(), size: file.metadata()?.len() };
        file.seek(SeekFrom::Start(offset))?;
        file.take(length.into()).read_to_end(&mut chunk.bytes)?;
        Ok(chunk)
    })
}

pub fn move_(source: &str, destination: &str) -> Result<(), Error> {
    attempt(destination, || require_absent(destination))?;
    attempt(source, || fs::rename(source, destination))
}

pub fn create_directories(path: &str) -> Result<(), Error> {
    attempt(path, || fs::create_dir_all(path))
}

fn create_parents(path: &str) -> io::Result<()> {
    Path::new(path).parent().map_or(Ok(()), fs::create_dir_all)
}

pub fn append(path: &str, bytes: &[u8]) -> Result<(), Error> {
    attempt(path, || {
        create_parents(path)?;
        fs::File::options().append(true).create(true).open(path)?.write_all(bytes)
    })
}

pub fn copy(source: &str, destination: &str) -> Result<Vec<String>, Error> {
    attempt(destination, || require_absent(destination))?;
    if stat(source, true)?.kind != Kind::Directory {
        return attempt(source, || fs::copy(source, destination)).map(|_| Vec::new());
    }
    let (entries, mut left_out) = (Listing::open(source)?.next()?, Vec::new());
    create_directories(destination)?;
    for Entry { name, kind } in entries {
        let path = format!("{source}/{name}");
        match kind {
            Kind::Symlink | Kind::Other => left_out.push(path),
            _ => left_out.extend(copy(&path, &format!("{destination}/{name}"))?),
        }
    }
    Ok(left_out)
}

pub fn remove(path: &str, recursive: bool) -> Result<(), Error> {
    attempt(path, || match fs::symlink_metadata(path)?.is_dir() {
        true if recursive => fs::remove_dir_all(path),
        true => fs::remove_dir(path),
        false => fs::remove_file(path),
    })
}

/// Only the server ignores accents.
pub fn list_sorted(
    path: &str,
    order: Order,
    start: Option<&SortedEntry>,
    limit: u32,
) -> Result<SortedPage, Error> {
    let key = |SortedEntry { name, size, .. }: &SortedEntry| {
        (u64::MAX - size, (order == Order::Alphabetical).then(|| name.to_lowercase()), name.clone())
    };
    let mut entries = Vec::new();
    for Entry { name, kind } in Listing::open(path)?.next()? {
        let is_sized = order == Order::LargestFirst;
        let size = if is_sized { stat(&format!("{path}/{name}"), false)?.size } else { 0 };
        entries.push(SortedEntry { name, kind, size });
    }
    entries.retain(|entry| Some(key(entry)) >= start.map(key));
    entries.sort_by_cached_key(key);
    entries.truncate(limit as usize);
    Ok(SortedPage {
        names: entries.iter().flat_map(|entry| [&entry.name, "/"]).collect(),
        kinds: entries.iter().map(|entry| entry.kind).collect(),
        sizes: entries.iter().map(|entry| entry.size).collect(),
    })
}

pub struct Listing(Cell<Vec<Entry>>);

impl Listing {
    pub fn open(path: &str) -> Result<Self, Error> {
        attempt(path, || {
            let mut entries = Vec::new();
            for entry in fs::read_dir(path)? {
                let entry = entry?;
                if let Ok(name) = entry.file_name().into_string() {
                    entries.push(Entry { name, kind: kind_of(entry.file_type()?) });
                }
            }
            Ok(Self(Cell::new(entries)))
        })
    }

    pub fn next(&self) -> Result<Vec<Entry>, Error> {
        Ok(self.0.take())
    }
}

pub struct StagedFile {
    path: String,
    bytes: RefCell<Vec<u8>>,
}

impl StagedFile {
    pub fn create(path: &str) -> Result<Self, Error> {
        Ok(Self { path: real_path(path)?, bytes: RefCell::default() })
    }

    pub fn create_with_parents(path: &str) -> Result<Self, Error> {
        Ok(Self { path: path.into(), bytes: RefCell::default() })
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        self.bytes.borrow_mut().extend(bytes);
        Ok(())
    }

    pub fn commit(file: Self, replace: bool) -> Result<(), Error> {
        attempt(&file.path, || {
            if !replace {
                require_absent(&file.path)?;
            }
            create_parents(&file.path)?;
            fs::write(&file.path, file.bytes.take())
        })
    }
}
