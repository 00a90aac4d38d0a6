//! Scripts of file operations, through `std::fs` and through the `files` interface.

use enclos_sdk::serde_json::{Value, json};
use enclos_sdk::{Result, arguments, bail, files, history, tool};
use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::time::{Duration, SystemTime};

#[arguments]
pub struct Script {
    /// Each is a verb and its operands.
    steps: Vec<Vec<String>>,
    /// Fail the call with the first step's error, as a real tool would.
    strict: Option<bool>,
}

/// Run a script, having declared only reading.
#[tool(needs = "read")]
pub fn as_reader(script: Script) -> Result<String> {
    play(script)
}

/// Run a script, having declared reading and writing.
#[tool(needs = "read, write")]
pub fn as_writer(script: Script) -> Result<String> {
    play(script)
}

/// Run a script, having declared only writing.
#[tool(needs = "write")]
pub fn as_only_writer(script: Script) -> Result<String> {
    play(script)
}

/// Run a script, having declared nothing.
#[tool]
pub fn as_nobody(script: Script) -> Result<String> {
    play(script)
}

/// Run a script in turn with others.
#[tool(needs = "write", takes_turns)]
pub fn as_turn_taker(script: Script) -> Result<String> {
    play(script)
}

/// Run a script, with the history if it is granted.
#[tool(needs = "read, write", wants = "history")]
pub fn with_history(script: Script) -> Result<String> {
    play(script)
}

fn play(script: Script) -> Result<String> {
    let mut outcomes = Vec::new();
    for step in &script.steps {
        outcomes.push(match perform(&Vec::from_iter(step.iter().map(String::as_str))) {
            Ok(text) => json!({ "ok": text }),
            Err(error) if script.strict == Some(true) => return Err(error),
            Err(error) => json!({ "error": error.to_string() }),
        });
    }
    Ok(Value::from(outcomes).to_string())
}

fn sorted(mut names: Vec<String>) -> String {
    names.sort();
    names.join(" ")
}

pub fn perform(step: &[&str]) -> Result<String> {
    Ok(match *step {
        ["read", path] => String::from_utf8_lossy(&fs::read(path)?).into(),
        ["stat", path] => fs::metadata(path)?.len().to_string(),
        ["lstat", path] => fs::symlink_metadata(path)?.len().to_string(),
        ["readlink", path] => fs::read_link(path)?.display().to_string(),
        ["real", path] => fs::canonicalize(path)?.display().to_string(),
        ["modified", path] => fs::metadata(path)?
            .modified()?
            .duration_since(SystemTime::UNIX_EPOCH)?
            .as_secs()
            .to_string(),
        ["temp-dir"] => enclos_sdk::context::temp_dir().display().to_string(),
        ["raw", ref step @ ..] => crate::handles::raw(step)?,
        ["list", path] => {
            let names =
                fs::read_dir(path)?.map(|entry| Ok(entry?.file_name().display().to_string()));
            sorted(names.collect::<Result<_>>()?)
        }
        ["host-read", path] => {
            String::from_utf8_lossy(&files::read_at(path, 0, u32::MAX)?.bytes).into()
        }
        ["host-stat", path] => files::stat(path)?.size.to_string(),
        ["host-real", path] => files::real_path(path)?,
        ["host-list", path] => {
            sorted(files::list(path)?.map(|entry| Ok(entry?.name)).collect::<Result<_>>()?)
        }
        ["host-list-sorted", path, start] => {
            let start =
                files::SortedEntry { name: start.into(), kind: files::Kind::Other, size: 0 };
            let page = files::list_sorted(path, files::Order::Bytes, Some(&start), u32::MAX)?;
            Vec::from_iter(page.into_iter().map(|entry| entry.name)).join(" ")
        }
        ["host-walk", path, ref meanwhile @ ..] => {
            let mut walk = enclos_sdk::paths::Walk::new(path).listing_ahead();
            let first = walk.next();
            // Time for the host to list what it will.
            std::thread::sleep(Duration::from_millis(300));
            perform(meanwhile)?;
            let found = first.into_iter().chain(walk).map(|found| Ok(found?.relative().to_owned()));
            found.collect::<Result<Vec<_>>>()?.join(" ")
        }
        ["changes"] => {
            sorted(history::entries(None, None, 100)?.into_iter().map(|entry| entry.id).collect())
        }
        ["undo"] => history::undo(None)?.id,
        ["undo", id] => history::undo(Some(id))?.id,
        ["host-copy", from, to] => sorted(files::copy(from, to)?),
        _ => change(step).map(|()| String::new())?,
    })
}

fn change(step: &[&str]) -> Result<()> {
    match *step {
        ["write", path, text] => fs::write(path, text)?,
        ["create", path] => drop(File::create_new(path)?),
        ["append", path, text] => {
            File::options().append(true).open(path)?.write_all(text.as_bytes())?
        }
        ["resize", path, size] => File::options().write(true).open(path)?.set_len(size.parse()?)?,
        ["write-at", path, offset] => {
            let mut file = File::create(path)?;
            file.seek(SeekFrom::Start(offset.parse()?))?;
            file.write_all(b"x")?;
        }
        ["fill", path, bytes] => fs::write(path, vec![b'x'; bytes.parse()?])?,
        ["touch", path] => File::open(path)?.set_modified(SystemTime::UNIX_EPOCH)?,
        ["truncate-read-only", path] => crate::handles::truncate_read_only(path)?,
        ["cd", path] => std::env::set_current_dir(path)?,
        ["copy", from, to] => fs::write(to, fs::read(from)?)?,
        ["mkdirs", path] => fs::create_dir_all(path)?,
        ["mkdir", path] => fs::create_dir(path)?,
        ["rmdir", path] => fs::remove_dir(path)?,
        ["remove", path] => fs::remove_file(path)?,
        ["remove-tree", path] => fs::remove_dir_all(path)?,
        ["rename", from, to] => fs::rename(from, to)?,
        ["hard-link", target, path] => fs::hard_link(target, path)?,
        #[allow(deprecated)] // The only stable way to ask WASI for one.
        ["symlink", target, path] => fs::soft_link(target, path)?,
        ["increment", path] => {
            let count: u32 = fs::read_to_string(path)?.parse()?;
            std::thread::sleep(Duration::from_millis(5));
            fs::write(path, (count + 1).to_string())?;
        }
        ["patch", path, offset, text] => {
            let mut file = File::options().write(true).open(path)?;
            file.seek(SeekFrom::Start(offset.parse()?))?;
            file.write_all(text.as_bytes())?;
        }
        ["append-lines", path, count] => {
            let mut file = File::options().append(true).create(true).open(path)?;
            (0..count.parse()?)
                .try_for_each(|number: u32| file.write_all(format!("{number}\n").as_bytes()))?;
        }
        ["write-around", path, ref step @ ..] => {
            let mut file = File::options().write(true).open(path)?;
            file.write_all(b"before")?;
            perform(step)?;
            file.rewind()?;
            file.write_all(b"after")?;
        }
        ["host-increment", path] => {
            let count: u32 = fs::read_to_string(path)?.parse()?;
            staged(path, &(count + 1).to_string())?.commit()?;
        }
        ["host-append", path, text] => files::append(path, text.as_bytes())?,
        ["host-remove", path] => files::remove(path)?,
        ["host-remove-tree", path] => files::remove_all(path)?,
        ["host-write-with-parents", path, text] => {
            let mut file = files::StagedFile::create_with_parents(path)?;
            file.append(text.as_bytes())?;
            file.commit()?;
        }
        ["host-mkdir", path] => files::create_directories(path)?,
        ["host-move", from, to] => files::move_new(from, to)?,
        ["host-write", path, text] => staged(path, text)?.commit()?,
        ["host-write-new", path, text] => staged(path, text)?.commit_new()?,
        ["host-write-and-hang", path, text] => {
            let _file = staged(path, text)?;
            enclos_sdk::context::progress(1.0, None, None);
            std::thread::sleep(Duration::from_secs(3600));
        }
        ["host-read-ahead", ref paths @ ..] => {
            files::read_ahead(&Vec::from_iter(paths.iter().map(|path| path.to_string())));
            // Time for the host to read them all.
            std::thread::sleep(Duration::from_millis(300));
        }
        ["pause"] => {
            enclos_sdk::context::progress(1.0, None, None);
            std::thread::sleep(Duration::from_secs(1));
        }
        _ => bail!("unknown step {step:?}"),
    }
    Ok(())
}

fn staged(path: &str, text: &str) -> Result<files::StagedFile> {
    let mut file = files::StagedFile::create(path)?;
    file.append(text.as_bytes())?;
    Ok(file)
}
