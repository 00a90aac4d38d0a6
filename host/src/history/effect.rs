//! What a run of steps comes to in the end.

use super::{Action, Fingerprint, Step};
use crate::os::fs::Kind;
use crate::os::paths::to_system;
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;

/// One line of what a call changed, for people and for the audit log.
#[derive(Debug, Clone, PartialEq)]
pub struct Changed {
    /// `created`, `replaced`, `moved` or `removed`.
    pub action: &'static str,
    pub path: String,
    pub to: Option<String>,
}

#[derive(Default)]
pub struct Effect {
    /// All that the steps touched and that is still there, by its final path.
    pub present: BTreeMap<String, Present>,
    /// The paths that they left empty.
    pub vacated: BTreeMap<String, ()>,
    /// What was there before them and is gone.
    removed: BTreeMap<String, ()>,
}

pub struct Present {
    pub kind: Kind,
    /// Where it came from; `None` if the steps made it.
    pub origin: Option<String>,
    /// `None` for a file whose contents the steps did not touch, or that they wrote in place.
    pub after: Option<Fingerprint>,
    pub is_written_in_place: bool,
    is_modified: bool,
}

impl Present {
    /// Whether the steps changed nothing of a file but its times.
    pub fn is_only_touched(&self) -> bool {
        self.kind == Kind::File
            && self.is_modified
            && self.after.is_none()
            && !self.is_written_in_place
    }
}

impl Effect {
    pub fn of<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Self {
        let mut effect = Self::default();
        steps.into_iter().for_each(|step| effect.add(step));
        effect
    }

    pub fn add(&mut self, Step { path, action }: &Step) {
        let mut present = self.present.remove(path).unwrap_or_else(|| Present {
            kind: action.kind(),
            origin: Some(path.clone()),
            after: None,
            is_written_in_place: false,
            is_modified: false,
        });
        let mut place = path;
        match action {
            Action::Create { after, .. } => (present.origin, present.after) = (None, after.clone()),
            Action::Replace { after, .. } => {
                present.after = Some(after.clone());
                (present.is_modified, present.is_written_in_place) = (true, false);
            }
            Action::Write { .. } | Action::SetTimes { .. } => present.is_modified = true,
            Action::Move { to, after, .. } => {
                present.after = after.clone();
                self.move_contents(path, to);
                self.vacated.insert(path.clone(), ());
                place = to;
            }
            Action::Remove { .. } => {
                self.removed.extend(present.origin.map(|origin| (origin, ())));
                take_below(&mut self.vacated, path);
                self.vacated.insert(path.clone(), ());
                return;
            }
        }
        present.is_written_in_place |= action.is_in_place();
        present.after = present.after.filter(|_| !present.is_written_in_place);
        self.vacated.remove(place);
        self.present.insert(place.clone(), present);
    }

    fn move_contents(&mut self, from: &str, to: &str) {
        let moved = |path: &str| format!("{to}{}", &path[from.len()..]);
        for (path, mut present) in take_below(&mut self.present, from) {
            if present.origin.as_ref() == Some(&path) {
                present.origin = Some(moved(&path));
            }
            self.present.insert(moved(&path), present);
        }
        let vacated = take_below(&mut self.vacated, from);
        self.vacated.extend(vacated.iter().map(|(path, ())| (moved(path), ())));
    }

    /// In the order of the paths. A file that came and went is left out.
    pub fn changed(&self) -> Vec<Changed> {
        let line = |action, path: &String, to| Changed { action, path: path.clone(), to };
        let mut lines = Vec::new();
        for (path, present) in &self.present {
            if let Some(origin) = present.origin.as_ref().filter(|origin| *origin != path) {
                lines.push(line("moved", origin, Some(path.clone())));
            }
            if self.removed.contains_key(path) || (present.is_modified && present.origin.is_some())
            {
                lines.push(line("replaced", path, None));
            } else if present.origin.is_none() {
                lines.push(line("created", path, None));
            }
        }
        let gone = self.removed.keys().filter(|path| !self.present.contains_key(*path));
        lines.extend(gone.map(|path| line("removed", path, None)));
        lines.sort_by(|left, right| left.path.cmp(&right.path));
        lines
    }
}

/// Takes out all that lies below `directory`.
pub fn take_below<T>(map: &mut BTreeMap<String, T>, directory: &str) -> Vec<(String, T)> {
    // `0` is the character after `/`.
    map.extract_if(format!("{directory}/")..format!("{directory}0"), |_, _| true).collect()
}

impl Serialize for Changed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = [("action", self.action.into()), ("path", to_system(&self.path))];
        let to = self.to.as_deref().map(|to| ("to", to_system(to)));
        serializer.collect_map(fields.into_iter().chain(to))
    }
}

impl std::fmt::Display for Changed {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let to = self.to.as_ref().map(|to| format!(" to {}", to_system(to))).unwrap_or_default();
        formatter.write_str(&crate::text::one_line(&format!(
            "{} {}{to}",
            self.action,
            to_system(&self.path)
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::history::Node;
    use crate::os::fs::Stat;

    /// Each step is a verb and its paths.
    fn effect(script: &str) -> Effect {
        let before = Node::of(&Stat::at("Cargo.toml").unwrap());
        let step = |text: &str| {
            let words = Vec::from_iter(text.split_whitespace());
            let action = match words[0] {
                "create" => Action::Create { kind: Kind::File, after: None },
                "write" => Action::Write { before: before.clone() },
                "remove" => Action::Remove { before: before.clone() },
                _ => Action::Move { to: words[2].into(), kind: Kind::File, after: None },
            };
            Step { path: words[1].into(), action }
        };
        Effect::of(&Vec::from_iter(script.split(';').map(step)))
    }

    fn changed(script: &str) -> String {
        // On Windows `/a` would be shown as a drive.
        let lines = effect(&script.replace(" /", " /top/")).changed();
        Vec::from_iter(lines.iter().map(ToString::to_string)).join("; ").replace("/top/", "/")
    }

    #[test]
    fn steps_are_reported_by_what_they_come_to() {
        assert_eq!(changed("create /t; write /t; remove /a; move /t /a"), "replaced /a");
        assert_eq!(changed("create /t; remove /t"), "");
        assert_eq!(changed("move /a /b; move /b /c"), "moved /a to /c");
        assert_eq!(changed("move /a /b; move /b /a"), "");
        assert_eq!(changed("move /a /b; remove /b"), "removed /a");
        assert_eq!(changed("write /d/x; move /d /e"), "moved /d to /e; replaced /e/x");
    }

    #[test]
    fn what_must_be_absent_follows_a_moved_directory() {
        let vacated = |script| Vec::from_iter(effect(script).vacated.into_keys());
        assert_eq!(vacated("remove /d/x; remove /d-x; move /d /e"), ["/d", "/d-x", "/e/x"]);
        assert_eq!(vacated("remove /e/x; remove /e; move /d /e"), ["/d"]);
    }
}
