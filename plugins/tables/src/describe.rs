//! What a file holds, as JSON that fits one reply.

use crate::load::{Loader, TABLE};
use crate::names::cited;
use crate::source::Source;
use enclos_results::{Line, to_json};
use enclos_sdk::{Result, bail, store};
use enclos_text::Budget;
use serde_json::{Value, json};

const SCHEMA: &str = "_cache";
const SAMPLE_ROWS: u32 = 3;
const MAX_SAMPLE_CHARS: usize = 100;

pub fn describe(typed: &str) -> Result<String> {
    let (source, mut loader) = (Source::locate(typed)?, Loader::new());
    let parts = match (&source.part, source.is_glob) {
        (None, false) => loader.parts(&source.files[0].path)?,
        _ => Vec::new(),
    };
    let mut tables = Vec::new();
    if parts.is_empty() {
        tables.push(table(typed, &source, &mut loader)?);
    }
    for part in &parts {
        let name = format!("{typed}#{part}");
        tables.push(
            match table(&name, &Source { part: Some(part.clone()), ..source.clone() }, &mut loader)
            {
                // One bad sheet must not hide the others.
                Err(error) if parts.len() > 1 && !loader.progress.is_out_of_time() => {
                    let _ = store::detach(SCHEMA);
                    json!({ "name": name, "error": format!("{error:#}") })
                }
                result => result?,
            },
        );
    }
    fit(tables)
}

fn table(name: &str, source: &Source, loader: &mut Loader) -> Result<Value> {
    let loaded = loader.load(SCHEMA, source)?;
    let (mut sample, mut notes) = (Vec::<Value>::new(), loaded.notes);
    if loaded.columns.is_empty() {
        notes.push("It is empty: it has no rows and no header.".into());
    } else {
        for row in store::query(
            &format!("SELECT * FROM {SCHEMA}.{TABLE} LIMIT {SAMPLE_ROWS}"),
            &[],
            SAMPLE_ROWS + 1,
        )? {
            sample.push(serde_json::from_str(&Line::of(row?.values(), MAX_SAMPLE_CHARS).json)?);
        }
    }
    store::detach(SCHEMA)?;
    let mut columns = Vec::new();
    for (column, remarks) in &loaded.columns {
        columns.push(json!({ "name": column.name, "type": column.reading.type_name() }));
        let remarks = remarks.warnings.iter().chain(&remarks.findings);
        notes.extend(remarks.map(|remark| format!("Column {} {remark}.", cited(&column.name))));
    }
    let mut table =
        json!({ "name": name, "rows": loaded.rows, "columns": columns, "sample": sample });
    if source.is_glob {
        table["files"] = source.files.len().into();
    }
    if !notes.is_empty() {
        table["notice"] = Budget::reply().share(4).clip(notes.join(" ")).into();
    }
    Ok(table)
}

/// Leaves out more and more, until the rest fits.
fn fit(mut tables: Vec<Value>) -> Result<String> {
    let steps: [(&[&str], &str); 3] = [
        (&[], ""),
        (&["sample"], "The sample rows do not fit; query for them."),
        (
            &["columns", "notice"],
            "The columns do not fit. Describe one table by its name, or get them with SELECT * … LIMIT 0.",
        ),
    ];
    for (keys, notice) in steps {
        for table in tables.iter_mut().filter_map(Value::as_object_mut) {
            table.retain(|key, _| !keys.contains(&key.as_str()));
        }
        let mut answer = json!({ "tables": tables });
        if !notice.is_empty() {
            (answer["truncated"], answer["notice"]) = (true.into(), notice.into());
        }
        let answer = to_json(&answer);
        if Budget::reply().fits(&answer) {
            return Ok(answer);
        }
    }
    bail!("the names of its {} tables do not fit in a reply; name one after a #", tables.len())
}
