//! Keeps a file's own indentation when an edit was written with another.

use enclos_sdk::{Context, Result, ensure, paths};

const ADVICE: &str = "Give whole lines in `oldText` and `newText`, indented exactly as in the file";

/// Re-indents `new` in the way that turns the lines of `old` into those that were `matched`.
pub fn adapt(matched: &str, old: &str, new: &str) -> Result<String> {
    let pairs = Vec::from_iter(old.lines().zip(matched.lines()).filter(|(old, _)| !is_blank(old)));
    let mut levels = Vec::from_iter(pairs.iter().map(|(old, file)| (indent(old), indent(file))));
    levels.sort_unstable_by_key(|(old, file)| (old.len(), file.len()));
    levels.dedup();
    ensure!(
        levels
            .windows(2)
            .all(|two| two[0].0.len() < two[1].0.len() && two[0].1.len() < two[1].1.len()),
        "`oldText` matches only if indentation is ignored, and its lines nest differently. {ADVICE}"
    );

    let lines = new.split('\n').map(|line| {
        if let Some((_, unchanged)) = pairs.iter().find(|(old, _)| *old == line) {
            return Ok((*unchanged).to_owned());
        }
        if is_blank(line) {
            return Ok(line.to_owned());
        }
        let own = indent(line);
        let level = translate(&levels, own).with_context(|| {
            format!("`oldText` is not indented as the file is, so it is unclear how to indent {line:?}. {ADVICE}")
        })?;
        Ok(level + &line[own.len()..])
    });
    Ok(lines.collect::<Result<Vec<_>>>()?.join("\n"))
}

/// The file's indentation for one of the edit's: a level that was seen, or the same shift as all.
fn translate(levels: &[(&str, &str)], own: &str) -> Option<String> {
    if let Some((_, file)) = levels.iter().find(|(old, _)| *old == own) {
        return Some((*file).into());
    }
    let (old, file) = levels.first()?;
    let shift = |own: &str| match file.strip_suffix(old) {
        Some(added) => Some([added, own].concat()),
        None => own.strip_prefix(old.strip_suffix(file)?).map(Into::into),
    };
    let uniform = levels.iter().all(|(old, file)| shift(old).as_deref() == Some(*file));
    shift(own).filter(|level| uniform && !(level.contains(' ') && level.contains('\t')))
}

/// Refuses an exact match that leaves out the line's indentation, and
/// adds a line that would then fall out of the block. `before` is the text up to the match.
pub fn check_added_lines(before: &str, old: &str, new: &str) -> Result<()> {
    let (earlier, left_out) = before.split_at(before.trim_end_matches([' ', '\t']).len());
    let starts_line = earlier.is_empty() || earlier.ends_with('\n');
    let is_one_line = !old.trim_end().contains('\n');
    if left_out.is_empty() || !starts_line || !is_one_line {
        return Ok(());
    }
    let whole = [left_out, indent(old)].concat();
    let added = new.lines().nth(1).filter(|line| !is_blank(line));
    ensure!(
        added.is_none_or(|line| line.starts_with(&whole)),
        "`oldText` leaves out its line's indentation ({whole:?}), and the next line of `newText` has less. {ADVICE}"
    );
    Ok(())
}

pub fn has_meaning_in(path: &str) -> bool {
    let name = paths::file_name(path).to_ascii_lowercase();
    let kind = name.rsplit('.').next().unwrap_or(&name);
    ["py", "pyi", "yaml", "yml", "mk", "makefile", "gnumakefile", "justfile"].contains(&kind)
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}
