//! The mounted files as `file://` resources.

use crate::{contents, read};
use enclos_sdk::files::Kind;
use enclos_sdk::paths::{self, Walk};
use enclos_sdk::{Contents, Listed, Page, Result, arguments, context, resource};
use enclos_text::{Budget, Clock, TextFile, cursor};

const MAX_PER_PAGE: usize = 200;
/// Some clients fetch every page as they start. The template reaches the other files.
const MAX_LISTED: usize = 2000;
/// The most that MCP allows in one answer.
const MAX_COMPLETIONS: usize = 100;

#[arguments]
pub struct File {
    path: String,
}

/// A file in the allowed directories, by its absolute path.
#[resource(
    uri = "file://{+path}",
    needs = "read",
    title = "File",
    with_tool = "read_text_file",
    list = list_files,
    complete = complete_path
)]
pub fn file(args: File) -> Result<Contents> {
    // The variable comes decoded, and may start with a host name.
    let (path, mut file) = paths::locate_with(&paths::file_uri(&args.path), TextFile::open)?;
    Ok(match file.binary() {
        None => {
            let page = read::Page::first(&mut file, Budget::document())?;
            Contents::text(contents::text_type(&path), page.for_other_tool())
        }
        binary => {
            Contents::blob(contents::mime_type(&path, binary), contents::read_for_reply(&path)?)
        }
    })
}

fn list_files(given: Option<String>) -> Result<Page> {
    const SCOPE: &[&str] = &["resources"];
    let (first, earlier): (String, usize) = cursor::decode(SCOPE, &given)?.unwrap_or_default();
    let (mut page, mut clock) = (Page::default(), Clock::for_this_call());
    for found in Walk::mounts().start_at(&first).flatten() {
        let listed = earlier + page.resources.len();
        if listed >= MAX_LISTED {
            break;
        }
        if page.resources.len() == MAX_PER_PAGE || clock.is_short_after_entry() {
            page.next_cursor = Some(cursor::encode(SCOPE, &(found.path, listed)));
            break;
        }
        if found.kind == Kind::File {
            page.resources.push(Listed {
                uri: paths::file_uri(&found.path),
                name: found.relative().into(),
                description: None,
                mime_type: contents::type_by_name(&found.path).map(Into::into),
            });
        }
    }
    Ok(page)
}

/// The mounts and the entries that start with what was typed. A directory ends with a slash.
fn complete_path(_argument: &str, typed: &str) -> Result<Vec<String>> {
    let (mounts, typed) = (context::mounts(), &*paths::from_system(typed));
    let mut values =
        Vec::from_iter(mounts.iter().map(|mount| format!("{}/", mount.path.trim_end_matches('/'))));
    values.retain(|mount| mount.starts_with(typed) && mount != typed);
    let directory = paths::parent(typed);
    if mounts.iter().any(|mount| paths::relative_to(directory, &mount.path).is_some()) {
        let entries = Walk::new(directory).max_depth(1).start_at(typed).flatten();
        let fitting =
            entries.take_while(|found| found.path.starts_with(typed)).take(MAX_COMPLETIONS);
        values.extend(
            fitting.map(|found| found.path + if found.kind == Kind::Directory { "/" } else { "" }),
        );
    }
    values.truncate(MAX_COMPLETIONS);
    Ok(values.iter().map(|value| as_in_uri(value)).collect())
}

fn as_in_uri(path: &str) -> String {
    let uri = paths::file_uri(path);
    percent_encoding::percent_decode_str(&uri["file://".len()..]).decode_utf8_lossy().into()
}
