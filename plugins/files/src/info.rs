//! Facts about one file, and about the mounts.

use enclos_sdk::files::{self, ErrorKind, Kind};
use enclos_sdk::{Result, arguments, context, paths, tool};
use enclos_text::{Rows, cursor};
use time::UtcDateTime;

#[arguments]
pub struct GetFileInfo {
    path: String,
}

/// Get a file's or directory's size, times, type and permissions, without reading it.
#[tool(needs = "read", title = "Get File Info")]
pub fn get_file_info(args: GetFileInfo) -> Result<String> {
    let (_, info) = paths::locate_with(&args.path, files::stat)?;
    Ok(format!(
        "size: {}\ncreated: {}\nmodified: {}\naccessed: {}\nisDirectory: {}\nisFile: {}\npermissions: {:03o}",
        info.size,
        date(info.created),
        date(Some(info.modified)),
        date(Some(info.accessed)),
        info.kind == Kind::Directory,
        info.kind == Kind::File,
        info.mode & 0o777,
    ))
}

#[arguments]
pub struct ListAllowed {
    /// From a cut reply, to go on.
    cursor: Option<String>,
}

/// List the directories that the file tools can reach, with everything under them.
#[tool(needs = "read", title = "List Allowed Directories")]
pub fn list_allowed_directories(args: ListAllowed) -> Result<String> {
    let scope = ["list_allowed_directories"];
    let first = cursor::decode(&scope, &args.cursor)?.unwrap_or(0);
    let mut rows = Rows::default().with_heading("Allowed directories:".into());
    for (index, mount) in context::mounts().iter().enumerate().skip(first) {
        let state = match files::stat(&mount.path) {
            Ok(_) => "",
            Err(error) if error.kind == ErrorKind::NotFound => " (missing)",
            Err(_) => " (cannot be read)",
        };
        if !rows.push(&format!("{}{state}", paths::shown(&mount.path)), index) {
            break;
        }
    }
    Ok(rows.finish_with_notice(&scope))
}

/// As JavaScript prints a date in UTC.
fn date(millis: Option<i64>) -> String {
    let seconds = millis.map(|millis| millis.div_euclid(1000));
    let Some(Ok(at)) = seconds.map(UtcDateTime::from_unix_timestamp) else {
        return "unknown".into();
    };
    let (weekday, month) = (at.weekday().to_string(), at.month().to_string());
    let (day, year, (hour, minute, second)) = (at.day(), at.year(), at.as_hms());
    format!(
        "{weekday:.3} {month:.3} {day:02} {year} {hour:02}:{minute:02}:{second:02} \
         GMT+0000 (Coordinated Universal Time)"
    )
}
