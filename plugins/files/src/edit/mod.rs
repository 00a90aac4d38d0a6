//! Replaces text in a file, and leaves every other byte as it was.

mod diff;
mod draft;
mod indentation;
mod matching;

use crate::contents::{not_text, read_whole};
use crate::write::{refuse_cut_page, require_existing};
use draft::Draft;
use enclos_sdk::files::StagedFile;
use enclos_sdk::{Context, Result, arguments, files, paths, tool};

/// An edit holds the file in memory a few times over, within the default limit of 256 MiB.
const MAX_BYTES: usize = 32 << 20;

#[arguments]
#[serde(rename_all = "camelCase")]
pub struct EditFile {
    path: String,
    /// Applied in order, each to the result of the one before.
    edits: Vec<Edit>,
    /// Show the diff and change nothing.
    #[serde(default)]
    dry_run: bool,
}

#[arguments]
#[serde(rename_all = "camelCase")]
struct Edit {
    /// Text that occurs exactly once in the file.
    old_text: String,
    /// What replaces it, taken literally.
    new_text: String,
    /// Replace every occurrence instead.
    #[serde(default)]
    replace_all: bool,
}

/// Replace pieces of a text file, and get a diff. Either every edit is made or none. The file
/// keeps its encoding, line ends and permissions.
#[tool(needs = "read, write", takes_turns, title = "Edit File")]
pub fn edit_file(args: EditFile) -> Result<String> {
    let path = paths::locate_for_writing(&args.path)?;
    require_existing(&args.path, files::stat(&path))?;
    let bytes = read_whole(&path, MAX_BYTES, "edit_file takes at most")?;
    let mut draft = Draft::new(bytes).map_err(|binary| not_text(&path, binary))?;
    let original = draft.text().to_owned();

    for (index, edit) in args.edits.iter().enumerate() {
        let (old, new) = (
            draft.with_plain_line_ends(&edit.old_text),
            draft.with_plain_line_ends(&edit.new_text),
        );
        draft = refuse_cut_page("newText", &new, &old)
            .and_then(|()| matching::find(&path, draft.text(), &old, &new, edit.replace_all))
            .and_then(|replacements| draft.with(replacements))
            .with_context(|| {
                format!(
                    "{} is unchanged, because of edit {} of {}",
                    paths::shown(&path),
                    index + 1,
                    args.edits.len()
                )
            })?;
    }
    // The diff comes first, so that a call that fails has changed nothing.
    let outcome = match args.dry_run {
        true => "This is a dry run: nothing was changed.\n\n",
        false => "Every edit was made. Do not repeat the call.\n\n",
    };
    let diff = diff::fenced(&path, &original, draft.text(), outcome);
    if !args.dry_run && draft.text() != original {
        let mut staged = StagedFile::create(&path)?;
        staged.append(draft.bytes())?;
        staged.commit()?;
    }
    Ok(diff)
}
