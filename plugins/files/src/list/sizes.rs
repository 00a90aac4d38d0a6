//! A listing with sizes and totals.

use super::{label, locate_directory};
use enclos_sdk::files::{self, Kind, Order, SortedEntry};
use enclos_sdk::paths::{self, one_line, shown};
use enclos_sdk::{Result, arguments, ensure, tool};
use enclos_text::{Budget, Clock, Rows, cursor};

const NAME_WIDTH: usize = 30;
const MAX_BATCH: usize = 50_000;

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

/// How many files and directories, and the files' combined size.
type Totals = (u64, u64, u64);

/// List a directory with the size of each file, and the totals.
#[tool(needs = "read", title = "List Directory with Sizes")]
pub fn list_directory_with_sizes(args: ListWithSizes) -> Result<String> {
    let root = locate_directory(&args.path)?;
    let by_size = args.sort_by == Some(SortBy::Size);
    let scope = ["list_directory_with_sizes", &root, if by_size { "size" } else { "name" }];
    // The cursor carries the first page's totals, so that later pages need only their own sizes.
    let (start, totals) = match cursor::decode::<(u64, String, Totals)>(&scope, &args.cursor)? {
        Some((size, name, totals)) => (Some(SortedEntry { name, kind: Kind::Other, size }), totals),
        None => (None, totals(&root)?),
    };
    let order = if by_size { Order::LargestFirst } else { Order::Alphabetical };
    let Budget { bytes, chars } = Budget::reply();
    let limit = (bytes.min(chars) / NAME_WIDTH + 2).min(MAX_BATCH);

    let (mut rows, mut start) = (Rows::default(), start);
    while rows.stopped().is_none() {
        let mut batch = files::list_sorted(&root, order, start.as_ref(), limit as u32 + 1)?;
        start = batch.drain(batch.len().min(limit)..).next();
        for SortedEntry { name, kind, size } in batch {
            let shown_size = match kind {
                Kind::Directory => String::new(),
                _ => {
                    format!("{:>10}", readable(if by_size { size } else { size_of(&root, &name) }))
                }
            };
            let row = format!("{} {:NAME_WIDTH$} {shown_size}", label(kind), one_line(&name));
            if !rows.push(&row, (size, name)) {
                break;
            }
        }
        if start.is_none() {
            break;
        }
    }
    let (file_count, directory_count, total) = totals;
    let gap = if rows.is_empty() { "\n" } else { "\n\n" };
    Ok(rows.finish(|next| {
        let notice = next.map(|(why, (size, name))| why.notice(&scope, &(size, name, totals)));
        format!(
            "{gap}Total: {file_count} files, {directory_count} directories\nCombined size: {}{}",
            readable(total),
            notice.unwrap_or_default()
        )
    }))
}

fn totals(root: &str) -> Result<Totals> {
    let (mut file_count, mut directory_count, mut total) = (0, 0, 0);
    let mut clock = Clock::for_this_call();
    for entry in files::list(root)? {
        ensure!(
            !clock.is_short_after_entry(),
            "{} has too many entries to size: use list_directory",
            shown(root)
        );
        let entry = entry?;
        if entry.kind == Kind::Directory {
            directory_count += 1;
        } else {
            file_count += 1;
            total += size_of(root, &entry.name);
        }
    }
    Ok((file_count, directory_count, total))
}

/// A link may lead out of the mounts, so it is not followed.
fn size_of(directory: &str, name: &str) -> u64 {
    files::stat_link(&paths::join(directory, name)).map_or(0, |info| info.size)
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
