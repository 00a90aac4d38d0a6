//! Everything that a guest can import.

mod client;
mod config;
mod context;
mod database;
mod files;
mod helpers;
mod history;
mod network;
mod store;
mod toolbox;

pub use config::settings_as_text;
pub use network::with_http_refused;

use super::{bindings, state::State};
use crate::mounts;
use wasmtime::Engine;
use wasmtime::component::{HasSelf, Linker};

pub fn linker(engine: &Engine) -> wasmtime::Result<Linker<State>> {
    let mut linker = Linker::<State>::new(engine);
    wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
    linker.allow_shadowing(true);
    mounts::wasi::add_to_linker(&mut linker, |state| mounts::wasi::Filesystem {
        access: &state.access,
        surroundings: &mut state.surroundings,
        table: &mut state.table,
    })?;
    network::refuse_sockets(&mut linker)?;
    config::add_to_linker(&mut linker)?;
    bindings::context::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    bindings::files::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    bindings::database::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    bindings::history::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    bindings::toolbox::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    bindings::client::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    bindings::store::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    bindings::helpers::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    Ok(linker)
}
