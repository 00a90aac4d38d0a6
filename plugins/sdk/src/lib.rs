//! Write enclos plugins in Rust: a documented function and an argument struct make a tool.
//!
//! ```
//! use enclos_sdk::{Result, arguments, tool};
//!
//! #[arguments]
//! struct CountWords {
//!     /// The file to read.
//!     path: String,
//! }
//!
//! /// Count the words in a text file.
//! #[tool(needs = "read")]
//! fn count_words(args: CountWords) -> Result<String> {
//!     let text = std::fs::read_to_string(&args.path)?;
//!     Ok(text.split_whitespace().count().to_string())
//! }
//!
//! enclos_sdk::plugin! { tools: [count_words] }
//! # fn main() {}
//! ```
//!
//! In the sandbox, relative paths start at the first mount. Outside it the functions are ordinary
//! ones, and [`testing`] stands in for the host.

pub mod client;
pub mod context;
pub mod database;
#[doc(hidden)]
pub mod export;
pub mod files;
pub mod helpers;
pub mod history;
pub mod paths;
mod reply;
mod schema;
pub mod store;
#[cfg(not(target_family = "wasm"))]
pub mod testing;
pub mod toolbox;

pub use anyhow::{Context, Error, Result, anyhow, bail, ensure};
pub use reply::{
    Body, Content, Contents, IntoContents, IntoMessages, IntoReply, Json, Listed, Message, Page,
    Reply,
};
pub use {schemars, serde, serde_json};

/// Makes a function a tool. Its doc comment is the description.
///
/// It takes one [`arguments`] struct or nothing, and returns an [`IntoReply`].
///
/// | Option | Meaning |
/// | --- | --- |
/// | `needs = "read, write, database"` | what a call gets; by default, nothing. Also `history`, `store`, `tools`, `ask` and `sample` |
/// | `wants = "…"` | like `needs`, but the tool is listed without them |
/// | `takes_turns` | never runs at the same time as another tool that says so |
/// | `idempotent`, `additive` | hints for a tool that writes: repeating is harmless; it destroys nothing |
/// | `name = "…"`, `title = "…"` | the name if not the function's; a title for people |
/// | `schema = function` | a `fn() -> serde_json::Value` that replaces the derived input schema |
pub use enclos_sdk_macros::tool;

/// Makes a function a resource, or a template if its `uri` has `{variables}`.
///
/// It takes an [`arguments`] struct with one string for each variable, and returns an
/// [`IntoContents`].
///
/// | Option | Meaning |
/// | --- | --- |
/// | `uri = "…"` | required; `{name}` matches one path segment and `{+name}` any text |
/// | `mime_type = "…"` | unless the contents give their own |
/// | `list = function` | a `fn(Option<String>) -> Result<Page>` that enumerates a template |
/// | `complete = function` | a `fn(argument: &str, typed: &str) -> Result<Vec<String>>` |
/// | `with_tool = "…"` | withdraw it whenever this tool of the plugin is withdrawn |
/// | `needs`, `wants`, `name`, `title` | as for a [`tool`] |
pub use enclos_sdk_macros::resource;

/// Makes a function a prompt.
///
/// It takes an [`arguments`] struct of strings or nothing, and returns an [`IntoMessages`].
/// The options are `needs`, `wants`, `name`, `title` and `complete`, as for a [`resource`].
pub use enclos_sdk_macros::prompt;

/// Marks a struct or enum as a tool's input. Doc comments describe its fields to the model,
/// `Option` fields may be left out, and unknown ones are refused. `#[serde]` and `#[schemars]`
/// attributes apply.
pub use enclos_sdk_macros::arguments;

/// Marks a struct or enum as a structured result, a database row or the plugin's settings.
pub use enclos_sdk_macros::data;

#[doc(hidden)]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "described-plugin",
        pub_export_macro: true,
        additional_derives: [PartialEq],
    });
}

#[cfg(target_family = "wasm")]
use bindings::enclos::plugin as host;
#[cfg(not(target_family = "wasm"))]
use testing::host;

/// Exports the plugin. `resources` and `prompts` may be left out.
///
/// ```ignore
/// enclos_sdk::plugin! { tools: [count_words], resources: [note], prompts: [summarise] }
/// ```
///
/// Its name, version and description are those of its `Cargo.toml`. With `settings: Type` after the
/// lists, the server checks the operator's settings against that [`data`] struct before it starts.
///
/// A plugin that never gives `std::fs` a relative path can end with `working_directory: false`,
/// which saves each call the few host calls that it takes to enter the first mount.
#[macro_export]
macro_rules! plugin {
    (
        tools: [$($tool:ty),* $(,)?]
        $(, resources: [$($resource:ty),* $(,)?])?
        $(, prompts: [$($prompt:ty),* $(,)?])?
        $(, settings: $settings:ty)?
        $(, working_directory: $working_directory:literal)?
        $(,)?
    ) => {
        #[doc(hidden)]
        pub struct ThisPlugin;

        impl $crate::export::Plugin for ThisPlugin {
            const TOOLS: &[$crate::export::Tool] = &[$(<$tool>::TOOL),*];
            const RESOURCES: &[$crate::export::Resource] = &[$($(<$resource>::RESOURCE),*)?];
            const PROMPTS: &[$crate::export::Prompt] = &[$($(<$prompt>::PROMPT),*)?];
            const NAME: Option<&str> = option_env!("CARGO_PKG_NAME");
            const VERSION: Option<&str> = option_env!("CARGO_PKG_VERSION");
            const DESCRIPTION: Option<&str> = option_env!("CARGO_PKG_DESCRIPTION");
            $(const SETTINGS: Option<fn() -> $crate::serde_json::Value> =
                Some($crate::export::settings_schema_of::<$settings>);)?
            $(const WORKING_DIRECTORY: bool = $working_directory;)?
        }

        #[cfg(target_family = "wasm")]
        #[allow(unsafe_code)] // The component model's exports are raw functions.
        const _: () = {
            type Exports = $crate::export::Exports<ThisPlugin>;
            $crate::bindings::export!(Exports with_types_in $crate::bindings);
        };
    };
}
