//! Ways out of a mount.

use crate::support::*;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

fn tree() -> (Scratch, Server) {
    let scratch = Scratch::new();
    scratch.write("outside/secret", "SECRET");
    scratch.write("mount/sub/file", "inside");
    let server = hazards(&["--rw", &scratch.path("mount")]);
    (scratch, server)
}

#[test]
fn dot_dot_and_absolute_paths_stay_inside() {
    let (scratch, mut server) = tree();
    assert_eq!(server.allows(&["read", "sub/../sub/./file"]), "inside");
    let allowed = format!("Allowed directories: {}", scratch.path("mount"));
    server.denies(&["read", "../outside/secret"], &allowed);
    server.denies(&["list", "sub/../.."], "outside the allowed");
    server.denies(&["write", "../outside/new", "x"], "outside the allowed");
    server.denies(&["read", &scratch.path("outside/secret")], "");
    server.denies(&["host-read", &scratch.path("outside/secret")], &allowed);
    assert_eq!(scratch.names("outside"), ["secret"]);
}

#[test]
fn a_sibling_whose_name_starts_alike_is_outside() {
    let (scratch, mut server) = tree();
    server.denies(&["host-read", &scratch.write("mount-private/secret", "SECRET")], "outside");
}

#[test]
fn a_denial_does_not_tell_what_exists_outside() {
    let (scratch, mut server) = tree();
    scratch.symlink("mount/out", "../outside");
    for pattern in
        ["../outside/NAME", "out/NAME", "out/NAME/x", "../outside/NAME/../../mount/sub/file"]
    {
        let [present, absent] = ["secret", "absent"].map(|name| {
            let path = scratch.path(&format!("mount/{}", pattern.replace("NAME", name)));
            server
                .step_as("as_reader", &["host-stat", &path])
                .map_err(|error| error.replace(name, "NAME"))
        });
        assert_eq!(present, absent);
    }
}

#[test]
fn links_that_resolve_inside_work() {
    let (scratch, mut server) = tree();
    scratch.symlink("mount/relative", "sub/file");
    scratch.symlink("mount/absolute", &scratch.path("mount/sub"));
    scratch.symlink("mount/round-trip", "../mount/sub/file");
    scratch.symlink("alias", "mount");
    scratch.symlink("mount/by-alias", &scratch.path("alias/sub/file"));
    for path in ["relative", "absolute/file", "round-trip", "by-alias", "absolute/../relative"] {
        assert_eq!(server.allows(&["read", path]), "inside", "{path}");
    }
    assert_eq!(server.allows(&["readlink", "relative"]), "sub/file");
    server.allows(&["host-write", &scratch.path("mount/relative"), "new"]);
    assert_eq!(scratch.text("mount/sub/file"), "new");
    assert!(std::fs::read_link(scratch.path("mount/relative")).is_ok(), "the link stays a link");
}

#[test]
fn links_that_lead_outside_are_not_followed() {
    let (scratch, mut server) = tree();
    scratch.symlink("mount/file-link", "../outside/secret");
    scratch.symlink("mount/directory-link", &scratch.path("outside"));
    scratch.symlink("mount/dangling", "../outside/new");
    for step in [
        &["read", "file-link"][..],
        &["stat", "file-link"],
        &["readlink", "file-link"],
        &["read", "directory-link/secret"],
        &["list", "directory-link/"],
        &["list", "directory-link/."],
        &["write", "file-link", "x"],
        &["write", "dangling", "x"],
        &["touch", "file-link"],
        &["mkdir", "directory-link/new"],
        &["remove", "directory-link/secret"],
        &["rename", "sub/file", "directory-link/new"],
        &["rename", "directory-link/secret", "stolen"],
        &["host-write", &scratch.path("mount/dangling"), "x"],
        &["host-mkdir", &scratch.path("mount/dangling/deeper")],
    ] {
        server.denies(step, "outside the allowed");
    }
    server.denies(&["rename", "directory-link/", "stolen"], "Not a directory");
    server.denies(&["rmdir", "directory-link/"], "Not a directory");
    server.allows(&["remove", "file-link"]);
    assert_eq!(
        (scratch.names("outside"), scratch.text("outside/secret")),
        (vec!["secret".into()], "SECRET".into())
    );
}

#[test]
fn a_guest_cannot_create_a_link() {
    let (scratch, mut server) = tree();
    server.denies(&["symlink", "../outside", "planted"], "cannot create links");
    server.denies(&["symlink", "sub", "planted"], "cannot create links");
    server.denies(&["hard-link", "sub/file", "planted"], "cannot create links");
    assert_eq!(scratch.names("mount"), ["sub"]);
}

#[test]
fn a_move_cannot_aim_a_link_outside_or_at_something_hidden() {
    let (scratch, mut server) = tree();
    scratch.symlink("mount/a/b/up", "../../outside");
    scratch.symlink("mount/a/c/secrets", "../.ssh-not/../.ssh");
    scratch.symlink("mount/a/d/sibling", "other");
    server.denies(&["rename", "a/b/up", "a/up"], "symbolic link would lead");
    server.denies(&["rename", "a/b", "b"], "symbolic link would lead");
    server.denies(&["rename", "a/c/secrets", "a/d/secrets"], "symbolic link would lead");
    server.allows(&["rename", "a/b/up", "a/b/renamed"]);
    server.allows(&["rename", "a/b", "a/e"]);
    server.allows(&["rename", "a/d", "d"]);
    assert_eq!(scratch.names("mount/a"), ["c", "e"]);
}

#[cfg(unix)]
#[test]
fn only_files_and_directories_open() {
    let (scratch, mut server) = tree();
    scratch.fifo("mount/fifo");
    let _socket = std::os::unix::net::UnixListener::bind(scratch.path("mount/socket")).unwrap();
    scratch.symlink("mount/loop", "loop");
    let start = Instant::now();
    for name in ["fifo", "socket"] {
        server.denies(&["read", name], "neither a regular file nor a directory");
        server.denies(&["write", name, "x"], "neither a regular file nor a directory");
        server.denies(&["host-write", &scratch.path(&format!("mount/{name}")), "x"], "neither");
    }
    server.denies(&["host-read", &scratch.path("mount/loop")], "too many levels of symbolic links");
    assert!(start.elapsed() < Duration::from_secs(5));
    assert_eq!(server.allows(&["list", "."]), "fifo loop socket sub");
}

#[test]
fn a_link_in_a_mounts_place_is_not_followed() {
    let (scratch, mut server) = tree();
    std::fs::rename(scratch.path("mount"), scratch.path("moved")).unwrap();
    scratch.symlink("mount", "outside");
    server.denies(&["list", "."], "has been replaced");
}

#[test]
fn a_mount_typed_through_a_link_answers_to_both_paths() {
    let scratch = Scratch::new();
    scratch.write("real/file", "inside");
    let mut server = hazards(&["--rw", &scratch.symlink("typed", "real")]);
    assert_eq!(
        server.allows(&["host-real", &scratch.path("typed/file")]),
        scratch.path("real/file")
    );
}

/// The link leads to a hidden folder of the same mount, so Landlock cannot be what stops this.
#[cfg(target_os = "linux")]
#[test]
fn swapping_a_directory_for_a_link_while_calls_run_reveals_nothing() {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    let (scratch, mut server) = tree();
    scratch.write("mount/.ssh/file", "SECRET");
    scratch.write("outside/file", "SECRET");
    let (directory, stop) = (scratch.path("mount/sub"), AtomicBool::new(false));
    let links = [
        scratch.symlink("mount/to-hidden", ".ssh"),
        scratch.symlink("mount/to-outside", "../outside"),
    ];
    let (read, write) = (json!(["read", "sub/file"]), json!(["write", "sub/new", "x"]));
    let steps = Vec::from_iter([&read, &read, &write].into_iter().cycle().take(300));

    let seen = std::thread::scope(|scope| {
        scope.spawn(|| {
            for link in links
                .iter()
                .flat_map(|link| [link, link])
                .cycle()
                .take_while(|_| !stop.load(Ordering::Relaxed))
            {
                renameat_with(CWD, &directory, CWD, link, RenameFlags::EXCHANGE).unwrap();
            }
        });
        let seen: String =
            (0..20).map(|_| server.call("as_writer", json!({ "steps": steps })).text()).collect();
        stop.store(true, Ordering::Relaxed);
        seen
    });
    assert!(seen.contains("inside") && seen.contains("error"), "the race was not run");
    assert!(!seen.contains("SECRET"));
    assert_eq!(
        (scratch.names("mount/.ssh"), scratch.names("outside")),
        (vec!["file".into()], vec!["file".into(), "secret".into()])
    );
}
