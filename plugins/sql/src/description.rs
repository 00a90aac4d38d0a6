//! A table's description as JSON. A long one comes in pages, each with the next part of its lists.

use enclos_results::to_json;
use enclos_sdk::Result;
use enclos_sdk::database::Table;
use enclos_sdk::serde_json::{self, Value};
use enclos_text::{Budget, cursor};

const LISTS: [&str; 4] = ["columns", "primary_key", "foreign_keys", "indexes"];

pub fn page(table: &Table, given: &Option<String>) -> Result<String> {
    let mut page = serde_json::to_value(table)?;
    let (whole, reply) = (to_json(&page), Budget::reply());
    let scope = ["describe_table", &table.name];
    let first: usize = cursor::decode(&scope, given)?.unwrap_or(0);
    if first == 0 && reply.fits(&whole) {
        return Ok(whole);
    }

    let mut items = Vec::new();
    for list in LISTS {
        let taken = page[list].as_array_mut().map(std::mem::take).unwrap_or_default();
        items.extend(taken.into_iter().map(|item| (list, item)));
    }
    shorten(&mut page, reply.share(8));
    let with_cursor = |page: &Value, index: usize| {
        let mut page = page.clone();
        page["truncated"] = true.into();
        page["cursor"] = cursor::encode(&scope, &index).into();
        to_json(&page)
    };
    let mut left = reply.after(&with_cursor(&page, items.len()));
    for (index, (list, mut item)) in items.into_iter().enumerate().skip(first) {
        if index == first && !left.fits(&(to_json(&item) + ",")) {
            shorten(&mut item, reply.share(8));
        }
        let text = to_json(&item) + ",";
        if index > first && !left.fits(&text) {
            return Ok(with_cursor(&page, index));
        }
        left = left.after(&text);
        page[list].as_array_mut().into_iter().for_each(|list| list.push(item.take()));
    }
    Ok(to_json(&page))
}

/// Clips the free text of a table or a column.
fn shorten(object: &mut Value, budget: Budget) {
    for key in ["comment", "default", "type"] {
        if let Some(Value::String(text)) = object.get_mut(key) {
            *text = budget.clip(std::mem::take(text));
        }
    }
}
