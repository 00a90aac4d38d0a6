//! From `enclos new` to a call in each language, by the guide and by the project's README.

use super::guide::{self, Reader};
use super::*;
use std::time::{Duration, Instant};

/// After this long without an answer, Google's ADK gives up.
const CLIENT_PATIENCE: Duration = Duration::from_secs(5);

const PYTHON_PACKAGES: &str = "openpyxl==3.1.5\npypdf==6.1.1\nJinja2==3.1.6\nMarkdown==3.9\n";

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
    let mut reader = Reader::of(guide::PYTHON);
    reader.follow_until("python3 build.py");
    reader.write("tools.py", include_str!("probes/python.txt"), true);
    reader.write("letter.txt", "Dear {{ name }}", false);
    reader.write("requirements.txt", PYTHON_PACKAGES, true);
    let out = reader.scratch.path("out");
    let everyday = json!([
        ["été", "2.5", "2024-02-29 00:00:00"],
        200.0,
        "Dear &lt;Aline&gt;",
        "<p>a<sup id=\"fnref:1\">",
        "2024-07-01T14:00:00+02:00",
        ["日", "Я", "xn--9ca.fr"],
        4,
        "application/pdf",
        format!("{out}/book.xlsx"),
    ]);
    interpreted(&mut reader, "python3 build.py", &everyday);

    reader.write("tools.py", "def (", true);
    assert_has(failure(&reader, "python3 build.py"), &["tools.py:", "invalid syntax"]);
    reader.write("requirements.txt", "python-docx==1.2.0\n", true);
    assert_has(failure(&reader, "python3 build.py"), &["native code", "  lxml "]);
}

#[test]
#[ignore = "needs Node.js 20 and npm: run `just authors`"]
fn javascript() {
    let mut reader = Reader::of(guide::JAVASCRIPT);
    reader.follow_until("npm install");
    reader.write("tools.js", include_str!("probes/javascript.txt"), true);
    Finished::of(&mut reader.shell("npm install marked@15.0.12")).ok();
    let everyday =
        json!([2, [{ "name": "b", "kind": "directory" }], ".pdf", "c3a9", "<p><em>a</em></p>\n"]);
    interpreted(&mut reader, "npm install && npm run build", &everyday);

    let wit = || Finished::of(&mut reader.shell("ls -R wit && cat wit/*.wit")).ok();
    let before = wit();
    reader.write("tools.js", "import 'node:fs'; import 'net'; import 'absent';", true);
    let refusal = failure(&reader, "npm run build");
    assert_has(refusal, &["tools.js imports node:fs", "tools.js imports net", "imports absent"]);
    assert_eq!(wit(), before);
}

#[track_caller]
fn failure(reader: &Reader, command: &str) -> String {
    let finished = Finished::of(&mut reader.shell(command));
    assert_eq!(finished.code, Some(1), "{}", finished.stderr);
    finished.stderr
}

/// A full build and a compile take long, so one of each serves the guide, the README and the probes.
fn interpreted(reader: &mut Reader, build: &str, everyday: &Value) {
    reader.follow_until("enclos ");

    let scratch = &reader.scratch;
    let plugin = reader.folder.join("shop.wasm").display().to_string();
    scratch.sqlite("a.db", "create table t (a)");
    let keys = format!(
        "read = [\"in\"]\nwrite = [\"out\"]\ndatabases = [\"a\"]\nsettings.greeting = \"héllo\"\n\
         store = true\nsample = true\nhistory = true\ncall-tools = true\n\
         limits.timeout = \"2m\"\n[mounts.in]\npath = {:?}\n[mounts.out]\npath = {:?}\nwrite = true\n\
         [databases.a]\nurl = \"a.db\"",
        scratch.mkdir("in"),
        scratch.mkdir("out"),
    );
    let mut command = enclos(&["serve"]);
    command.args(configured(scratch, &plugin, &keys)).env("XDG_CACHE_HOME", scratch.path("cache"));
    let start = Instant::now();
    let capabilities = json!({ "elicitation": {}, "sampling": {} });
    let mut server = Server::launch(&mut command, Era::Handshake, capabilities);
    assert!(start.elapsed() < CLIENT_PATIENCE, "the handshake took {:?}", start.elapsed());
    assert_eq!(compiled(scratch), [""; 0], "the handshake came after the compile");
    wait_for_log(&server, "compiling the plugin subject");

    probe_definitions(&mut server);
    probe_files(&mut server, scratch);
    probe_database(&mut server);
    probe_context(&mut server);
    probe_resources_and_prompts(&mut server);
    probe_questions(&mut server);
    probe_store_history_and_toolbox(&mut server, scratch);
    assert_eq!(server.call("everyday", json!({})).json(), *everyday);
    let mistyped = configured(scratch, &plugin, "settings.greting = 1");
    let mut check = enclos(&["check"]);
    check.args(mistyped).env("XDG_CACHE_HOME", scratch.path("cache"));
    assert_has(Finished::of(&mut check).refused(), &["greting"]);
    configured(scratch, &plugin, &keys);

    // The guide goes on to edit the project, and to build it again.
    let before = compiled(scratch);
    reader.finish();
    follow_readme(reader, build);
    assert_eq!(compiled(&reader.scratch), before, "an edit was compiled");
    std::fs::remove_dir_all(reader.scratch.path("out")).unwrap();
    reader.scratch.mkdir("out");
    let mut server = Server::launch(&mut command, Era::Handshake, json!({}));
    assert_eq!(server.call("everyday", json!({})).json(), *everyday);
    probe_resources_and_prompts(&mut server);
    assert_eq!(definition(&mut server, "signature")["title"], "Signature");
    let letter = json!({ "name": "letter", "arguments": { "city": "Lyon" } });
    assert_has(server.result("prompts/get", letter).to_string(), &["clients in Lyon"]);
}

fn compiled(scratch: &Scratch) -> Vec<String> {
    scratch.names("cache/enclos").into_iter().filter(|name| name.ends_with(".cwasm")).collect()
}

fn probe_resources_and_prompts(server: &mut Server) {
    assert_eq!(listed_uris(server), ["probe://1", "probe://2"]);
    let zeros = json!({ "uri": "probe://3", "mimeType": "application/x-zeros", "blob": "AAAA" });
    assert_eq!(read_resource(server, "probe://3"), zeros);
    let template = json!({ "type": "ref/resource", "uri": "probe://{size}" });
    assert_eq!(completions(server, template, "size", "1"), json!(["size1"]));

    let prompts = server.result("prompts/list", json!({}));
    let listed = prompts["prompts"].as_array().unwrap().iter().find(|it| it["title"] == "Dialogue");
    let topic = json!({ "name": "topic", "description": "What about.", "required": true });
    assert_eq!(listed.unwrap()["arguments"], json!([topic, { "name": "tone", "required": false }]));
    let filled = server
        .result("prompts/get", json!({ "name": "dialogue", "arguments": { "topic": "tea" } }));
    let link = json!({ "type": "resource_link", "uri": "probe://1", "name": "one" });
    let first = json!({ "role": "user", "content": { "type": "text", "text": "tea, dry" } });
    assert_eq!(filled["messages"], json!([first, { "role": "assistant", "content": link }]));
    let prompt = json!({ "type": "ref/prompt", "name": "dialogue" });
    assert_eq!(completions(server, prompt, "tone", "a"), json!(["atone"]));

    let blocks = definition(server, "blocks");
    assert_eq!(
        (&blocks["title"], &blocks["annotations"]["destructiveHint"]),
        (&json!("Blocks"), &json!(false))
    );
    let resource = json!({ "uri": "probe://text", "mimeType": "text/plain", "text": "é" });
    let content =
        json!([{ "type": "text", "text": "50" }, { "type": "resource", "resource": resource }]);
    assert_eq!(server.call("blocks", json!({})).0["content"], content);
}

fn probe_questions(server: &mut Server) {
    let person = json!({ "name": "Aline", "age": 40 });
    let id = server.begin("interview", json!({}));
    for (method, answer) in [
        ("elicitation/create", json!({ "action": "accept", "content": person })),
        ("elicitation/create", json!({ "action": "decline" })),
        (
            "sampling/createMessage",
            json!({ "model": "m", "role": "assistant", "content": { "type": "text", "text": "Hello." } }),
        ),
    ] {
        let question = server.message(|sent| sent["method"] == method);
        server.write_message(json!({ "id": question["id"], "result": answer }));
    }
    assert_eq!(server.reply(id).json(), json!([true, person, null, "Hello.", []]));
}

fn probe_store_history_and_toolbox(server: &mut Server, scratch: &Scratch) {
    let source = json!({ "path": scratch.write("in/source", "two words") });
    let rows = ["NULL", "-7", "1.5", "'é'", "X'FF'"];
    eventually(Duration::from_secs(30), "the cache outlasts a call", || {
        server.call("cached", source.clone()).json() == json!([rows, rows].concat())
    });
    assert_eq!(server.call("relay", source).json(), json!([true, null, "2"]));
    assert_has(server.call("relay", json!({ "path": "gone" })).error(), &["gone was not found"]);

    server.call("copy_text", json!({ "source": "source", "target": "undone" })).ok();
    assert_eq!(server.call("undo_last", json!({})).ok(), "true");
    assert!(!scratch.exists("out/undone"));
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
    assert_eq!(server.call("catalog", json!({})).json(), json!(["SQLite", "t", "a"]));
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
