//! "What would this file ask for?"

use super::{print, startup};
use crate::catalog::Inspection;
use crate::config::{Config, Grants};
use crate::text::one_line;
use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;
use std::path::PathBuf;

/// What a component that declares nothing gets, as far as its table grants it.
const PLAIN_WANTS: [&str; 3] = ["read", "write", "database"];
const MAX_SUMMARY_CHARS: usize = 200;

#[derive(clap::Args)]
pub struct Inspect {
    /// A component, or a wasip1 module
    #[arg(value_name = "FILE.wasm")]
    file: PathBuf,
    /// Print JSON, for scripts
    #[arg(long)]
    json: bool,
}

/// Scripts read it as JSON, so keys are only ever added.
#[derive(Serialize)]
struct Report<'a> {
    name: Option<&'a str>,
    version: Option<&'a str>,
    description: Option<&'a str>,
    /// `plugin`, `command` or `plain component`.
    kind: &'a str,
    sha256: &'a str,
    tools: Vec<Item<'a>>,
    resources: Vec<Item<'a>>,
    prompts: Vec<Item<'a>>,
    /// Why the three lists are empty.
    error: Option<String>,
    /// Their schema.
    settings: Option<&'a Value>,
    imports: &'a [String],
}

#[derive(Serialize)]
struct Item<'a> {
    name: &'a str,
    description: Option<&'a str>,
    needs: Vec<&'a str>,
    wants: Vec<&'a str>,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let path = std::path::absolute(&self.file)?;
        let plugin = vec![path.to_str().context("the file's path is not UTF-8")?.into()];
        let grants = Grants { plugin, no_builtins: true, ..Grants::default() };
        startup::run(Config::load(&[], &grants)?, 1, async |host| {
            let inspection = host.catalog.inspect().await?;
            let report = Report::new(&inspection);
            print(&if self.json {
                format!("{:#}\n", serde_json::to_value(&report)?)
            } else {
                report.lines().iter().map(|line| one_line(line) + "\n").collect()
            });
            Ok(())
        })
    }
}

impl<'a> Report<'a> {
    fn new(Inspection { sha256, about, imports, is_plain, definitions }: &'a Inspection) -> Self {
        let item = |definition: &'a Value, keys: &[&str]| Item {
            name: keys.iter().find_map(|key| definition[key].as_str()).unwrap_or_default(),
            description: definition["description"].as_str(),
            needs: words(&definition["needs"]),
            wants: if *is_plain { PLAIN_WANTS.into() } else { words(&definition["wants"]) },
        };
        let listed = definitions.as_ref().ok();
        let [tools, resources, prompts] = listed.map_or_else(Default::default, |listed| {
            let (name, address) = (&["name"][..], &["uri", "uriTemplate"][..]);
            [(&listed.tools, name), (&listed.resources, address), (&listed.prompts, name)]
                .map(|(list, keys)| Vec::from_iter(list.iter().map(|each| item(each, keys))))
        });
        let kind = match listed {
            Some(listed) if listed.command.is_some() => "command",
            _ if *is_plain => "plain component",
            _ => "plugin",
        };
        Self {
            name: about.name.as_deref(),
            version: about.version.as_deref(),
            description: about.description.as_deref(),
            kind,
            sha256,
            tools,
            resources,
            prompts,
            error: definitions.as_ref().err().map(|error| format!("{error:#}")),
            settings: about.settings.as_ref(),
            imports,
        }
    }

    fn lines(&self) -> Vec<String> {
        let facts = [
            ("Name", self.name),
            ("Version", self.version),
            ("Description", self.description),
            ("Kind", Some(self.kind)),
            ("SHA-256", Some(self.sha256)),
        ];
        let fact = |(label, text): (_, Option<_>)| Some(format!("{label}: {}", summary(text?)));
        let mut lines = Vec::from_iter(facts.into_iter().filter_map(fact));
        let sections = [
            ("Tools", self.tools.iter().map(Item::line).collect()),
            ("Resources", self.resources.iter().map(Item::line).collect()),
            ("Prompts", self.prompts.iter().map(Item::line).collect()),
            ("Settings", self.settings.map(setting_lines).unwrap_or_default()),
        ];
        for (heading, entries) in sections.into_iter().filter(|(_, entries)| !entries.is_empty()) {
            lines.push(format!("{heading}:"));
            lines.extend(entries.iter().map(|entry| format!("  {entry}")));
        }
        lines.extend(self.error.iter().map(|error| format!("Without settings, {error}")));
        let is_network =
            |name: &String| name.starts_with("wasi:http/") || name.starts_with("wasi:sockets/");
        if self.imports.iter().any(is_network) {
            lines.push("It imports the network, which no plugin gets.".into());
        }
        lines
    }
}

impl Item<'_> {
    fn line(&self) -> String {
        let asked = [("needs", &self.needs), ("wants", &self.wants)];
        let asked = asked.iter().filter(|(_, words)| !words.is_empty());
        let asked =
            Vec::from_iter(asked.map(|(verb, words)| format!("{verb} {}", words.join(", "))));
        let asked = if asked.is_empty() { "needs nothing".into() } else { asked.join("; ") };
        entry(self.name, &asked, self.description)
    }
}

fn setting_lines(schema: &Value) -> Vec<String> {
    let required = words(&schema["required"]);
    let line = |(key, property): (&String, &Value)| {
        let kind = match (property.get("enum"), property["type"].as_str()) {
            (Some(choices), _) => Some(format!("one of {choices}")),
            (None, kind) => kind.map(String::from),
        };
        let presence = match property.get("default") {
            _ if required.contains(&key.as_str()) => "required".into(),
            Some(default) => format!("default {default}"),
            None => "optional".into(),
        };
        let notes = Vec::from_iter(kind.into_iter().chain([presence]));
        entry(key, &notes.join(", "), property["description"].as_str())
    };
    schema["properties"].as_object().into_iter().flatten().map(line).collect()
}

fn entry(name: &str, notes: &str, description: Option<&str>) -> String {
    let description = description.map(|text| format!(": {}", summary(text)));
    format!("{} ({notes}){}", summary(name), description.unwrap_or_default())
}

/// The start of a text, on one line.
fn summary(text: &str) -> String {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    match text.char_indices().nth(MAX_SUMMARY_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

fn words(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}
