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
    assert!(screen.lines().count() <= 50, "{screen}");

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
