//! What a file or a directory has besides its contents: its owner, its access control list, flags
//! such as "hidden", and further streams, one of which marks a download.

use super::handle::{self, from_wide, succeeded, wide};
use super::security::{self, Part};
use super::stat::basic_info;
use crate::os::fs::{Attributes, Error, NewTime, Result, Stat, Time};
use std::ffi::OsString;
use std::fs::{self, File};
use std::os::windows::io::AsRawHandle;
use std::time::SystemTime;
use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::Storage::FileSystem::*;

const OWNER: &str = "windows.owner";
const ACL: &str = "windows.acl";
const FLAGS: &str = "windows.flags";
/// The stream's name follows, which starts with a colon.
const STREAM: &str = "windows.stream";

const KEPT_FLAGS: u32 = FILE_ATTRIBUTE_HIDDEN
    | FILE_ATTRIBUTE_SYSTEM
    | FILE_ATTRIBUTE_NOT_CONTENT_INDEXED
    | FILE_ATTRIBUTE_ENCRYPTED;
const MAX_STREAM_BYTES: i64 = 1 << 20;

impl Attributes {
    pub fn of(file: &File) -> Result<Self> {
        let mut attributes = Self::from(&Stat::of(file)?);
        let flags = basic_info(file)?.FileAttributes & KEPT_FLAGS;
        attributes.extended.insert(FLAGS.into(), flags.to_le_bytes().into());
        for (key, part) in [(OWNER, Part::Owner), (ACL, Part::Acl)] {
            let text = security::read(file, part)?;
            attributes.extended.extend(text.map(|text| (key.into(), text.into())));
        }
        for name in stream_names(file)? {
            let bytes = fs::read(stream_path(file, &name)?)?;
            attributes.extended.insert(format!("{STREAM}{name}"), bytes);
        }
        Ok(attributes)
    }

    /// Gives `file` as many of these as it can, times aside, and fails if any is left.
    pub fn apply(&self, file: &File) -> Result<()> {
        let now = Self::of(file)?;
        let differs = |(key, value): &(&String, &Vec<u8>)| now.extended.get(*key) != Some(value);
        let mut results = Vec::new();
        for (key, bytes) in self.extended.iter().filter(differs) {
            if let Some(name) = key.strip_prefix(STREAM) {
                results.push(stream_path(file, name).and_then(|path| Ok(fs::write(path, bytes)?)));
            }
        }
        results.push(self.apply_flags(file));
        // These come last, as they may take away the right to do the rest.
        for (key, part) in [(ACL, Part::Acl), (OWNER, Part::Owner)] {
            if let Some((_, text)) = self.extended.get_key_value(key).filter(differs) {
                results.push(security::write(file, part, &String::from_utf8_lossy(text)));
            }
        }
        results.into_iter().collect()
    }

    fn apply_flags(&self, file: &File) -> Result<()> {
        let now = basic_info(file)?.FileAttributes;
        let stored = self.extended.get(FLAGS).and_then(|bytes| bytes.first_chunk().copied());
        let kept = stored.map_or(now, u32::from_le_bytes) & KEPT_FLAGS;
        let read_only = if self.mode & 0o200 == 0 { FILE_ATTRIBUTE_READONLY } else { 0 };
        let wanted = now & !(KEPT_FLAGS | FILE_ATTRIBUTE_READONLY) | kept | read_only;
        if wanted != now {
            // No flag at all would mean "unchanged".
            let flags = if wanted == 0 { FILE_ATTRIBUTE_NORMAL } else { wanted };
            let info = FILE_BASIC_INFO { FileAttributes: flags, ..Default::default() };
            set_basic_info(&handle::reopen(file, FILE_WRITE_ATTRIBUTES)?, info)?;
        }
        // Setting the flag encrypts nothing.
        if wanted & !now & FILE_ATTRIBUTE_ENCRYPTED == 0 { Ok(()) } else { Err(Error::UNSUPPORTED) }
    }
}

fn stream_path(file: &File, name: &str) -> Result<OsString> {
    let mut path = handle::path_of(file)?.into_os_string();
    path.push(name);
    Ok(path)
}

/// Without the stream that has the contents.
fn stream_names(file: &File) -> Result<Vec<String>> {
    let (path, mut found) = (wide(handle::path_of(file)?), WIN32_FIND_STREAM_DATA::default());
    // SAFETY: the path ends with a NUL, and the structure is that of the level.
    let search = unsafe {
        FindFirstStreamW(path.as_ptr(), FindStreamInfoStandard, (&raw mut found).cast(), 0)
    };
    if search == INVALID_HANDLE_VALUE {
        return Ok(Vec::new());
    }
    let mut streams = Vec::new();
    loop {
        let name = from_wide(&found.cStreamName).to_string_lossy().into_owned();
        streams.extend((name != "::$DATA").then_some((name, found.StreamSize)));
        // SAFETY: the search is open, and the structure is as above.
        if unsafe { FindNextStreamW(search, (&raw mut found).cast()) } == 0 {
            break;
        }
    }
    // SAFETY: it is open, and not used again.
    unsafe { FindClose(search) };
    if streams.iter().map(|(_, bytes)| bytes).sum::<i64>() > MAX_STREAM_BYTES {
        return Err(Error::TOO_LARGE);
    }
    Ok(streams.into_iter().map(|(name, _)| name).collect())
}

pub fn set_times(file: &File, times: [NewTime; 2]) -> Result<()> {
    write_times(&handle::reopen(file, FILE_WRITE_ATTRIBUTES)?, times)
}

pub(super) fn write_times(file: &File, times: [NewTime; 2]) -> Result<()> {
    let [accessed, modified] = times.map(|time| match time {
        NewTime::Unchanged => Ok(0),
        NewTime::Now => Time::from(SystemTime::now()).ticks().ok_or(Error::INVALID),
        NewTime::At(time) => time.ticks().ok_or(Error::INVALID),
    });
    let info = FILE_BASIC_INFO {
        LastAccessTime: accessed?,
        LastWriteTime: modified?,
        ..Default::default()
    };
    set_basic_info(file, info)
}

/// A field that is zero is left as it is.
fn set_basic_info(file: &File, info: FILE_BASIC_INFO) -> Result<()> {
    let size = size_of_val(&info) as u32;
    // SAFETY: the handle is open, and the structure is that of the class.
    Ok(succeeded(unsafe {
        SetFileInformationByHandle(
            file.as_raw_handle(),
            FileBasicInfo,
            (&raw const info).cast(),
            size,
        )
    })?)
}
