//! `wasi:filesystem` on top of [`Access`], so that guests keep their ordinary file APIs.
//!
//! None of wasmtime-wasi's own file system is reachable: these functions replace all of it.

mod bundle;
mod convert;
mod descriptor;
mod file;
mod names;
mod route;
mod streams;
mod temporary;

pub use bundle::Bundle;
pub use route::Layout;

use super::{Access, Error};
use route::Target;
use std::sync::Arc;
use wasmtime::component::{HasData, Linker, Resource, ResourceTable};
use wasmtime_wasi::p2::bindings::filesystem::preopens;
use wasmtime_wasi::p2::bindings::sync::filesystem::types;
use wasmtime_wasi::p2::{FsError, FsResult};

/// Not `/tmp`: a file that a model asks to have saved there must not seem saved, and vanish.
pub const TEMPORARY_FOLDER: &str = "/.enclos-tmp";

const READ: &str = "read";
const WRITE: &str = "write";

/// What one call's file system holds besides the mounts.
pub struct Surroundings {
    pub layout: Layout,
    pub bundle: Arc<Bundle>,
    max_temporary_bytes: u64,
    temporary: Option<temporary::Folder>,
}

impl Surroundings {
    pub fn new(layout: Layout, bundle: Arc<Bundle>, max_temporary_bytes: u64) -> Self {
        Self { layout, bundle, max_temporary_bytes, temporary: None }
    }

    fn temporary(&mut self) -> &mut temporary::Folder {
        self.temporary.get_or_insert_with(|| temporary::Folder::new(self.max_temporary_bytes))
    }
}

/// What a descriptor stands for.
enum Handle {
    File(file::File),
    Directory(Target),
}

pub struct Filesystem<'a> {
    pub access: &'a Arc<Access>,
    pub surroundings: &'a mut Surroundings,
    pub table: &'a mut ResourceTable,
}

struct HasFilesystem;

impl HasData for HasFilesystem {
    type Data<'a> = Filesystem<'a>;
}

/// The linker must allow shadowing.
pub fn add_to_linker<T: Send>(
    linker: &mut Linker<T>,
    get: fn(&mut T) -> Filesystem<'_>,
) -> wasmtime::Result<()> {
    types::add_to_linker::<T, HasFilesystem>(linker, get)?;
    preopens::add_to_linker::<T, HasFilesystem>(linker, get)
}

/// The generated bindings name wasmtime-wasi's resource types, while the table holds ours. A
/// resource is only an index, and the table checks the type of what it finds there.
fn retype<From: 'static, To: 'static>(resource: &Resource<From>) -> Resource<To> {
    if resource.owned() {
        Resource::new_own(resource.rep())
    } else {
        Resource::new_borrow(resource.rep())
    }
}

impl Filesystem<'_> {
    fn get(&self, descriptor: &Resource<types::Descriptor>) -> FsResult<&Handle> {
        Ok(self.table.get(&retype(descriptor))?)
    }

    /// WASI's errors carry no text, so the reason for a denial is kept for the reply.
    fn attempt<T>(
        &mut self,
        action: &str,
        path: &str,
        operation: impl FnOnce(&Access, &mut Surroundings) -> Result<T, Error>,
    ) -> FsResult<T> {
        operation(self.access, self.surroundings).map_err(|error| {
            if !matches!(error, Error::Os(cause) if !cause.needs_words()) {
                self.access.explain(action, path, &error);
            }
            convert::error_code(&error, action == READ).into()
        })
    }
}

impl preopens::Host for Filesystem<'_> {
    fn get_directories(&mut self) -> wasmtime::Result<Vec<(Resource<types::Descriptor>, String)>> {
        let view = self.access.view();
        let mounts = view.places().iter().map(|place| Target::Mounted(place.root.clone()));
        let mut targets = Vec::from_iter(mounts);
        if self.surroundings.layout != Layout::MountsOnly {
            if !targets.is_empty() && view.holder("/").is_none() {
                targets.push(Target::Parent("/".into()));
            }
            targets.push(Target::Temporary(TEMPORARY_FOLDER.into()));
            let folders =
                self.surroundings.bundle.folders().filter(|folder| !view.leads_to_place(folder));
            targets.extend(folders.cloned().map(Target::Bundled));
        }
        let preopen = |target: Target| {
            let path = target.path().into();
            Ok((retype(&self.table.push(Handle::Directory(target))?), path))
        };
        targets.into_iter().map(preopen).collect()
    }
}

impl types::Host for Filesystem<'_> {
    fn convert_error_code(&mut self, error: FsError) -> wasmtime::Result<types::ErrorCode> {
        Ok(error.downcast()?.into())
    }

    fn filesystem_error_code(
        &mut self,
        error: Resource<types::Error>,
    ) -> wasmtime::Result<Option<types::ErrorCode>> {
        let error = self.table.get(&error)?.downcast_ref::<Error>();
        Ok(error.map(|error| convert::error_code(error, false).into()))
    }
}
