//! What a pattern means in one mount, however the operator spelled the place.

use super::{Spec, paths};
use crate::os::paths::{to_guest, to_system};
use globset::GlobBuilder;
use std::path::Path;

/// Patterns from the mount's root that together mean `pattern`.
pub fn in_mount(pattern: &str, mount: &Spec) -> Vec<String> {
    if let Some(exception) = pattern.strip_prefix('!') {
        // An exception opens no more than it plainly says.
        return vec![format!("!{}", anchor(&tidy(&from_system(exception)), mount))];
    }
    readings(pattern).iter().flat_map(|reading| places(reading, mount)).collect()
}

/// The pattern as written, and what it meant if it was pasted from a shell, from Windows or from a
/// file's path. Hiding a little more than was asked is the safe mistake.
fn readings(pattern: &str) -> Vec<String> {
    let mut readings = vec![pattern.to_owned()];
    for read in [
        without_shell_syntax,
        from_system,
        with_forward_slashes,
        without_shell_syntax,
        with_literal_brackets,
    ] {
        let further = Vec::from_iter(readings.iter().map(|reading| read(reading)));
        for reading in further {
            let is_valid = || !reading.starts_with('!') && super::check_pattern(&reading).is_ok();
            if !readings.contains(&reading) && is_valid() {
                readings.push(reading);
            }
        }
    }
    readings
}

fn unquoted(pattern: &str) -> &str {
    pattern.trim().trim_matches(['\'', '"', '`', '‘', '’', '“', '”'])
}

fn without_shell_syntax(pattern: &str) -> String {
    let bare = unquoted(pattern);
    let below_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| bare.strip_prefix(home));
    match below_home.and_then(|rest| Some((std::env::home_dir()?, rest))) {
        Some((home, rest)) => format!("{}/{rest}", to_guest(&home.to_string_lossy())),
        None => bare.into(),
    }
}

/// In a path such as `C:\a`, no backslash is an escape.
fn from_system(pattern: &str) -> String {
    if Path::new(pattern).is_absolute() { to_guest(pattern).into() } else { pattern.into() }
}

fn with_forward_slashes(pattern: &str) -> String {
    // Before these a backslash is an escape that was meant.
    let is_escape = |rest: &str| rest.starts_with(['[', ']', '{', '}', ',', '!', '#', ' ']);
    if pattern.split('\\').skip(1).any(is_escape) {
        pattern.into()
    } else {
        pattern.replace('\\', "/")
    }
}

fn with_literal_brackets(pattern: &str) -> String {
    let escape =
        |letter: char| if "[]{}".contains(letter) { format!("\\{letter}") } else { letter.into() };
    if pattern.contains('\\') { pattern.into() } else { pattern.chars().map(escape).collect() }
}

/// Why a pattern will not do what it seems to, if it will not.
pub fn doubt(pattern: &str) -> Option<&'static str> {
    let bare = without_shell_syntax(pattern);
    let has_variable = |name: &str| {
        let variable = name.strip_prefix('$').or_else(|| name.strip_prefix('%')?.strip_suffix('%'));
        variable.is_some_and(|name| {
            name.starts_with(|first: char| first.is_ascii_uppercase() || first == '{')
        })
    };
    if bare.starts_with('!') && !pattern.starts_with('!') {
        Some("an exception is taken only as written; remove the quotes around it")
    } else if bare.split(['/', '\\']).any(has_variable) {
        Some("variables in it are not expanded; write the path out")
    } else {
        None
    }
}

fn places(pattern: &str, mount: &Spec) -> Vec<String> {
    let glob = tidy(pattern);
    let mut spellings = vec![anchor(&glob, mount)];
    if glob.trim_end_matches('/').contains('/') {
        let from_root = paths::join(&mount.path, glob.trim_start_matches('/'));
        let as_typed = glob.starts_with('/').then_some(&glob);
        for place in [Some(&from_root), as_typed].into_iter().flatten() {
            spellings.extend(without_links(place).iter().flat_map(|real| from_above(real, mount)));
        }
        spellings.extend(as_typed.iter().flat_map(|place| from_above(place, mount)));
    }
    spellings
}

/// `docs/private` for the mount `docs` is a slip: gives the pattern that was meant.
pub fn meant_instead(pattern: &str, mounts: &[Spec]) -> Option<String> {
    let glob = tidy(unquoted(pattern).trim_start_matches("./"));
    let (first, _) = glob.split_once('/').filter(|(first, _)| !first.is_empty())?;
    let holds =
        |mount: &Spec, name| Path::new(&*mount.system_path()).join(name).symlink_metadata().is_ok();
    if mounts.iter().any(|mount| holds(mount, first)) {
        return None;
    }
    mounts.iter().find_map(|mount| {
        let typed = &mount.typed_path;
        let mut endings = typed.match_indices('/').map(|(slash, _)| &typed[slash + 1..]);
        let rest = endings.find_map(|ending| paths::below(&glob, ending))?;
        let next = paths::names(rest).next()?;
        (is_glob(next) || holds(mount, next))
            .then(|| to_system(&paths::join(&mount.path, rest)).into())
    })
}

fn is_glob(name: &str) -> bool {
    name.contains(['*', '?', '[', '{', '\\'])
}

/// Without doubled slashes and inner `.`, which a glob would take literally.
fn tidy(glob: &str) -> String {
    let mut glob = glob.to_owned();
    while glob.contains("//") || glob.contains("/./") {
        glob = glob.replace("//", "/").replace("/./", "/");
    }
    glob
}

/// Rewrites a pattern that spells the mount's own path, or `./`, as one anchored at its root.
fn anchor(glob: &str, mount: &Spec) -> String {
    let glob = paths::fold(glob);
    let roots = [&mount.path, &mount.typed_path, "."];
    match roots.iter().find_map(|root| paths::below(&glob, &paths::fold(root))) {
        Some("") => "/*".into(),
        Some(rest) => format!("/{rest}"),
        None => glob.into_owned(),
    }
}

/// The absolute `glob` with its longest existing start resolved, if a link lies on the way.
fn without_links(glob: &str) -> Option<String> {
    let ends = glob.match_indices('/').map(|(slash, _)| slash).chain([glob.len()]);
    let real = |end| Path::new(&*to_system(&glob[..end])).canonicalize().ok();
    let (end, real) = ends.rev().find_map(|end| Some((end, real(end)?)))?;
    let real =
        real.to_str().map(to_guest).filter(|real| *real != glob[..end].trim_end_matches('/'))?;
    Some(tidy(&format!("{}{}", globset::escape(&real.replace('\\', r"\\")), &glob[end..])))
}

/// What is left of an absolute `glob` once its start has matched the mount's path.
fn from_above(glob: &str, mount: &Spec) -> Vec<String> {
    let (glob, root) = (paths::fold(glob), paths::fold(&mount.path));
    let names = Vec::from_iter(paths::names(&glob));
    // `/*/x` starts at the mount's root.
    if names.first().is_some_and(|first| is_glob(first)) {
        return Vec::new();
    }
    let slash = if glob.ends_with('/') { "/" } else { "" };
    let rests = rests(&names, &Vec::from_iter(paths::names(&root))).into_iter();
    let inside = rests.filter(|rest| !matches!(rest, [] | ["**"]));
    inside.map(|rest| format!("/{}{slash}", rest.join("/"))).collect()
}

fn rests<'a>(glob: &'a [&'a str], root: &[&str]) -> Vec<&'a [&'a str]> {
    let matches = |glob, name| {
        let built = GlobBuilder::new(glob).backslash_escape(true).build();
        built.is_ok_and(|glob| glob.compile_matcher().is_match(name))
    };
    match (glob, root) {
        (_, []) => vec![glob],
        (["**", after @ ..], [_, deeper @ ..]) => {
            [rests(after, root), rests(glob, deeper)].concat()
        }
        ([first, after @ ..], [name, deeper @ ..])
            if first == name || (is_glob(first) && matches(first, name)) =>
        {
            rests(after, deeper)
        }
        _ => Vec::new(),
    }
}
