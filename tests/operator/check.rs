//! `enclos check`.

use crate::support::*;
use sha2::{Digest, Sha256};

#[test]
fn check_says_what_each_tool_can_reach_on_one_screen() {
    let scratch = Scratch::new();
    let (input, output, database) = (
        scratch.mkdir("in"),
        scratch.mkdir("out"),
        scratch.sqlite("shop.db", "create table t (x)"),
    );
    let flags = [
        "check",
        &input,
        "--rw",
        &output,
        "--db",
        &database,
        "--deny-tools",
        "move_file",
        "--timeout",
        "3s",
    ];
    let screen = run(&flags).ok();
    assert_has(
        &screen,
        &[
            &format!("reads and writes {output}"),
            "queries shop",
            "move_file (denied by --deny-tools)",
            "timeout 3s",
            "Landlock: ",
        ],
    );
    assert!(screen.lines().count() <= 60, "{screen}");

    let report: Value =
        serde_json::from_str(&run(&[&flags[..], &["--json"]].concat()).ok()).unwrap();
    let reach = |name: &str| {
        let tool =
            report["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap();
        json!([tool["read"], tool["write"], tool["databases"]])
    };
    assert_eq!(reach("read_text_file"), json!([[input, output], [], []]));
    assert_eq!(reach("write_file"), json!([[input, output], [output], []]));
    assert_eq!(reach("read_query"), json!([[], [], ["shop"]]));
    assert_eq!(report["limits"]["timeout_ms"], 3000);
}

#[test]
fn an_operators_tool_shadows_a_built_in_and_check_says_so() {
    let scratch = Scratch::new();
    let wasm = constant_component("list-directory", 7);
    let flags = ["--dir", &scratch.root, "--plugin", &scratch.write("mine.wasm", &wasm)];
    let digest: String = Sha256::digest(&wasm).iter().map(|byte| format!("{byte:02x}")).collect();
    assert_has(
        run(&[&["check"], &flags[..]].concat()).ok(),
        &["list_directory (shadowed by the tool of mine)", &digest],
    );
    assert_eq!(run(&[&["call", "list_directory"], &flags[..]].concat()).ok(), "7\n");
}

#[test]
fn check_shows_what_each_pattern_matches_and_warns_of_a_home_folder() {
    let scratch = Scratch::new();
    for name in ["a.key", "deep/b.key", "Makefile", ".env", ".git/config", ".vscode/tasks.json"] {
        scratch.write(name, "");
    }
    let flags = [
        "check",
        "--rw",
        &scratch.root,
        "--hide",
        "*.key",
        "--hide",
        "secrest/",
        "--protect",
        "Makefile",
    ];
    let screen = run(&flags).ok();
    assert_has(
        &screen,
        &[
            "hide `*.key` matches a.key, deep/b.key\n",
            "hide `secrest/` matches nothing now\n",
            "protect `Makefile` matches Makefile\n",
            "the defaults hide .env, .git/\n",
            "the defaults protect .vscode/\n",
        ],
    );
    assert_lacks(&screen, &["warning"]);
    let report = Finished::of(enclos(&flags).arg("--json").env(HOME, &scratch.root)).ok();
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["mounts"][0]["matches"]["patterns"][0]["count"], 2);
    assert_has(report["warnings"][0].as_str().unwrap(), &["is your home folder"]);
    let warning = format!("warning: the mount {} is the whole file system", portable("/"));
    assert_has(run(&["check", "/", "--hide", "/*"]).ok(), &[&warning]);
}

#[test]
fn a_rule_that_cannot_bind_is_named_at_the_start() {
    let scratch = Scratch::new();
    let (database, folder) =
        (scratch.sqlite("shop.db", "create table Customer (x)"), scratch.mkdir("docs"));
    for (flags, why) in [
        (&["--db", &database, "--hide", "Customer"][..], "`Customer` hides nothing"),
        (
            &["--db", &database, "--dir", &folder, "--hide", "Customer"],
            "`Customer` hides files only",
        ),
        (&["--db", &database, "--protect", "x"], "`x` has no effect"),
        (&["--dir", &folder, "--hide", "$PROJECT/keys"], "variables in it are not expanded"),
        (&["--dir", &folder, "--hide", "'!.env'"], "remove the quotes"),
    ] {
        assert_has(run(&[&["serve"], flags].concat()).stderr, &[why]);
        assert_has(run(&[&["check"], flags].concat()).ok().replace("\n    ", " "), &[why]);
    }
}

#[test]
fn each_newer_flag_has_a_key_and_shows_in_check() {
    let scratch = Scratch::new();
    let keys = "no-landlock = true\nconfirm = true\nhistory-size = '1MiB'\nhistory-age = '2d'\n[limits]\npage-size = 5000\n\
        [http]\nallow-origin = ['https://app.example.com']";
    let flags = "--no-landlock --confirm --history-size 1MiB --history-age 2d --page-size 5000 --allow-origin https://app.example.com";
    let check =
        |more: &[&str]| run(&[&["check", "--rw", &scratch.mkdir("out")], more].concat()).ok();
    let screen = check(&Vec::from_iter(flags.split(' ')));
    assert_has(
        screen.replace("\n    ", " "),
        &[
            "not in force (turned off by --no-landlock)",
            "a person must confirm",
            "history-size 1.0 MiB",
            "history-age 2days",
            "page-size 5000",
            "https://app.example.com",
        ],
    );
    assert_eq!(check(&["--config", &scratch.write("enclos.toml", keys)]), screen);
    let keys = "no-history = true\n[http.tokens]\nsupport = 'SUPPORT_TOKEN'";
    assert_has(
        check(&["--config", &scratch.write("enclos.toml", keys)]),
        &["History: off", "support ($SUPPORT_TOKEN)"],
    );
}
