//! From `enclos new` to a call in each language, by the guide and by the project's README.

use super::guide::{self, Reader};
use super::*;
use std::time::{Duration, Instant};

/// After this long without an answer, Google's ADK gives up.
const CLIENT_PATIENCE: Duration = Duration::from_secs(5);

/// Runs the README's commands, except the build, which the guide has just run.
fn follow_readme(reader: &Reader, build: &str) {
    let readme = std::fs::read_to_string(reader.folder.join("README.md")).unwrap();
    let blocks = readme.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let commands = Vec::from_iter(blocks.flat_map(str::lines));
    assert_eq!((commands.len(), commands[0]), (4, build));
    let [words, order, _test] =
        [1, 2, 3].map(|index| Finished::of(&mut reader.shell(commands[index])).ok());
    let text = include_str!("../../host/demo/documents/garantie.md");
    assert_eq!(words.trim(), text.split_whitespace().count().to_string());
    assert_eq!(serde_json::from_str::<Value>(&order).unwrap()["status"], "livrée");
}

#[test]
#[ignore = "needs crates.io: run `just authors`"]
fn rust_inside_a_strangers_workspace() {
    let mut reader = Reader::of(guide::RUST);
    reader.write("Cargo.toml", "[workspace]\n", false);
    reader.finish();
    follow_readme(&reader, "cargo build --release --target wasm32-wasip2");
}

#[test]
#[ignore = "needs crates.io: run `just authors`"]
fn a_plain_component() {
    Reader::of(guide::PLAIN).finish();
}

#[test]
#[ignore = "needs Python 3.11 and PyPI: run `just authors`"]
fn python() {
    let probes = ("tools.py", include_str!("probes/python.txt"));
    interpreted(guide::PYTHON, "python3 build.py", probes);
}

#[test]
#[ignore = "needs Node.js 20 and npm: run `just authors`"]
fn javascript() {
    let probes = ("tools.js", include_str!("probes/javascript.txt"));
    interpreted(guide::JAVASCRIPT, "npm install && npm run build", probes);
}

/// A build and a compile take long, so one of each serves the guide, the README and the probes.
fn interpreted(headings: &[&str], build: &str, (source, probes): (&str, &str)) {
    let mut reader = Reader::of(headings);
    reader.follow_until(build);
    reader.write(source, probes, true);
    reader.follow_until("enclos ");

    let scratch = &reader.scratch;
    let plugin = reader.folder.join("shop.wasm").display().to_string();
    scratch.sqlite("a.db", "create table t (a)");
    let keys = format!(
        "read = [\"in\"]\nwrite = [\"out\"]\ndatabases = [\"a\"]\nsettings.greeting = \"héllo\"\n\
         limits.timeout = \"2m\"\n[mounts.in]\npath = {:?}\n[mounts.out]\npath = {:?}\nwrite = true\n\
         [databases.a]\nurl = \"a.db\"",
        scratch.mkdir("in"),
        scratch.mkdir("out"),
    );
    let mut command = enclos(&["serve"]);
    command.args(configured(scratch, &plugin, &keys)).env("XDG_CACHE_HOME", scratch.path("cache"));
    let start = Instant::now();
    let mut server = Server::launch(&mut command, Era::Handshake, json!({}));
    assert!(start.elapsed() < CLIENT_PATIENCE, "the handshake took {:?}", start.elapsed());
    assert_eq!(scratch.names("cache/enclos"), [""; 0], "the handshake came after the compile");

    probe_definitions(&mut server);
    probe_files(&mut server, scratch);
    probe_database(&mut server);
    probe_context(&mut server);
    reader.finish();
    follow_readme(&reader, build);
}

fn probe_definitions(server: &mut Server) {
    let tool = definition(server, "count_words");
    assert_eq!(tool["description"], "Count the words in a text file.");
    let path = json!({ "type": "string", "description": "The file to read." });
    assert_eq!(tool["inputSchema"]["properties"], json!({ "path": path }));
    let order = definition(server, "order_status");
    assert_eq!(order["outputSchema"]["required"], json!(["status", "total"]));
    assert_has(server.call("count_words", json!({})).error(), &["missing argument `path`"]);
}

fn probe_files(server: &mut Server, scratch: &Scratch) {
    let text = "5 €, déjà";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(bytes))
    };
    let large = "é".repeat(5 << 20);
    let files = [
        (text, format!("\u{feff}{text}").into_bytes(), None),
        (text, utf16(u16::to_le_bytes), Some("utf-16")),
        (text, b"5 \x80, d\xe9j\xe0".into(), Some("cp1252")),
        ("", Vec::new(), None),
        (&large, large.clone().into(), None),
    ];
    for (text, bytes, encoding) in files {
        scratch.write("in/é 1.txt", bytes);
        let mut copy = |encoding| {
            let arguments =
                json!({ "source": "é 1.txt", "target": "copy.txt", "encoding": encoding });
            server.call("copy_text", arguments)
        };
        if encoding.is_some() {
            assert_has(copy(None).error(), &["é 1.txt is not text in utf-8"]);
        }
        copy(encoding).ok();
        assert!(scratch.text("out/copy.txt") == text, "the copy of {text:.20} differs");
    }
    let mut copy = |source: &str, target: &str| {
        server.call("copy_text", json!({ "source": source, "target": target })).error()
    };
    assert_has(copy("gone.txt", "a"), &["gone.txt was not found"]);
    assert_has(copy("copy.txt", &scratch.path("in/new.txt")), &["read-only"]);
    assert_lacks(copy(&scratch.write("outside.txt", "secret"), "a"), &["secret", "crashed"]);
    scratch.write("in/copy.txt", "twin");
    assert_has(copy("copy.txt", "a"), &["several places"]);
    assert_eq!(scratch.names("out"), ["copy.txt"]);
}

fn probe_database(server: &mut Server) {
    let mut select = |sql: &str| server.call("select", json!({ "sql": sql }));
    let sql = "select $1 a, $2 b, $3 c, $4 d, hex($5) e, cast($6 as text) f, typeof($2) g";
    let row = json!({ "a": null, "b": 7, "c": 1.5, "d": "l'été", "e": "FF", "f": "9007199254740993", "g": "integer" });
    assert_eq!(select(sql).json(), json!([row]));
    assert_has(select("select $1 a, $2 a, $3, $4, $5, $6").error(), &["two columns are named a"]);
    assert_has(select("select nope, $1, $2, $3, $4, $5, $6").error(), &["no such column: nope"]);
    // More queries than may be open at once, and more rows than one batch.
    assert_eq!(server.call("many_rows", json!({})).ok(), "5100");
}

fn probe_context(server: &mut Server) {
    let (reply, progress) = call_with_progress(server, "report");
    assert_eq!((&progress["progress"], &progress["total"]), (&json!(1.0), &json!(2.0)));
    let image = json!([{ "type": "image", "mimeType": "image/gif", "data": "R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=" }]);
    assert_eq!(reply.0["content"], image);
    wait_for_log(server, "héllo");

    assert_has(server.call("stumble", json!({})).error(), &["Error: ", "tripped"]);
    wait_for_log(server, "trip_over");
}
