//! The methods of `descriptor` and `directory-entry-stream`.

use super::streams::{Reader, Writer};
use super::{Filesystem, convert, retype};
use crate::mounts::{Denial, Listing, Removal, access::Opened, file::OpenFile, paths};
use crate::os::fs::Stat;
use std::sync::Arc;
use wasmtime::component::Resource;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{
    self, Advice, DescriptorFlags, DescriptorStat, DescriptorType, DirectoryEntry,
    DirectoryEntryStream, MetadataHashValue, NewTimestamp, OpenFlags, PathFlags,
};
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream, FsResult};

type Descriptor = Resource<types::Descriptor>;

pub const READ: &str = "read";
const WRITE: &str = "write";

fn follows(flags: PathFlags) -> bool {
    flags.contains(PathFlags::SYMLINK_FOLLOW)
}

impl Filesystem<'_> {
    fn file(&self, descriptor: &Descriptor) -> FsResult<Arc<OpenFile>> {
        match self.get(descriptor)? {
            Opened::File(file) => Ok(file.clone()),
            Opened::Directory(_) => Err(ErrorCode::IsDirectory.into()),
        }
    }

    fn path_at(&self, descriptor: &Descriptor, path: &str) -> FsResult<String> {
        match self.get(descriptor)? {
            Opened::File(_) => Err(ErrorCode::NotDirectory.into()),
            Opened::Directory(_) if path.is_empty() => Err(ErrorCode::NoEntry.into()),
            Opened::Directory(_) if path.starts_with('/') => Ok(path.into()),
            Opened::Directory(directory) => Ok(paths::join(directory, path)),
        }
    }

    fn os_stat(&mut self, descriptor: &Descriptor) -> FsResult<Stat> {
        match self.get(descriptor)? {
            Opened::File(file) => Ok(Stat::of(&file.handle).map_err(std::io::Error::from)?),
            Opened::Directory(_) => self.os_stat_at(descriptor, PathFlags::empty(), "."),
        }
    }

    fn os_stat_at(
        &mut self,
        descriptor: &Descriptor,
        flags: PathFlags,
        path: &str,
    ) -> FsResult<Stat> {
        let path = self.path_at(descriptor, path)?;
        self.attempt(READ, &path, |access| access.view().stat(&path, follows(flags)))
    }

    fn writer(
        &mut self,
        descriptor: &Descriptor,
        offset: Option<u64>,
    ) -> FsResult<Resource<DynOutputStream>> {
        let file = self.file(descriptor)?;
        if !file.writable {
            return Err(ErrorCode::BadDescriptor.into());
        }
        Ok(self.table.push::<DynOutputStream>(Box::new(Writer {
            access: self.access.clone(),
            file,
            offset,
        }))?)
    }

    fn refuse_link(&mut self, descriptor: &Descriptor, path: &str) -> FsResult<()> {
        let path = self.path_at(descriptor, path)?;
        self.attempt("create", &path, |_| Err(Denial::Link.into()))
    }
}

impl types::HostDescriptor for Filesystem<'_> {
    fn open_at(
        &mut self,
        descriptor: Descriptor,
        path_flags: PathFlags,
        path: String,
        open_flags: OpenFlags,
        flags: DescriptorFlags,
    ) -> FsResult<Descriptor> {
        let path = self.path_at(&descriptor, &path)?;
        let flags = convert::open_flags(path_flags, open_flags, flags);
        let opened = self.attempt(if flags.changes() { WRITE } else { READ }, &path, |access| {
            access.open(&path, flags)
        })?;
        self.hand_out(opened)
    }

    fn read_via_stream(
        &mut self,
        descriptor: Descriptor,
        offset: u64,
    ) -> FsResult<Resource<DynInputStream>> {
        let file = self.file(&descriptor)?;
        Ok(self.table.push::<DynInputStream>(Box::new(Reader { file, offset }))?)
    }

    fn write_via_stream(
        &mut self,
        descriptor: Descriptor,
        offset: u64,
    ) -> FsResult<Resource<DynOutputStream>> {
        self.writer(&descriptor, Some(offset))
    }

    fn append_via_stream(&mut self, descriptor: Descriptor) -> FsResult<Resource<DynOutputStream>> {
        self.writer(&descriptor, None)
    }

    fn read(
        &mut self,
        descriptor: Descriptor,
        length: u64,
        offset: u64,
    ) -> FsResult<(Vec<u8>, bool)> {
        let file = self.file(&descriptor)?;
        let bytes = self.attempt(READ, &file.path, |_| {
            file.read(offset, length.try_into().unwrap_or(usize::MAX))
        })?;
        let at_end = bytes.is_empty() && length > 0;
        Ok((bytes, at_end))
    }

    fn write(&mut self, descriptor: Descriptor, bytes: Vec<u8>, offset: u64) -> FsResult<u64> {
        let file = self.file(&descriptor)?;
        self.attempt(WRITE, &file.path, |access| access.write(&file, Some(offset), &bytes))?;
        Ok(bytes.len() as u64)
    }

    fn set_size(&mut self, descriptor: Descriptor, size: u64) -> FsResult<()> {
        let file = self.file(&descriptor)?;
        self.attempt(WRITE, &file.path, |access| {
            file.require_writable().and_then(|()| access.truncate(&file, size))
        })
    }

    fn advise(&mut self, descriptor: Descriptor, _: u64, _: u64, _: Advice) -> FsResult<()> {
        self.file(&descriptor).map(drop)
    }

    fn sync(&mut self, descriptor: Descriptor) -> FsResult<()> {
        match self.get(&descriptor)? {
            Opened::File(file) if file.writable => Ok(file.handle.sync_all()?),
            _ => Ok(()),
        }
    }

    fn sync_data(&mut self, descriptor: Descriptor) -> FsResult<()> {
        self.sync(descriptor)
    }

    fn get_flags(&mut self, descriptor: Descriptor) -> FsResult<DescriptorFlags> {
        let only_if = |condition, flags| if condition { flags } else { DescriptorFlags::empty() };
        Ok(match self.get(&descriptor)? {
            Opened::File(file) => {
                only_if(file.readable, DescriptorFlags::READ)
                    | only_if(file.writable, DescriptorFlags::WRITE)
            }
            Opened::Directory(path) => {
                let writable =
                    self.access.view().holder(path).is_some_and(|(place, _)| place.writable);
                DescriptorFlags::READ | only_if(writable, DescriptorFlags::MUTATE_DIRECTORY)
            }
        })
    }

    fn get_type(&mut self, descriptor: Descriptor) -> FsResult<DescriptorType> {
        Ok(match self.get(&descriptor)? {
            Opened::File(_) => DescriptorType::RegularFile,
            Opened::Directory(_) => DescriptorType::Directory,
        })
    }

    fn stat(&mut self, descriptor: Descriptor) -> FsResult<DescriptorStat> {
        self.os_stat(&descriptor).map(convert::descriptor_stat)
    }

    fn stat_at(
        &mut self,
        descriptor: Descriptor,
        flags: PathFlags,
        path: String,
    ) -> FsResult<DescriptorStat> {
        self.os_stat_at(&descriptor, flags, &path).map(convert::descriptor_stat)
    }

    fn metadata_hash(&mut self, descriptor: Descriptor) -> FsResult<MetadataHashValue> {
        self.os_stat(&descriptor).map(convert::identity)
    }

    fn metadata_hash_at(
        &mut self,
        descriptor: Descriptor,
        flags: PathFlags,
        path: String,
    ) -> FsResult<MetadataHashValue> {
        self.os_stat_at(&descriptor, flags, &path).map(convert::identity)
    }

    fn is_same_object(&mut self, left: Descriptor, right: Descriptor) -> wasmtime::Result<bool> {
        let [left, right] = [left, right].map(|side| self.os_stat(&side).map(|stat| stat.id).ok());
        Ok(left.is_some() && left == right)
    }

    fn set_times(
        &mut self,
        descriptor: Descriptor,
        accessed: NewTimestamp,
        modified: NewTimestamp,
    ) -> FsResult<()> {
        let times = convert::timestamps(accessed, modified)?;
        match self.file(&descriptor) {
            Ok(file) => {
                self.attempt(WRITE, &file.path, |access| access.set_file_times(&file, times))
            }
            Err(_) => {
                let path = self.path_at(&descriptor, ".")?;
                self.attempt(WRITE, &path, |access| access.set_times(&path, false, times))
            }
        }
    }

    fn set_times_at(
        &mut self,
        descriptor: Descriptor,
        flags: PathFlags,
        path: String,
        accessed: NewTimestamp,
        modified: NewTimestamp,
    ) -> FsResult<()> {
        let (path, times) =
            (self.path_at(&descriptor, &path)?, convert::timestamps(accessed, modified)?);
        self.attempt(WRITE, &path, |access| access.set_times(&path, follows(flags), times))
    }

    fn read_directory(
        &mut self,
        descriptor: Descriptor,
    ) -> FsResult<Resource<DirectoryEntryStream>> {
        let path = self.path_at(&descriptor, ".")?;
        let listing = self.attempt(READ, &path, |access| access.list(&path))?;
        Ok(retype(&self.table.push(listing)?))
    }

    fn readlink_at(&mut self, descriptor: Descriptor, path: String) -> FsResult<String> {
        let path = self.path_at(&descriptor, &path)?;
        self.attempt(READ, &path, |access| access.read_link(&path))
    }

    fn create_directory_at(&mut self, descriptor: Descriptor, path: String) -> FsResult<()> {
        let path = self.path_at(&descriptor, &path)?;
        self.attempt("create", &path, |access| access.create_directory(&path))
    }

    fn remove_directory_at(&mut self, descriptor: Descriptor, path: String) -> FsResult<()> {
        let path = self.path_at(&descriptor, &path)?;
        self.attempt("remove", &path, |access| access.remove(&path, Removal::Directory))
    }

    fn unlink_file_at(&mut self, descriptor: Descriptor, path: String) -> FsResult<()> {
        let path = self.path_at(&descriptor, &path)?;
        self.attempt("remove", &path, |access| access.remove(&path, Removal::File))
    }

    fn rename_at(
        &mut self,
        from: Descriptor,
        source: String,
        to: Descriptor,
        destination: String,
    ) -> FsResult<()> {
        let (source, destination) =
            (self.path_at(&from, &source)?, self.path_at(&to, &destination)?);
        self.attempt("move", &format!("{source} to {destination}"), |access| {
            access.rename(&source, &destination, true)
        })
    }

    fn link_at(
        &mut self,
        _: Descriptor,
        _: PathFlags,
        _: String,
        descriptor: Descriptor,
        path: String,
    ) -> FsResult<()> {
        self.refuse_link(&descriptor, &path)
    }

    fn symlink_at(&mut self, descriptor: Descriptor, _: String, path: String) -> FsResult<()> {
        self.refuse_link(&descriptor, &path)
    }

    fn drop(&mut self, descriptor: Descriptor) -> wasmtime::Result<()> {
        self.table.delete::<Opened>(retype(&descriptor))?;
        Ok(())
    }
}

impl types::HostDirectoryEntryStream for Filesystem<'_> {
    fn read_directory_entry(
        &mut self,
        stream: Resource<DirectoryEntryStream>,
    ) -> FsResult<Option<DirectoryEntry>> {
        let next = self.table.get_mut::<Listing>(&retype(&stream))?.next_batch(1);
        let entry = next.map_err(|error| convert::error_code(&error, true))?.pop();
        Ok(entry.map(|(name, kind)| DirectoryEntry { type_: convert::descriptor_type(kind), name }))
    }

    fn drop(&mut self, stream: Resource<DirectoryEntryStream>) -> wasmtime::Result<()> {
        self.table.delete::<Listing>(retype(&stream))?;
        Ok(())
    }
}
