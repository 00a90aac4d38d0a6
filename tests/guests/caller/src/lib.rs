//! Makes whatever calls it is told to, with no checks of its own: only the host can stop it.

use enclos_sdk::serde_json::{Value, json};
use enclos_sdk::{Content, Result, arguments, bail, context, tool, toolbox};
use std::hint::black_box;

#[arguments]
#[serde(rename_all = "camelCase")]
struct Plan {
    /// Each is `{"tool", "arguments"}`. An error does not stop the others.
    calls: Vec<Value>,
    /// How many times to make them.
    rounds: Option<u32>,
    /// MiB to hold meanwhile.
    hold: Option<usize>,
    /// `fail`, `crash` or `spin`.
    then: Option<String>,
    #[expect(dead_code, reason = "only the host acts on it")]
    dry_run: Option<bool>,
}

/// Make the calls, having declared that.
#[tool(needs = "tools")]
fn relay(plan: Plan) -> Result<String> {
    follow(plan)
}

/// Make the calls, having declared nothing.
#[tool]
fn relay_undeclared(plan: Plan) -> Result<String> {
    follow(plan)
}

/// Tell what a script holds itself.
#[tool(needs = "tools")]
fn holdings() -> String {
    let has_database = enclos_sdk::database::Database::only().is_ok();
    json!({ "mounts": context::mounts().len(), "database": has_database, "tools": toolbox::names() })
        .to_string()
}

fn follow(plan: Plan) -> Result<String> {
    let held = black_box(vec![1_u8; plan.hold.unwrap_or(0) << 20]);
    let mut outcomes = Vec::new();
    for _ in 0..plan.rounds.unwrap_or(1) {
        outcomes = plan.calls.iter().map(call).collect();
    }
    drop(held);
    match plan.then.as_deref() {
        Some("fail") => bail!("it gives up"),
        Some("crash") => panic!("the sky fell"),
        Some("spin") => loop {
            context::progress(1e6, None, Some("spinning"));
        },
        _ => Ok(Value::from(outcomes).to_string()),
    }
}

fn call(call: &Value) -> Value {
    match toolbox::call(call["tool"].as_str().unwrap_or_default(), &call["arguments"]) {
        Ok(reply) => match reply.content.first() {
            Some(Content::Text(text)) => json!({ "ok": text }),
            _ => json!({ "ok": reply.structured }),
        },
        Err(error) => json!({ "error": error.to_string() }),
    }
}

enclos_sdk::plugin! { tools: [relay, relay_undeclared, holdings] }
