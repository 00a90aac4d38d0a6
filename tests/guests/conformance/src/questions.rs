use enclos_sdk::client::{self, Question};
use enclos_sdk::serde_json::{Value, json};
use enclos_sdk::{Context, Result, arguments, prompt, tool};

#[arguments]
pub struct Prompt {
    /// The prompt to send to the model
    prompt: String,
}

/// Pass a prompt to the client's model.
#[tool(needs = "sample")]
pub fn test_sampling(args: Prompt) -> Result<String> {
    Ok(format!("LLM response: {}", client::sample("response", &args.prompt, 100)?))
}

#[arguments]
pub struct Message {
    /// The message to show the user
    message: String,
}

/// Ask for a user name and an address.
#[tool(needs = "ask")]
pub fn test_elicitation(args: Message) -> Result<String> {
    let fields = json!({ "username": { "type": "string" }, "email": { "type": "string" } });
    let schema =
        json!({ "type": "object", "properties": fields, "required": ["username", "email"] });
    let [answer] = client::ask_all([("user", Question::form_with_schema(&args.message, &schema))])?;
    Ok(format!("User response: {}", answer.0))
}

/// Show a form with a default for each type of field.
#[tool(needs = "ask")]
pub fn test_elicitation_sep1034_defaults() -> Result<String> {
    show(json!({
        "name": { "type": "string", "default": "John Doe" },
        "age": { "type": "integer", "default": 30 },
        "score": { "type": "number", "default": 95.5 },
        "status": { "type": "string", "enum": ["active", "inactive", "pending"], "default": "active" },
        "verified": { "type": "boolean", "default": true },
    }))
}

/// Show a form with each kind of choice.
#[tool(needs = "ask")]
pub fn test_elicitation_sep1330_enums() -> Result<String> {
    let plain = json!({ "type": "string", "enum": ["option1", "option2", "option3"] });
    let titled =
        [1, 2, 3].map(|n| json!({ "const": format!("value{n}"), "title": format!("Choice {n}") }));
    show(json!({
        "untitledSingle": plain,
        "titledSingle": { "type": "string", "oneOf": titled },
        "legacyEnum": { "type": "string", "enum": ["opt1", "opt2"], "enumNames": ["One", "Two"] },
        "untitledMulti": { "type": "array", "items": plain },
        "titledMulti": { "type": "array", "items": { "anyOf": titled } },
    }))
}

fn show(fields: Value) -> Result<String> {
    let schema = json!({ "type": "object", "properties": fields });
    let [answer] =
        client::ask_all([("form", Question::form_with_schema("Fill this in.", &schema))])?;
    Ok(format!(
        "Elicitation completed: action={}, content={}",
        answer.0["action"], answer.0["content"]
    ))
}

#[arguments]
struct Name {
    name: String,
}

fn ask_name(key: &str) -> Result<String> {
    Ok(client::ask::<Name>(key, "What is your name?")?.context("no name was given")?.name)
}

/// Greet the person by name.
#[tool(needs = "ask")]
pub fn test_input_required_result_elicitation() -> Result<String> {
    Ok(format!("Hello, {}!", ask_name("user_name")?))
}

/// Greet the person by name.
#[tool(needs = "ask")]
pub fn test_streaming_elicitation() -> Result<String> {
    test_input_required_result_elicitation()
}

/// Ask the client's model for a capital.
#[tool(needs = "sample")]
pub fn test_input_required_result_sampling() -> Result<String> {
    client::sample("capital_question", "What is the capital of France?", 100)
}

/// Ask the client's model, whether or not it has one.
#[tool(needs = "sample")]
pub fn test_missing_capability() -> Result<String> {
    test_input_required_result_sampling()
}

/// List the client's roots that lie in a mount.
#[tool(needs = "ask", wants = "read")]
pub fn test_input_required_result_list_roots() -> Result<String> {
    Ok(format!("Roots in the mounts: {:?}", client::roots()?))
}

#[arguments]
struct Consent {
    ok: bool,
}

/// Ask for consent. The host has checked the state before the second run begins.
#[tool(needs = "ask")]
pub fn test_input_required_result_request_state() -> Result<String> {
    let consent = client::ask::<Consent>("confirm", "Please confirm")?;
    Ok(format!("state-ok: {}", consent.is_some_and(|consent| consent.ok)))
}

/// Ask for consent.
#[tool(needs = "ask")]
pub fn test_input_required_result_tampered_state() -> Result<String> {
    test_input_required_result_request_state()
}

/// Ask one question of each kind at once.
#[tool(needs = "ask, sample")]
pub fn test_input_required_result_multiple_inputs() -> Result<String> {
    let [name, greeting, roots] = client::ask_all([
        ("user_name", Question::form::<Name>("What is your name?")),
        ("greeting", Question::prompt("Generate a greeting", 50)),
        ("client_roots", Question::roots()),
    ])?;
    let Name { name } = name.form()?.context("no name was given")?;
    Ok(format!("{} {name}, in {}", greeting.text()?, roots.0))
}

#[arguments]
struct Color {
    color: String,
}

/// Ask one question after another.
#[tool(needs = "ask")]
pub fn test_input_required_result_multi_round() -> Result<String> {
    let name = ask_name("step1")?;
    let favorite = client::ask::<Color>("step2", "What is your favorite color?")?;
    Ok(format!("{name} likes {}.", favorite.context("no color was given")?.color))
}

/// Get a name in whichever way the client allows.
#[tool(wants = "ask, sample")]
pub fn test_input_required_result_capabilities() -> Result<String> {
    match (client::can_ask(), client::can_sample()) {
        (true, _) => ask_name("user_name"),
        (_, true) => client::sample("made_up_name", "Make up a name.", 10),
        _ => Ok("Nobody".into()),
    }
}

#[arguments]
struct Setting {
    context: String,
}

/// A prompt that asks for its context.
#[prompt(needs = "ask")]
pub fn test_input_required_result_prompt() -> Result<String> {
    let setting = client::ask::<Setting>("user_context", "What context should the prompt use?")?;
    Ok(format!("Context: {}", setting.context("no context was given")?.context))
}
