//! The tools that create, copy, move and delete. Writers run one at a time, so calls in flight
//! together all land.

mod append;
mod mistakes;

pub use mistakes::refuse_cut_page;

use enclos_sdk::files::{self, ErrorKind, StagedFile};
use enclos_sdk::paths::{self, one_line, shown};
use enclos_sdk::{Error, Result, anyhow, arguments, tool};
use enclos_text::{Budget, TextFile};

#[arguments]
pub struct WriteFile {
    /// Missing directories are created.
    path: String,
    /// The whole text, which is saved as UTF-8.
    content: String,
    /// Add `content` to the file's end instead, in its encoding and line ends.
    #[serde(default)]
    append: bool,
}

/// Create a text file, or replace all of an existing one, in one step. To change a part, use
/// edit_file.
#[tool(needs = "read, write", takes_turns, title = "Write File")]
pub fn write_file(args: WriteFile) -> Result<String> {
    let path = paths::locate_for_writing(&args.path)?;
    refuse_cut_page("content", &args.content, "")?;
    if args.append {
        append::text(&path, &args.content)?;
        return Ok(success(format!("appended to {}", one_line(&args.path))));
    }
    // The host's refusal comes first, since no advice on formats would help with it.
    let mut staged = StagedFile::create_with_parents(&path)?;
    mistakes::refuse_binary(&path, TextFile::open(&path).ok().as_ref(), &args.content)?;
    staged.append(args.content.as_bytes())?;
    staged.commit()?;
    Ok(success(format!("wrote to {}", one_line(&args.path))))
}

#[arguments]
pub struct CreateDirectory {
    path: String,
}

/// Create a directory and any missing parents. One that already exists is left as it is.
#[tool(needs = "read, write", takes_turns, idempotent, additive, title = "Create Directory")]
pub fn create_directory(args: CreateDirectory) -> Result<String> {
    files::create_directories(&paths::locate_for_writing(&args.path)?)?;
    Ok(success(format!("created directory {}", one_line(&args.path))))
}

#[arguments]
pub struct FromTo {
    source: String,
    /// The whole new path, which must not exist yet.
    destination: String,
}

/// Move or rename a file or a directory. It never replaces anything.
#[tool(needs = "read, write", takes_turns, title = "Move File")]
pub fn move_file(args: FromTo) -> Result<String> {
    let (source, destination) = paths::locate_for_moving(&args.source, &args.destination)?;
    require_existing(&args.source, files::stat_link(&source))?;
    files::move_new(&source, &destination)
        .map_err(|error| in_missing_directory(error, &destination))?;
    Ok(success(format!("moved {} to {}", one_line(&args.source), one_line(&args.destination))))
}

/// Copy a file of any kind, or a directory. It never replaces anything.
#[tool(needs = "read, write", takes_turns, additive, title = "Copy File")]
pub fn copy_file(args: FromTo) -> Result<String> {
    const MAX_NAMED: usize = 20;
    let source = paths::locate(&args.source)?;
    let destination = paths::locate_for_writing(&args.destination)?;
    let left_out = files::copy(&source, &destination)
        .map_err(|error| in_missing_directory(error, &destination))?;
    let mut text = format!("copied {} to {}", shown(&source), shown(&destination));
    if !left_out.is_empty() {
        text += &format!("\nLeft out, being links or special files: {}", left_out.len());
        text.extend(left_out.iter().take(MAX_NAMED).map(|path| format!("\n  {}", shown(path))));
        text += if left_out.len() > MAX_NAMED { "\n  and more" } else { "" };
    }
    Ok(success(text))
}

#[arguments]
pub struct DeleteFile {
    path: String,
    /// Needed for a directory that is not empty.
    #[serde(default)]
    recursive: bool,
}

/// Delete a file, a link or a directory. undo_change can bring it back.
#[tool(needs = "read, write, history", takes_turns, title = "Delete File")]
pub fn delete_file(args: DeleteFile) -> Result<String> {
    let path = paths::locate_for_writing(&args.path)?;
    require_existing(&args.path, files::stat_link(&path))?;
    if args.recursive {
        files::remove_all(&path)?;
    } else if let Err(error) = files::remove(&path) {
        let has_contents = || files::list(&path).is_ok_and(|mut entries| entries.next().is_some());
        return Err(match error.kind != ErrorKind::Denied && has_contents() {
            true => anyhow!("{error}. To delete it with its contents, give `recursive: true`"),
            false => error.into(),
        });
    }
    Ok(success(format!("deleted {}", shown(&path))))
}

fn success(what: String) -> String {
    Budget::reply().bytes_only().clip(format!("Successfully {what}"))
}

/// Turns a missing target into an error that offers what a read would have taken, or near names.
pub fn require_existing(typed: &str, stat: Result<files::Info, files::Error>) -> Result<()> {
    match stat {
        Ok(_) => Ok(()),
        Err(error) if error.kind == ErrorKind::NotFound => {
            let other = paths::locate(typed)?;
            let other = shown(&other);
            Err(anyhow!("{error}. Nothing was changed. If you mean {other}, give that path"))
        }
        Err(error) => Err(error.into()),
    }
}

fn in_missing_directory(error: files::Error, path: &str) -> Error {
    let directory = paths::parent(path);
    let is_missing = |error: &files::Error| error.kind == ErrorKind::NotFound;
    if is_missing(&error) && files::stat(directory).is_err_and(|error| is_missing(&error)) {
        let directory = shown(directory);
        return anyhow!("the directory {directory} does not exist: make it with create_directory");
    }
    error.into()
}
