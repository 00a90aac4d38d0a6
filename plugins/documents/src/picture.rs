//! `read_document` with `image`: checks the call, and hands it over to `plugins/renderer`.

use crate::extract::{self, Input, Selection};
use base64::{Engine, engine::general_purpose::STANDARD};
use enclos_sdk::{Content, Contents, Result, anyhow, bail, ensure, paths};

/// A member crosses to the renderer as text, of which each side holds several copies.
const MAX_MEMBER_SIZE: usize = 24 << 20;

/// `full_path` is `file`, with the name of the member that `input` is, if it is one.
pub fn hand_over(
    input: Input,
    file: &str,
    full_path: &str,
    selection: &Selection,
) -> Result<Content> {
    let page = match *selection {
        Selection::All => 1,
        Selection::Pages(first, last) if first == last => first,
        _ => bail!("`image` shows one page: give only its number, as `pages`"),
    };
    let name = paths::shown(full_path);
    let (bytes, count) =
        extract::open_pdf(input).map_err(|error| anyhow!(error.message(full_path)))?;
    ensure!(page <= count, "{name} has no page {page}, only {count}");
    let is_member = file != full_path;
    ensure!(
        !is_member || bytes.len() <= MAX_MEMBER_SIZE,
        "{name} is too large to draw while in another file: it is over {} MiB",
        MAX_MEMBER_SIZE >> 20
    );
    let member = is_member.then(|| STANDARD.encode(&*bytes));
    let arguments = serde_json::json!({ "path": file, "member": member, "page": page });
    Ok(Content::resource(
        "companion:render",
        Contents::text("application/json", arguments.to_string()),
    ))
}
