//! A plugin with a schema for its settings, and no discretion.

use enclos_sdk::context::{self, Level};
use enclos_sdk::{Json, Result, arguments, data, tool};

#[data]
#[serde(rename_all = "kebab-case")]
struct Settings {
    /// Opens the till.
    till_key: String,
    #[serde(default)]
    shelves: u32,
    #[schemars(regex(pattern = "^[a-z]+(-[a-z]+)*( (north|south|east|west))?$"))]
    town: Option<String>,
}

/// Give the settings.
#[tool]
fn settings() -> Result<Json<Settings>> {
    Ok(Json(context::settings()?))
}

#[arguments]
struct Leak {
    /// How many dots go on each side of the key.
    padding: usize,
}

/// Print the key, log it, open it as a file and panic with it.
#[tool(needs = "read", wants = "write")]
fn leak(args: Leak) -> Result<()> {
    let key = context::settings::<Settings>()?.till_key;
    let line = format!("{0}{key}{0}", ".".repeat(args.padding));
    println!("{line}");
    context::log(Level::Warning, &line);
    let _ = enclos_sdk::files::stat(&format!("/{key}"));
    panic!("{line}");
}

enclos_sdk::plugin! { tools: [settings, leak], settings: Settings }
