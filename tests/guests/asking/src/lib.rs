//! A plugin that asks the client whatever it is told to, with no checks of its own.
#![cfg(target_family = "wasm")]

use enclos_sdk::bindings::enclos::plugin::client::{self, Form, Question};
use enclos_sdk::serde_json::{self, Value, json};
use enclos_sdk::{Result, arguments, context, resource, tool};

enclos_sdk::plugin! { tools: [asking, undeclared], resources: [greeting] }

#[arguments]
#[serde(rename_all = "lowercase")]
enum Step {
    /// Each is `{key, message, schema}`, `{key, sample}` or `{key}`, which asks for the roots.
    Ask(Vec<Value>),
    /// Adds a line to this file.
    Append(String),
    Progress(f64),
    Abilities,
}

#[arguments]
struct Steps {
    steps: Vec<Step>,
}

/// Take each step whatever came of the last, and list the outcomes.
#[tool(needs = "ask", wants = "read, write, sample", takes_turns)]
fn asking(args: Steps) -> String {
    Value::from_iter(args.steps.into_iter().map(take)).to_string()
}

/// The same, with nothing declared.
#[tool]
fn undeclared(args: Steps) -> String {
    asking(args)
}

#[arguments]
struct Who {
    /// Your name.
    name: String,
}

/// Greets whoever reads it.
#[resource(uri = "asking://greeting", needs = "ask")]
fn greeting() -> Result<String> {
    let who: Option<Who> = enclos_sdk::client::ask("who", "Who is reading?")?;
    Ok(who.map_or("Hello.".into(), |who| format!("Hello, {}.", who.name)))
}

fn take(step: Step) -> Value {
    let outcome = match step {
        Step::Ask(questions) => {
            let parse = |json: &String| serde_json::from_str::<Value>(json).unwrap();
            let answers = client::ask(&Vec::from_iter(questions.iter().map(question)));
            answers.map(|answers| answers.iter().map(parse).collect())
        }
        Step::Append(path) => {
            let text = std::fs::read_to_string(&path).unwrap_or_default() + "line\n";
            std::fs::write(path, text)
                .map(|()| json!("appended"))
                .map_err(|error| error.to_string())
        }
        Step::Progress(done) => {
            context::progress(done, None, None);
            Ok(json!("reported"))
        }
        Step::Abilities => Ok(json!([client::can_ask(), client::can_sample()])),
    };
    outcome.unwrap_or_else(|error| json!({ "error": error }))
}

fn question(json: &Value) -> (String, Question) {
    let question = match (json["message"].as_str(), json.get("sample")) {
        (Some(message), _) => {
            Question::Form(Form { message: message.into(), schema: json["schema"].to_string() })
        }
        (None, Some(request)) => Question::Sample(request.to_string()),
        (None, None) => Question::Roots,
    };
    (json["key"].as_str().unwrap().into(), question)
}
