//! `wasi:filesystem` on top of [`Access`], so that guests keep their ordinary file APIs.
//!
//! None of wasmtime-wasi's own file system is reachable: these functions replace all of it.

mod convert;
mod descriptor;
mod streams;

use super::access::Opened;
use super::{Access, Error};
use std::sync::Arc;
use wasmtime::component::{HasData, Linker, Resource, ResourceTable};
use wasmtime_wasi::p2::bindings::filesystem::preopens;
use wasmtime_wasi::p2::bindings::sync::filesystem::types;
use wasmtime_wasi::p2::{FsError, FsResult};

pub struct Filesystem<'a> {
    pub access: &'a Arc<Access>,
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
    fn get(&self, descriptor: &Resource<types::Descriptor>) -> FsResult<&Opened> {
        Ok(self.table.get(&retype(descriptor))?)
    }

    fn hand_out(&mut self, opened: Opened) -> FsResult<Resource<types::Descriptor>> {
        Ok(retype(&self.table.push(opened)?))
    }

    /// WASI's errors carry no text, so the reason for a denial is kept for the reply.
    fn attempt<T>(
        &mut self,
        action: &str,
        path: &str,
        operation: impl FnOnce(&Access) -> Result<T, Error>,
    ) -> FsResult<T> {
        operation(self.access).map_err(|error| {
            if !matches!(error, Error::Os(_)) {
                self.access.explain(action, path, &error);
            }
            convert::error_code(&error, action == descriptor::READ).into()
        })
    }
}

impl preopens::Host for Filesystem<'_> {
    fn get_directories(&mut self) -> wasmtime::Result<Vec<(Resource<types::Descriptor>, String)>> {
        let roots = self.access.view().places().iter().map(|place| &place.root);
        roots
            .map(|root| {
                Ok((retype(&self.table.push(Opened::Directory(root.clone()))?), root.clone()))
            })
            .collect()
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
