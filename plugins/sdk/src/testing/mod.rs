//! Stands in for the host in native unit tests. It enforces no rule: only enclos does that.
//!
//! ```
//! use enclos_sdk::{database::Database, testing::Host};
//!
//! Host::new()
//!     .database("shop", |_sql, _params| (vec!["total"], vec![vec![3.into()]]))
//!     .install();
//! let total: Option<i64> = Database::only()?.query_first("select count(*) from clients", &[])?;
//! assert_eq!(total, Some(3));
//! # enclos_sdk::Result::<()>::Ok(())
//! ```

mod client;
mod context;
mod database;
mod files;
mod helpers;
mod history;
mod store;
mod toolbox;

use crate::{context::Mount, database::Value};
use std::{cell::RefCell, path::Path, rc::Rc};

/// The same paths as in the generated bindings.
pub(crate) mod host {
    pub mod client {
        pub use crate::testing::client::*;
    }
    pub mod context {
        pub use crate::testing::context::*;
    }
    pub mod database {
        pub use crate::testing::database::*;
    }
    pub mod helpers {
        pub use crate::testing::helpers::*;
    }
    pub mod history {
        pub use crate::testing::history::*;
    }
    pub mod store {
        pub use crate::testing::store::*;
    }
    pub mod toolbox {
        pub use crate::testing::toolbox::*;
    }
    pub mod files {
        pub use crate::testing::files::*;
    }
}

/// The columns and rows that a pretend database answers with.
pub type Answer = (Vec<&'static str>, Vec<Vec<Value>>);
type Answerer = Rc<dyn Fn(&str, &[Value]) -> Answer>;

thread_local! {
    static HOST: RefCell<Host> = RefCell::default();
}

/// What the functions of [`context`](crate::context) and [`database`](crate::database) report on
/// this thread. Those of [`files`](crate::files) use the real file system.
#[derive(Default)]
#[must_use = "call `install`"]
pub struct Host {
    mounts: Vec<Mount>,
    settings: Option<serde_json::Value>,
    databases: Vec<(String, Answerer)>,
    answers: Vec<(String, serde_json::Value)>,
}

impl Host {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn mount(mut self, path: impl AsRef<Path>, writable: bool) -> Self {
        self.mounts.push(Mount { path: path.as_ref().display().to_string(), writable });
        self
    }

    pub fn settings(mut self, settings: serde_json::Value) -> Self {
        self.settings = Some(settings);
        self
    }

    /// A database that answers each statement and its parameters with `answer`.
    pub fn database(
        mut self,
        name: &str,
        answer: impl Fn(&str, &[Value]) -> Answer + 'static,
    ) -> Self {
        self.databases.push((name.into(), Rc::new(answer)));
        self
    }

    /// The client's answer to the question `key`: a form's fields, null to decline it, or the
    /// model's text.
    pub fn answer(mut self, key: &str, answer: serde_json::Value) -> Self {
        self.answers.push((key.into(), answer));
        self
    }

    pub fn install(self) {
        HOST.set(self);
    }
}
