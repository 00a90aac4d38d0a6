//! What a script gets from a tool: all of the answer or an error, never a page.

use crate::catalog::Item;
use crate::sandbox::{Answer, Body, Content, Error, ErrorKind, Limits, MAX_WHOLE_BYTES, Whole};
use serde::Deserialize;

/// The built-in tools whose text is a query's rows in JSON.
const QUERY_TOOLS: [&str; 3] = ["read_query", "declared_query", "query_data"];
/// It answers with the best few of a ranking, so its notice of weaker ones is no sign of a cut.
const RANKING_TOOL: &str = "search_documents";
/// A text that fills a script's page has at least this many bytes, however it is escaped.
const MIN_PAGE_BYTES: usize = MAX_WHOLE_BYTES / 8;

#[derive(Deserialize)]
struct Rows {
    truncated: bool,
    #[serde(default)]
    notice: String,
}

pub fn require(answer: Answer, item: &Item, limits: &Limits) -> Result<Whole, Error> {
    let Answer::Tool { mut content, mut structured } = answer else { return Err(Error::in_host()) };
    let bytes =
        content.iter().map(size).sum::<usize>().max(structured.as_ref().map_or(0, String::len));
    // As in a reply, structured content has a budget of its own.
    let is_over = |limit| {
        let chars = |text: &str| text.chars().count();
        let in_blocks: usize = content.iter().filter_map(text).map(chars).sum();
        in_blocks.max(structured.as_deref().map_or(0, chars)) > limit
    };
    if bytes > MAX_WHOLE_BYTES {
        return Err(too_large("it is over the 16 MiB that a script takes at once"));
    }
    let max_chars = limits.max_chars.map(|limit| format!("it is over --max-chars ({limit})"));
    if let Some(reason) = max_chars.as_ref().filter(|_| is_over(limits.max_reply_chars() as usize))
    {
        return Err(too_large(reason));
    }
    if !item.plugin.is_built_in() || item.own_name == RANKING_TOOL {
        return Ok(Whole { content, structured });
    }
    if let (true, [Content::Text(json)]) =
        (QUERY_TOOLS.contains(&&*item.own_name), &mut content[..])
    {
        let rows: Rows = serde_json::from_str(json).map_err(|_| Error::in_host())?;
        if rows.truncated {
            return Err(cut_rows(&rows.notice, limits));
        }
        structured = Some(std::mem::take(json));
        content.clear();
    }
    // A file may itself hold a notice, which is no sign of a cut where none can have been made.
    let may_be_cut =
        max_chars.is_some() || bytes >= MIN_PAGE_BYTES || !item.own_name.starts_with("read_");
    // A writer's work is done, whatever is left out of its account of it.
    if may_be_cut && !item.grant.may_write() && content.iter().filter_map(text).any(has_notice) {
        return Err(too_large(max_chars.as_deref().unwrap_or("the tool gives it only in pages")));
    }
    Ok(Whole { content, structured })
}

fn cut_rows(notice: &str, limits: &Limits) -> Error {
    let rows =
        format!("{} rows{}", limits.max_rows(), limits.max_rows.map_or("", |_| " (--max-rows)"));
    let chars = limits.max_chars.map(|limit| format!(", {limit} characters a value (--max-chars)"));
    let cause = if notice.contains("Long values") { "A long value would be cut. " } else { "" };
    let message = format!(
        "The answer is too large. {cause}A script gets at most {rows}{}, and 768 bytes of a blob. \
         Aggregate or filter, or take it in parts with LIMIT and OFFSET, or substr().",
        chars.unwrap_or_default()
    );
    Error::new(ErrorKind::Limit, message)
}

fn too_large(reason: &str) -> Error {
    let message = format!(
        "The answer is too large: {reason}. Ask for less at a time, as with `offset` and `limit` \
         or a narrower path."
    );
    Error::new(ErrorKind::Limit, message)
}

/// Whether it has the line that ends a page.
fn has_notice(text: &str) -> bool {
    let is_notice = |line: &str| line.contains("] To go on, ") && line.contains(" cursor: ");
    text.split("\n\n[").skip(1).filter_map(|rest| rest.lines().next()).any(is_notice)
}

fn text(content: &Content) -> Option<&str> {
    match content {
        Content::Text(text) | Content::Json(text) => Some(text),
        Content::Embedded(contents) => match &contents.body {
            Body::Text(text) => Some(text),
            Body::Blob(_) => None,
        },
        Content::Image(_) | Content::Audio(_) => None,
    }
}

fn size(content: &Content) -> usize {
    match content {
        Content::Text(text) | Content::Json(text) => text.len(),
        Content::Image(media) | Content::Audio(media) => media.data.len(),
        Content::Embedded(contents) => match &contents.body {
            Body::Text(text) => text.len(),
            Body::Blob(bytes) => bytes.len(),
        },
    }
}
