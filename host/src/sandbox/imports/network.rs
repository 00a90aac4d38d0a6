//! Plugins have no network, but many toolchains import it whether it is used or not.

use crate::sandbox::{error::NoNetwork, state::State};
use std::borrow::Cow;
use wasmtime::StoreContextMut;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, Linker, Resource, ResourceType};
use wasmtime_wasi::p2::bindings::sockets::ip_name_lookup::ResolveAddressStream;
use wasmtime_wasi::p2::bindings::sockets::network::{ErrorCode, IpAddressFamily, Network};
use wasmtime_wasi::p2::{TcpSocket, UdpSocket};

/// The version under which wasmtime-wasi links its interfaces.
const WASI: &str = "0.2.12";

fn refuse<T>(
    store: &mut StoreContextMut<'_, State>,
) -> wasmtime::Result<(Result<Resource<T>, ErrorCode>,)> {
    store.data_mut().access.note(&NoNetwork.to_string());
    Ok((Err(ErrorCode::AccessDenied),))
}

/// The WASI context forbids these too. Here the attempt also reaches the audit log.
pub fn refuse_sockets(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    linker
        .instance(&format!("wasi:sockets/tcp-create-socket@{WASI}"))?
        .func_wrap("create-tcp-socket", |mut store, _: (IpAddressFamily,)| {
            refuse::<TcpSocket>(&mut store)
        })?;
    linker
        .instance(&format!("wasi:sockets/udp-create-socket@{WASI}"))?
        .func_wrap("create-udp-socket", |mut store, _: (IpAddressFamily,)| {
            refuse::<UdpSocket>(&mut store)
        })?;
    linker
        .instance(&format!("wasi:sockets/ip-name-lookup@{WASI}"))?
        .func_wrap("resolve-addresses", |mut store, _: (Resource<Network>, String)| {
            refuse::<ResolveAddressStream>(&mut store)
        })
}

/// `linker`, and whatever `component` imports of `wasi:http` as functions that fail the call.
pub fn with_http_refused<'a>(
    linker: &'a Linker<State>,
    component: &Component,
) -> wasmtime::Result<Cow<'a, Linker<State>>> {
    let (engine, outline) = (component.engine(), component.component_type());
    let is_http = |name: &str| name.starts_with("wasi:http/");
    if !outline.imports(engine).any(|(name, _)| is_http(name)) {
        return Ok(Cow::Borrowed(linker));
    }
    let mut linker = linker.clone();
    // An interface lists the resources that it borrows from earlier ones, and must not redefine them.
    let mut defined = Vec::new();
    for (interface, import) in outline.imports(engine) {
        let ComponentItem::ComponentInstance(instance) = import.ty else { continue };
        for (name, export) in instance.exports(engine) {
            match export.ty {
                ComponentItem::Resource(resource) if !defined.contains(&resource) => {
                    defined.push(resource);
                    if is_http(interface) {
                        linker.instance(interface)?.resource(
                            name,
                            ResourceType::host::<NoNetwork>(),
                            |_, _| Ok(()),
                        )?;
                    }
                }
                ComponentItem::ComponentFunc(_) if is_http(interface) => {
                    linker.instance(interface)?.func_new(name, |mut store, _, _, _| {
                        store.data_mut().access.note(&NoNetwork.to_string());
                        Err(NoNetwork.into())
                    })?;
                }
                _ => {}
            }
        }
    }
    Ok(Cow::Owned(linker))
}
