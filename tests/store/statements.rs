//! What SQL can and cannot do in the store.

use super::*;

const COUNTING: &str = "with recursive n(i) as (select 1 union all select i + 1 from n)";

#[test]
fn packed_values_arrive_exactly_and_a_bad_batch_changes_nothing() {
    let outcomes = steps(
        &mut Site::new().serve(&[]),
        &[
            &["execute", "create table t(a, b)"],
            &["many", "insert into t values ($2, $1)"],
            &["many", "insert into t values (?, ?), (?, ?)"],
            &["query", "select 1"],
            &["garbled", "insert into t values (?, ?)", "\0\0\0\u{3}zzzz"],
            &["query", "select 1"],
            &["query", "select * from t"],
        ],
    );
    assert_has(&outcomes[3], &["Invalid", "middle of a row"]);
    assert_has(&outcomes[5], &["Invalid", "malformed"]);
    assert_eq!(
        outcomes[6],
        r#"[[Integer(-7), Null], [Text("l'été"), Real(0.5)], [Integer(9223372036854775807), Blob([0, 255])]]"#
    );
}

#[test]
fn sql_reaches_no_other_file_and_sets_nothing() {
    let site = Site::new();
    let mut server = site.serve(&["--no-landlock"]);
    let (shop, copy) = (site.scratch.path("shop.db"), site.scratch.path("copy.db"));
    for sql in [
        &format!("attach '{shop}' as shop"),
        &format!("attach '{shop}' || '' as shop"),
        &format!("vacuum into '{copy}'"),
        "detach c",
        "select load_extension('x')",
        "pragma writable_schema = on",
        "pragma temp_store_directory = '/'",
        "pragma hard_heap_limit = 0",
        "pragma c.journal_mode = off",
        "select file from pragma_database_list",
    ] {
        let outcomes = steps(&mut server, &[&["attach", "c", "key"], &["execute", sql]]);
        assert_has(&outcomes[1], &["Refused"]);
    }
    assert!(!site.scratch.exists("copy.db"));
    let name = "x\"; create table injected(a); --";
    let outcomes = steps(
        &mut server,
        &[&["scratch", name], &["detach", name], &["query", "select * from injected"]],
    );
    assert_eq!(outcomes[..2], ["done", "done"]);
    assert_has(&outcomes[2], &["no such table"]);
}

#[test]
fn a_query_only_reads() {
    let site = Site::new();
    let mut server = site.serve(&[]);
    site.fill(&mut server);
    for sql in [
        "delete from t",
        "insert into t values (1) returning word",
        "with x as (select 1) update t set word = 'lost'",
        "select 1; drop table t",
        "create temp table u(a)",
        "begin",
    ] {
        let outcomes =
            steps(&mut server, &[&["attach", "c", "rows", &site.source], &["query", sql]]);
        assert_has(&outcomes[1], &["Refused"]);
    }
    assert!(site.is_filled(&mut server));
    assert_eq!(
        steps(&mut server, &[&["query", "select unaccent($1)", "été"]]),
        [r#"[[Text("ete")]]"#]
    );
}

#[test]
fn a_call_leaves_only_what_it_committed_to_a_cache() {
    let site = Site::new();
    let mut server = site.serve(&[]);
    site.fill(&mut server);
    let sql = "create table own(a); create temp table passing(a); begin; delete from c.t";
    assert_eq!(
        steps(&mut server, &[&["attach", "c", "rows", &site.source], &["execute", sql]])[1],
        "1"
    );
    for table in ["own", "passing", "t"] {
        assert_has(
            &steps(&mut server, &[&["query", &format!("select * from {table}")]])[0],
            &["no such table"],
        );
    }
    assert!(site.is_filled(&mut server));
}

#[test]
fn rows_that_a_later_statement_ended_do_not_pass_for_complete() {
    let endless = format!("{COUNTING} select i from n");
    let outcomes = steps(
        &mut Site::new().serve(&[]),
        &[&["hold", &endless], &["query", "select 5"], &["resume"]],
    );
    assert_eq!(outcomes[1], "[[Integer(5)]]");
    assert_has(&outcomes[2], &["Invalid", "ended these rows"]);
}

#[test]
fn time_and_memory_are_bounded_and_a_large_sort_spills() {
    let site = Site::new();
    let mut server = site.serve(&["--timeout", "1s"]);
    let endless = format!("{COUNTING} select count(*) from n");
    assert_has(
        server.call("with_store", json!({ "steps": [["execute", endless]] })).text(),
        &["time"],
    );

    let sort = format!(
        "{COUNTING} select count(*) from (select i from (select i from n limit 400) group by i % 399, zeroblob(1000000) || i)"
    );
    let outcomes = steps(
        &mut site.serve(&["--timeout", "2m"]),
        &[&["query", "select length(randomblob(300000000))"], &["query", &sort]],
    );
    assert_has(&outcomes[0], &["Limit", "256 MiB"]);
    assert_eq!(outcomes[1], "[[Integer(400)]]");
    assert!(site.files().is_empty());
}

#[test]
fn the_statement_left_for_a_crash_runs_after_one_and_only_then() {
    let site = Site::new();
    let mut server = site.serve(&["--timeout", "2s"]);
    let attach = ["attach", "c", "notes"];
    steps(&mut server, &[&attach, &["execute", "create table c.crashes(n)"]]);
    for (last, crashes) in [
        (&[&["query", "select 1"][..]][..], 0),
        (&[&["on-crash", ""], &["panic"]], 0),
        (&[&["database", "select 1"], &["panic"]], 0),
        (&[&["panic"]], 1),
        (&[&["swell"]], 2),
        (&[&["spin"]], 3),
    ] {
        let first: [&[&str]; 3] = [
            &attach,
            &["execute", "begin; insert into crashes values ('uncommitted')"],
            &["on-crash", "insert into crashes values (1)"],
        ];
        server.call("with_store", json!({ "steps": ([&first, last].concat()) }));
        let counted = steps(&mut server, &[&attach, &["execute", "update crashes set n = n"]]);
        assert_eq!(counted[1], crashes.to_string(), "{last:?}");
    }
}
