//! One search, as each server and each command takes it, with the lines that it must give.

use crate::call::{Call, Expected};
use crate::setup::Server;
use serde_json::json;

pub const FIND: &str = "`find`";
pub const FD: &str = "`fd`";
pub const RIPGREP: &str = "ripgrep";

pub enum Sought {
    /// A glob.
    Name(String),
    Text(String),
    Regex(String),
}

pub struct Search {
    pub root: String,
    pub sought: Sought,
    pub lines: Vec<String>,
}

impl Search {
    pub fn new(root: &str, sought: Sought, lines: Vec<String>) -> Self {
        Self { root: root.into(), sought, lines }
    }

    pub fn title(&self) -> &'static str {
        match self.sought {
            Sought::Name(_) => "`search_files`",
            Sought::Text(_) => "`search_text`",
            Sought::Regex(_) => "`search_text` with a regex",
        }
    }

    pub fn call(&self, server: Server) -> Call {
        let (path, lines) = (&self.root, self.lines.clone());
        let (tool, arguments) = match &self.sought {
            Sought::Name(glob) => {
                ("search_files", json!({ "path": path, "pattern": format!("**/{glob}") }))
            }
            Sought::Text(query) if server == Server::Native => {
                let arguments = json!({ "path": path, "query": query, "pattern": "*" });
                return Call::new("search_files_content", arguments, Expected::Grouped(lines));
            }
            Sought::Text(query) => ("search_text", json!({ "path": path, "query": query })),
            Sought::Regex(query) => {
                ("search_text", json!({ "path": path, "query": query, "regex": true }))
            }
        };
        Call::new(tool, arguments, Expected::Lines(lines))
    }

    /// The command lines that give the same answer, each with its name.
    pub fn commands(&self) -> Vec<(&'static str, Vec<&str>)> {
        let root = &self.root;
        match &self.sought {
            Sought::Name(glob) => vec![
                (FIND, vec!["find", root, "-name", glob]),
                (FD, vec!["fd", "--hidden", "--glob", glob, root]),
            ],
            Sought::Text(query) | Sought::Regex(query) => {
                vec![(RIPGREP, vec!["rg", "--hidden", "--line-number", query, root])]
            }
        }
    }
}
