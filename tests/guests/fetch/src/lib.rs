//! A plain component that imports `wasi:http`.
#![cfg(target_family = "wasm")]

use wasip2::http::outgoing_handler;
use wasip2::http::types::{Fields, OutgoingRequest};

wit_bindgen::generate!({
    inline: "
        package test:fetch;
        world fetch {
            export fetch: func(authority: string) -> result<list<u8>, string>;
            export add: func(a: u8, b: u8) -> u16;
        }
    ",
});
export!(Fetch);

struct Fetch;

impl Guest for Fetch {
    fn fetch(authority: String) -> Result<Vec<u8>, String> {
        get(&authority).ok_or_else(|| "the request failed".into())
    }

    fn add(a: u8, b: u8) -> u16 {
        u16::from(a) + u16::from(b)
    }
}

/// It reads the body, so that the imports share resources with `wasi:io`.
fn get(authority: &str) -> Option<Vec<u8>> {
    let request = OutgoingRequest::new(Fields::new());
    request.set_authority(Some(authority)).ok()?;
    let pending = outgoing_handler::handle(request, None).ok()?;
    pending.subscribe().block();
    let body = pending.get()?.ok()?.ok()?.consume().ok()?;
    body.stream().ok()?.blocking_read(1000).ok()
}
