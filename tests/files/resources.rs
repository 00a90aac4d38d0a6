//! Files as `file://` resources.

use super::*;
use crate::support::*;

fn read(server: &mut Server, uri: &str) -> Value {
    server.request("resources/read", json!({ "uri": uri }))
}

fn listed(server: &mut Server) -> Vec<Value> {
    let (mut resources, mut params) = (Vec::new(), json!({}));
    loop {
        let page = server.result("resources/list", params);
        resources.extend(page["resources"].as_array().unwrap().clone());
        let Some(cursor) = page["nextCursor"].as_str() else { return resources };
        params = json!({ "cursor": cursor });
    }
}

#[test]
fn every_visible_file_is_listed_once_in_pages() {
    let scratch = Scratch::new();
    let paths = (0..450)
        .map(|index| scratch.write(&format!("{}/d{}/{index:03}.md", index / 300, index / 100), ""));
    let expected = Vec::from_iter(paths.map(|path| json!(format!("file://{}", in_uri(&path)))));
    scratch.write("0/.env", "");
    for era in BOTH_ERAS {
        let mut server = Server::start_in(era, &[&scratch.path("0"), &scratch.path("1")]);
        assert!(server.result("resources/list", json!({}))["nextCursor"].is_string());
        assert_eq!(
            Vec::from_iter(listed(&mut server).iter().map(|resource| resource["uri"].clone())),
            expected
        );
    }
}

#[test]
fn a_listed_uri_reads_as_text_or_bytes() {
    let scratch = Scratch::new();
    scratch.write(&legal("50%25 é?#.md"), saved(FRENCH, encoding_rs::WINDOWS_1252));
    scratch.write("a.png", PNG);
    let mut server = serve(&scratch, &[]);
    let uris = Vec::from_iter(
        listed(&mut server).iter().map(|resource| resource["uri"].as_str().unwrap().to_owned()),
    );
    let text = json!([{ "uri": uris[0], "mimeType": "text/markdown", "text": FRENCH }]);
    assert_eq!(read(&mut server, &uris[0])["result"]["contents"], text);
    let image =
        json!([{ "uri": uris[1], "mimeType": "image/png", "blob": "iVBORw0KGgoAAAANSUhEUg==" }]);
    assert_eq!(read(&mut server, &uris[1])["result"]["contents"], image);
}

#[test]
fn a_long_resource_is_continued_with_the_tool() {
    let scratch = Scratch::new();
    let text = "a line\n".repeat(100);
    let uri = format!("file://{}", scratch.write("a.txt", &text));
    let mut server = serve(&scratch, &["--max-chars", "400"]);
    let response = read(&mut server, &uri);
    let (start, cursor) = split_cursor(response["result"]["contents"][0]["text"].as_str().unwrap());
    let rest = server.call("read_text_file", json!({ "path": uri, "cursor": cursor })).ok();
    assert_eq!(start.to_owned() + &rest, text);
}

#[test]
fn resources_obey_the_mounts_rules() {
    let scratch = Scratch::new();
    let refused =
        ["secret.md", "docs/.env", "docs/a.txt"].map(|path| scratch.write(path, "s3cret"));
    let mut server = Server::start(&[&scratch.path("docs"), "--ext", "md"]);
    for path in refused.iter().chain([&scratch.path("docs/%2E%2E/secret.md")]) {
        let response = read(&mut server, &format!("file://{path}"));
        assert!(response["error"].is_object(), "{response}");
    }
    assert_eq!(listed(&mut server), [json!(null); 0]);
}

#[test]
fn resources_are_withdrawn_with_file_reading() {
    let scratch = Scratch::new();
    let uri = format!("file://{}", scratch.write("a.txt", "words"));
    let templates =
        |server: &mut Server| server.request("resources/templates/list", json!({})).to_string();
    assert_has(templates(&mut serve(&scratch, &[])), &["file://{+path}"]);

    let mut server = serve(&scratch, &["--deny-tools", "read_text_file"]);
    assert_lacks(templates(&mut server), &["file://"]);
    assert_lacks(server.request("resources/list", json!({})).to_string(), &["a.txt"]);
    assert!(read(&mut server, &uri)["error"].is_object());
}

#[test]
fn the_templates_path_is_completed() {
    let scratch = Scratch::new();
    for path in ["notes/a.md", "notice.md", "other.md"] {
        scratch.write(path, "");
    }
    let mut server = serve(&scratch, &[]);
    let mut complete = |typed: &str| {
        let template = json!({ "type": "ref/resource", "uri": "file://{+path}" });
        let params = json!({ "ref": template, "argument": { "name": "path", "value": typed } });
        server.result("completion/complete", params)["completion"]["values"].take()
    };
    let path = |name| in_uri(&scratch.path(name));
    assert_eq!(complete("/"), json!([path("")]));
    assert_eq!(complete(&path("not")), json!([path("notes/"), path("notice.md")]));
    assert_eq!(complete(&path("notes/")), json!([path("notes/a.md")]));
}

#[test]
fn only_the_first_2000_files_are_listed_and_the_rest_still_read() {
    let scratch = Scratch::new();
    let paths =
        Vec::from_iter((0..2300).map(|index| scratch.write(&format!("{index:04}.ts"), "a")));
    let mut server = serve(&scratch, &[]);
    assert_eq!(listed(&mut server).len(), 2000);
    let last = read(&mut server, &format!("file://{}", paths[2299]));
    let contents = &last["result"]["contents"][0];
    assert_eq!((&contents["text"], &contents["mimeType"]), (&json!("a"), &json!("text/plain")));
}
