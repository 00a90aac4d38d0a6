//! A listing with sizes and totals.

use super::{label, locate_directory};
use enclos_sdk::files::{self, Kind};
use enclos_sdk::paths::{self, one_line};
use enclos_sdk::{Result, arguments, ensure, tool};
use enclos_text::{Budget, Clock, Rows, cursor};
use std::collections::BinaryHeap;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

const NAME_WIDTH: usize = 30;

#[arguments]
#[serde(rename_all = "camelCase")]
pub struct ListWithSizes {
    path: String,
    /// Default: name. By size, the largest come first.
    sort_by: Option<SortBy>,
    /// From a cut reply, to go on.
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

/// How many files and directories, and the files' combined size.
type Totals = (u64, u64, u64);

/// List a directory with the size of each file, and the totals.
#[tool(needs = "read", title = "List Directory with Sizes")]
pub fn list_directory_with_sizes(args: ListWithSizes) -> Result<String> {
    let root = locate_directory(&args.path)?;
    let by_size = args.sort_by == Some(SortBy::Size);
    let scope = ["list_directory_with_sizes", &root, if by_size { "size" } else { "name" }];
    let key = |rank, name: String| (rank, if by_size { String::new() } else { plain(&name) }, name);
    let resumed: Option<(u64, String, Totals)> = cursor::decode(&scope, &args.cursor)?;
    // The cursor carries the first page's totals, so that later pages need only their own sizes.
    let known_totals = resumed.as_ref().map(|(.., totals)| *totals);
    let from: Option<Key> = resumed.map(|(rank, name, _)| key(rank, name));
    // A link may lead out of the mounts, so it is not followed.
    let size_of = |name: &str| files::stat_link(&paths::join(&root, name)).map_or(0, |of| of.size);

    // Only a page of entries is kept.
    let Budget { bytes, chars } = Budget::reply();
    let mut first = BinaryHeap::new();
    let (mut file_count, mut directory_count, mut total) = (0, 0, 0);
    let mut clock = Clock::for_this_call();
    for entry in files::list(&root)? {
        ensure!(
            !clock.is_short_after_entry(),
            "{} has too many entries to size: use list_directory",
            one_line(&root)
        );
        let entry = entry?;
        let size = (by_size || known_totals.is_none()).then(|| size_of(&entry.name));
        let is_directory = entry.kind == Kind::Directory;
        if is_directory {
            directory_count += 1;
        } else {
            file_count += 1;
            total += size.unwrap_or(0);
        }
        let key = key(size.filter(|_| by_size).map_or(0, |size| u64::MAX - size), entry.name);
        if from.as_ref().is_none_or(|from| key >= *from) {
            first.push((key, is_directory, size));
        }
        if first.len() > bytes.min(chars) / NAME_WIDTH + 2 {
            first.pop();
        }
    }

    let mut rows = Rows::default();
    for ((rank, _, name), is_directory, size) in first.into_sorted_vec() {
        let (label, size) = match is_directory {
            true => (label(Kind::Directory), String::new()),
            false => {
                let size = readable(size.unwrap_or_else(|| size_of(&name)));
                (label(Kind::File), format!("{size:>10}"))
            }
        };
        if !rows.push(&format!("{label} {:NAME_WIDTH$} {size}", one_line(&name)), (rank, name)) {
            break;
        }
    }
    let totals @ (file_count, directory_count, total) =
        known_totals.unwrap_or((file_count, directory_count, total));
    let gap = if rows.is_empty() { "\n" } else { "\n\n" };
    Ok(rows.finish(|next| {
        let notice = next.map(|(why, (rank, name))| why.notice(&scope, &(rank, name, totals)));
        format!(
            "{gap}Total: {file_count} files, {directory_count} directories\nCombined size: {}{}",
            readable(total),
            notice.unwrap_or_default()
        )
    }))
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
