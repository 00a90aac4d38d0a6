//! The compile cache can only ever cost time.

use crate::support::*;
use std::fs;
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};

fn answer(scratch: &Scratch, number: u32) -> Command {
    let mut command = enclos(&[
        "call",
        "answer",
        "--plugin",
        &scratch.write("plugin.wasm", constant_component("answer", number)),
    ]);
    command.env("XDG_CACHE_HOME", scratch.path("cache"));
    command
}

fn only_entry(scratch: &Scratch) -> String {
    let [name] = &scratch.names("cache/enclos")[..] else {
        panic!("{:?}", scratch.names("cache/enclos"))
    };
    scratch.path(&format!("cache/enclos/{name}"))
}

#[cfg(unix)]
#[test]
fn entries_are_private_reused_and_keyed_by_content() {
    let scratch = Scratch::new();
    assert_eq!(Finished::of(&mut answer(&scratch, 1)).ok(), "1\n");
    let first = fs::metadata(only_entry(&scratch)).unwrap();
    assert_eq!(
        [first.mode() & 0o777, fs::metadata(scratch.path("cache/enclos")).unwrap().mode() & 0o777],
        [0o600, 0o700]
    );
    assert_eq!(Finished::of(&mut answer(&scratch, 1)).ok(), "1\n");
    assert_eq!(fs::metadata(only_entry(&scratch)).unwrap().ino(), first.ino());
    assert_eq!(Finished::of(&mut answer(&scratch, 2)).ok(), "2\n");
}

#[test]
fn a_damaged_entry_is_replaced_and_never_run() {
    let scratch = Scratch::new();
    let mut command = answer(&scratch, 7);
    Finished::of(&mut command).ok();
    let (entry, intact) = (only_entry(&scratch), fs::read(only_entry(&scratch)).unwrap());
    let mut flipped = intact.clone();
    flipped[intact.len() / 2] ^= 1;
    for damaged in [flipped, intact[..intact.len() / 2].to_vec(), Vec::new()] {
        fs::write(&entry, damaged).unwrap();
        let finished = Finished::of(&mut command);
        assert_has(&finished.stderr, &["compiling again"]);
        assert_eq!(finished.ok(), "7\n");
        assert!(fs::read(&entry).unwrap() == intact);
    }
}

#[test]
fn an_entry_that_was_only_copied_is_still_used() {
    let scratch = Scratch::new();
    let mut command = answer(&scratch, 7);
    Finished::of(&mut command).ok();
    fs::write(only_entry(&scratch), fs::read(only_entry(&scratch)).unwrap()).unwrap();
    let finished = Finished::of(&mut command);
    assert_lacks(&finished.stderr, &["compiling again"]);
    assert_eq!(finished.ok(), "7\n");
}

#[cfg(unix)]
#[test]
fn a_cache_that_cannot_be_written_or_that_others_can_write_is_not_used() {
    let scratch = Scratch::new();
    scratch.write("cache", "a file in the folder's place");
    assert_eq!(Finished::of(&mut answer(&scratch, 1)).ok(), "1\n");

    fs::remove_file(scratch.path("cache")).unwrap();
    set_mode(scratch.mkdir("cache/enclos"), 0o777);
    let finished = Finished::of(&mut answer(&scratch, 1));
    assert_has(&finished.stderr, &["other users may write"]);
    assert_eq!((finished.ok(), scratch.names("cache/enclos").len()), ("1\n".into(), 0));
}

#[test]
fn many_servers_can_fill_it_at_once() {
    let scratch = Scratch::new();
    let mut command = answer(&scratch, 5);
    let children =
        [(); 8].map(|()| command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    for child in children {
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.stdout, b"5\n");
        assert_lacks(String::from_utf8_lossy(&output.stderr), &["WARN"]);
    }
    only_entry(&scratch);
}
