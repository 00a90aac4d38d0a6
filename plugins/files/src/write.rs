//! The tools that create and move. Writers run one at a time, so calls in flight together all land.

use enclos_sdk::files::{self, ErrorKind, StagedFile};
use enclos_sdk::paths::one_line;
use enclos_sdk::{Error, Result, anyhow, arguments, paths, tool};
use enclos_text::Budget;

#[arguments]
pub struct WriteFile {
    /// The file, in a directory that exists.
    path: String,
    /// The whole text, which is saved as UTF-8.
    content: String,
}

/// Create a text file, or replace all of an existing one, in one step. To change a part and keep
/// the file's encoding, use edit_file.
#[tool(needs = "read, write", takes_turns, idempotent, title = "Write File")]
pub fn write_file(args: WriteFile) -> Result<String> {
    let path = paths::locate_for_writing(&args.path)?;
    replace(&path, args.content.as_bytes()).map_err(|error| in_missing_directory(error, &path))?;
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
pub struct MoveFile {
    /// The file, directory or link to move.
    source: String,
    /// Its whole new path, which must not exist yet.
    destination: String,
}

/// Move or rename a file or a directory. It never replaces anything.
#[tool(needs = "read, write", takes_turns, title = "Move File")]
pub fn move_file(args: MoveFile) -> Result<String> {
    let (source, destination) = paths::locate_for_moving(&args.source, &args.destination)?;
    require_existing(&args.source, files::stat_link(&source))?;
    files::move_new(&source, &destination)
        .map_err(|error| in_missing_directory(error, &destination))?;
    Ok(success(format!("moved {} to {}", one_line(&args.source), one_line(&args.destination))))
}

fn success(what: String) -> String {
    Budget::reply().clip(format!("Successfully {what}"))
}

pub fn replace(path: &str, bytes: &[u8]) -> Result<(), files::Error> {
    let mut staged = StagedFile::create(path)?;
    staged.append(bytes)?;
    staged.commit()
}

/// Turns a missing target into an error that offers what a read would have taken, or near names.
pub fn require_existing(typed: &str, stat: Result<files::Info, files::Error>) -> Result<()> {
    match stat {
        Ok(_) => Ok(()),
        Err(error) if error.kind == ErrorKind::NotFound => {
            let other = paths::locate(typed)?;
            Err(anyhow!(
                "{error}. Nothing was changed. If you mean {}, give that path",
                one_line(&other)
            ))
        }
        Err(error) => Err(error.into()),
    }
}

fn in_missing_directory(error: files::Error, path: &str) -> Error {
    let directory = paths::parent(path);
    let is_missing = |error: &files::Error| error.kind == ErrorKind::NotFound;
    if is_missing(&error) && files::stat(directory).is_err_and(|error| is_missing(&error)) {
        return anyhow!(
            "the directory {} does not exist: make it with create_directory",
            one_line(directory)
        );
    }
    error.into()
}
