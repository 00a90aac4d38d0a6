use super::{print, startup};
use crate::config::{Config, Grants};
use crate::dispatch::{Caller, Error};
use crate::os::process::close_on_signals;
use crate::sandbox::{Answers, Question, Questions};
use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};
use std::io::{IsTerminal, Read};
use std::{fs::File, path::Path, process::ExitCode};

const SCRIPT_TOOL: &str = "run_script";
const MAX_CODE_BYTES: u64 = 16 << 20;

#[derive(clap::Args)]
pub struct Call {
    /// The tool's name, as `enclos check` lists it
    tool: String,
    /// Arguments. A value follows the tool's schema; give a list as JSON, or repeat its key.
    /// For run_script, a word without `=` is the file that holds the code; by default, stdin
    #[arg(value_name = "KEY=VALUE")]
    pairs: Vec<String>,
    /// Arguments as a JSON object; pairs override it
    #[arg(long, value_name = "OBJECT")]
    json: Option<String>,
    #[command(flatten)]
    grants: Grants,
}

impl Call {
    pub fn run(self) -> Result<ExitCode> {
        let parse =
            |json| serde_json::from_str::<Map<_, _>>(json).context("--json must be a JSON object");
        let mut arguments = self.json.as_deref().map(parse).transpose()?.unwrap_or_default();
        let mut pairs = self.pairs;
        // It may have a prefix, and the tools are known only once the process is confined.
        if let Some(file) =
            self.tool.ends_with(SCRIPT_TOOL).then(|| take_file(&mut pairs)).flatten()
        {
            arguments.insert("code".into(), read_code(&file, File::open(&file))?);
        }
        let pairs = pairs.iter().map(|pair| {
            pair.split_once('=').with_context(|| format!("`{pair}` is not KEY=VALUE\n  help: name the argument; a directory goes after --dir"))
        });
        let pairs = pairs.collect::<Result<Vec<_>>>()?;

        startup::run(Config::load(&[], &self.grants)?, 1, async |host| {
            host.prepare_for_calls().await;
            let offer = host.catalog.load().await?;
            let schema = offer.tool(&self.tool).map_or(&Value::Null, |tool| &tool.input.json);
            arguments.extend(by_schema(&pairs, schema));
            let item = offer.tool(&self.tool).map(|tool| &tool.item);
            let is_script =
                item.is_some_and(|item| item.own_name == SCRIPT_TOOL && item.plugin.is_built_in());
            if is_script && !arguments.contains_key("code") {
                let help = "help: name a file, pipe the code in, or give code=…";
                ensure!(!std::io::stdin().is_terminal(), "there is no code\n  {help}");
                arguments.insert("code".into(), read_code("stdin", Ok(std::io::stdin()))?);
            }
            let client = Some("enclos call".into());
            let (cancel, can_ask) = (close_on_signals()?, std::io::stdin().is_terminal());
            let mut caller = Caller { cancel, client, can_ask, ..Caller::default() };
            let result = loop {
                let call = host.dispatcher.call_tool(
                    &offer,
                    &self.tool,
                    arguments.clone(),
                    caller.clone(),
                );
                match call.await {
                    Err(Error::NeedsInput(questions)) => {
                        let answers = tokio::task::spawn_blocking(|| ask_at_terminal(questions));
                        let answers = caller.cancel.run_until_cancelled(answers).await;
                        caller
                            .answers
                            .extend(answers.context("interrupted; nothing was changed")???);
                    }
                    result => break result,
                }
            };
            match result {
                Ok(result) => {
                    show(&result);
                    Ok(ExitCode::SUCCESS)
                }
                Err(Error::Call(error)) => {
                    eprintln!("{}", error.message);
                    Ok(ExitCode::FAILURE)
                }
                Err(Error::NeedsInput(_)) => bail!("the tool has a question, and nobody to ask"),
                Err(Error::Unknown(message)) => {
                    match offer.left_out.iter().find(|out| out.name == self.tool) {
                        Some(out) => bail!("the tool `{}` is left out: {}", out.name, out.reason),
                        None => bail!(message),
                    }
                }
            }
        })
    }
}

/// Takes the name of a script's file out of `words`. With `-` there is none.
fn take_file(words: &mut Vec<String>) -> Option<String> {
    let is_file = |word: &String| !word.contains('=') || Path::new(word).is_file();
    let index = words.iter().position(is_file)?;
    Some(words.remove(index)).filter(|file| file != "-")
}

fn read_code(name: &str, source: std::io::Result<impl Read>) -> Result<Value> {
    let mut bytes = Vec::new();
    let read = source.and_then(|source| source.take(MAX_CODE_BYTES + 1).read_to_end(&mut bytes));
    let length = read.with_context(|| format!("cannot read the script in {name}"))?;
    ensure!(length as u64 <= MAX_CODE_BYTES, "the script in {name} is over 16 MiB");
    ensure!(length > 0, "there is no code in {name}");
    let (code, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !is_malformed && !code.contains('\0'),
        "the script in {name} is not UTF-8\n  help: save it as UTF-8, as Python requires"
    );
    Ok(code.into())
}

/// A terminal can give a yes or a no. A plugin's own forms need a client.
fn ask_at_terminal(questions: Questions) -> Result<Answers> {
    let ask = |(key, question)| {
        let Question::Confirm { message } = question else {
            bail!("the tool has a question that only an MCP client can put");
        };
        eprint!("{message}\nAllow it? [y/N] ");
        let mut answer = String::new();
        std::io::stdin().read_line(&mut answer)?;
        Ok((key, matches!(&*answer.trim().to_lowercase(), "y" | "yes").into()))
    };
    questions.into_iter().map(ask).collect()
}

fn by_schema(pairs: &[(&str, &str)], schema: &Value) -> Map<String, Value> {
    let mut arguments = Map::new();
    for (key, text) in pairs {
        let property = &schema["properties"][key];
        if property["type"] != "array" {
            arguments.insert((*key).into(), value(text, property));
        } else if let Value::Array(list) = arguments.entry(*key).or_insert(Value::Array(Vec::new()))
        {
            list.extend(
                serde_json::from_str::<Vec<Value>>(text)
                    .unwrap_or_else(|_| vec![value(text, &property["items"])]),
            );
        }
    }
    arguments
}

/// Text that is not what the schema wants stays text, and the check of the arguments then says so.
fn value(text: &str, schema: &Value) -> Value {
    let mut choices = schema["anyOf"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|choice| choice["type"] != "null")
        .peekable();
    let is_text = schema["type"] == "string"
        || (choices.peek().is_some() && choices.all(|choice| choice["type"] == "string"));
    (!is_text).then(|| serde_json::from_str(text).ok()).flatten().unwrap_or_else(|| text.into())
}

fn show(result: &Value) {
    let blocks = result["content"].as_array().map_or(&[][..], Vec::as_slice);
    let structured = result.get("structuredContent").filter(|_| blocks.is_empty());
    for block in blocks.iter().chain(structured) {
        let text = block["text"]
            .as_str()
            .or(block["resource"]["text"].as_str())
            .map_or_else(|| block.to_string(), Into::into);
        print(&text);
        if !text.ends_with('\n') {
            print("\n");
        }
    }
}
