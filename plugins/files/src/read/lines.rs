//! Finds lines by counting their ends, without decoding them.

use enclos_sdk::{Result, ensure, files};
use enclos_text::{Clock, TextFile};

/// How far [`skip`] came.
pub enum Skipped {
    All,
    /// Time ran short after this many lines.
    Only(u64),
    /// The file has only this many more.
    PastEnd(u64),
}

/// Moves `file` forward by `count` lines.
pub fn skip(file: &mut TextFile, count: u64) -> Result<Skipped> {
    let (mut skipped, mut clock, mut open_line) = (0, Clock::for_this_call(), false);
    while let Some(block) = file.next_block()? {
        let charset = file.charset();
        let here = charset.count_line_ends(&block.bytes) as u64;
        if skipped + here >= count {
            let end = charset.line_ends(&block.bytes).nth((count - skipped - 1) as usize);
            let start = block.offset + end.unwrap_or(0) as u64;
            file.seek(start);
            return Ok(if start < file.size() { Skipped::All } else { Skipped::PastEnd(count) });
        }
        skipped += here;
        open_line = charset.line_ends(&block.bytes).next_back() != Some(block.bytes.len());
        if !block.is_last && clock.is_short_after(block.bytes.len()) {
            return Ok(Skipped::Only(skipped));
        }
    }
    Ok(Skipped::PastEnd(skipped + u64::from(open_line)))
}

/// The byte where the last `count` lines start.
pub fn start_of_last(file: &TextFile, count: u64) -> Result<u64> {
    const STEP: u64 = 256 << 10;
    let (mut end, mut wanted, mut clock) = (file.size(), count, Clock::for_this_call());
    while end > 0 {
        // A multiple of the step is also the start of a UTF-16 unit.
        let start = (end - 1) / STEP * STEP;
        let bytes = files::read_at(file.path(), start, (end - start) as u32)?.bytes;
        let starts = file.charset().line_ends(&bytes).rev().map(|at| start + at as u64);
        // The line end that closes the file starts no line.
        for line_start in starts.filter(|at| *at < file.size()) {
            wanted -= 1;
            if wanted == 0 {
                return Ok(line_start);
            }
        }
        ensure!(
            !clock.is_short_after(bytes.len()),
            "there is no time to go back {count} lines: give a smaller `tail`, or use `offset`"
        );
        end = start;
    }
    Ok(0)
}
