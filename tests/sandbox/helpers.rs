//! Further instances that do a call's jobs.

use crate::support::*;
use std::time::Duration;

fn spread(server: &mut Server, steps: Value) -> Value {
    server.call("spread", json!({ "steps": steps })).json()
}

/// Also shows that the helper of an earlier call has given its core back.
fn assert_is_helped(server: &mut Server) {
    eventually(Duration::from_secs(10), "a helper starts", || {
        spread(server, json!([["databases"], ["offer"]])) == json!(["0", "false"])
    });
}

#[test]
fn a_helper_reads_what_its_call_may_and_its_refusals_are_audited() {
    let scratch = Scratch::new();
    let [open, hidden, outside] =
        ["mount/a", "mount/.env", "b"].map(|name| for_guest(&scratch.write(name, name)));
    let (shop, log) = (scratch.sqlite("shop.db", "create table t(n)"), scratch.path("audit"));
    let mut server = hazards(&["--rw", &scratch.path("mount"), "--db", &shop, "--audit", &log]);
    let steps = json!([
        ["host-read", open],
        ["host-read", hidden],
        ["host-read", outside],
        ["host-write", open, "new"],
        ["databases"]
    ]);
    let results = spread(&mut server, steps);
    assert_eq!([&results[0], &results[4]], ["mount/a", "0"]);
    (1..4).for_each(|step| assert_has(results[step].to_string(), &["Access denied"]));
    let line: Value = serde_json::from_str(&scratch.text("audit")).unwrap();
    assert_eq!(line["denied"].as_array().unwrap().len(), 3, "{line}");
    assert_eq!(scratch.text("mount/a"), "mount/a");
}

#[test]
fn no_helper_serves_a_writer_or_takes_one_of_the_last_slots() {
    let scratch = Scratch::new();
    let steps = json!({ "steps": [["databases"], ["databases"]] });
    let mut server = hazards(&["--rw", &scratch.root, "--max-calls", "3"]);
    assert_eq!(server.call("spread_as_writer", steps.clone()).json(), json!([null, null]));
    assert_is_helped(&mut server);
    let mut server = hazards(&["--rw", &scratch.root, "--max-calls", "2"]);
    assert_eq!(server.call("spread", steps).json(), json!([null, null]));
}

#[test]
fn a_helper_that_fails_costs_only_its_job() {
    let scratch = Scratch::new();
    let mut server = hazards(&["--dir", &scratch.root, "--max-memory", "16MiB"]);
    for fatal in [json!(["crash"]), json!(["allocate", "20000000"])] {
        assert_eq!(spread(&mut server, json!([["allocate", "9"], fatal])), json!(["9", null]));
        assert_is_helped(&mut server);
    }
    assert_has(server.stderr(), &["the helper fell"]);
}

#[test]
fn a_helper_is_stopped_when_its_call_ends_or_runs_out_of_time() {
    let scratch = Scratch::new();
    let mut server = hazards(&["--dir", &scratch.root, "--timeout", "1500ms"]);
    let steps = json!(vec![["spin"]; 9]);
    assert_eq!(server.call("spread", json!({ "steps": steps, "leave": true })).json(), json!([]));
    assert_is_helped(&mut server);
    assert_has(server.call("spread", json!({ "steps": steps })).error(), &["time limit"]);
    assert_is_helped(&mut server);
}

#[test]
fn only_so_many_jobs_are_held() {
    let scratch = Scratch::new();
    let mut server = hazards(&["--dir", &scratch.root]);
    assert_eq!(spread(&mut server, json!(vec![["databases"]; 200])), json!(vec!["0"; 128]));
    assert_eq!(spread(&mut server, json!([["x".repeat(200_000)]])), json!([]));
}
