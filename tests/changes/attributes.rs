//! What a file has besides its contents is kept, or the change is refused.

use super::*;
#[cfg(target_os = "linux")]
use rustix::fs::{XattrFlags, getxattr, setxattr};

#[cfg(target_os = "linux")]
fn attribute(path: &str, name: &str) -> Option<Vec<u8>> {
    let mut value = [0; 256];
    getxattr(path, name, &mut value[..]).ok().map(|length| value[..length].into())
}

/// Read and write for the owner and for user 4242, as Linux stores it.
#[cfg(target_os = "linux")]
fn access_list() -> Vec<u8> {
    let entries: [(u16, u16, u32); 5] =
        [(1, 6, !0), (2, 6, 4242), (4, 0, !0), (16, 6, !0), (32, 0, !0)];
    let bytes = entries.map(|(tag, rights, id)| {
        [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat()
    });
    [2_u32.to_le_bytes().into(), bytes.concat()].concat()
}

#[cfg(target_os = "linux")]
#[test]
fn access_lists_and_extended_attributes_survive_a_replacement_a_removal_and_their_undoing() {
    const ACL: &str = "system.posix_acl_access";
    let site = Site::new();
    let [file, plain] = ["file", "plain"].map(|name| site.write(name, "old"));
    setxattr(&file, ACL, &access_list(), XattrFlags::empty()).unwrap();
    setxattr(&file, "user.tag", b"red", XattrFlags::empty()).unwrap();
    setxattr(&site.mount, "system.posix_acl_default", &access_list(), XattrFlags::empty()).unwrap();
    let attributes =
        || [attribute(&file, ACL), attribute(&file, "user.tag"), attribute(&plain, ACL)];
    let expected = [Some(access_list()), Some(b"red".into()), None];

    let mut server = site.serve(&[]);
    play(&mut server, json!([["host-write", file, "new"], ["host-write", plain, "new"]])).ok();
    assert_eq!((attributes(), site.text("file")), (expected.clone(), "new".into()));
    server.allows(&["remove", "file"]);
    site.run(&["undo", "--since", "1h"]).ok();
    assert_eq!((attributes(), site.text("file")), (expected, "old".into()));
}

#[test]
fn a_second_hard_link_is_never_parted_from_the_first() {
    let site = Site::new();
    let file = site.write("file", "old");
    std::fs::hard_link(&file, site.path("twin")).unwrap();
    let mut server = site.serve(&[]);
    server.denies(&["host-write", &file, "new"], "2 hard links");
    server.allows(&["write", "file", "in place"]);
    assert_eq!(site.text("twin"), "in place");
    site.run(&["undo"]).ok();
    assert_eq!([site.text("file"), site.text("twin")], ["old"; 2]);
}

#[test]
fn a_removed_folder_comes_back_with_its_times() {
    let site = Site::new();
    site.write("a/b/file", "text");
    let times =
        || ["a", "a/b"].map(|name| std::fs::metadata(site.path(name)).unwrap().modified().unwrap());
    let before = times();
    site.serve(&[]).allows(&["host-remove-tree", &site.path("a")]);
    site.run(&["undo"]).ok();
    assert_eq!(times(), before);
}

#[cfg(target_os = "linux")]
#[test]
fn a_move_to_another_file_system_keeps_everything_and_can_be_undone() {
    let (site, other) = (Site::new(), elsewhere());
    let other = other.path().to_str().unwrap();
    site.write("tree/deep/file", "x".repeat(100_000));
    site.write("single", "text");
    site.scratch.symlink("mount/tree/link", "deep/file");
    let (before, mut server) = (site.tree(), site.serve(&["--rw", other]));
    play(
        &mut server,
        json!([
            ["host-move", site.path("tree"), format!("{other}/tree")],
            ["rename", "single", format!("{other}/single")]
        ]),
    )
    .ok();
    assert!(tree_of(other) == before && site.tree().is_empty());

    // The history is on the first file system, so this one is copied into it.
    server.allows(&["host-remove-tree", &format!("{other}/tree")]);
    site.run(&["undo", "--since", "1h", "--rw", other]).ok();
    assert!(site.tree() == before && tree_of(other).is_empty());
    site.serve(&["--rw", other, "--max-write", "1KiB"])
        .denies(&["host-move", &site.path("tree"), &format!("{other}/tree")], "may write");
}
