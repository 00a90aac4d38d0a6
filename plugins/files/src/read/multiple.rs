//! `read_multiple_files`.

use super::{Page, open, page::fitting};
use enclos_sdk::paths::{escape_controls, one_line};
use enclos_sdk::{Result, arguments, context, ensure, tool};
use enclos_text::{Budget, Deadline, Rows, Stop, cursor};

#[arguments]
pub struct ReadMultipleFiles {
    #[schemars(length(min = 1))]
    paths: Vec<String>,
    /// From a cut reply, to go on.
    cursor: Option<String>,
}

/// A file's index, how many bytes of its text earlier pages gave, and their checksum.
type Position = (usize, usize, u32);

/// Read several text files in one call. A file that cannot be read does not stop the others.
#[tool(needs = "read", title = "Read Multiple Files")]
pub fn read_multiple_files(args: ReadMultipleFiles) -> Result<String> {
    let scope = ["read_multiple_files", &args.paths.join("\0")];
    let from: Position = cursor::decode(&scope, &args.cursor)?.unwrap_or_default();
    let budget = Budget::reply().bytes_only().without_notice();
    let (mut rows, deadline) = (Rows::default().separated_by("\n---\n"), Deadline::for_this_call());
    for (index, typed) in args.paths.iter().enumerate().skip(from.0) {
        let at = if index == from.0 { from } else { (index, 0, 0) };
        if !rows.is_empty() && deadline.has_passed() {
            rows.stop(Stop::OutOfTime, at);
            break;
        }
        let name = budget.share(2).clip(one_line(typed).into());
        let (row, rest) = match text_from(typed, at) {
            Err(error) => {
                // The near names of a missing file come on lines of their own.
                let message = format!("{error:#}").replace("\n  ", " ");
                (format!("{name}: Error - {}", escape_controls(&message)), None)
            }
            Ok(text) => {
                let heading = format!("{name}{}:\n", if at.1 > 0 { " (continued)" } else { "" });
                let rest = &text[at.1..];
                // Only a file that has a page to itself is split.
                let shown = match rows.is_empty() {
                    true => fitting(rest, budget.after(&heading), b'\n', true),
                    false => rest,
                };
                let end = at.1 + shown.len();
                let next = (end < text.len()).then(|| (index, end, checksum(&text[..end])));
                ([heading.as_str(), shown, if next.is_some() { "" } else { "\n" }].concat(), next)
            }
        };
        if !rows.push(&row, at) {
            break;
        }
        if let Some(rest) = rest {
            rows.stop(Stop::Full, rest);
            break;
        }
    }
    Ok(rows.finish_with_notice(&scope))
}

/// The file's first `--max-chars` characters, which must still start as earlier pages had it.
fn text_from(typed: &str, (_, shown, sum): Position) -> Result<String> {
    let budget = Budget { bytes: usize::MAX, chars: context::max_chars() };
    let text = Page::first(&mut open(typed)?, budget)?.for_other_tool();
    ensure!(
        shown == 0 || text.get(..shown).map(checksum) == Some(sum),
        "it has changed since that `cursor`: read it again without one"
    );
    Ok(text)
}

fn checksum(text: &str) -> u32 {
    cursor::checksum(text.bytes())
}
