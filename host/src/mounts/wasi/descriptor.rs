//! The methods of `descriptor` and `directory-entry-stream`.

use super::streams::{Reader, Writer};
use super::{Filesystem, Handle, READ, WRITE, convert, retype};
use super::{file::File, names::Entries, route::Target};
use crate::mounts::Denial;
use crate::os::fs::{self as os, Kind, Stat};
use wasmtime::component::Resource;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{
    self, Advice, DescriptorFlags, DescriptorStat, DescriptorType, DirectoryEntry,
    DirectoryEntryStream, MetadataHashValue, NewTimestamp, OpenFlags, PathFlags,
};
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream, FsResult};

type Descriptor = Resource<types::Descriptor>;

fn follows(flags: PathFlags) -> bool {
    flags.contains(PathFlags::SYMLINK_FOLLOW)
}

impl Filesystem<'_> {
    fn file(&self, descriptor: &Descriptor, for_directory: ErrorCode) -> FsResult<File> {
        match self.get(descriptor)? {
            Handle::File(file) => Ok(file.clone()),
            Handle::Directory(_) => Err(for_directory.into()),
        }
    }

    fn target(&self, descriptor: &Descriptor, path: &str) -> FsResult<Target> {
        match self.get(descriptor)? {
            Handle::File(_) => Err(ErrorCode::NotDirectory.into()),
            Handle::Directory(directory) => self.route(directory, path),
        }
    }

    fn os_stat(&mut self, descriptor: &Descriptor) -> FsResult<Stat> {
        match self.get(descriptor)? {
            Handle::File(file) => {
                Ok(file.stat().map_err(|error| convert::error_code(&error, true))?)
            }
            Handle::Directory(_) => self.os_stat_at(descriptor, PathFlags::empty(), "."),
        }
    }

    fn os_stat_at(
        &mut self,
        descriptor: &Descriptor,
        flags: PathFlags,
        path: &str,
    ) -> FsResult<Stat> {
        self.stat_of(&self.target(descriptor, path)?, follows(flags))
    }

    fn writer(
        &mut self,
        descriptor: &Descriptor,
        offset: Option<u64>,
    ) -> FsResult<Resource<DynOutputStream>> {
        let file = self.file(descriptor, ErrorCode::BadDescriptor)?;
        if !file.is_writable() {
            return Err(ErrorCode::BadDescriptor.into());
        }
        let access = self.access.clone();
        Ok(self.table.push::<DynOutputStream>(Box::new(Writer { access, file, offset }))?)
    }

    fn refuse_link(&mut self, descriptor: &Descriptor, path: &str) -> FsResult<()> {
        let target = self.target(descriptor, path)?;
        self.attempt("create", target.path(), |_, _| Err(Denial::Link.into()))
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
        let target = self.target(&descriptor, &path)?;
        let opened = self.open(&target, convert::open_flags(path_flags, open_flags, flags)?)?;
        Ok(retype(&self.table.push(opened)?))
    }

    fn read_via_stream(
        &mut self,
        descriptor: Descriptor,
        offset: u64,
    ) -> FsResult<Resource<DynInputStream>> {
        let file = self.file(&descriptor, ErrorCode::IsDirectory)?;
        if !file.is_readable() {
            return Err(ErrorCode::BadDescriptor.into());
        }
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
        let file = self.file(&descriptor, ErrorCode::IsDirectory)?;
        let bytes = self.attempt(READ, file.path(), |_, _| {
            file.read(offset, length.try_into().unwrap_or(usize::MAX))
        })?;
        let at_end = bytes.is_empty() && length > 0;
        Ok((bytes, at_end))
    }

    fn write(&mut self, descriptor: Descriptor, bytes: Vec<u8>, offset: u64) -> FsResult<u64> {
        let file = self.file(&descriptor, ErrorCode::BadDescriptor)?;
        self.attempt(WRITE, file.path(), |access, _| file.write(access, Some(offset), &bytes))?;
        Ok(bytes.len() as u64)
    }

    fn set_size(&mut self, descriptor: Descriptor, size: u64) -> FsResult<()> {
        let file = self.file(&descriptor, ErrorCode::BadDescriptor)?;
        self.attempt(WRITE, file.path(), |access, _| file.resize(access, size))
    }

    fn advise(&mut self, descriptor: Descriptor, _: u64, _: u64, _: Advice) -> FsResult<()> {
        self.file(&descriptor, ErrorCode::BadDescriptor).map(drop)
    }

    fn sync(&mut self, descriptor: Descriptor) -> FsResult<()> {
        match self.get(&descriptor)? {
            Handle::File(File::Mounted(file)) if file.writable => Ok(os::sync(&file.handle)?),
            _ => Ok(()),
        }
    }

    fn sync_data(&mut self, descriptor: Descriptor) -> FsResult<()> {
        self.sync(descriptor)
    }

    fn get_flags(&mut self, descriptor: Descriptor) -> FsResult<DescriptorFlags> {
        let only_if = |condition, flags| if condition { flags } else { DescriptorFlags::empty() };
        Ok(match self.get(&descriptor)? {
            Handle::File(file) => {
                only_if(file.is_readable(), DescriptorFlags::READ)
                    | only_if(file.is_writable(), DescriptorFlags::WRITE)
            }
            Handle::Directory(_) => {
                let writable = match self.target(&descriptor, ".")? {
                    Target::Mounted(path) => {
                        self.access.view().holder(&path).is_some_and(|(place, _)| place.writable)
                    }
                    Target::Parent(_) | Target::Bundled(_) => false,
                    Target::Temporary(_) => true,
                };
                DescriptorFlags::READ | only_if(writable, DescriptorFlags::MUTATE_DIRECTORY)
            }
        })
    }

    fn get_type(&mut self, descriptor: Descriptor) -> FsResult<DescriptorType> {
        Ok(match self.get(&descriptor)? {
            Handle::File(_) => DescriptorType::RegularFile,
            Handle::Directory(_) => DescriptorType::Directory,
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
        match self.file(&descriptor, ErrorCode::IsDirectory) {
            Ok(file) => self.attempt(WRITE, file.path(), |access, _| file.set_times(access, times)),
            Err(_) => self.set_times_of(&self.target(&descriptor, ".")?, false, times),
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
        let target = self.target(&descriptor, &path)?;
        self.set_times_of(&target, follows(flags), convert::timestamps(accessed, modified)?)
    }

    fn read_directory(
        &mut self,
        descriptor: Descriptor,
    ) -> FsResult<Resource<DirectoryEntryStream>> {
        let entries = self.list(&self.target(&descriptor, ".")?)?;
        Ok(retype(&self.table.push(entries)?))
    }

    fn readlink_at(&mut self, descriptor: Descriptor, path: String) -> FsResult<String> {
        self.read_link(&self.target(&descriptor, &path)?)
    }

    fn create_directory_at(&mut self, descriptor: Descriptor, path: String) -> FsResult<()> {
        self.create_directory(&self.target(&descriptor, &path)?)
    }

    fn remove_directory_at(&mut self, descriptor: Descriptor, path: String) -> FsResult<()> {
        self.remove(&self.target(&descriptor, &path)?, Kind::Directory)
    }

    fn unlink_file_at(&mut self, descriptor: Descriptor, path: String) -> FsResult<()> {
        self.remove(&self.target(&descriptor, &path)?, Kind::File)
    }

    fn rename_at(
        &mut self,
        from: Descriptor,
        source: String,
        to: Descriptor,
        destination: String,
    ) -> FsResult<()> {
        self.rename(&self.target(&from, &source)?, &self.target(&to, &destination)?)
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
        self.table.delete::<Handle>(retype(&descriptor))?;
        Ok(())
    }
}

impl types::HostDirectoryEntryStream for Filesystem<'_> {
    fn read_directory_entry(
        &mut self,
        stream: Resource<DirectoryEntryStream>,
    ) -> FsResult<Option<DirectoryEntry>> {
        let entry = match self.table.get_mut::<Entries>(&retype(&stream))? {
            Entries::Mounted(listing) => {
                listing.next_batch(1).map_err(|error| convert::error_code(&error, true))?.pop()
            }
            Entries::Temporary(cursor) => self.surroundings.temporary().next_entry(cursor),
            Entries::Bundled(cursor) => self.surroundings.bundle.next_entry(cursor),
            Entries::Empty => None,
        };
        Ok(entry.map(|(name, kind)| DirectoryEntry { type_: convert::descriptor_type(kind), name }))
    }

    fn drop(&mut self, stream: Resource<DirectoryEntryStream>) -> wasmtime::Result<()> {
        self.table.delete::<Entries>(retype(&stream))?;
        Ok(())
    }
}
