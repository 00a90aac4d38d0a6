//! The rules and the resolution of paths, on a small real tree and with no guest.

use super::*;
use crate::os::fs::{self as os, Kind};
use crate::os::paths::to_guest;

struct Tree {
    root: String,
    _folder: tempfile::TempDir,
}

impl Tree {
    /// Each entry is a file, a `directory/`, or `link>target`. `@` stands for the root.
    fn new(entries: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let tree = Self {
            root: to_guest(folder.path().canonicalize().unwrap().to_str().unwrap()).into(),
            _folder: folder,
        };
        for entry in entries.split_whitespace() {
            let (name, target) = entry.split_once('>').unwrap_or((entry, ""));
            let path = tree.path(name);
            std::fs::create_dir_all(&*to_system(paths::parent(&path))).unwrap();
            let (parent, name) =
                (Directory::open(paths::parent(&path)).unwrap(), paths::last_name(&path));
            match target {
                "" if name.is_empty() => {}
                "" => drop(parent.create_file(name, 0o644).unwrap()),
                _ => parent.create_symlink(name, target.replace('@', &tree.root)).unwrap(),
            }
        }
        tree
    }

    fn path(&self, relative: &str) -> String {
        format!("{}/{relative}", self.root)
    }

    fn spec(&self, relative: &str) -> Spec {
        Spec::at(&self.path(relative))
    }

    /// The real path from the root, or the error.
    fn reach(&self, view: &View, path: &str) -> Result<String, Error> {
        let found = view.resolve(&self.path(path), true)?;
        found.visible().map(|_| found.path[self.root.len() + 1..].into())
    }

    fn change(&self, view: &View, path: &str) -> Result<(), Error> {
        let found = view.resolve(&self.path(path), true)?;
        found.displaceable(found.kind().unwrap_or(Kind::File))
    }
}

fn view_of(specs: &[Spec]) -> View {
    Mounts::open(specs, Reserved::default()).unwrap().whole()
}

fn denied<T>(denial: Denial) -> Result<T, Error> {
    Err(denial.into())
}

fn list(text: &str) -> Vec<String> {
    text.split_whitespace().map(Into::into).collect()
}

#[test]
fn links_and_dots_are_followed_only_while_they_end_inside() {
    let tree = Tree::new(
        "m/d/f out/f out/back>../m/d m/rel>d m/abs>@/m/d/f m/away>../out m/round>../out/back m/loop>loop m/gone>nothing",
    );
    let view = view_of(&[tree.spec("m")]);
    for path in
        ["m/d/f", "m/rel/f", "m/abs", "m/round/f", "m/rel/../d/./f", "m/../m/d/f", "out/../m/d/f"]
    {
        assert_eq!(tree.reach(&view, path), Ok("m/d/f".into()), "{path}");
    }
    for path in ["out/f", "m/../out/f", "m/away/f", "m/away/../m/d/f", "out/back/f", "m/.."] {
        assert_eq!(tree.reach(&view, path), denied(Denial::Outside), "{path}");
    }
    for (path, error) in [
        ("m/loop", os::Error::LINK_LOOP),
        ("m/gone", os::Error::NOT_FOUND),
        ("m/none/../d", os::Error::NOT_FOUND),
        ("m/d/f/", os::Error::NOT_A_DIRECTORY),
        ("m/rel/f/", os::Error::NOT_A_DIRECTORY),
        ("m/d/f/..", os::Error::NOT_A_DIRECTORY),
        ("m/\0", os::Error::INVALID),
    ] {
        assert_eq!(tree.reach(&view, path), Err(error.into()), "{path}");
    }
    let kind = |path, follow| view.stat(&tree.path(path), follow).unwrap().kind;
    assert_eq!(
        [
            kind("m/rel", false),
            kind("m/rel/.", false),
            kind("m/d/../rel", false),
            kind("m/rel/f", false)
        ],
        [Kind::Symlink, Kind::Directory, Kind::Symlink, Kind::File]
    );
    assert_eq!(view.stat("relative", true).err(), Some(os::Error::INVALID.into()));
}

#[test]
fn a_path_may_reach_each_limit_and_go_no_further() {
    let chain = String::from_iter((1..=41).map(|number| format!(" m/{number}>{}", number - 1)));
    let tree = Tree::new(&format!("m/0{chain}"));
    let view = view_of(&[tree.spec("m")]);
    assert_eq!(
        [tree.reach(&view, "m/40"), tree.reach(&view, "m/41")],
        [Ok("m/0".into()), Err(os::Error::LINK_LOOP.into())]
    );
    let padded = |length: usize| format!("{}m/0", "/".repeat(length - tree.path("m/0").len()));
    assert_eq!(
        [4096, 4097].map(|length| tree.reach(&view, &padded(length)).is_ok()),
        [true, false]
    );
    let judge = view.judge_of(&tree.path("m")).unwrap();
    let may_create = |depth| {
        judge.may_create_below(&tree.path(&format!("m{}", "/d".repeat(depth))), Kind::File).is_ok()
    };
    assert_eq!([257, 258].map(may_create), [true, false]);
    assert!(judge.may_create_below(&tree.path("m/.env"), Kind::File).is_err());
}

#[cfg(unix)]
#[test]
fn a_name_at_the_top_of_the_file_system_may_start_with_any_letter() {
    let view = view_of(&[Spec::at("/")]);
    assert_eq!(view.judge_of("/été").unwrap().may_create_below("/été/x", Kind::Directory), Ok(()));
}

#[test]
fn what_is_hidden_is_hidden_with_its_contents_present_or_not() {
    let tree = Tree::new(
        "m/.git/config m/drafts/a m/d/drafts m/d/x/drafts>.. m/link>.git m/.enclos-staged-1 m/f m/l/logs>../f",
    );
    let view = view_of(&[Spec { hide: list("drafts/ logs !logs/"), ..tree.spec("m") }]);
    let hidden = "m/.git m/.git/config m/.GIT/none m/.env m/drafts/a m/d/x/drafts m/link/config m/.enclos-staged-1 m/l/logs";
    for path in hidden.split(' ') {
        assert_eq!(tree.reach(&view, path), denied(Denial::Hidden), "{path}");
        assert_eq!(tree.change(&view, path), denied(Denial::Hidden), "{path}");
    }
    assert_eq!(tree.reach(&view, "m/d/drafts"), Ok("m/d/drafts".into()));
}

#[test]
fn only_listed_extensions_exist() {
    let tree = Tree::new("m/a.md m/a.txt m/amd m/d/b.MD m/link>d m/inner/c.txt m/inner/c.md");
    let outer = Spec { extensions: list("md"), ..tree.spec("m") };
    let view = view_of(&[outer.clone(), Spec { extensions: list("txt"), ..tree.spec("m/inner") }]);
    let unlisted = |exists| denied(Denial::Unlisted { allowed: ".md".into(), exists });
    assert_eq!(
        ["m/a.txt", "m/amd", "m/b.txt"].map(|path| tree.reach(&view, path)),
        [true, true, false].map(unlisted)
    );
    for path in ["m/a.md", "m/d", "m/link/b.MD", "m/inner/c.txt"] {
        assert!(tree.reach(&view, path).is_ok(), "{path}");
    }
    assert!(tree.reach(&view, "m/inner/c.md").is_err());
    assert_eq!(tree.change(&view, "m/new.txt"), denied(Denial::Extension(".md".into())));
}

#[test]
fn what_is_protected_is_so_with_its_contents_and_through_a_protected_link() {
    let tree =
        Tree::new("m/.vscode/deep/f m/.cursor>open m/plain>open m/open/f m/bin/f m/.husky/inner/f");
    let view =
        view_of(&[Spec { protect: list("bin/"), ..tree.spec("m") }, tree.spec("m/.husky/inner")]);
    for path in [
        "m/.vscode",
        "m/.vscode/deep/f",
        "m/.vscode/new",
        "m/.cursor/f",
        "m/.cursor/../plain/f",
        "m/bin/f",
    ] {
        assert_eq!(tree.change(&view, path), denied(Denial::Protected), "{path}");
    }
    for path in ["m/open/f", "m/plain/f", "m/open/bin", "m/.husky/inner/f"] {
        assert_eq!(tree.change(&view, path), Ok(()), "{path}");
    }
    let over_directory = view.resolve(&tree.path("m/bin"), false).unwrap().changeable(Kind::File);
    assert_eq!(over_directory, denied(Denial::Protected));
}

#[test]
fn nested_mounts_keep_the_inner_flag_and_both_sets_of_patterns() {
    let tree = Tree::new("m/f m/ro/f m/ro/rw/f m/ro/a.key m/ro/b.tmp m/.aws/f");
    let outer = Spec { hide: list("*.key"), ..tree.spec("m") };
    let inner = Spec { writable: false, hide: list("*.tmp"), ..tree.spec("m/ro") };
    let mounts = Mounts::open(
        &[outer, inner, tree.spec("m/ro/rw"), tree.spec("m/.aws")],
        Reserved::default(),
    )
    .unwrap();
    let (all, only_outer) = (
        mounts.whole(),
        View::new(&mounts, |mount| mount.spec.path.ends_with("/m").then_some(true)),
    );
    for view in [&all, &only_outer] {
        assert_eq!(
            [tree.change(view, "m/f"), tree.change(view, "m/ro/f")],
            [Ok(()), denied(Denial::ReadOnly)]
        );
        assert_eq!(
            ["m/ro/a.key", "m/ro/b.tmp"].map(|path| tree.reach(view, path)),
            [Denial::Hidden, Denial::Hidden].map(denied)
        );
        assert_eq!(tree.change(view, "m"), denied(Denial::Pinned));
    }
    assert_eq!(
        [tree.change(&all, "m/ro/rw/f"), tree.change(&only_outer, "m/ro/rw/f")],
        [Ok(()), denied(Denial::ReadOnly)]
    );
    assert_eq!([&all, &only_outer].map(|view| tree.reach(view, "m/.aws").is_ok()), [true, false]);
    assert_eq!(tree.change(&View::new(&mounts, |_| Some(false)), "m/f"), denied(Denial::ReadOnly));
}

#[test]
fn the_servers_own_files_and_the_way_to_them_stay() {
    let tree = Tree::new(
        "m/logs/audit.log m/logs/audit.log.1 m/logs/other m/audit.log.1 m/via>./up/../logs m/up/ m/bin/enclos m/free/ m/loop>loop",
    );
    let mut reserved = Reserved::default();
    reserved.hide_with_copies((*to_system(&tree.path("m/via/audit.log"))).as_ref());
    reserved.protect((*to_system(&tree.path("m/bin/enclos"))).as_ref());
    reserved.protect((*to_system(&tree.path("m/loop"))).as_ref());
    let view = Mounts::open(&[tree.spec("m")], reserved).unwrap().whole();
    assert!(view.reach().contains("m/logs/audit.log"));
    for path in ["m/logs/audit.log", "m/logs/audit.log.1"] {
        assert_eq!(tree.reach(&view, path), denied(Denial::Hidden));
    }
    assert_eq!(tree.change(&view, "m/bin/enclos"), denied(Denial::Protected));
    for name in ["m/logs", "m/up", "m/bin", "m/via"] {
        assert_eq!(
            view.resolve(&tree.path(name), false).unwrap().displaceable(Kind::Directory),
            denied(Denial::Pinned),
            "{name}"
        );
    }
    for path in ["m/logs/other", "m/audit.log.1", "m/free"] {
        assert_eq!(tree.change(&view, path), Ok(()), "{path}");
    }
}

#[test]
fn a_folder_that_is_mounted_both_ways_is_writable() {
    let tree = Tree::new("m/f");
    let view = view_of(&[Spec { writable: false, ..tree.spec("m") }, tree.spec("m")]);
    assert_eq!(tree.change(&view, "m/f"), Ok(()));
}

#[test]
fn a_mount_is_no_parent_to_be_judged() {
    let tree = Tree::new(".enclos-staged-1/f");
    let view = view_of(&[tree.spec(".enclos-staged-1")]);
    assert!(tree.reach(&view, ".enclos-staged-1/f").is_ok());
}

#[test]
fn only_a_file_opens_and_only_for_what_was_asked() {
    let tree = Tree::new("m/d/ m/f m/link>f");
    std::fs::write(&*to_system(&tree.path("m/f")), vec![7; (16 << 20) + 3]).unwrap();
    let access = Access::new(view_of(&[tree.spec("m")]), 0, Arc::default());
    let found = |name| access.view.resolve(&tree.path(name), false).unwrap();
    let open = |name| file::OpenFile::open(&access, found(name), true, false);
    assert_eq!(open("m/d").err(), Some(os::Error::IS_A_DIRECTORY.into()));
    assert_eq!(open("m/link").err(), Some(os::Error::LINK_LOOP.into()));
    assert_eq!(
        ["m/f", "m/d", "m/link"].map(|name| found(name).open().is_ok()),
        [true, true, false]
    );

    let file = open("m/f").unwrap();
    assert_eq!(file.require_writable(), Err(os::Error::BAD_DESCRIPTOR.into()));
    assert_eq!(file.read(0, usize::MAX).unwrap().len(), 16_777_216);
    assert_eq!(file.read_known(16 << 20, usize::MAX), Ok(vec![7; 3]));
}

#[test]
fn a_read_beside_the_last_one_is_judged_and_found_anew() {
    let tree = Tree::new("m/d/a m/d/b m/d/.env m/.aws/key m/.aws/open/f");
    let view = view_of(&[tree.spec("m"), tree.spec("m/.aws/open")]);
    let mut last = LastDirectory::default();
    let mut reads = |names: &str| {
        let read = |name| view.read_plain(&tree.path(name), 0, 9, &mut last).is_some();
        Vec::from_iter(names.split(' ').map(read))
    };
    assert_eq!(
        reads("m/.aws/open m/.aws/key m/.aws/key m/.aws/open/f"),
        [false, false, false, true]
    );
    assert_eq!(reads("m/d/a m/d/b m/d/.env m/d/a"), [true, true, false, true]);
    let [old, new] = ["m/d", "m/.git"].map(|name| to_system(&tree.path(name)).into_owned());
    std::fs::rename(old, new).unwrap();
    std::thread::sleep(KERNEL_TICK);
    assert_eq!(reads("m/d/b"), [false]);
}

#[test]
fn roots_only_ever_narrow() {
    let tree = Tree::new("m/a/f m/b/f m/.git/f out/f");
    let view = view_of(&[tree.spec("m")]);
    let reached = |root: &str| {
        let narrowed = view.within(&[tree.path(root).into()]);
        ["m/a/f", "m/b/f", "m/.git/f", "out/f"]
            .map(|path| u8::from(tree.reach(&narrowed, path).is_ok()))
    };
    assert_eq!(
        ["", "m/a", "m/.git", "out"].map(reached),
        [[1, 1, 0, 0], [1, 0, 0, 0], [0; 4], [0; 4]]
    );
    assert_eq!(
        tree.change(&view.within(&[tree.path("m/a").into()]), "m/a"),
        denied(Denial::Pinned)
    );
}

#[test]
fn a_mount_answers_to_other_spellings_only_where_the_system_does() {
    let tree = Tree::new("Été/ other/");
    let view = view_of(&[tree.spec("Été")]);
    let links = [("/short", &*tree.root)];
    let unalias = |path: &str, ignores_case| view.unalias_on(path, ignores_case, &links);
    assert_eq!(unalias(&tree.path("e\u{301}TÉ"), true), Some(tree.path("Été")));
    assert_eq!(unalias(&tree.root.to_uppercase(), true), Some(tree.root.clone()));
    assert_eq!(unalias("/short", false), Some(tree.root.clone()));
    assert_eq!(
        [unalias(&tree.path("été"), false), unalias(&tree.path("OTHER"), true)],
        [None, None]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_sorted_listing_goes_on_from_any_name_and_sees_a_change() {
    let tree = Tree::new("m/b m/Á m/C m/a m/d/ m/1.pem m/2.pem m/3.pem m/4.pem m/e m/f m/g");
    let access = Access::new(view_of(&[tree.spec("m")]), 0, Arc::default());
    let list = |order, start: Option<&str>, limit| {
        std::thread::sleep(2 * KERNEL_TICK);
        let start = start.map(|name| Key::new(order, name.into(), |_| 0));
        let page = access.list_sorted(&tree.path("m"), order, start, limit).unwrap();
        page.names.trim_end_matches('/').replace('/', " ")
    };
    assert_eq!(list(Order::Bytes, None, 99), "C a b d e f g Á");
    assert_eq!(list(Order::Alphabetical, None, 4), "a Á b C");
    assert_eq!(list(Order::Bytes, Some("c"), 1), "d");
    assert_eq!(list(Order::Bytes, Some("e"), 3), "e f g");
    assert_eq!(list(Order::Bytes, Some("g"), 1), "g");
    let system = |name| to_system(&tree.path(name)).into_owned();
    std::fs::write(system("m/gg"), [0; 1 << 16]).unwrap();
    assert_eq!(list(Order::Bytes, Some("g"), 2), "g gg");
    assert_eq!(list(Order::LargestFirst, None, 1), "gg");
}
