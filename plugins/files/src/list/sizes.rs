//! A listing with sizes and totals.

use super::{label, locate_directory};
use crate::budget::{Clock, Rows, Stop, one_line, reply_room, resume};
use enclos_sdk::files::{self, Kind};
use enclos_sdk::{Result, arguments, ensure, paths, tool};
use std::collections::BinaryHeap;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

const NAME_WIDTH: usize = 30;

#[arguments]
#[serde(rename_all = "camelCase")]
pub struct ListWithSizes {
    /// The directory.
    path: String,
    /// By name (the default), or by size with the largest first.
    sort_by: Option<SortBy>,
    /// The value that ended a cut reply, to go on from there.
    cursor: Option<String>,
}

#[arguments]
#[derive(PartialEq)]
#[serde(rename_all = "lowercase")]
enum SortBy {
    Name,
    Size,
}

/// What entries are sorted by: a rank for the size, the name without case or accents, the name.
type Key = (u64, String, String);

/// List a directory with the size of each file, and the totals.
#[tool(needs = "read", title = "List Directory with Sizes")]
pub fn list_directory_with_sizes(args: ListWithSizes) -> Result<String> {
    let root = locate_directory(&args.path)?;
    let by_size = args.sort_by == Some(SortBy::Size);
    let scope = ["list_directory_with_sizes", &root, if by_size { "size" } else { "name" }];
    let key = |rank, name: String| (rank, if by_size { String::new() } else { plain(&name) }, name);
    let from: Option<Key> = resume(&scope, &args.cursor)?.map(|(rank, name)| key(rank, name));
    let room = reply_room();

    // The totals take every entry, but only a page of them is kept.
    let mut first = BinaryHeap::new();
    let (mut file_count, mut directory_count, mut total) = (0, 0, 0);
    let mut clock = Clock::default();
    for entry in files::list(&root)? {
        ensure!(
            !clock.is_short_after_entry(),
            "{root} has too many entries to size: use list_directory"
        );
        let entry = entry?;
        // A link may lead out of the mounts, so it is not followed.
        let size = files::stat_link(&paths::join(&root, &entry.name)).map_or(0, |info| info.size);
        let mut shown_size = String::new();
        if entry.kind == Kind::Directory {
            directory_count += 1;
        } else {
            file_count += 1;
            total += size;
            shown_size = format!("{:>10}", readable(size));
        }
        let row =
            format!("{} {:NAME_WIDTH$} {shown_size}", label(entry.kind), one_line(&entry.name));
        let key = key(if by_size { u64::MAX - size } else { 0 }, entry.name);
        if from.as_ref().is_none_or(|from| key >= *from) {
            first.push((key, row));
        }
        if first.len() > room / NAME_WIDTH + 2 {
            first.pop();
        }
    }

    let (mut rows, mut notice) = (Rows::new(room), String::new());
    for ((rank, _, name), row) in first.into_sorted_vec() {
        if !rows.push(&row) {
            notice = Stop::Full.notice(&scope, &(rank, name));
            break;
        }
    }
    let gap = if rows.is_empty() { "\n" } else { "\n\n" };
    Ok(format!(
        "{}{gap}Total: {file_count} files, {directory_count} directories\nCombined size: {}{notice}",
        rows.into_text(),
        readable(total)
    ))
}

fn plain(name: &str) -> String {
    name.nfd().filter(|mark| !is_combining_mark(*mark)).flat_map(char::to_lowercase).collect()
}

fn readable(bytes: u64) -> String {
    const UNITS: [&str; 4] = ["KB", "MB", "GB", "TB"];
    let power = bytes.max(1).ilog(1024).min(UNITS.len() as u32);
    if power == 0 {
        return format!("{bytes} B");
    }
    let unit = 1024u128.pow(power);
    let hundredths = (u128::from(bytes) * 100 + unit / 2) / unit;
    format!("{}.{:02} {}", hundredths / 100, hundredths % 100, UNITS[power as usize - 1])
}
