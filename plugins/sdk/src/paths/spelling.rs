//! Names that look the same, or nearly so.

use super::syntax::{join, names, relative_to};
use crate::{context, files};
use unicode_normalization::UnicodeNormalization;

/// One spelling for all the names that look like this one.
pub(super) fn fold(name: &str) -> String {
    if name.is_ascii() {
        return name.into();
    }
    let plain = name.nfc().filter_map(|character| match character {
        '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2060}' | '\u{FEFF}' => None,
        '‘' | '’' | 'ʼ' | '′' | '´' => Some('\''),
        '“' | '”' => Some('"'),
        '\u{2010}'..='\u{2014}' => Some('-'),
        _ if character.is_whitespace() && !character.is_ascii() => Some(' '),
        _ => Some(character),
    });
    plain.collect()
}

/// The existing paths that look like `relative` inside `directory`. An exact name wins over its
/// look-alikes. It only lists directories, so it never asks the host for something hidden.
pub(super) fn look_alikes_in(directory: &str, relative: &str) -> Vec<String> {
    names(relative).fold(vec![directory.into()], |directories, name| {
        directories.iter().flat_map(|directory| entries_like(directory, name)).collect()
    })
}

/// The existing paths that look like an absolute one.
pub(super) fn look_alikes(path: &str) -> Vec<String> {
    let mut mounts = context::mounts();
    mounts.sort_by_key(|mount| std::cmp::Reverse(mount.path.len()));
    let folded = fold(path);
    let Some(mount) =
        mounts.iter().find(|mount| relative_to(&folded, &fold(&mount.path)).is_some())
    else {
        return Vec::new();
    };
    let rest: Vec<&str> = names(path).skip(names(&mount.path).count()).collect();
    look_alikes_in(&mount.path, &rest.join("/"))
}

fn entries_like(directory: &str, name: &str) -> Vec<String> {
    let folded = fold(name);
    let mut alike = Vec::new();
    for entry in files::list(directory).into_iter().flatten().flatten() {
        if entry.name == name {
            return vec![join(directory, name)];
        }
        if entry.name == folded || !entry.name.is_ascii() && fold(&entry.name) == folded {
            alike.push(join(directory, &entry.name));
        }
    }
    alike.sort();
    alike
}

/// Keeps the few paths whose names are nearest to a missing one.
pub(super) struct NearNames {
    wanted: String,
    best: Vec<(f64, String)>,
}

impl NearNames {
    const KEPT: usize = 5;
    const NEAR_ENOUGH: f64 = 0.7;

    pub fn to(name: &str) -> Self {
        Self { wanted: fold(name).to_lowercase(), best: Vec::new() }
    }

    pub fn consider(&mut self, path: &str) {
        let score = self.nearness(&fold(super::file_name(path)).to_lowercase());
        if score >= Self::NEAR_ENOUGH {
            let place = self.best.partition_point(|(better, _)| *better >= score);
            self.best.insert(place, (score, path.into()));
            self.best.truncate(Self::KEPT);
        }
    }

    pub fn paths(self) -> Vec<String> {
        self.best.into_iter().map(|(_, path)| path).collect()
    }

    fn nearness(&self, name: &str) -> f64 {
        fn stem(name: &str) -> &str {
            name.rsplit_once('.')
                .map(|(stem, _)| stem)
                .filter(|stem| !stem.is_empty())
                .unwrap_or(name)
        }
        if name != self.wanted && stem(name) == stem(&self.wanted) {
            return 0.9;
        }
        let longest = name.len().max(self.wanted.len()) as f64;
        let similarity = |distance: usize| 1.0 - distance as f64 / longest;
        if similarity(name.len().abs_diff(self.wanted.len())) < Self::NEAR_ENOUGH {
            return 0.0;
        }
        similarity(strsim::osa_distance(name, &self.wanted))
    }
}
