//! The system failing at every step. strace kills the server, or fails one system call, at the
//! first of each kind, then at the second, and so on. Run these with `just test-crashes`.

use super::*;

/// All by which a change or its record reaches a disk.
const CALLS: [&str; 16] = [
    "write",
    "pwrite64",
    "copy_file_range",
    "ftruncate",
    "fsync",
    "fdatasync",
    "syncfs",
    "linkat",
    "renameat",
    "renameat2",
    "rename",
    "unlinkat",
    "mkdirat",
    "mkdir",
    "symlinkat",
    "utimensat",
];

/// `enclos ARGS` with `fault` at the `nth` `call`. `None` if it makes no such call.
fn with_fault(site: &Site, args: &[&str], call: &str, fault: &str, nth: usize) -> Option<Finished> {
    let (plain, trace) = (site.bare(args), site.scratch.path("trace"));
    let mut command = Command::new("strace");
    command.args(["-f", "-qq", "-y", "-o", &trace, "-e", &format!("trace={call}")]);
    command.args(["-e", &format!("inject={call}:{fault}:when={nth}")]);
    // `write` also wakes threads and prints the answer, which no disk can fail.
    if call == "write" && fault.contains("ENOSPC") {
        command.args(["-P", &site.path("small"), "-P", &site.path("large")]);
    }
    command.arg(plain.get_program()).args(plain.get_args()).args(["--rw", &site.mount]);
    let finished = Finished::of(
        command.envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?)))),
    );
    let trace = site.scratch.text("trace");
    (trace.contains("(INJECTED)")
        || trace.contains("(DELAYED)")
        || trace.contains("killed by SIGKILL"))
    .then_some(finished)
}

fn call_args(steps: &Value) -> Vec<String> {
    let arguments = json!({ "steps": steps, "strict": true }).to_string();
    [
        "call",
        "as_writer",
        "--json",
        &arguments,
        "--no-builtins",
        "--rw-plugin",
        &guest("guest-hazards"),
    ]
    .map(String::from)
    .into()
}

fn contents(tree: Tree) -> BTreeMap<String, Vec<u8>> {
    tree.into_iter().map(|(path, (.., contents))| (path, contents)).collect()
}

/// A mount's files, and under `other/` those on a second file system.
struct Trial {
    site: Site,
    other: tempfile::TempDir,
}

impl Trial {
    fn new() -> Self {
        let site = Site::new();
        site.write("small", "old");
        site.write("large", "x".repeat(40_000));
        site.write("tree/deep/file", "y".repeat(40_000));
        site.scratch.symlink("mount/tree/link", "deep");
        Self { site, other: elsewhere() }
    }

    fn args(&self, args: &[impl AsRef<str>]) -> Vec<String> {
        let other = self.other.path().to_str().unwrap();
        let fill = |arg: &str| arg.replace("MOUNT", &self.site.mount).replace("OTHER", other);
        args.iter().map(AsRef::as_ref).chain(["--rw", other]).map(fill).collect()
    }

    fn run(&self, args: &[impl AsRef<str>]) -> Finished {
        self.site.run(&Vec::from_iter(self.args(args).iter().map(String::as_str)))
    }

    fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let others = contents(tree_of(self.other.path().to_str().unwrap())).into_iter();
        contents(self.site.tree())
            .into_iter()
            .chain(others.map(|(path, bytes)| (format!("other/{path}"), bytes)))
            .collect()
    }

    fn check(
        &self,
        finished: &Finished,
        [old, new]: [&BTreeMap<String, Vec<u8>>; 2],
        undoing: bool,
        context: &str,
    ) {
        let history: Vec<Value> =
            serde_json::from_str(&self.run(&["history", "--json"]).ok()).unwrap();
        let now = self.files();
        for path in now.keys().chain(old.keys()) {
            assert!(
                [old.get(path), new.get(path)].contains(&now.get(path)),
                "{path} is neither: {context}"
            );
        }
        let stands =
            history.iter().any(|entry| entry["undoes"].is_null() && entry["undoneBy"].is_null());
        assert_eq!(stands, now != *old, "the history disagrees: {context}");
        match finished.code {
            _ if undoing => {
                assert!(now == *old || (now == *new && finished.code != Some(0)), "{context}")
            }
            Some(0) => assert!(now == *new, "{context}"),
            Some(_) => {
                assert_eq!(finished.stderr.contains("all the same"), stands, "{context}")
            }
            None => {}
        }
        if stands {
            let undone = self.run(&["undo"]);
            assert!(self.files() == *old, "{}: {context}", undone.stderr);
        }
    }
}

fn at_every_step(fault: &str, undoing: bool) {
    let scripts = [
        json!([["host-write", "MOUNT/small", "new"], ["host-write", "MOUNT/large", "new"]]),
        json!([
            ["host-write-with-parents", "MOUNT/a/b", "new"],
            ["host-append", "MOUNT/small", "more"]
        ]),
        json!([["write", "MOUNT/large", "new"]]),
        json!([["host-remove-tree", "MOUNT/tree"], ["rename", "MOUNT/small", "MOUNT/large"]]),
        json!([
            ["host-copy", "MOUNT/tree", "MOUNT/copy"],
            ["host-move", "MOUNT/tree", "OTHER/tree"]
        ]),
    ];
    let (mut faults, mut failures) = (0, 0);
    for steps in scripts {
        let (clean, change) = (Trial::new(), call_args(&steps));
        let old = clean.files();
        clean.run(&change).ok();
        let new = clean.files();
        for call in CALLS {
            for nth in 1.. {
                let trial = Trial::new();
                if undoing {
                    trial.run(&change).ok();
                }
                let args = if undoing { trial.args(&["undo"]) } else { trial.args(&change) };
                let args = Vec::from_iter(args.iter().map(String::as_str));
                let Some(finished) = with_fault(&trial.site, &args, call, fault, nth) else {
                    break;
                };
                faults += 1;
                let context = format!("{steps}, {call} {nth}: {}", finished.stderr);
                // One run takes minutes, so it goes on and shows every step that fails.
                let check = || trial.check(&finished, [&old, &new], undoing, &context);
                failures += usize::from(std::panic::catch_unwind(check).is_err());
            }
        }
    }
    assert_eq!(failures, 0, "of {faults}");
    assert!(faults > 60, "too few faults to show much: {faults}");
}

#[test]
#[ignore = "needs strace: just test-crashes"]
fn killed_at_every_step_of_a_change() {
    at_every_step("signal=KILL", false);
}

#[test]
#[ignore = "needs strace: just test-crashes"]
fn killed_at_every_step_of_an_undo() {
    at_every_step("signal=KILL", true);
}

#[test]
#[ignore = "needs strace: just test-crashes"]
fn the_disk_is_full_at_every_step_of_a_change() {
    at_every_step("error=ENOSPC", false);
}

#[test]
#[ignore = "needs strace: just test-crashes"]
fn the_disk_is_full_at_every_step_of_an_undo() {
    at_every_step("error=ENOSPC", true);
}

#[test]
#[ignore = "needs strace: just test-crashes"]
fn a_deadline_that_falls_during_a_sync_is_reported_as_it_happened() {
    // The first is before the change begins to land, and the others after.
    for (call, has_landed) in [("fsync", false), ("fdatasync", true), ("renameat2", true)] {
        let site = Site::new();
        let (file, log) = (site.write("file", "old"), site.scratch.path("audit.jsonl"));
        let change = call_args(&json!([["host-write", file, "new"]]));
        let args = Vec::from_iter(change.iter().map(String::as_str).chain([
            "--timeout",
            "1s",
            "--audit",
            &log,
        ]));
        let finished = with_fault(&site, &args, call, "delay_exit=2s", 1).unwrap();
        assert_eq!(
            (finished.code == Some(0), site.text("file") == "new"),
            (has_landed, has_landed),
            "{call}"
        );
        assert_has(
            site.scratch.text("audit.jsonl"),
            &[if has_landed { "\"ok\"" } else { "\"timeout\"" }],
        );
    }
}

#[test]
#[ignore = "needs strace: just test-crashes"]
fn a_file_whose_attributes_or_place_cannot_be_given_to_a_new_one_is_written_in_place() {
    // A share that refuses chmod, and a file that is a mount point.
    for (call, fault) in [("fchmod", "error=EPERM"), ("renameat2", "error=EBUSY")] {
        let site = Site::new();
        let file = site.write("file", "old");
        std::fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o751))
            .unwrap();
        let (before, inode) = (site.tree(), std::fs::metadata(&file).unwrap().ino());
        let change = call_args(&json!([["host-write", file, "new"]]));
        with_fault(&site, &Vec::from_iter(change.iter().map(String::as_str)), call, fault, 1)
            .unwrap()
            .ok();
        assert_eq!(
            (site.text("file"), std::fs::metadata(&file).unwrap().ino()),
            ("new".into(), inode)
        );
        site.run(&["undo"]).ok();
        assert_eq!(site.tree(), before);
    }
}

#[test]
fn a_recovery_leaves_a_file_that_was_changed_after_the_kill() {
    for is_changed in [false, true] {
        let site = Site::new();
        site.write("file", "old");
        let mut server = site.serve(&[]);
        server.begin_and_see_running(
            "as_writer",
            json!({ "steps": [["write-around", "file", "pause"]] }),
        );
        server.kill();
        std::thread::sleep(std::time::Duration::from_millis(400));
        if is_changed {
            site.write("file", "a person's own");
        }
        site.serve(&[]).allows(&["read", "file"]);
        assert_eq!(site.text("file"), if is_changed { "a person's own" } else { "old" });
        assert_eq!(site.history().len(), usize::from(is_changed));
    }
}
