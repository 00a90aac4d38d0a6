//! A plugin that uses every feature of the SDK.
#![allow(dead_code)] // Some fields are read only through `Debug`.

mod reach;
mod shelf;

use enclos_sdk::context::{self, Level};
use enclos_sdk::serde_json::{Value, json};
use enclos_sdk::{Content, Contents, Context, Json, Result, arguments, data, tool};
use std::collections::BTreeMap;

enclos_sdk::plugin! {
    tools: [
        shapes, media, measure, silent, parse_number, crash, report, configured, own_schema,
        reach::head, reach::publish, reach::undeclared, reach::people, reach::total, reach::layout,
        reach::attempt,
    ],
    resources: [shelf::motto, shelf::logo, shelf::book],
    prompts: [shelf::review, shelf::dialogue],
}

#[arguments]
#[derive(Debug)]
#[serde(rename_all = "lowercase")]
enum Order {
    /// Oldest first.
    Date,
    Size,
}

#[arguments]
#[derive(Debug)]
struct Range {
    from: u8,
    to: Option<u8>,
}

#[arguments]
#[derive(Debug)]
struct Shapes {
    /// Any text.
    r#type: String,
    order: Option<Order>,
    #[serde(default)]
    ranges: Vec<Range>,
    weights: Option<BTreeMap<String, f64>>,
    pair: Option<(String, i64)>,
    anything: Option<Value>,
}

/// Show the arguments.
///
/// As Rust sees them.
#[tool(name = "show-shapes", title = "Shapes")]
fn shapes(args: Shapes) -> String {
    format!("{args:?}")
}

/// Give one block of each kind.
#[tool]
fn media() -> Vec<Content> {
    vec![
        Content::text("hello"),
        Content::image(
            "image/gif",
            *b"GIF89a\x01\0\x01\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;",
        ),
        Content::audio("audio/wav", *b"WAV"),
        Content::resource("note://a", Contents::text("text/plain", "inside")),
        Content::link("note://b", "b"),
    ]
}

#[arguments]
struct Text {
    text: String,
}

#[data]
struct Measure {
    characters: usize,
    first: Option<char>,
}

/// Measure a text.
#[tool]
fn measure(args: Text) -> Json<Measure> {
    Json(Measure { characters: args.text.chars().count(), first: args.text.chars().next() })
}

/// Say nothing.
#[tool]
fn silent() {}

/// Read a number.
#[tool]
fn parse_number(args: Text) -> Result<String> {
    Ok(args.text.parse::<i32>().context("give digits")?.to_string())
}

/// Panic.
#[tool]
fn crash(args: Text) -> String {
    lose_the_plot(&args.text)
}

#[inline(never)]
fn lose_the_plot(text: &str) -> String {
    assert!(text.is_empty(), "the plot was lost at {text}");
    String::new()
}

/// Report progress, log and print.
#[tool]
fn report() -> &'static str {
    context::progress(1.0, Some(2.0), Some("half way"));
    context::log(Level::Warning, "mind the step");
    println!("printed words");
    "reported"
}

#[data]
#[serde(rename_all = "kebab-case")]
struct Settings {
    shop_name: String,
}

/// Give the settings and the limits.
#[tool]
fn configured() -> Result<String> {
    let settings: Settings = context::settings()?;
    let seconds = context::time_left().as_secs_f64().ceil();
    Ok(format!("{} {} {} {seconds}", settings.shop_name, context::max_rows(), context::max_chars()))
}

fn short_text() -> Value {
    json!({ "type": "object", "properties": { "text": { "type": "string", "maxLength": 3 } } })
}

/// Repeat a short text.
#[tool(schema = short_text)]
fn own_schema(args: Text) -> String {
    args.text
}
