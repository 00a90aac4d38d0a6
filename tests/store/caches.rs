//! Who reaches a cache, and for how long.

use super::*;
use std::fs::{self, File};
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;

#[test]
fn the_store_is_reached_only_if_it_is_declared_and_granted() {
    let site = Site::new();
    assert_eq!(site.serve_with("read = ['mount']", &[], json!({})).tool_names(), ["undeclared"]);
    let reply = site.serve(&[]).call("undeclared", json!({ "steps": [["query", "select 1"]] }));
    assert_has(&outcomes(reply)[0], &["Refused", "not granted the store"]);
    assert!(site.files().is_empty());
}

#[cfg(unix)]
#[test]
fn a_cache_outlasts_the_server_and_is_for_its_owner_alone() {
    let site = Site::new();
    site.fill(&mut site.serve(&[]));
    assert!(site.is_filled(&mut site.serve(&[])));
    let [file] = &site.files()[..] else { panic!("{:?}", site.files()) };
    for path in file.ancestors().take(3) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn no_sql_reaches_the_rows_of_a_file_that_has_changed_or_gone() {
    let site = Site::new();
    let mut server = site.serve(&[]);
    let modified = fs::metadata(&site.source).unwrap().modified().unwrap();
    let with_its_old_time = |path: &str| {
        fs::write(path, "new").unwrap();
        File::open(path).unwrap().set_modified(modified).unwrap();
    };
    let replace = |path: &str| {
        with_its_old_time(&format!("{path}.new"));
        fs::rename(format!("{path}.new"), path).unwrap();
    };
    let remove = |path: &str| fs::remove_file(path).unwrap();
    for change in [&with_its_old_time as &dyn Fn(&str), &replace, &remove] {
        site.fill(&mut server);
        assert!(site.is_filled(&mut server));
        change(&site.source);
        assert!(!site.is_filled(&mut server));
        assert_eq!(site.files().len(), 1, "the old version is removed");
    }
    let unsourced =
        steps(&mut server, &[&["attach", "c", "rows"], &["query", "select * from c.t"]]);
    assert_has(&unsourced[1], &["no such table"]);
}

#[test]
fn nothing_crosses_to_another_view_or_other_settings() {
    let site = Site::new();
    let (attach, read) = (["attach", "c", "index"], ["query", "select word from c.t"]);
    let fill = ["execute", "create table c.t as select 'kept' as word"];
    assert_eq!(steps(&mut site.serve(&[]), &[&attach, &fill, &read])[2], KEPT);
    let settings = format!("{GRANTED}\nsettings = {{ team = 'b' }}");
    for (keys, flags) in [
        (GRANTED, &["--hide", "sales.csv"][..]),
        (GRANTED, &["--ext", "md"]),
        (GRANTED, &["--no-default-rules"]),
        (GRANTED, &["--audit", &site.scratch.path("mount/audit.jsonl")]),
        ("store = true", &[]),
        (&settings, &[]),
    ] {
        let mut server = site.serve_with(keys, flags, json!({}));
        assert_has(&steps(&mut server, &[&attach, &read])[1], &["no such table"]);
    }

    let mut server = site.serve_with(GRANTED, &[], json!({ "roots": {} }));
    let sourced = ["attach", "d", "rows", &site.source];
    let call = server.begin("with_store", json!({ "steps": [&attach[..], &read, &sourced] }));
    let asked = server.message(|message| message["method"] == "roots/list");
    let roots = json!([{ "uri": format!("file://{}", site.scratch.mkdir("mount/other")) }]);
    server.write_message(json!({ "id": asked["id"], "result": { "roots": roots } }));
    let narrowed = outcomes(server.reply(call));
    assert_has(&narrowed[1], &["no such table"]);
    assert_has(&narrowed[2], &["Invalid", "sales.csv"]);

    assert_eq!(steps(&mut site.serve(&["--protect", "*.csv"]), &[&attach, &read])[1], KEPT);
}

#[test]
fn another_plugin_has_caches_of_its_own() {
    let site = Site::new();
    site.fill(&mut site.serve(&[]));
    // An empty custom section changes only the digest.
    let twin = [fs::read(guest("guest-store")).unwrap(), vec![0, 2, 1, b'x']].concat();
    let twin = json!(site.scratch.write("twin.wasm", twin));
    let keys = format!("enabled = false\n[plugins.twin]\npath = {twin}\n{GRANTED}");
    assert!(!site.is_filled(&mut site.serve_with(&keys, &[], json!({}))));
    assert!(site.is_filled(&mut site.serve(&[])));
}

#[cfg(unix)]
#[test]
fn what_cannot_be_read_has_no_stamp_and_no_cache() {
    let site = Site::new();
    let mut server = site.serve(&[]);
    let secret = site.scratch.write("mount/.env", "KEY=1");
    let link = site.scratch.symlink("mount/link.csv", &site.scratch.write("outside.csv", "x"));
    for path in [secret, link, site.scratch.path("mount/data"), site.scratch.fifo("mount/pipe")] {
        let outcomes = steps(&mut server, &[&["stamp", &path], &["attach", "c", "rows", &path]]);
        assert_eq!(outcomes[0], "None");
        assert_has(&outcomes[1], &["Invalid", &path]);
    }
    let stamp = ["stamp", &site.source];
    let before = steps(&mut server, &[&["attach", "c", "rows", &site.source], &stamp, &stamp]);
    fs::write(&site.source, "new").unwrap();
    assert_eq!(before[1], before[2]);
    assert_ne!(before[1], steps(&mut server, &[&stamp])[0]);
}

#[test]
fn the_rows_of_a_database_are_never_kept() {
    let site = Site::new();
    let mut server = site.serve(&[]);
    site.fill(&mut server);
    let attach = ["attach", "c", "rows", &site.source];
    let prepare = ["execute", "create virtual table c.words using fts5(word); create table mine(name);
        create temp trigger copying after insert on mine begin insert into t values (new.name); end"];
    let writes = [
        "insert into c.t values ('Ada')",
        "update C.t set word = 'Ada'",
        "create table c.Ada(x)",
        "alter table c.t rename to Ada",
        "alter table c.t add column Ada",
        "create view c.v as select 'Ada'",
        "create index c.Ada on t(word)",
        "insert into c.words values ('Ada')",
        "insert into mine values ('Ada')",
    ];
    let writes = writes.map(|sql| ["execute", sql]);
    let mut all: Vec<&[&str]> = vec![&attach, &prepare, &["database", "select name from clients"]];
    all.extend(writes.iter().map(|step| &step[..]));
    all.extend::<[&[&str]; 4]>([
        &["attach", "later", "other"],
        &[
            "execute",
            "create table later.names as select 'Ada'; create table names as select 'Ada'",
        ],
        &["query", "select word from c.t, later.names, main.names"],
        &["query", "select count(*) from c.words('Ada')"],
    ]);
    let outcomes = steps(&mut server, &all);
    assert_has(&outcomes[2], &["Ada"]);
    outcomes[3..12]
        .iter()
        .for_each(|outcome| assert_has(outcome, &["Refused", "queried a database"]));
    assert_eq!([&outcomes[12], &outcomes[14], &outcomes[15]], ["false", KEPT, "[[Integer(0)]]"]);
    for file in site.files() {
        assert_lacks(String::from_utf8_lossy(&fs::read(file).unwrap()), &["Ada"]);
    }
}

#[test]
fn with_no_store_nothing_outlasts_a_call() {
    let site = Site::new();
    site.fill(&mut site.serve(&[]));
    let mut server = site.serve(&["--no-store"]);
    assert!(!site.is_filled(&mut server));
    let fill = ["execute", "create table c.t as select 'kept' as word"];
    for _ in 0..2 {
        let outcomes =
            steps(&mut server, &[&["attach", "c", "new"], &fill, &["query", "select * from t"]]);
        assert_eq!([&outcomes[0], &outcomes[2]], ["false", KEPT]);
    }
    assert_eq!(site.files().len(), 1);
    let shown =
        Finished::of(&mut site.command("check", GRANTED, &["--no-store", "--store-size", "5MiB"]));
    assert_has(shown.ok(), &["Store: nothing is kept past a call, store-size 5.0 MiB"]);
}

#[test]
fn the_store_keeps_to_its_size() {
    let site = Site::new();
    let mut server = site.serve(&["--store-size", "1MiB"]);
    let mut fill = |key: &str, bytes: u32| {
        let sql = format!("create table c.t as select randomblob({bytes})");
        steps(&mut server, &[&["attach", "c", key], &["execute", &sql]]).remove(1)
    };
    assert_has(fill("large", 2_000_000), &["Limit", "--store-size"]);
    for key in ["a", "b", "c", "d"] {
        assert_eq!(fill(key, 400_000), "0");
        assert!(
            site.files().iter().map(|file| file.metadata().unwrap().len()).sum::<u64>() <= 1 << 20
        );
    }
    assert_has(fill("d", 1), &["already exists"]);
    assert_eq!(fill("a", 1), "0");
}

#[test]
fn a_deleted_or_damaged_cache_is_made_again() {
    let site = Site::new();
    let mut server = site.serve(&[]);
    site.fill(&mut server);
    fs::remove_dir_all(site.scratch.path("cache/enclos/store")).unwrap();
    site.fill(&mut server);
    fs::write(&site.files()[0], [7; 40_000]).unwrap();
    site.fill(&mut server);

    let mut bytes = fs::read(&site.files()[0]).unwrap();
    bytes[16 << 10..].fill(7);
    fs::write(&site.files()[0], bytes).unwrap();
    let outcomes = steps(
        &mut server,
        &[&["attach", "c", "rows", &site.source], &["query", "select * from t"]],
    );
    assert_has(&outcomes[1], &["damaged", "repeat the call"]);
    site.fill(&mut server);
    assert!(site.is_filled(&mut server));
}

#[test]
fn two_servers_share_a_cache_and_lose_no_write() {
    let site = Site::new();
    let mut servers = [site.serve(&["--timeout", "2m"]), site.serve(&["--timeout", "2m"])];
    let attach = ["attach", "c", "counter"];
    steps(&mut servers[0], &[&attach, &["execute", "create table c.t as select 0 as n"]]);
    let add = json!({ "steps": [attach, ["execute", "update c.t set n = n + 1"]] });
    let calls =
        Vec::from_iter((0..16).map(|index| servers[index % 2].begin("with_store", add.clone())));
    for (index, call) in calls.into_iter().enumerate() {
        assert_eq!(outcomes(servers[index % 2].reply(call)), ["true", "1"]);
    }
    assert_eq!(
        steps(&mut servers[1], &[&attach, &["query", "select n from t"]])[1],
        "[[Integer(16)]]"
    );
}
