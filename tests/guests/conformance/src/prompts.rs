use enclos_sdk::{Content, Contents, Message, Result, arguments, prompt};

/// A prompt with no argument.
#[prompt]
pub fn test_simple_prompt() -> String {
    "This is a simple prompt for testing.".into()
}

#[arguments]
pub struct Pair {
    /// First test argument
    arg1: String,
    /// Second test argument
    arg2: String,
}

/// A prompt that quotes its arguments.
#[prompt(complete = words)]
pub fn test_prompt_with_arguments(Pair { arg1, arg2 }: Pair) -> String {
    format!("Prompt with arguments: arg1='{arg1}', arg2='{arg2}'")
}

fn words(_argument: &str, typed: &str) -> Result<Vec<String>> {
    let words = ["paris", "park", "party", "testing"].into_iter();
    Ok(words.filter(|word| word.starts_with(typed)).map(String::from).collect())
}

#[arguments]
#[serde(rename_all = "camelCase")]
pub struct Embed {
    /// URI of the resource to embed
    resource_uri: String,
}

/// A prompt that carries a resource's contents.
#[prompt]
pub fn test_prompt_with_embedded_resource(args: Embed) -> Vec<Message> {
    let contents = Contents::text("text/plain", "Embedded resource content for testing.");
    vec![
        Message::user(Content::resource(&args.resource_uri, contents)),
        Message::user(Content::text("Please process the embedded resource above.")),
    ]
}

/// A prompt that carries an image.
#[prompt]
pub fn test_prompt_with_image() -> Vec<Message> {
    vec![
        Message::user(Content::image("image/png", crate::PIXEL)),
        Message::user(Content::text("Please analyze the image above.")),
    ]
}
