//! Resources and prompts.

use enclos_sdk::{Content, Contents, Listed, Message, Page, Result};
use enclos_sdk::{arguments, ensure, prompt, resource};

const TITLES: [&str; 3] = ["atlas", "almanac", "bestiary"];

/// The library's motto.
#[resource(uri = "shelf://motto", mime_type = "text/plain", with_tool = "silent")]
pub fn motto() -> String {
    "Read on".into()
}

/// The library's logo.
#[resource(uri = "shelf://logo")]
pub fn logo() -> Contents {
    Contents::blob("image/png", *b"PNG")
}

#[arguments]
pub struct Book {
    /// Which book.
    title: String,
}

/// One book.
#[resource(uri = "shelf://books/{title}", list = one_title, complete = titles)]
pub fn book(args: Book) -> Result<String> {
    ensure!(args.title != "lost", "that book is lost");
    Ok(format!("All about {}", args.title))
}

fn one_title(cursor: Option<String>) -> Result<Page> {
    let index = cursor.map_or(Ok(0), |cursor| cursor.parse())?;
    let (uri, name) = (format!("shelf://books/{}", TITLES[index]), TITLES[index].into());
    Ok(Page {
        resources: vec![Listed { uri, name, ..Listed::default() }],
        next_cursor: (index + 1 < TITLES.len()).then(|| (index + 1).to_string()),
    })
}

fn titles(_argument: &str, typed: &str) -> Result<Vec<String>> {
    Ok(TITLES.into_iter().filter(|title| title.starts_with(typed)).map(Into::into).collect())
}

#[arguments]
pub struct Review {
    /// Which book.
    title: String,
    tone: Option<String>,
}

/// Ask for a review.
#[prompt(complete = titles)]
pub fn review(args: Review) -> String {
    format!("Review {}, {}.", args.title, args.tone.as_deref().unwrap_or("kindly"))
}

/// Start a conversation.
#[prompt]
pub fn dialogue() -> Vec<Message> {
    vec![Message::user(Content::text("Hello")), Message::assistant(Content::text("Welcome"))]
}
