//! Each client's settings, with the quoting of their language.

use crate::os::process::{SHELL, command_line};
use anyhow::{Result, bail};
use serde_json::{Map, Value, json};
use std::time::Duration;

const NAME: &str = "enclos";
/// Claude Desktop and Cursor wait about this long for a call, and have no setting for it.
const FIXED_CLIENT_TIMEOUT: Duration = Duration::from_secs(60);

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

pub struct Setup {
    pub transport: Transport,
    /// The longest that the server lets a call run.
    pub call_timeout: Duration,
    /// How long the client should wait for a reply, in seconds.
    pub client_timeout: u64,
}

pub enum Transport {
    Stdio(Launch),
    /// The token is named by its variable.
    Http {
        url: String,
        token: Option<String>,
    },
}

/// Most clients pass on only the variables that they are told to.
pub struct Launch {
    pub command: String,
    pub arguments: Vec<String>,
    /// Passed on by name, as they may hold secrets.
    pub variables: Vec<String>,
    /// Variables that are set to a value.
    pub environment: Vec<(String, String)>,
}

impl Launch {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.command).chain(&self.arguments).map(String::as_str)
    }

    /// `reference` spells "the value of this variable" for the client.
    fn env(&self, reference: impl Fn(&str) -> String) -> Map<String, Value> {
        let named = self.variables.iter().map(|name| (name.clone(), reference(name)));
        named.chain(self.environment.clone()).map(|(name, value)| (name, value.into())).collect()
    }
}

impl Client {
    pub fn snippet(self, setup: &Setup) -> Result<String> {
        let settings = |key: &str| format!("{:#}\n", json!({ key: { NAME: self.json(setup) } }));
        Ok(match (self, &setup.transport) {
            (Self::ClaudeDesktop, Transport::Http { url, .. }) => bail!(
                "Claude Desktop's settings file cannot name a URL\n  \
                 help: drop --http, or add {url} under Settings, Connectors, which needs a public address"
            ),
            (Self::ClaudeDesktop | Self::Cursor | Self::Gemini, _) => settings("mcpServers"),
            (Self::Vscode, _) => settings("servers"),
            // Claude Code passes on its whole environment, and waits for hours on stdio.
            (Self::ClaudeCode, Transport::Stdio(launch)) => {
                command_line(
                    ["claude", "mcp", "add", NAME, "--"].into_iter().chain(launch.words()),
                )? + "\n"
            }
            (Self::ClaudeCode, Transport::Http { .. }) => {
                let server = self.json(setup).to_string();
                command_line(["claude", "mcp", "add-json", NAME, &server])? + "\n"
            }
            (Self::Codex, _) => codex(setup)?,
            (Self::Adk, _) => adk(setup),
        })
    }

    /// Where the snippet goes, and what is left for the operator to do.
    pub fn notes(self, setup: &Setup) -> Vec<String> {
        let place = match self {
            Self::ClaudeDesktop => {
                "Merge this into claude_desktop_config.json, then restart Claude."
            }
            Self::ClaudeCode => &format!("Run this in {SHELL}, in the project's folder."),
            Self::Cursor => "Merge this into .cursor/mcp.json, or ~/.cursor/mcp.json.",
            Self::Vscode => "Merge this into .vscode/mcp.json.",
            Self::Codex => "Add this to ~/.codex/config.toml.",
            Self::Gemini => "Merge this into .gemini/settings.json, or ~/.gemini/settings.json.",
            Self::Adk => "Put this toolset in the agent's `tools`.",
        };
        let (variables, words) = match &setup.transport {
            Transport::Stdio(launch) => (&launch.variables[..], launch.words().collect()),
            Transport::Http { url, token } => (token.as_slice(), vec![url.as_str()]),
        };
        let mut notes = vec![place.to_owned()];
        notes.extend(variables.iter().map(|name| match self {
            Self::ClaudeDesktop => {
                format!("Fill in {name} under \"env\": Claude does not pass it on.")
            }
            _ => format!("Set {name} in the environment that starts the client."),
        }));
        notes.extend(words.into_iter().filter(|word| self.would_expand(word)).map(|word| {
            format!("warning: this client may take part of {word} for a variable; use a link with a plainer name")
        }));
        if matches!(self, Self::ClaudeDesktop | Self::Cursor)
            && setup.call_timeout >= FIXED_CLIENT_TIMEOUT
        {
            notes.push("warning: this client may give up on a call after a minute, whatever --timeout says".into());
        }
        notes
    }

    fn json(self, setup: &Setup) -> Value {
        let mut server = match &setup.transport {
            Transport::Stdio(launch) => {
                let mut server = json!({ "command": launch.command, "args": launch.arguments });
                let env = launch.env(|name| self.reference(name));
                if !env.is_empty() {
                    server["env"] = env.into();
                }
                server
            }
            Transport::Http { url, token } => {
                // To Gemini CLI, `url` has meant the older SSE transport.
                let mut server =
                    json!({ if self == Self::Gemini { "httpUrl" } else { "url" }: url });
                if let Some(name) = token {
                    let credentials = format!("Bearer {}", self.reference(name));
                    server["headers"] = json!({ "Authorization": credentials });
                }
                server
            }
        };
        if matches!(self, Self::Vscode | Self::ClaudeCode) {
            let is_stdio = matches!(setup.transport, Transport::Stdio(_));
            server["type"] = if is_stdio { "stdio" } else { "http" }.into();
        }
        if matches!(self, Self::Gemini | Self::ClaudeCode) {
            server["timeout"] = (setup.client_timeout * 1000).into();
        }
        server
    }

    /// "The value of this variable", in JSON settings.
    fn reference(self, name: &str) -> String {
        match self {
            Self::Cursor | Self::Vscode => format!("${{env:{name}}}"),
            Self::ClaudeCode | Self::Gemini => format!("${{{name}}}"),
            Self::ClaudeDesktop | Self::Codex | Self::Adk => String::new(),
        }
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

fn codex(setup: &Setup) -> Result<String> {
    let mut keys = match &setup.transport {
        Transport::Stdio(launch) => json!({
            "command": launch.command,
            "args": launch.arguments,
            "env_vars": launch.variables,
            "env": Value::from_iter(launch.environment.clone()),
        }),
        Transport::Http { url, token } => json!({ "url": url, "bearer_token_env_var": token }),
    };
    // By default it waits only 10 seconds for the list of tools, which a compile can outlast.
    keys["startup_timeout_sec"] = 60.into();
    keys["tool_timeout_sec"] = setup.client_timeout.into();
    let mut table = format!("[mcp_servers.{NAME}]\n");
    for (key, value) in keys.as_object().into_iter().flatten() {
        if ![json!(null), json!([]), json!({})].contains(value) {
            table += &format!("{key} = {}\n", toml::Value::try_from(value)?);
        }
    }
    Ok(table)
}

fn adk(setup: &Setup) -> String {
    // A JSON string is a Python one too, as long as no character is escaped as two surrogates.
    let quote = |text: &String| json!(text).to_string();
    let variable = |name: &String| format!("os.environ[{}]", quote(name));
    let (class, imports, uses_os, mut lines) = match &setup.transport {
        Transport::Stdio(launch) => {
            let named = launch.variables.iter().map(|name| (name, variable(name)));
            let set = launch.environment.iter().map(|(name, value)| (name, quote(value)));
            let env = named.chain(set).map(|(name, value)| format!("{}: {value}", quote(name)));
            let env = Vec::from_iter(env).join(", ");
            let arguments = Vec::from_iter(launch.arguments.iter().map(quote)).join(", ");
            let mut lines = vec![
                "server_params=StdioServerParameters(".into(),
                format!("    command={},", quote(&launch.command)),
                format!("    args=[{arguments}],"),
            ];
            lines.extend((!env.is_empty()).then(|| format!("    env={{{env}}},")));
            lines.push("),".into());
            let imports = "from mcp import StdioServerParameters\n";
            ("StdioConnectionParams", imports, !launch.variables.is_empty(), lines)
        }
        Transport::Http { url, token } => {
            let mut lines = vec![format!("url={},", quote(url))];
            lines.extend(token.iter().map(|name| {
                format!("headers={{\"Authorization\": \"Bearer \" + {}}},", variable(name))
            }));
            lines.push(format!("sse_read_timeout={},", setup.client_timeout));
            ("StreamableHTTPConnectionParams", "", token.is_some(), lines)
        }
    };
    lines.push("# ADK's default of 5 seconds is shorter than a call's own deadline.".into());
    lines.push(format!("timeout={},", setup.client_timeout));
    format!(
        "{}from google.adk.tools.mcp_tool import McpToolset, {class}
{imports}
{NAME} = McpToolset(
    connection_params={class}(
        {}
    ),
)
",
        if uses_os { "import os\n\n" } else { "" },
        lines.join("\n        ")
    )
}
