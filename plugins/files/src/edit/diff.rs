//! The unified diff that an edit answers with.

use super::draft::common_ends;
use enclos_sdk::{context, paths};
use enclos_text::Budget;
use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{DiffOp, DiffTag};
use std::{ops::Range, time::Instant};

const CONTEXT: usize = 4;
/// Comparing more lines than this could take the rest of a call's memory.
const MAX_LINES: usize = 250_000;

/// The diff in a Markdown fence that its contents cannot close. One that is not whole starts with
/// the `outcome` of the call, so that it is not taken for a failure.
pub fn fenced(path: &str, old: &str, new: &str, outcome: &str) -> String {
    const CUT: &str = "[The diff is cut here; the edits are not.]";
    let (path, rule) = (paths::shown(path), "=".repeat(67));
    let mut diff = format!("Index: {path}\n{rule}\n--- {path}\toriginal\n+++ {path}\tmodified\n");
    let notice = match write_hunks(&mut diff, old, new) {
        Some(()) => "",
        None => "[The edits are valid, but their lines are too far apart to show as a diff.]",
    };
    let budget = Budget::reply();
    let reply = |diff: &str, notice: &str| {
        let (fence, heading) = (fence_for(diff), if notice.is_empty() { "" } else { outcome });
        format!("{heading}{fence}diff\n{diff}{fence}\n\n{notice}")
    };
    if budget.fits(&diff) && budget.fits(&reply(&diff, notice)) {
        return reply(&diff, notice);
    }
    let fences = fence_for(budget.prefix(&diff)).repeat(2);
    let start = budget.after(&reply("[…]\n", CUT)).after(&fences).prefix(&diff);
    match start.rfind('\n').filter(|end| *end > start.len() / 2) {
        Some(end) => reply(&start[..=end], CUT),
        None => reply(&[start, "[…]\n"].concat(), CUT),
    }
}

fn fence_for(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(longest_run.max(2) + 1)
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
    if spans.iter().any(|span| memchr::memchr_iter(b'\n', span.as_bytes()).count() > MAX_LINES) {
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
