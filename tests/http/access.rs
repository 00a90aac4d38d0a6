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

#[test]
fn a_page_of_an_allowed_origin_gets_cors_and_no_other_does() {
    let page = "https://app.example";
    let mut command = Site::command(&["--allow-origin", "https://App.example:443/"]);
    let site = Site::launch(command.env("ENCLOS_TOKEN", "s3cret"));
    let preflight = Request::bare("OPTIONS", "/mcp")
        .with("Access-Control-Request-Method", "POST")
        .with("Access-Control-Request-Headers", "authorization,mcp-param-region");
    let allowed = site.send(&preflight.clone().with("Origin", page));
    assert_eq!((allowed.status, allowed.header("access-control-allow-origin")), (204, Some(page)));
    assert_has(allowed.header("access-control-allow-methods").unwrap(), &["POST", "DELETE"]);
    assert_eq!(
        allowed.header("access-control-allow-headers"),
        Some("authorization,mcp-param-region")
    );

    let opening = Request::initialize().with("Origin", page);
    for (request, status) in
        [(opening.clone(), 401), (opening.with("Authorization", "Bearer s3cret"), 200)]
    {
        let response = site.send(&request);
        assert_eq!(
            (response.status, response.header("access-control-allow-origin")),
            (status, Some(page))
        );
        assert_has(response.header("access-control-expose-headers").unwrap(), &["Mcp-Session-Id"]);
        assert_eq!(response.header("vary"), Some("Origin"));
    }
    for (other, status) in [
        ("http://app.example", 403),
        ("https://app.example:8443", 403),
        ("https://app.example.other.example", 403),
        ("http://localhost:3000", 204),
    ] {
        let response = site.send(&preflight.clone().with("Origin", other));
        assert_eq!(
            (response.status, response.header("access-control-allow-origin")),
            (status, None)
        );
    }
    assert_eq!(status_with(&site, "Host", "app.example"), 403);
    assert_has(
        Finished::of(&mut Site::command(&["--allow-origin", "*"])).refused(),
        &["not an origin"],
    );
}

const TWO_TOKENS: &str = "version = 1\n[http.tokens]\nann = \"ANN_TOKEN\"\nbob = \"BOB_TOKEN\"";

#[test]
fn a_named_token_is_audited_and_owns_its_sessions() {
    let scratch = Scratch::new();
    let file = scratch.write("enclos.toml", TWO_TOKENS);
    let mut command = Site::command(&["--config", &file, "--audit", &scratch.path("audit.jsonl")]);
    let site = Site::launch(command.envs([
        ("ANN_TOKEN", "a-1"),
        ("BOB_TOKEN", "b-2"),
        ("ENCLOS_TOKEN", "c-3"),
    ]));
    let send = |token: &str, request: &Request| {
        site.send(&request.clone().with("Authorization", &format!("Bearer {token}")))
    };
    let call = json!({ "id": 2, "method": "tools/call", "params": { "name": "test_simple_text" } });
    let open =
        |token| send(token, &Request::initialize()).header("mcp-session-id").unwrap().to_owned();
    let anns = open("a-1");
    let in_anns = Request::in_session(&anns, call.clone());
    for other in ["b-2", "c-3"] {
        assert_eq!(send(other, &in_anns).status, 404);
        for method in ["GET", "DELETE"] {
            assert_eq!(
                send(other, &Request::bare(method, "/mcp").with("Mcp-Session-Id", &anns)).status,
                404
            );
        }
    }
    assert_eq!(send("ann", &Request::simple_call()).status, 401);
    send("a-1", &in_anns).ok();
    send("b-2", &Request::simple_call()).ok();
    send("c-3", &Request::in_session(&open("c-3"), call)).ok();

    let log = scratch.text("audit.jsonl");
    let clients =
        log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["client"].take());
    assert_eq!(Value::from_iter(clients), json!(["ann", "bob", "test"]));
}

#[test]
fn a_named_token_that_is_missing_or_shared_is_refused() {
    let scratch = Scratch::new();
    let mut command = Site::command(&["--config", &scratch.write("enclos.toml", TWO_TOKENS)]);
    assert_has(
        Finished::of(command.env("ANN_TOKEN", "s3cret")).refused(),
        &["BOB_TOKEN", "not set"],
    );
    let refusal = Finished::of(command.env("BOB_TOKEN", "s3cret")).refused();
    assert_has(&refusal, &["ann", "bob", "same token"]);
    assert_lacks(refusal, &["s3cret"]);
}
