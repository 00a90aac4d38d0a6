//! Bad flags: exit 2 with the cause, and nothing created.

use crate::support::*;

#[test]
fn a_mistake_names_its_cause_and_creates_nothing() {
    let scratch = Scratch::new();
    let (documents, notes) =
        (scratch.mkdir("docs"), scratch.write("notes.txt", "Only notes. ".repeat(20)));
    let cases: [(&[&str], &[&str]); 15] = [
        (&[&scratch.path("dosc")], &["does not exist", &format!("did you mean {documents}?")]),
        (&["--rw", &scratch.path("new")], &["does not exist"]),
        (&[&notes], &["not a directory"]),
        (&["--db", &scratch.path("shop.db")], &["shop.db does not exist"]),
        (&["--db", &notes, "--audit", &scratch.path("audit.jsonl")], &["notes.txt", "database"]),
        (&["--plugin", &notes], &["notes.txt", "not a WebAssembly component"]),
        (&["--plugin", &scratch.path("x.wasm")], &["does not exist"]),
        (&["--timeout", "10"], &["such as 10s"]),
        (&["--max-memory", "256"], &["such as 256MiB"]),
        (&["--max-calls", "0"], &["from 1 to"]),
        (&[&documents, "--hide", "a{b"], &["not a valid pattern"]),
        (
            &["--audit", &scratch.path("logs/audit.jsonl")],
            &["audit log's folder", "does not exist"],
        ),
        (
            &["--config", &scratch.path("note.txt")],
            &["configuration", &format!("did you mean {notes}?")],
        ),
        (&[&documents, "--hide", "*.key,*.crt"], &["not a list", "repeat the flag"]),
        (&[&documents, "--protect", "docs/*.md"], &[&format!("write `{documents}/*.md`")]),
    ];
    for (flags, expected) in cases {
        let mut command = enclos(&["serve"]);
        assert_has(
            Finished::of(command.args(flags).env("XDG_CACHE_HOME", scratch.path("cache")))
                .refused(),
            expected,
        );
        assert_eq!(scratch.names(""), ["docs", "notes.txt"], "{flags:?}");
    }
}

#[test]
fn a_filter_entry_that_matches_nothing_is_an_error() {
    let scratch = Scratch::new();
    assert_has(
        run(&["serve", &scratch.root, "--deny-tools", "write_fiel"]).refused(),
        &["--deny-tools", "did you mean `write_file`"],
    );
    assert_has(
        run(&["serve", &scratch.root, "--tools", "read_text_file,zz*"]).refused(),
        &["`zz*` matches no tool"],
    );
    let mut server = Server::start(&[
        &scratch.root,
        "--tools",
        "list_d*,write_file",
        "--deny-tools",
        "*_sizes,list_documents",
    ]);
    assert_eq!(server.tool_names(), ["list_directory"]);
}

#[test]
fn two_plugins_with_one_tool_name_need_a_prefix() {
    let plugin = guest("guest-hazards");
    assert_has(
        run(&["serve", "--plugin", &plugin, "--plugin", &plugin]).refused(),
        &["two tools are named", "prefix"],
    );
    let mut server = Server::start(&[
        "--plugin",
        &plugin,
        "--plugin",
        &format!("b-={plugin}"),
        "--tools",
        "*spin",
    ]);
    assert_eq!(server.tool_names(), ["spin", "b-spin"]);
}

#[test]
fn two_databases_with_one_name_need_another() {
    let scratch = Scratch::new();
    let (first, second) = (
        scratch.sqlite("a/shop.db", "create table one (x)"),
        scratch.sqlite("b=2/shop.db", "create table two (x)"),
    );
    assert_has(
        run(&["serve", "--db", &first, "--db", &second]).refused(),
        &["two databases are named \"shop\""],
    );
    assert_has(
        run(&[
            "call",
            "list_tables",
            "database=other",
            "--db",
            &first,
            "--db",
            &format!("other={second}"),
        ])
        .ok(),
        &["two"],
    );
}

#[test]
fn a_password_shows_in_no_error() {
    let scratch = Scratch::new();
    let url = "postgres://reader:hunter@2/x@127.0.0.1:1/shop?password=hunter3";
    let config = scratch.write("enclos.toml", format!("[databases]\nshop = \"{url}\""));
    for flags in [
        &[url][..],
        &["--dir", url],
        &["--timeout", url],
        &[&format!("--dbb={url}")],
        &["--config", &config],
        &["--plugin", url],
    ] {
        assert_lacks(run(&[&["serve"], flags].concat()).refused(), &["hunter", "2/x"]);
    }
}
