//! The host's side of `wit/`.

wasmtime::component::bindgen!({
    path: "../wit",
    world: "described-plugin",
    imports: {
        "enclos:plugin/database.[method]connection.query": async | trappable,
        "enclos:plugin/database.[method]connection.tables": async | trappable,
        "enclos:plugin/database.[method]connection.describe": async | trappable,
        "enclos:plugin/database.[method]rows.next": async | trappable,
        "enclos:plugin/database.[method]rows.next-packed": async | trappable,
        "enclos:plugin/helpers.collect": async | trappable,
        "enclos:plugin/helpers.take": async | trappable,
        "enclos:plugin/store.attach": async | trappable,
        "enclos:plugin/store.attach-scratch": async | trappable,
        "enclos:plugin/store.detach": async | trappable,
        "enclos:plugin/store.execute": async | trappable,
        "enclos:plugin/store.execute-many": async | trappable,
        "enclos:plugin/store.query": async | trappable,
        "enclos:plugin/toolbox.call": async | trappable,
        default: trappable,
    },
    exports: { default: async },
    with: {
        "enclos:plugin/files.listing": crate::mounts::Listing,
        "enclos:plugin/files.staged-file": crate::mounts::StagedFile,
        "enclos:plugin/database.connection": Connection,
        "enclos:plugin/database.rows": crate::database::Rows,
    },
});

pub use enclos::plugin::context::Level;
pub use enclos::plugin::types::{Body, Content, Media, ResourceContents};
pub use enclos::plugin::{client, context, database, files, helpers, history, store, toolbox};
pub use exports::enclos::plugin::prompts::{Message, Role};
pub use exports::enclos::plugin::{about, prompts, resources, tools};

pub struct Connection(pub std::sync::Arc<crate::database::Database>);

/// The newest version of `enclos:plugin` that this host knows.
pub const VERSION: [u64; 3] = [1, 1, 0];
