//! Rules hold for each spelling that some file system takes for the same name.

use crate::support::*;

#[test]
fn no_case_form_or_ignored_letter_reaches_or_plants_a_guarded_name() {
    let scratch = Scratch::new();
    scratch.write("privé/plan.md", "SECRET");
    scratch.write("fixed/a.md", "old");
    let mut server =
        hazards(&["--rw", &scratch.root, "--hide", "privé", "--dir", &scratch.path("fixed")]);
    for folder in ["PRIVÉ", "prive\u{301}", "PRIVE\u{301}", "pri\u{200c}vé"] {
        server.denies(&["host-read", &scratch.path(&format!("{folder}/plan.md"))], "hides");
        server.denies(&["host-mkdir", &scratch.path(folder)], "hides");
    }
    for name in [".MCP.json", ".mcp\u{feff}.json", ".mcp.jſon"] {
        server.denies(&["host-write", &scratch.path(name), "x"], "protects");
    }
    server.denies(&["host-mkdir", &scratch.path(".ẞh")], "hides");
    server.denies(&["host-mkdir", &scratch.path("FIXED/b")], "read-only");
    server.allows(&["host-write", &scratch.path("prive.md"), "x"]);
    assert_eq!([scratch.names("").len(), scratch.names("fixed").len()], [3, 1]);
}
