//! Turns a plugin's answer into an MCP result, within the limits on a reply's size.

use super::picture;
use crate::catalog::{Item, Tool, object};
use crate::sandbox::{
    Answer, Body, Content, Error, ErrorKind, Limits, MAX_REPLY_BYTES, Media, Message,
    ResourceContents, Role,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

const MAX_BLOCKS: usize = 1000;
const MAX_COMPLETIONS: usize = 100;
/// Parsed, JSON takes many times its size in the host's memory.
pub const MAX_JSON_BYTES: usize = 2 << 20;
/// For the notice of a cut, and for the JSON around a block.
const NOTICE_CHARS: usize = 120;
const BLOCK_BYTES: usize = 64;

/// What is left of one reply.
struct Budget {
    limit: usize,
    chars: usize,
    bytes: usize,
    is_cut: bool,
}

pub fn shape(answer: Answer, tool: Option<&Tool>, limits: &Limits) -> Result<Value, Error> {
    let mut budget = Budget::new(limits);
    match answer {
        Answer::Tool { content, structured } => {
            let structured = budget.structured(structured, tool)?;
            Ok(object([
                ("content", budget.each(content, Budget::block)?),
                ("structuredContent", structured),
            ]))
        }
        Answer::Contents(contents) => {
            Ok(object([("contents", budget.each(contents, Budget::contents)?)]))
        }
        Answer::Messages(messages) => {
            Ok(object([("messages", budget.each(messages, Budget::message)?)]))
        }
        Answer::Page(json) => budget.json(&json),
        Answer::Completions(mut values) => {
            let total = values.len();
            values.truncate(MAX_COMPLETIONS);
            values.iter().try_for_each(|value| budget.take_whole(value))?;
            Ok(
                json!({ "completion": { "values": values, "total": total, "hasMore": total > MAX_COMPLETIONS } }),
            )
        }
        Answer::About(_) | Answer::Definitions(_) => {
            Err(malformed("definitions in place of an answer"))
        }
    }
}

/// An error's text obeys the same limit, and a built-in tool's fits a page.
pub fn cap_error(mut message: String, item: &Item) -> String {
    let limits = &item.grant.limits;
    if item.plugin.is_built_in() {
        drop_middle(&mut message, limits.page_bytes() as usize);
    }
    Budget::new(limits).text(message)
}

/// A long error quotes a long argument, and has its cause or its advice at the end.
fn drop_middle(message: &mut String, max_bytes: usize) {
    const MARK: &str = "[…]";
    if message.chars().map(escaped_length).sum::<usize>() <= max_bytes {
        return;
    }
    let half = |characters: &mut dyn Iterator<Item = char>| {
        let fitting =
            characters.scan(max_bytes.saturating_sub(MARK.len()) / 2, |left, character| {
                *left = left.checked_sub(escaped_length(character))?;
                Some(character.len_utf8())
            });
        fitting.sum::<usize>()
    };
    let (start, end) = (half(&mut message.chars()), half(&mut message.chars().rev()));
    message.replace_range(start..message.len() - end, MARK);
}

fn malformed(what: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Plugin, format!("The plugin gave a malformed answer: {what}"))
}

fn too_large(what: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Limit, format!("The reply is too large: {what}. Ask for less at a time."))
}

/// How many bytes a character takes in a JSON string.
fn escaped_length(character: char) -> usize {
    match character {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        ..'\u{20}' | '\u{85}' | '\u{2028}' | '\u{2029}' => 6,
        _ => character.len_utf8(),
    }
}

impl Budget {
    fn new(limits: &Limits) -> Self {
        let limit = limits.max_reply_chars() as usize;
        Self { limit, chars: limit, bytes: MAX_REPLY_BYTES - 1024, is_cut: false }
    }

    fn each<T>(
        &mut self,
        items: Vec<T>,
        convert: fn(&mut Self, T) -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        if items.len() > MAX_BLOCKS {
            return Err(too_large(format!(
                "it has {} parts, and may have {MAX_BLOCKS}",
                items.len()
            )));
        }
        self.take_bytes(items.len() * BLOCK_BYTES)?;
        let converted = items.into_iter().map(|item| convert(self, item));
        converted.filter(|block| !matches!(block, Ok(Value::Null))).collect()
    }

    /// Null for text after the cut.
    fn block(&mut self, content: Content) -> Result<Value, Error> {
        match picture::screen(content) {
            Content::Text(_) if self.is_cut => Ok(Value::Null),
            Content::Text(text) => {
                Ok(object([("type", "text".into()), ("text", self.text(text).into())]))
            }
            Content::Image(media) => self.media("image", media),
            Content::Audio(media) => self.media("audio", media),
            Content::Embedded(contents) => {
                Ok(object([("type", "resource".into()), ("resource", self.contents(contents)?)]))
            }
            Content::Json(json) => {
                self.take_whole(&json)?;
                self.json(&json)
            }
        }
    }

    fn message(&mut self, Message { role, content }: Message) -> Result<Value, Error> {
        let role = if role == Role::User { "user" } else { "assistant" };
        let content = self.block(content)?;
        Ok(if content.is_null() {
            content
        } else {
            object([("role", role.into()), ("content", content)])
        })
    }

    fn media(&mut self, kind: &str, Media { mime_type, data }: Media) -> Result<Value, Error> {
        self.take_label(&mime_type)?;
        Ok(object([
            ("type", kind.into()),
            ("data", self.base64(&data)?),
            ("mimeType", mime_type.into()),
        ]))
    }

    fn contents(
        &mut self,
        ResourceContents { uri, mime_type, body }: ResourceContents,
    ) -> Result<Value, Error> {
        self.take_label(&uri)?;
        self.take_label(mime_type.as_deref().unwrap_or_default())?;
        let body = match body {
            Body::Text(text) => ("text", self.text(text).into()),
            Body::Blob(bytes) => ("blob", self.base64(&bytes)?),
        };
        Ok(object([("uri", uri.into()), ("mimeType", mime_type.into()), body]))
    }

    /// Has a budget of its own in characters, since the text usually repeats it.
    fn structured(&mut self, json: Option<String>, tool: Option<&Tool>) -> Result<Value, Error> {
        let schema = tool.and_then(|tool| tool.output.as_ref());
        let Some(json) = json else {
            return schema.map_or(Ok(Value::Null), |_| {
                Err(malformed("no structured result, though the tool has an outputSchema"))
            });
        };
        self.take_whole(&json)?;
        self.chars = self.limit;
        let value = self.json(&json)?;
        if !value.is_object() {
            return Err(malformed("a structured result that is not an object"));
        }
        match schema.and_then(|schema| schema.complaint(&value, "field")) {
            Some(complaint) => {
                Err(malformed(format!("it does not fit the tool's outputSchema: {complaint}")))
            }
            None => Ok(value),
        }
    }

    fn json(&mut self, json: &str) -> Result<Value, Error> {
        if json.len() > MAX_JSON_BYTES {
            return Err(too_large("its JSON is over 2 MiB"));
        }
        let value: Value = serde_json::from_str(json).map_err(malformed)?;
        let text = value.to_string();
        // The transport escapes these, which adds at most four bytes to each.
        self.take_bytes(text.len() + 4 * text.matches(['\u{85}', '\u{2028}', '\u{2029}']).count())?;
        Ok(value)
    }

    fn base64(&mut self, bytes: &[u8]) -> Result<Value, Error> {
        self.take_bytes(bytes.len().div_ceil(3) * 4)?;
        Ok(STANDARD.encode(bytes).into())
    }

    fn text(&mut self, mut text: String) -> String {
        if self.is_cut {
            return String::new();
        }
        let chars = text.chars().count();
        // Exact accounting of escapes is slow, and matters only near the limit.
        let bytes = if text.len() * 6 < self.bytes / 64 {
            text.len() * 6
        } else {
            text.chars().map(escaped_length).sum()
        };
        if chars <= self.chars && bytes <= self.bytes {
            (self.chars, self.bytes) = (self.chars - chars, self.bytes - bytes);
            return text;
        }
        let fitting = text.char_indices().take(self.chars.saturating_sub(NOTICE_CHARS)).take_while(
            |(_, character)| {
                let fits = escaped_length(*character) <= self.bytes;
                self.bytes = self.bytes.saturating_sub(escaped_length(*character));
                fits
            },
        );
        let end = fitting.last().map_or(0, |(start, character)| start + character.len_utf8());
        text.truncate(end);
        (self.chars, self.is_cut) = (0, true);
        text + &format!(
            "\n[Cut by the server: a reply holds at most {} characters and 8 MiB. Ask for less at a time.]",
            self.limit
        )
    }

    /// For text that cannot be cut.
    fn take_whole(&mut self, text: &str) -> Result<(), Error> {
        let over =
            || too_large(format!("its structured content is over {} characters", self.limit));
        self.chars = self.chars.checked_sub(text.chars().count()).ok_or_else(over)?;
        Ok(())
    }

    fn take_label(&mut self, text: &str) -> Result<(), Error> {
        if text.len() > 16 << 10 {
            return Err(malformed("a URI or media type of more than 16 KiB"));
        }
        self.take_bytes(text.chars().map(escaped_length).sum())
    }

    fn take_bytes(&mut self, bytes: usize) -> Result<(), Error> {
        self.bytes = self.bytes.checked_sub(bytes).ok_or_else(|| too_large("it is over 8 MiB"))?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::drop_middle;

    #[test]
    fn a_long_error_keeps_both_ends_within_the_page() {
        let mut message = format!("start {} end", "é\n".repeat(100));
        drop_middle(&mut message, 27);
        assert_eq!(message, "start é\n[…]\né\n end");
        drop_middle(&mut message, 27);
        assert_eq!(message, "start é\n[…]\né\n end");
    }
}
