//! Passes whatever it is given to the store, and reports exactly what comes back.

use enclos_sdk::database::{Database, Error, Rows, Value};
use enclos_sdk::{Json, arguments, bindings, data, store, tool};

#[arguments]
struct Steps {
    /// Each is a function's name and its arguments.
    steps: Vec<Vec<String>>,
}

#[data]
struct Outcomes {
    outcomes: Vec<String>,
}

/// Takes every step, whatever became of the last.
#[tool(needs = "store", wants = "read, database")]
fn with_store(args: Steps) -> Json<Outcomes> {
    take(&args.steps)
}

/// The same, without having declared the need.
#[tool(wants = "read")]
fn undeclared(args: Steps) -> Json<Outcomes> {
    take(&args.steps)
}

fn take(steps: &[Vec<String>]) -> Json<Outcomes> {
    let mut held = None;
    let outcomes = steps.iter().map(|step| {
        let words = Vec::from_iter(step.iter().map(String::as_str));
        take_one(&words, &mut held).unwrap_or_else(|error| format!("{:?}: {error}", error.kind))
    });
    Json(Outcomes { outcomes: outcomes.collect() })
}

fn take_one(step: &[&str], held: &mut Option<Rows>) -> Result<String, Error> {
    let done = |()| "done".to_owned();
    let texts = |words: &[&str]| Vec::from_iter(words.iter().map(|word| Value::from(*word)));
    match *step {
        ["attach", schema, key, ref sources @ ..] => {
            Ok(store::attach(schema, key, sources)?.to_string())
        }
        ["scratch", schema] => store::attach_scratch(schema).map(done),
        ["detach", schema] => store::detach(schema).map(done),
        ["execute", sql, ref params @ ..] => Ok(store::execute(sql, &texts(params))?.to_string()),
        ["many", sql] => {
            let mut values = store::Packed::default();
            values.null();
            values.integer(-7);
            values.real(0.5);
            values.text("l'été");
            values.blob(&[0, 255]);
            values.integer(i64::MAX);
            store::execute_many(sql, &mut values).map(done)
        }
        ["garbled", sql, bytes] => {
            Ok(bindings::enclos::plugin::store::execute_many(sql, bytes.as_bytes()).map(done)?)
        }
        ["query", sql, ref params @ ..] => show(store::query(sql, &texts(params), 2)?),
        ["hold", sql] => store::query(sql, &[], 1).map(|rows| *held = Some(rows)).map(done),
        ["resume"] => show(held.take().expect("rows are held")),
        ["database", sql] => show(Database::open("shop")?.query(sql, &[])?),
        ["on-crash", sql] => {
            store::on_crash(sql, &[]);
            Ok(done(()))
        }
        ["panic"] => panic!("as asked"),
        ["swell"] => Ok(std::hint::black_box(vec![1_u8; 1 << 30]).len().to_string()),
        ["spin"] => loop {
            std::hint::spin_loop();
        },
        ["stamp", path] => Ok(format!("{:?}", store::stamps(&[path.into()])[0])),
        _ => panic!("no such step: {step:?}"),
    }
}

fn show(rows: Rows) -> Result<String, Error> {
    let rows: Result<Vec<_>, _> = rows.map(|row| row.map(|row| row.into_values())).collect();
    Ok(format!("{:?}", rows?).replace("Value::", ""))
}

enclos_sdk::plugin! { tools: [with_store, undeclared] }
