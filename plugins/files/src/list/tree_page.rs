//! One page of a walk as indented JSON: a whole tree from the root.

use enclos_sdk::files::Kind;
use enclos_sdk::paths::{self, Found};
use enclos_sdk::serde_json::Value;
use enclos_text::{Budget, Stop};

struct Node {
    name: String,
    /// 0 at the top of the page.
    level: usize,
    shape: Shape,
}

enum Shape {
    File,
    /// A directory on the last level that was asked for.
    Closed,
    Open,
    Unreadable(String),
}

pub struct TreePage {
    /// Each directory comes just before its contents.
    nodes: Vec<Node>,
    /// For each entry of the walk: how many nodes come before it, and its path.
    starts: Vec<(usize, String)>,
    /// The depth in the walk of each node that the last entry is in, or is.
    open: Vec<usize>,
    left: Budget,
}

impl TreePage {
    pub fn new() -> Self {
        Self { nodes: Vec::new(), starts: Vec::new(), open: Vec::new(), left: Budget::reply() }
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    /// Adds an entry if it fits, with any directory above it that the page lacks. The first always does.
    pub fn add(&mut self, found: &Found, with_children: bool) -> bool {
        self.open.retain(|depth| *depth < found.depth);
        let mut new = if self.open.is_empty() { self.ancestors(found) } else { Vec::new() };
        let shape = match found.kind {
            Kind::Directory if with_children => Shape::Open,
            Kind::Directory => Shape::Closed,
            _ => Shape::File,
        };
        let level = self.open.len() + new.len();
        new.push(Node { name: found.name().into(), level, shape });
        let left = after(self.left, &new);
        if left.is_none() && !self.is_empty() {
            return false;
        }
        self.left = left.unwrap_or(Budget { bytes: 0, chars: 0 });
        self.open.extend(found.depth + 1 - new.len()..=found.depth);
        self.starts.push((self.nodes.len(), found.path.clone()));
        self.nodes.append(&mut new);
        true
    }

    /// The directories above `found`. Indentation makes their cost grow with the square of the
    /// depth, so where they would fill half the page they are one node, named by their path.
    fn ancestors(&self, found: &Found) -> Vec<Node> {
        let path = paths::parent(found.relative());
        let node =
            |(level, name): (usize, &str)| Node { name: name.into(), level, shape: Shape::Open };
        let each = Vec::from_iter(path.split('/').take(found.depth - 1).enumerate().map(node));
        match each.is_empty() || self.is_empty() && after(self.left.share(2), &each).is_some() {
            true => each,
            false => vec![node((0, path))],
        }
    }

    /// The last entry is a directory that could not be listed.
    pub fn mark_unreadable(&mut self, message: &str) {
        if let Some(node) = self.nodes.last_mut().filter(|node| matches!(node.shape, Shape::Open)) {
            node.shape = Shape::Unreadable(Budget::reply().share(8).clip(message.into()));
            self.left = self.left.after(&quoted(message));
        }
    }

    /// The tree, and the `notice` if a `next` page starts at some path. Entries move to that page
    /// until the notice fits.
    pub fn finish(
        mut self,
        mut next: Option<(Stop, String)>,
        notice: impl Fn(Stop, &str) -> String,
    ) -> String {
        let reply = Budget::reply();
        loop {
            let notice = next.as_ref().map(|(why, path)| notice(*why, path)).unwrap_or_default();
            let text = render(&self.nodes) + &notice;
            if reply.fits(&text) {
                return text;
            }
            let Some((length, path)) = self.starts.pop() else { return text };
            if self.starts.is_empty() {
                return self.lone_entry(reply.bytes_only().after(&notice)) + &notice;
            }
            self.nodes.truncate(length);
            next = Some((Stop::Full, path));
        }
    }

    /// One entry that takes a whole page: its directories are joined, and clipped if they must be.
    fn lone_entry(mut self, budget: Budget) -> String {
        let Some(mut entry) = self.nodes.pop() else { return render(&[]) };
        let above = Vec::from_iter(self.nodes.into_iter().map(|node| node.name)).join("/");
        entry.level = usize::from(!above.is_empty());
        let mut nodes = vec![Node { name: above, level: 0, shape: Shape::Open }, entry];
        nodes.retain(|node| !node.name.is_empty());
        while !budget.fits(&render(&nodes)) {
            let longest = nodes.iter_mut().max_by_key(|node| node.name.len());
            let Some(Node { name, .. }) = longest.filter(|node| node.name.len() > 16) else {
                break;
            };
            let shorter = Budget { bytes: name.len() * 9 / 10, ..budget };
            *name = shorter.clip(std::mem::take(name));
        }
        render(&nodes)
    }
}

/// What is left of `budget` after `nodes`, at the least.
fn after(budget: Budget, nodes: &[Node]) -> Option<Budget> {
    nodes.iter().try_fold(budget, |budget, node| {
        let mut text = String::from(",");
        write_start(&mut text, node);
        write_end(&mut text, node, true);
        budget.checked_after(&text)
    })
}

fn render(nodes: &[Node]) -> String {
    let (mut text, mut unclosed) = (String::from("["), Vec::<&Node>::new());
    for node in nodes.iter().map(Some).chain([None]) {
        let mut closed = 0;
        while unclosed.len() > node.map_or(0, |node| node.level)
            && let Some(last) = unclosed.pop()
        {
            write_end(&mut text, last, closed > 0);
            closed += 1;
        }
        if let Some(node) = node {
            text += if closed > 0 { "," } else { "" };
            write_start(&mut text, node);
            unclosed.push(node);
        }
    }
    text + if nodes.is_empty() { "]" } else { "\n]" }
}

fn write_start(text: &mut String, node: &Node) {
    let line = new_line(node);
    let kind = if matches!(node.shape, Shape::File) { "file" } else { "directory" };
    let name = quoted(&node.name);
    text.extend([
        &line,
        "{",
        &line,
        "  \"name\": ",
        &name,
        ",",
        &line,
        "  \"type\": \"",
        kind,
        "\"",
    ]);
    match &node.shape {
        Shape::Open => text.extend([",", &line, "  \"children\": ["]),
        Shape::Unreadable(why) => text.extend([",", &line, "  \"error\": ", &quoted(why)]),
        Shape::File | Shape::Closed => {}
    }
}

fn write_end(text: &mut String, node: &Node, has_children: bool) {
    let line = new_line(node);
    match node.shape {
        Shape::Open if has_children => text.extend([&line, "  ]"]),
        Shape::Open => text.push(']'),
        _ => {}
    }
    text.extend([&line, "}"]);
}

fn new_line(node: &Node) -> String {
    ["\n  ", &"    ".repeat(node.level)].concat()
}

fn quoted(text: &str) -> String {
    paths::escape_controls(&Value::from(text).to_string()).into()
}
