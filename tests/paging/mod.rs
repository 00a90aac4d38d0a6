//! Every built-in tool keeps to the page size, and paging loses and repeats nothing.

mod extremes;
mod names;
mod property;
mod queries;

use crate::support::*;

const DEFAULT_PAGE: usize = 36_000;

/// A client that checks the size of each reply.
struct Pager {
    server: Server,
    page_size: usize,
}

impl Pager {
    fn start(page_size: usize, flags: &[&str]) -> Self {
        let size = page_size.to_string();
        let size: &[&str] = if page_size == DEFAULT_PAGE { &[] } else { &["--page-size", &size] };
        Self { server: Server::start(&[size, flags, &["--timeout", "2m"]].concat()), page_size }
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: &Value) -> Reply {
        let reply = self.server.call(tool, arguments.clone());
        self.assert_fits(&reply.text());
        assert_eq!(reply.0.get("structuredContent"), None);
        reply
    }

    /// Some clients measure the text as it stands in JSON.
    #[track_caller]
    fn assert_fits(&self, text: &str) {
        let bytes = json!(text).to_string().len() - 2;
        assert!(bytes <= self.page_size, "{bytes} bytes of {}: {text:.2000}", self.page_size);
        assert_lacks(text, &["[Cut by the server"]);
    }

    /// Every page of a call, each without its notice.
    #[track_caller]
    fn pages(&mut self, tool: &str, mut arguments: Value) -> Vec<String> {
        let mut pages = Vec::new();
        loop {
            let (page, cursor) = split_cursor(self.call(tool, &arguments).ok());
            pages.push(page);
            let Some(cursor) = cursor else { return pages };
            assert_ne!(arguments["cursor"], cursor, "the cursor of {tool} does not move");
            arguments["cursor"] = cursor.into();
        }
    }

    /// The lines of every page that start with `start`.
    #[track_caller]
    fn rows(&mut self, tool: &str, arguments: Value, start: &str) -> Vec<String> {
        let text = self.pages(tool, arguments).join("\n");
        text.lines().filter(|row| row.starts_with(start)).map(Into::into).collect()
    }

    /// The items of a list that goes on from page to page of JSON.
    #[track_caller]
    fn items(&mut self, tool: &str, arguments: Value, list: &str) -> Vec<Value> {
        let pages = self.pages(tool, arguments);
        let parsed = pages.iter().map(|page| serde_json::from_str::<Value>(page).unwrap());
        parsed.flat_map(|page| page[list].as_array().unwrap().clone()).collect()
    }

    /// The paths in the pages of a tree. A page starts with the directories above its first entry,
    /// and only those may come again.
    #[track_caller]
    fn tree(&mut self, arguments: Value) -> Vec<String> {
        fn collect(nodes: &Value, above: &str, paths: &mut Vec<String>) {
            for node in nodes.as_array().into_iter().flatten() {
                let path = format!("{above}{}", node["name"].as_str().unwrap());
                let is_repeat = node["children"][0].is_object() && paths.contains(&path);
                paths.extend((!is_repeat).then(|| path.clone()));
                collect(&node["children"], &format!("{path}/"), paths);
            }
        }
        let mut paths = Vec::new();
        for page in self.pages("directory_tree", arguments) {
            collect(&serde_json::from_str(&page).unwrap(), "", &mut paths);
        }
        paths
    }

    /// Each file's text from `read_multiple_files`.
    #[track_caller]
    fn texts(&mut self, paths: &[String]) -> Vec<String> {
        let mut parts = Vec::<String>::new();
        for page in self.pages("read_multiple_files", json!({ "paths": paths })) {
            for part in page.split("\n---\n") {
                let (heading, text) = part.split_once(":\n").unwrap();
                match heading.strip_suffix(" (continued)") {
                    Some(path) => assert_eq!(path, paths[parts.len() - 1]),
                    None => parts.push(String::new()),
                }
                *parts.last_mut().unwrap() += text;
            }
        }
        parts.iter().map(|part| part.strip_suffix('\n').unwrap().into()).collect()
    }
}

pub fn split_cursor(reply: String) -> (String, Option<String>) {
    if let Some((start, cursor)) = reply.rsplit_once("] To go on, repeat the call with cursor: ") {
        return (start.rsplit_once("\n\n[").unwrap().0.into(), Some(cursor.into()));
    }
    if let Some((start, cursor)) = reply.rsplit_once(" more. To go on, pass cursor \"") {
        let cursor = cursor.strip_suffix("\".]").unwrap();
        return (start.rsplit_once("\n[").unwrap().0.into(), Some(cursor.into()));
    }
    let answer = serde_json::from_str::<Value>(&reply).unwrap_or_default();
    (reply, answer["cursor"].as_str().map(Into::into))
}

#[test]
fn the_list_of_tools_stays_short() {
    let scratch = Scratch::new();
    let database = scratch.sqlite("a.db", "create table a (n)");
    let mut server = Server::start(&["--rw", &scratch.mkdir("files"), "--db", &database]);
    let list = server.result("tools/list", json!({}));
    let (count, bytes) = (list["tools"].as_array().unwrap().len(), list.to_string().len());
    assert_has(list.to_string(), &["write_file", "read_document", "read_query"]);
    assert!(count <= 30 && bytes <= 20_000, "{count} tools in {bytes} bytes");
}
