//! The unified diff that an edit answers with.

use super::draft::common_ends;
use crate::budget::reply_room;
use enclos_sdk::context;
use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{DiffOp, DiffTag};
use std::{ops::Range, time::Instant};

const CONTEXT: usize = 4;
/// Comparing more lines than this could take the rest of a call's memory.
const MOST_LINES: usize = 250_000;

/// The diff in a Markdown fence that its contents cannot close.
pub fn fenced(path: &str, old: &str, new: &str) -> String {
    let rule = "=".repeat(67);
    let mut diff = format!("Index: {path}\n{rule}\n--- {path}\toriginal\n+++ {path}\tmodified\n");
    let mut notice = match write_hunks(&mut diff, old, new) {
        Some(()) => "",
        None => "[The edits are valid, but their lines are too far apart to show as a diff.]",
    };
    if let Some((limit, _)) = diff.char_indices().nth(reply_room()) {
        diff.truncate(diff[..limit].rfind('\n').map_or(0, |end| end + 1));
        notice = "[The diff is cut here; the edits are not.]";
    }
    let longest_run = diff.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}diff\n{diff}{fence}\n\n{notice}")
}

/// `None` if the changes span too many lines.
fn write_hunks(diff: &mut String, old: &str, new: &str) -> Option<()> {
    // Only the lines around the changes are split and compared.
    let (prefix, suffix) = common_ends(old, new);
    let mut ends_before = memchr::memrchr_iter(b'\n', &old.as_bytes()[..prefix]);
    let start = ends_before.nth(CONTEXT).map_or(0, |end| end + 1);
    let lines_before = memchr::memchr_iter(b'\n', &old.as_bytes()[..start]).count();
    let mut ends_after = memchr::memchr_iter(b'\n', &old.as_bytes()[old.len() - suffix..]);
    let unneeded = ends_after.nth(2 * CONTEXT).map_or(0, |end| suffix - end - 1);
    let spans = [old, new].map(|text| &text[start..text.len() - unneeded]);
    if spans.iter().any(|span| memchr::memchr_iter(b'\n', span.as_bytes()).count() > MOST_LINES) {
        return None;
    }
    let [old, new] = spans.map(|span| Vec::from_iter(span.split_inclusive('\n')));

    for hunk in similar::group_diff_ops(compare(&old, &new), CONTEXT) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let span = |side: fn(&DiffOp) -> Range<usize>| {
            let count = side(last).end - side(first).start;
            format!("{},{count}", lines_before + side(first).start + usize::from(count > 0))
        };
        *diff += &format!("@@ -{} +{} @@\n", span(DiffOp::old_range), span(DiffOp::new_range));
        for step in &hunk {
            if step.tag() == DiffTag::Equal {
                write_lines(diff, ' ', &old[step.old_range()]);
            } else {
                write_lines(diff, '-', &old[step.old_range()]);
                write_lines(diff, '+', &new[step.new_range()]);
            }
        }
    }
    Some(())
}

/// Past its deadline the diff is still right, but longer than it need be.
fn compare(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let deadline = Instant::now() + context::time_left() / 10;
    let mut steps = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) =
        myers::diff_deadline(&mut steps, old, 0..old.len(), new, 0..new.len(), Some(deadline));
    steps.into_inner().into_inner().into_ops()
}

fn write_lines(diff: &mut String, mark: char, lines: &[&str]) {
    for line in lines {
        diff.push(mark);
        *diff += line;
        if !line.ends_with('\n') {
            *diff += "\n\\ No newline at end of file\n";
        }
    }
}
