//! `--confirm`: the host's own question, before a call's first change.

use super::gate::{Change, Gate, Mode};
use super::{Halt, plan::Plan};
use crate::history::{Changed, Effect};
use crate::mounts::{Access, error::Result};
use crate::os::fs::{self as os, Kind, Stat};
use crate::os::paths::to_system;
use crate::text::{self, one_line};
use sha2::{Digest, Sha256};
use std::{collections::BTreeMap, fs::File};

const MAX_LISTED_PATHS: usize = 10;
const MAX_DIFF_LINES: usize = 40;
const MAX_COMPARED_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Confirm {
    pub can_ask: bool,
    /// The person's answers so far, by the key of their question.
    pub answers: BTreeMap<String, bool>,
}

impl Confirm {
    pub(super) fn has_yes(&self) -> bool {
        !self.answers.is_empty() && self.answers.values().all(|is_yes| *is_yes)
    }
}

/// What the person is asked to allow.
#[derive(Default)]
pub struct Proposal {
    pub changed: Vec<Changed>,
    /// The old and the new contents, where the host has both.
    pub contents: Option<(Vec<u8>, Vec<u8>)>,
    /// A yes holds only while the file that would be lost is still this one.
    pub losing: Option<Stat>,
    pub undoes: Option<u64>,
    /// They are from a rehearsal that ended early.
    pub is_partial: bool,
}

impl Proposal {
    pub fn to_create<'a>(paths: impl IntoIterator<Item = &'a str>) -> Self {
        let line = |path: &str| Changed { action: "created", path: path.into(), to: None };
        Self { changed: paths.into_iter().map(line).collect(), ..Self::default() }
    }
}

/// All of a file that is small enough to compare.
pub fn whole(file: &File) -> Option<Vec<u8>> {
    let size = usize::try_from(Stat::of(file).ok()?.size).ok()?;
    os::read_at(file, 0, (size <= MAX_COMPARED_BYTES).then_some(size)?).ok()
}

impl Access {
    /// Halts a script that has been rehearsed, with one question about all that it would change.
    pub fn confirm_rehearsed(&self, changed: Vec<Changed>, is_partial: bool) {
        let _ =
            self.gate_even_if_closed().ask(Proposal { changed, is_partial, ..Proposal::default() });
    }
}

impl Gate<'_> {
    pub fn confirm_plan(&mut self, change: &Change, plan: &Plan) -> Result<()> {
        let view = self.view;
        self.confirm(|| {
            let old = || match plan.present {
                Some(_) => whole(&view.resolve_plain(plan.path.clone()).ok()?.open().ok()?),
                None => Some(Vec::new()),
            };
            let (contents, loses) = match change {
                Change::Put { file, .. } => (old().zip(whole(file.handle())), true),
                Change::Write { offset: None, bytes, .. } => {
                    (Some((Vec::new(), bytes.to_vec())), false)
                }
                _ => (None, true),
            };
            let losing = plan.present.filter(|stat| loses && stat.kind == Kind::File);
            Proposal {
                changed: Effect::of(&plan.steps).changed(),
                contents,
                losing,
                ..Proposal::default()
            }
        })
    }

    /// A change of many parts calls this first, so that the question names them all.
    pub fn confirm(&mut self, propose: impl FnOnce() -> Proposal) -> Result<()> {
        let changes = &self.access.changes;
        let is_moot = changes.policy.confirm.is_none() || changes.is_rehearsing;
        if is_moot || self.state.is_approved || self.mode == Mode::RollingBack {
            return Ok(());
        }
        self.ask(propose())
    }

    fn ask(&mut self, proposal: Proposal) -> Result<()> {
        let Some(confirm) = &self.access.changes.policy.confirm else { return Ok(()) };
        let Some(first) = proposal.changed.first() else { return Ok(()) };
        let version = proposal.losing.map(|stat| (&first.path, stat.size, stat.modified));
        // A plugin may give a new file another name in each run, and nothing is lost by that.
        let losses =
            Vec::from_iter(proposal.changed.iter().filter(|line| line.action != "created"));
        let digest = Sha256::digest(format!("{:?}", (version, losses, proposal.undoes)));
        let key =
            format!("confirm-{:02x}{:02x}{:02x}{:02x}", digest[0], digest[1], digest[2], digest[3]);
        let has_declined = confirm.answers.values().any(|is_yes| !is_yes);
        let halt = if has_declined {
            Halt::Refused(format!("The person did not allow the call to {}.", infinitive(first)))
        } else if confirm.answers.contains_key(&key) {
            self.state.is_approved = true;
            return Ok(());
        } else if confirm.can_ask {
            Halt::Ask { key, message: self.word(&proposal) }
        } else {
            Halt::Refused(format!(
                "The call would {}. The server runs with --confirm, so a person must allow that, \
                 but this client cannot ask (it has no form elicitation).",
                infinitive(first)
            ))
        };
        Err(self.halt(halt))
    }

    fn word(&self, Proposal { changed, contents, is_partial, .. }: &Proposal) -> String {
        let mut message = format!("Allow {} to change files?\n", self.access.changes.policy.tool);
        for line in changed.iter().take(MAX_LISTED_PATHS) {
            message += &format!("\n- {}", infinitive(line));
        }
        if let Some(more @ 1..) = changed.len().checked_sub(MAX_LISTED_PATHS) {
            message += &format!("\n- and {more} more");
        }
        if *is_partial {
            message += "\n- and perhaps more: a dry run could not follow the script to its end";
        }
        let diff = contents.as_ref().and_then(|(old, new)| text::diff(old, new, MAX_DIFF_LINES));
        if let Some(diff) = diff.filter(|diff| !diff.is_empty()) {
            // Longer than any run in the text, which therefore cannot end the block.
            let longest = diff.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest.max(2) + 1);
            message += &format!("\n\n{fence}diff\n{diff}{fence}");
        }
        let writable = self.view.places().iter().filter(|place| place.writable);
        let places =
            Vec::from_iter(writable.map(|place| one_line(&to_system(&place.root)))).join(", ");
        let afterwards = match self.access.changes.policy.history {
            Some(_) => "`enclos undo` can take it back",
            None => "The history is off, so it cannot be undone",
        };
        format!(
            "{message}\n\nA yes covers all that this one call changes in {places}. {afterwards}."
        )
    }
}

fn infinitive(changed: &Changed) -> String {
    let action = changed.action.strip_suffix('d').unwrap_or(changed.action);
    Changed { action, ..changed.clone() }.to_string()
}
