//! Hide and protect patterns, extensions, and nested mounts.

use crate::support::*;

#[test]
fn hidden_names_cannot_be_seen_read_or_created_by_any_spelling() {
    let scratch = Scratch::new();
    for name in
        [".env", ".env.local", ".git/config", "deep/key.PEM", "privé/x", ".env.example", "file"]
    {
        scratch.write(name, "text");
    }
    scratch.symlink("alias", ".env");
    scratch.symlink("repository", ".git");
    scratch.symlink(".ssh", "deep");
    let mut server = hazards(&["--rw", &scratch.root, "--hide", "PRIVE\u{301}/"]);

    assert_eq!(server.allows(&["list", "."]), ".env.example alias deep file repository");
    assert_eq!(server.allows(&["host-list", &scratch.path("deep")]), "");
    assert_eq!(server.allows(&["read", ".env.example"]), "text");
    for path in [
        ".env",
        ".env/",
        ".env.local",
        "deep/../.env",
        "alias",
        "repository/config",
        ".git/config",
        ".git/../file",
        "deep/key.PEM",
        "privé/x",
        ".ssh/..",
    ] {
        server.denies(&["read", path], "hides this name");
        server.denies(&["host-stat", &scratch.path(path)], "hides this name");
    }
    for step in [
        &["write", ".ENV", "x"][..],
        &["write", "deep/.env.production", "x"],
        &["write", "alias", "x"],
        &["mkdir", "deep/.Git"],
        &["remove", ".env"],
        &["rename", ".env", "visible"],
        &["rename", "file", ".env"],
        &["rename", ".git/", "visible"],
        &["truncate-read-only", ".env"],
        &["host-mkdir", &scratch.path("new/.aws/deeper")],
    ] {
        server.denies(step, "hides this name");
    }
    assert_eq!(scratch.text(".env"), "text");
    assert_eq!(scratch.names("").len(), 10);
    assert_eq!(scratch.names("deep"), ["key.PEM"]);
}

#[test]
fn a_hidden_file_and_a_missing_one_look_alike() {
    let scratch = Scratch::new();
    for name in ["a.pem", "a.txt", "a-drafts/x.md"] {
        scratch.write(name, "");
    }
    let mut server = hazards(&["--rw", &scratch.root, "--ext", "md,pem", "--hide", "*-drafts/"]);
    for rest in [".pem", ".txt", ".txt/x.md", "-drafts", "-drafts/x.md"] {
        for verb in ["read", "host-stat", "host-list", "remove"] {
            let [present, absent] = ["a", "b"].map(|stem| {
                let path = scratch.path(&format!("{stem}{rest}"));
                server.step_as("as_writer", &[verb, &path]).unwrap_err().replace(&path, "PATH")
            });
            assert_eq!(present, absent, "{verb} {rest}");
        }
    }
}

#[test]
fn moving_a_parent_neither_uncovers_nor_plants() {
    let scratch = Scratch::new();
    scratch.write("config/deep/secret.txt", "SECRET");
    scratch.write("staging/hooks/run.sh", "payload");
    scratch.write("plain/file", "");
    let mut server = hazards(&[
        "--rw",
        &scratch.root,
        "--hide",
        "/config/deep/secret.txt",
        "--protect",
        "/live/hooks",
    ]);
    server.denies(&["rename", "config", "other"], "holds something hidden or protected");
    server.denies(
        &["host-move", &scratch.path("config/deep"), &scratch.path("deep")],
        "holds something hidden",
    );
    server.denies(&["rename", "staging", "live"], "holds something hidden or protected");
    server.denies(&["remove-tree", "config"], "");
    server.allows(&["rename", "plain", "live"]);
    assert_eq!(scratch.names(""), ["config", "live", "staging"]);
    assert_eq!(scratch.text("config/deep/secret.txt"), "SECRET");
}

#[test]
fn a_handle_on_a_moved_directory_does_not_keep_its_old_rules() {
    let scratch = Scratch::new();
    scratch.mkdir("staging");
    let mut server = hazards(&["--rw", &scratch.root, "--protect", "/live/hook"]);
    server
        .call(
            "through_moved_directory",
            json!({ "from": "staging", "to": "staging", "create": "other" }),
        )
        .ok();
    server
        .call(
            "through_moved_directory",
            json!({ "from": "staging", "to": "live", "create": "hook" }),
        )
        .error();
    assert_eq!(scratch.names("live"), ["other"]);
}

#[test]
fn protected_files_are_readable_and_nothing_more() {
    let scratch = Scratch::new();
    for name in [".mcp.json", ".vscode/tasks.json", "dotfiles/rc", "file"] {
        scratch.write(name, "text");
    }
    scratch.symlink("alias", ".mcp.json");
    scratch.symlink(".bashrc", "dotfiles/rc");
    let mut server = hazards(&["--rw", &scratch.root]);
    assert_eq!(server.allows(&["read", ".mcp.json"]), "text");
    for step in [
        &["write", ".mcp.json", "x"][..],
        &["write", ".MCP.json", "x"],
        &["append", "alias", "x"],
        &["append", ".bashrc", "x"],
        &["resize", ".mcp.json", "0"],
        &["truncate-read-only", ".mcp.json"],
        &["touch", ".mcp.json"],
        &["remove", ".mcp.json"],
        &["rename", "file", ".mcp.json"],
        &["rename", ".vscode", "free"],
        &["rename", "dotfiles", ".claude/"],
        &["write", ".vscode/new.json", "x"],
        &["mkdir", ".cursor"],
        &["host-write", &scratch.path("alias"), "x"],
    ] {
        server.denies(step, "protects it");
    }
    server.allows(&["write", "file", "changed"]);
    assert_eq!([".mcp.json", "dotfiles/rc"].map(|name| scratch.text(name)), ["text"; 2]);
    assert_eq!((scratch.names("").len(), scratch.names(".vscode").len()), (6, 1));
}

#[test]
fn default_rules_can_be_dropped_or_excepted() {
    let scratch = Scratch::new();
    scratch.write(".env", "text");
    for flags in [&["--no-default-rules"][..], &["--hide", "!.env"]] {
        let mut server = hazards(&[&["--rw", &scratch.root], flags].concat());
        assert_eq!(server.allows(&["read", ".env"]), "text");
    }
}

#[test]
fn a_pattern_can_spell_a_place() {
    let scratch = Scratch::new();
    for name in ["one/private/x", "one/#notes", "one/local", "two/private/x"] {
        scratch.write(name, "");
    }
    let (one, two) = (scratch.path("one"), scratch.path("two"));
    let mut server = hazards(&[
        "--rw",
        &one,
        "--rw",
        &two,
        "--hide",
        &scratch.path("one/private"),
        "--hide",
        "#notes",
        "--hide",
        "./local",
    ]);
    assert_eq!(server.allows(&["list", &one]), "");
    assert_eq!(server.allows(&["list", &two]), "private");
}

#[test]
fn a_pattern_holds_however_it_spells_the_way_there() {
    let scratch = Scratch::new();
    scratch.write("real/mount/v[2]/secret.key", "text");
    scratch.write("real/mount/v[2]/open.txt", "text");
    scratch.symlink("real/mount/current", "v[2]");
    scratch.symlink("alias", "real");
    let mount = scratch.path("real/mount");
    for pattern in [
        "current/secret.key",
        "/current/*.key",
        "*//secret.key",
        "./current/./secret.key",
        &scratch.path("real/mount/current/secret.key"),
        &scratch.path("alias/mount/current/secret.key"),
        &scratch.path("alias/**/*.key"),
        &scratch.path("**/*.key"),
        &scratch.path("*/mount/*/secret.key"),
    ] {
        let mut server = hazards(&["--rw", &mount, "--hide", pattern]);
        assert_eq!(server.allows(&["list", "current"]), "open.txt", "{pattern}");
        server.denies(&["read", "v[2]/secret.key"], "hides this name");
    }
    for elsewhere in [scratch.path("other/**/*.key"), scratch.path("real/*"), "/*.key".into()] {
        let mut server = hazards(&["--rw", &mount, "--hide", &elsewhere]);
        assert_eq!(server.allows(&["list", "current"]), "open.txt secret.key", "{elsewhere}");
    }
}

#[test]
fn shell_start_up_files_cannot_be_planted() {
    let scratch = Scratch::new();
    scratch.mkdir(".config/fish/conf.d");
    let mut server = hazards(&["--rw", &scratch.root]);
    for name in [".login", ".zshrc", ".config/fish/config.fish", ".config/fish/conf.d/x.fish"] {
        server.denies(&["write", name, "x"], "protects it");
    }
    server.allows(&["host-mkdir", &scratch.path("nginx/conf.d")]);
}

#[test]
fn only_listed_extensions_exist() {
    let scratch = Scratch::new();
    for name in ["a.md", "B.MD", "c.txt", "md", "folder/d.md", "mixed/e.txt"] {
        scratch.write(name, "text");
    }
    scratch.symlink("disguise.md", "c.txt");
    scratch.symlink("link.txt", "c.txt");
    scratch.symlink("shortcut", "folder");
    let mut server = hazards(&["--rw", &scratch.root, "--ext", ".md"]);
    assert_eq!(server.allows(&["list", "."]), "B.MD a.md disguise.md folder mixed shortcut");
    assert_eq!(server.allows(&["read", "shortcut/d.md"]), "text");
    server.denies(&["read", "c.txt"], "No such file");
    server.denies(&["read", "disguise.md"], "No such file");
    server.denies(&["rename", "c.txt", "c.md"], "No such file");
    server.denies(&["rename", "mixed", "other"], "holds something hidden");
    server.denies(&["rename", "a.md", "a.sh"], "only files that end in .md");
    server.denies(&["write", "run.sh", "x"], "only files that end in .md");
    server.denies(&["write", "disguise.md", "x"], "only files that end in .md");
    server.allows(&["host-write", &scratch.path("new.md"), "x"]);
    server.allows(&["host-mkdir", &scratch.path("one/two/three")]);
    assert_eq!((scratch.text("c.txt"), scratch.text("new.md")), ("text".into(), "x".into()));
    assert!(scratch.exists("one/two/three") && !scratch.exists("run.sh"));
}

#[test]
fn an_inner_mounts_rules_hold_through_the_outer_one() {
    let scratch = Scratch::new();
    for name in ["outer/a/inner/page.md", "outer/a/inner/draft.md", "outer/a/inner/data.csv"] {
        scratch.write(name, "text");
    }
    scratch.symlink("outer/link", "a/inner");
    let config = format!(
        "[mounts.outer]\npath = 'outer'\nwrite = true\n[mounts.inner]\npath = 'outer/a/inner'\nextensions = ['md']\nhide = ['/draft.md']\n\
         [plugins.hazards]\npath = '{}'\nwrite = ['outer']",
        guest("guest-hazards")
    );
    let mut server =
        Server::start(&["--no-builtins", "--config", &scratch.write("enclos.toml", config)]);
    assert_eq!(server.allows(&["list", "link"]), "page.md");
    server.denies(&["read", "a/inner/draft.md"], "hides this name");
    server.denies(&["write", "a/inner/page.md", "x"], "read-only");
    server.denies(&["write", "link/new.md", "x"], "read-only");
    server.denies(&["rename", "a/inner", "a/free"], "read-only");
    server.denies(&["rename", "a", "free"], "must stay where it is");
    server.allows(&["write", "a/new.txt", "x"]);
    assert_eq!(
        (scratch.names("outer/a/inner").len(), scratch.text("outer/a/inner/page.md")),
        (3, "text".into())
    );
}

#[test]
fn a_writable_mount_inside_a_read_only_one_is_writable_and_no_more() {
    let scratch = Scratch::new();
    let mut server = hazards(&["--dir", &scratch.root, "--rw", &scratch.mkdir("out")]);
    server.allows(&["write", "out/file", "x"]);
    server.denies(&["write", "out/../file", "x"], "read-only");
    server.denies(&["rename", "out/file", "file"], "read-only");
    server.denies(&["host-move", &scratch.path("out"), &scratch.path("out/x")], "must stay");
    assert_eq!(
        (scratch.names(""), scratch.names("out")),
        (vec!["out".into()], vec!["file".into()])
    );
}

#[cfg(unix)]
#[test]
fn a_name_that_is_not_utf8_does_not_spoil_a_listing() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::new();
    scratch.write("good", "");
    std::fs::write(
        std::path::Path::new(&scratch.root).join(std::ffi::OsStr::from_bytes(b"caf\xe9")),
        "",
    )
    .unwrap();
    let mut server = hazards(&["--rw", &scratch.root]);
    assert_eq!(
        [server.allows(&["list", "."]), server.allows(&["host-list", &scratch.root])],
        ["good"; 2]
    );
}

#[test]
fn a_sorted_listing_shows_nothing_hidden_from_wherever_it_starts() {
    let scratch = Scratch::new();
    for name in ["mount/a", "mount/b.pem", "mount/c", "mount/.git/config", "outside/d"] {
        scratch.write(name, "");
    }
    let mount = for_guest(&scratch.path("mount"));
    let mut server = hazards(&["--rw", &scratch.path("mount")]);
    for (start, names) in [("", "a c"), (".git", "a c"), ("b.pem", "c"), ("../outside", "a c")] {
        assert_eq!(server.allows(&["host-list-sorted", &mount, start]), names, "{start}");
    }
    server.denies(&["host-list-sorted", &format!("{mount}/.git"), ""], "hides this name");
    server.denies(&["host-list-sorted", &format!("{mount}/../outside"), ""], "outside");
}
