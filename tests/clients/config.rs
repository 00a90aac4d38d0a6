//! `client-config`: each snippet is read back as its client would read it.

use crate::support::*;
use std::process::Command;

const CLIENTS: [&str; 7] =
    ["claude-desktop", "claude-code", "cursor", "vscode", "codex", "gemini", "adk"];
const AWKWARD: &str = "l'été \"chaud\" \\n $HOME `id` ; 100% 🌻\nsuite\\";

fn configure(scratch: &Scratch, client: &str, args: &[&str]) -> Command {
    let mut command = enclos(&["client-config", client]);
    command.args(args).current_dir(&scratch.root);
    command
}

/// The executable and its arguments.
fn read_back(client: &str, snippet: &str) -> Vec<String> {
    let server: Value = match client {
        "claude-code" => {
            let script = format!("claude() {{ printf '%s\\0' \"$@\"; }}\n{snippet}");
            let printed = Finished::of(Command::new("sh").args(["-c", &script])).ok();
            let words = Vec::from_iter(printed.split_terminator('\0'));
            assert_eq!(words[..4], ["mcp", "add", "enclos", "--"]);
            json!({ "command": words[4], "args": words[5..] })
        }
        "codex" => toml::from_str::<Value>(snippet).unwrap()["mcp_servers"]["enclos"].take(),
        // Its literals are JSON too. Python itself runs the snippet in tests/interop.
        "adk" => {
            let literal = |key: &str| {
                let rest = snippet.split_once(key).unwrap().1;
                serde_json::Deserializer::from_str(rest)
                    .into_iter::<Value>()
                    .next()
                    .unwrap()
                    .unwrap()
            };
            json!({ "command": literal(" command="), "args": literal(" args=") })
        }
        "vscode" => serde_json::from_str::<Value>(snippet).unwrap()["servers"]["enclos"].take(),
        _ => serde_json::from_str::<Value>(snippet).unwrap()["mcpServers"]["enclos"].take(),
    };
    let words = std::iter::once(&server["command"]).chain(server["args"].as_array().unwrap());
    words.map(|word| word.as_str().unwrap().into()).collect()
}

fn words(scratch: &Scratch, client: &str, args: &[&str]) -> Vec<String> {
    read_back(client, &Finished::of(&mut configure(scratch, client, args)).ok())
}

#[cfg(unix)]
#[test]
fn awkward_paths_survive_every_format() {
    let scratch = Scratch::new();
    let folder = scratch.mkdir(AWKWARD);
    let executable = std::fs::canonicalize(enclos(&[]).get_program()).unwrap();
    for client in CLIENTS {
        let expected = [executable.to_str().unwrap(), "serve", "--dir", &folder];
        assert_eq!(words(&scratch, client, &[AWKWARD]), expected, "{client}");
    }
}

#[test]
fn the_snippet_serves_the_same_grants_from_another_folder() {
    let scratch = Scratch::new();
    scratch.write("mes docs/note.md", "déjà payé");
    scratch.write("mes docs/-brouillon.md", "secret");
    scratch.sqlite("a=b.db", "create table t (n); insert into t values (1), (2)");
    let args = ["mes docs", "--db", "shop=a=b.db", "--max-rows", "1", "--hide=-brouillon.md"];
    let words = words(&scratch, "cursor", &args);

    let mut command = enclos(&[]);
    let mut server =
        Server::launch(command.args(&words[1..]).current_dir("/"), Era::Handshake, json!({}));
    assert_eq!(server.call("read_text_file", json!({ "path": "note.md" })).ok(), "déjà payé");
    server.call("read_text_file", json!({ "path": "-brouillon.md" })).error();
    let table =
        server.call("read_query", json!({ "query": "select n from t", "database": "shop" })).json();
    assert_eq!((&table["rows"], &table["truncated"]), (&json!([[1]]), &json!(true)));
}

#[test]
fn every_grant_is_kept_with_absolute_paths_and_nothing_is_created() {
    let scratch = Scratch::new();
    scratch.mkdir("in");
    scratch.mkdir("out");
    scratch.write("enclos.toml", "version = 1");
    scratch.write("x.wasm", "");
    let flags = "--config @enclos.toml --dir @in --rw @out --plugin a_=@x.wasm --rw-plugin @x.wasm \
        --tools read_*,a_* --deny-tools read_file --ext md,txt --hide drafts/ --hide *.key \
        --protect Makefile --audit @audit.jsonl --max-rows 7 --max-chars 900 --timeout 1500us \
        --max-memory 64MiB --max-write 1001B --max-calls 3 --demo --no-builtins --no-default-rules";
    let typed = flags.replace('@', "");
    let expected = flags.replace('@', &scratch.path("")).replace("1500us", "1ms 500us");
    let words = words(&scratch, "codex", &Vec::from_iter(typed.split(' ')));
    assert_eq!(words[2..].join(" "), expected);
    assert_eq!(scratch.names(""), ["enclos.toml", "in", "out", "x.wasm"]);
}

#[test]
fn a_mistake_is_refused_here_rather_than_in_the_client() {
    let scratch = Scratch::new();
    scratch.mkdir("docs");
    let refusal = |client, args| Finished::of(&mut configure(&scratch, client, args)).refused();
    assert_has(refusal("cursor", &["dosc"]), &["dosc", "did you mean"]);
    assert_has(refusal("cursor", &["--db", "shop.db"]), &["shop.db"]);
    assert_has(refusal("claude", &["docs"]), &CLIENTS);
    assert_eq!(scratch.names(""), ["docs"]);
}

#[test]
fn a_password_is_never_printed() {
    let scratch = Scratch::new();
    for url in
        ["postgres://ann:hunter2@localhost/shop", "s=postgres://localhost/shop?password=hunter2"]
    {
        let refusal = Finished::of(&mut configure(&scratch, "cursor", &["--db", url])).refused();
        assert_has(&refusal, &["env:VARIABLE"]);
        assert_lacks(&refusal, &["hunter2"]);
    }
}

#[test]
fn a_url_without_a_password_is_kept_and_its_files_made_absolute() {
    let scratch = Scratch::new();
    let url = "postgres://ann@localhost:5433/shop?sslmode=disable&sslrootcert=";
    let words = words(&scratch, "cursor", &["--db", &format!("{url}my%20ca.pem")]);
    assert_eq!(
        words[3].replace("%3A", ":").replace("%5C", "/"),
        format!("{url}{}", scratch.path("my%20ca.pem"))
    );
}

#[test]
fn variables_are_passed_on_by_name() {
    let scratch = Scratch::new();
    scratch.write("enclos.toml", "version = 1\n[databases.other]\nurl = \"env:OTHER_URL\"");
    let references = [
        ("claude-desktop", r#""SHOP_URL": """#),
        ("claude-code", "shop=env:SHOP_URL"),
        ("cursor", r#""SHOP_URL": "${env:SHOP_URL}""#),
        ("vscode", r#""OTHER_URL": "${env:OTHER_URL}""#),
        ("codex", r#"env_vars = ["OTHER_URL", "SHOP_URL"]"#),
        ("gemini", r#""SHOP_URL": "${SHOP_URL}""#),
        ("adk", r#""SHOP_URL": os.environ["SHOP_URL"]"#),
    ];
    for (client, reference) in references {
        let mut command =
            configure(&scratch, client, &["--db", "shop=env:SHOP_URL", "--config", "enclos.toml"]);
        let url = "postgres://ann:hunter2@localhost/shop";
        let finished = Finished::of(command.env("SHOP_URL", url).env("OTHER_URL", url));
        assert_has(&finished.stderr, &["SHOP_URL", "OTHER_URL"]);
        assert_lacks(format!("{finished:?}"), &["hunter2"]);
        assert_has(finished.ok(), &[reference]);
    }
}

#[test]
fn a_path_that_the_client_would_expand_gets_a_warning() {
    let scratch = Scratch::new();
    scratch.mkdir("${HOME}");
    let notes = |client| Finished::of(&mut configure(&scratch, client, &["${HOME}"])).stderr;
    assert_has(notes("vscode"), &["warning", "${HOME}"]);
    assert_lacks(notes("codex"), &["warning"]);
}

/// The server's entry in a client's settings. For ADK, the text.
fn entry(scratch: &Scratch, client: &str, args: &[&str]) -> Value {
    let snippet = Finished::of(&mut configure(scratch, client, args)).ok();
    match client {
        "claude-code" => serde_json::from_str(&shlex::split(&snippet).unwrap()[4]).unwrap(),
        "codex" => toml::from_str::<Value>(&snippet).unwrap()["mcp_servers"]["enclos"].take(),
        "adk" => snippet.into(),
        "vscode" => serde_json::from_str::<Value>(&snippet).unwrap()["servers"]["enclos"].take(),
        _ => serde_json::from_str::<Value>(&snippet).unwrap()["mcpServers"]["enclos"].take(),
    }
}

#[test]
fn roots_and_the_shells_own_folders_are_passed_on() {
    let scratch = Scratch::new();
    assert_eq!(words(&scratch, "cursor", &[".", "--roots"]).last().unwrap(), "--roots");
    let cache = portable(concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
    for client in ["claude-desktop", "codex"] {
        assert_eq!(entry(&scratch, client, &[])["env"]["XDG_CACHE_HOME"], cache);
    }
}

#[test]
fn the_client_waits_longer_than_the_slowest_call_may_take() {
    let scratch = Scratch::new();
    scratch.write("enclos.toml", "version = 1\n[plugins.documents]\nlimits.timeout = \"5m\"");
    let slow = ["--config", "enclos.toml"];
    assert_eq!(entry(&scratch, "codex", &slow)["tool_timeout_sec"], 350);
    assert_eq!(entry(&scratch, "gemini", &slow)["timeout"], 350_000);
    assert_has(entry(&scratch, "adk", &slow).as_str().unwrap(), &["timeout=350,"]);
    assert_has(
        Finished::of(&mut configure(&scratch, "cursor", &slow)).stderr,
        &["warning", "a minute"],
    );
    assert_eq!(entry(&scratch, "codex", &["--confirm"])["tool_timeout_sec"], 660);
}

#[test]
fn the_http_form_names_the_url_and_the_tokens_variable() {
    let scratch = Scratch::new();
    let url = "https://mcp.example.com/mcp";
    let remote = |client| {
        entry(&scratch, client, &["--http", "https://mcp.example.com", "--token-env", "MINE"])
    };
    let bearer = |reference: &str| json!({ "Authorization": format!("Bearer {reference}") });
    assert_eq!(remote("cursor"), json!({ "url": url, "headers": bearer("${env:MINE}") }));
    assert_eq!(
        remote("vscode"),
        json!({ "type": "http", "url": url, "headers": bearer("${env:MINE}") })
    );
    assert_eq!(
        remote("gemini"),
        json!({ "httpUrl": url, "headers": bearer("${MINE}"), "timeout": 60_000 })
    );
    assert_eq!(
        remote("claude-code"),
        json!({ "type": "http", "url": url, "headers": bearer("${MINE}"), "timeout": 60_000 })
    );
    assert_eq!(
        (&remote("codex")["url"], &remote("codex")["bearer_token_env_var"]),
        (&json!(url), &json!("MINE"))
    );
    assert_has(
        remote("adk").as_str().unwrap(),
        &["StreamableHTTPConnectionParams(", url, "os.environ[\"MINE\"]"],
    );

    let local = [".", "--http", "127.0.0.1:8080"];
    assert_eq!(entry(&scratch, "cursor", &local), json!({ "url": "http://127.0.0.1:8080/mcp" }));
    let finished =
        Finished::of(configure(&scratch, "cursor", &local).env("ENCLOS_TOKEN", "s3cret"));
    assert_has(&finished.stderr, &[&format!("serve --dir {} --http 127.0.0.1:8080", scratch.root)]);
    assert_lacks(format!("{finished:?}"), &["s3cret"]);
    assert_has(finished.ok(), &["${env:ENCLOS_TOKEN}"]);

    let named = Finished::of(&mut configure(&scratch, "cursor", &["--http", "mcp.example.com:80"]));
    assert_has(named.stderr, &["--http mcp.example.com:80 --allow-host mcp.example.com"]);

    let refusal = |client, address| {
        Finished::of(&mut configure(&scratch, client, &["--http", address])).refused()
    };
    assert_has(refusal("claude-desktop", url), &["cannot name a URL"]);
    for address in ["8080", "ftp://mcp.example.com", "https://ann:hunter2@mcp.example.com"] {
        assert_has(refusal("cursor", address), &["127.0.0.1:8080"]);
    }
}

#[test]
fn the_compile_cache_is_filled() {
    let scratch = Scratch::new();
    scratch.write("one.wasm", constant_component("one", 1));
    let mut command = configure(&scratch, "cursor", &["--no-builtins", "--plugin", "one.wasm"]);
    Finished::of(command.env("XDG_CACHE_HOME", scratch.path("cache"))).ok();
    assert!(matches!(&scratch.names("cache/enclos")[..], [only] if only.ends_with(".cwasm")));
}

#[test]
fn a_run_through_npx_or_uvx_names_a_copy_that_lasts() {
    for cache in ["npm/_npx/1a2b/node_modules/enclos-linux-x64", "uv/archive-v0/Xy/bin"] {
        let scratch = Scratch::new();
        let name = format!("enclos{}", std::env::consts::EXE_SUFFIX);
        let unpacked = scratch.copy(env!("CARGO_BIN_EXE_enclos"), &format!("{cache}/{name}"));
        set_mode(&unpacked, 0o755);
        let mut command = Command::new(&unpacked);
        command.args(["client-config", "cursor", "--no-builtins"]);
        command
            .env("XDG_STATE_HOME", scratch.path("state"))
            .env("XDG_CACHE_HOME", scratch.path("cache"));
        let named = read_back("cursor", &Finished::of(&mut command).ok()).remove(0);
        std::fs::remove_file(unpacked).unwrap();
        assert!(named.starts_with(&scratch.path("state/enclos/bin/")), "{named}");
        assert_has(Finished::of(Command::new(named).arg("--version")).ok(), &["enclos"]);
    }
}

#[test]
fn a_bundles_settings_give_lists_of_folders_and_either_may_be_empty() {
    let scratch = Scratch::new();
    let [docs, first, second] = ["docs", "a", "b"].map(|name| scratch.mkdir(name));
    let mut server = hazards(&[&docs, "--rw-each", &first, &second]);
    server.denies(&["write", &format!("{docs}/x"), "x"], "read-only");
    server.allows(&["write", &format!("{second}/x"), "x"]);
    assert!(!hazards(&[&docs, "--rw-each"]).tool_names().contains(&"as_writer".into()));
}
