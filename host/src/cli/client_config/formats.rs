//! Each client's settings, with the quoting of their language.

use serde_json::{Map, Value, json};

const NAME: &str = "enclos";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Client {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    Vscode,
    Codex,
    Gemini,
    Adk,
}

pub struct Launch {
    pub command: String,
    pub arguments: Vec<String>,
    /// Their names alone. Most clients pass on only the variables that they are told to.
    pub variables: Vec<String>,
}

impl Launch {
    fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.command).chain(&self.arguments).map(String::as_str)
    }

    /// `reference` spells "the value of this variable" for the client.
    fn json(&self, reference: fn(&str) -> String) -> Value {
        let mut server = json!({ "command": self.command, "args": self.arguments });
        if !self.variables.is_empty() {
            let pairs = self.variables.iter().map(|name| (name.clone(), reference(name).into()));
            server["env"] = Map::from_iter(pairs).into();
        }
        server
    }
}

impl Client {
    pub fn snippet(self, launch: &Launch) -> String {
        let settings =
            |key: &str, server: Value| format!("{:#}\n", json!({ key: { NAME: server } }));
        let as_in_editors = |name: &str| format!("${{env:{name}}}");
        match self {
            Self::ClaudeDesktop => settings("mcpServers", launch.json(|_| String::new())),
            Self::Cursor => settings("mcpServers", launch.json(as_in_editors)),
            Self::Gemini => settings("mcpServers", launch.json(|name| format!("${{{name}}}"))),
            Self::Vscode => {
                let mut server = launch.json(as_in_editors);
                server["type"] = "stdio".into();
                settings("servers", server)
            }
            Self::ClaudeCode => {
                let words = Vec::from_iter(launch.words().map(shell_word));
                format!("claude mcp add {NAME} -- {}\n", words.join(" "))
            }
            Self::Codex => codex(launch),
            Self::Adk => adk(launch),
        }
    }

    /// Where the snippet goes, and what is left for the operator to do.
    pub fn notes(self, launch: &Launch) -> Vec<String> {
        let place = match self {
            Self::ClaudeDesktop => {
                "Merge this into claude_desktop_config.json, then restart Claude."
            }
            Self::ClaudeCode => "Run this in the project's folder.",
            Self::Cursor => "Merge this into .cursor/mcp.json, or ~/.cursor/mcp.json.",
            Self::Vscode => "Merge this into .vscode/mcp.json.",
            Self::Codex => "Add this to ~/.codex/config.toml.",
            Self::Gemini => "Merge this into .gemini/settings.json, or ~/.gemini/settings.json.",
            Self::Adk => "Put this toolset in the agent's `tools`.",
        };
        let variables = launch.variables.iter().map(|name| match self {
            Self::ClaudeDesktop => {
                format!("Fill in {name} under \"env\": Claude does not pass it on.")
            }
            _ => format!("Set {name} in the environment that starts the client."),
        });
        let expanded = launch.words().filter(|word| self.would_expand(word)).map(|word| {
            format!("warning: this client may take part of {word} for a variable; use a link with a plainer name")
        });
        std::iter::once(place.into()).chain(variables).chain(expanded).collect()
    }

    /// These clients substitute variables in their settings, and have no way to quote one.
    fn would_expand(self, word: &str) -> bool {
        match self {
            Self::ClaudeCode | Self::Cursor | Self::Vscode => word.contains("${"),
            Self::Gemini => word.contains('$'),
            Self::ClaudeDesktop | Self::Codex | Self::Adk => false,
        }
    }
}

/// For POSIX shells and fish, which differ on a backslash between single quotes.
fn shell_word(word: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "/-_.,:=@+".contains(letter);
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(is_plain) {
        return word.into();
    }
    let escape = |letter| match letter {
        '\'' | '\\' => format!("'\\{letter}'"),
        _ => letter.into(),
    };
    format!("'{}'", String::from_iter(word.chars().map(escape)))
}

fn codex(launch: &Launch) -> String {
    let mut table = format!(
        "[mcp_servers.{NAME}]\ncommand = {}\nargs = {}\n",
        toml::Value::from(launch.command.clone()),
        toml::Value::from(launch.arguments.clone()),
    );
    if !launch.variables.is_empty() {
        table += &format!("env_vars = {}\n", toml::Value::from(launch.variables.clone()));
    }
    table
}

fn adk(launch: &Launch) -> String {
    // A JSON string is a Python one too, as long as no character is escaped as two surrogates.
    let quote = |text: &String| json!(text).to_string();
    let command = quote(&launch.command);
    let arguments = Vec::from_iter(launch.arguments.iter().map(quote)).join(", ");
    let pairs =
        launch.variables.iter().map(quote).map(|name| format!("{name}: os.environ[{name}]"));
    let (import, environment) = match Vec::from_iter(pairs).join(", ") {
        pairs if pairs.is_empty() => ("", pairs),
        pairs => ("import os\n\n", format!("\n            env={{{pairs}}},")),
    };
    format!(
        "{import}from google.adk.tools.mcp_tool import McpToolset, StdioConnectionParams
from mcp import StdioServerParameters

{NAME} = McpToolset(
    connection_params=StdioConnectionParams(
        server_params=StdioServerParameters(
            command={command},
            args=[{arguments}],{environment}
        ),
        # ADK's default of 5 seconds is shorter than a call's own deadline.
        timeout=60,
    ),
)
"
    )
}
