//! Who may talk to the server.

use super::wire::{Request, Site};
use crate::support::*;

/// The same in both eras.
#[track_caller]
fn status_with(site: &Site, header: &str, value: &str) -> u16 {
    let [new, old] = [Request::simple_call(), Request::initialize()]
        .map(|request| site.send(&request.with(header, value)).status);
    assert_eq!(new, old, "{header}: {value}");
    new
}

#[test]
fn only_loopback_hosts_and_origins_pass_by_default() {
    let site = Site::start(&[]);
    for host in ["localhost", "LOCALHOST:8080", "[::1]:1", &site.address] {
        assert_eq!(status_with(&site, "Host", host), 200, "{host}");
        assert_eq!(status_with(&site, "Origin", &format!("http://{host}")), 200, "{host}");
    }
    for host in ["other.example", "localhost.other.example", "127.0.0.1.other.example:80"] {
        assert_eq!(status_with(&site, "Host", host), 403, "{host}");
        assert_eq!(status_with(&site, "Origin", &format!("http://{host}")), 403, "{host}");
    }
    assert_eq!(status_with(&site, "Origin", "null"), 403);
}

#[test]
fn allow_host_adds_one_name() {
    let site = Site::start(&["--allow-host", "MCP.example"]);
    assert_eq!(status_with(&site, "Host", "mcp.example:8443"), 200);
    assert_eq!(status_with(&site, "Origin", "https://mcp.example"), 200);
    assert_eq!(status_with(&site, "Host", "localhost"), 200);
    assert_eq!(status_with(&site, "Host", "sub.mcp.example"), 403);
    assert_eq!(status_with(&site, "Origin", "https://other.example"), 403);
}

#[test]
fn with_a_token_everything_but_the_health_route_needs_it() {
    let site = Site::launch(Site::command(&[]).env("ENCLOS_TOKEN", "s3cret-token\n"));
    for right in ["Bearer s3cret-token", "bearer s3cret-token"] {
        assert_eq!(status_with(&site, "Authorization", right), 200);
    }
    for wrong in
        ["Bearer s3cret", "Bearer s3cret-token2", "Bearer ", "Basic s3cret-token", "s3cret-token"]
    {
        assert_eq!(status_with(&site, "Authorization", wrong), 401, "{wrong}");
    }
    for request in [
        Request::simple_call(),
        Request::get("/mcp"),
        Request::bare("DELETE", "/mcp"),
        Request::get("/"),
    ] {
        let response = site.send(&request);
        assert_eq!((response.status, response.header("www-authenticate")), (401, Some("Bearer")));
    }
    assert_eq!(site.send(&Request::get("/healthz")).text(), "ok\n");
    assert_lacks(site.process.stderr(), &["s3cret"]);
}

#[test]
fn an_unsafe_or_mistyped_set_up_is_refused() {
    let refusal = |args: &[&str]| Finished::of(enclos(&["serve"]).args(args)).refused();
    for address in ["0.0.0.0:0", "[::]:0"] {
        assert_has(refusal(&["--http", address]), &["ENCLOS_TOKEN"]);
    }
    assert_has(refusal(&["--http", "8080"]), &["127.0.0.1:8080"]);
    assert_has(refusal(&["--http", "127.0.0.1:0", "--roots"]), &["--roots", "--http"]);
    assert_has(refusal(&["--allow-host", "mcp.example"]), &["--http"]);
    for host in ["https://mcp.example", "mcp.example:80", "*", "*.example", ""] {
        assert_has(refusal(&["--http", "127.0.0.1:0", "--allow-host", host]), &["not a host name"]);
    }
    for token in ["", " ", "clé", "two words"] {
        let mut command = enclos(&["serve", "--http", "127.0.0.1:0"]);
        assert_has(Finished::of(command.env("ENCLOS_TOKEN", token)).refused(), &["ENCLOS_TOKEN"]);
    }
}

#[test]
fn roots_from_the_configuration_file_are_refused_too() {
    let scratch = Scratch::new();
    let file = scratch.write("enclos.toml", "version = 1\nroots = true");
    assert_has(run(&["serve", "--http", "127.0.0.1:0", "--config", &file]).refused(), &["roots"]);
}

#[test]
fn a_port_in_use_is_named() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    assert_has(run(&["serve", "--http", &address]).refused(), &[&address, "in use"]);
}
