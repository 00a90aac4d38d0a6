//! The one way by which anything in a mount changes.

use super::{Halt, Removal, StagedFile, State};
use crate::mounts::error::Result;
use crate::mounts::{Access, Error, View, file::OpenFile};
use crate::os::fs::{self as os, Attributes, NewTime};
use parking_lot::MutexGuard;
use std::io::Read;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

/// How long a change waits for a file that another program holds or keeps changing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(2);
const BUSY_PAUSE: Duration = Duration::from_micros(500);

pub enum Change<'a> {
    /// An empty file, to be written in place.
    Create {
        path: &'a str,
    },
    /// Puts a staged file in its place, which with `overwrite` may be taken.
    Put {
        file: &'a mut StagedFile,
        overwrite: bool,
    },
    /// Without an offset, it appends.
    Write {
        file: &'a OpenFile,
        offset: Option<u64>,
        bytes: &'a [u8],
    },
    Truncate {
        file: &'a OpenFile,
        size: u64,
    },
    /// Replaces all from an offset on, in place.
    Overwrite {
        file: &'a OpenFile,
        from: u64,
        contents: &'a mut dyn Read,
    },
    Move {
        from: &'a str,
        to: &'a str,
        overwrite: bool,
    },
    Remove {
        path: &'a str,
        what: Removal,
    },
    MakeDirectory {
        path: &'a str,
        mode: u32,
        attributes: Option<&'a Attributes>,
    },
    /// Only an undo has this, to bring back a link that was removed.
    MakeLink {
        path: &'a str,
        target: &'a str,
    },
    SetTimes {
        path: &'a str,
        follow: bool,
        times: [NewTime; 2],
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Normal,
    /// Paths are real ones, and what comes back is not charged.
    Undoing,
    /// Like undoing, but for this call's own steps, which then leave no record.
    RollingBack,
}

/// While this is held, the call's deadline waits.
pub struct Gate<'a> {
    pub access: &'a Access,
    pub view: &'a View,
    pub(super) state: MutexGuard<'a, State>,
    pub mode: Mode,
}

impl Access {
    pub(in crate::mounts) fn gate(&self) -> Result<Gate<'_>> {
        let gate = self.gate_even_if_closed();
        gate.require_open()?;
        Ok(gate)
    }

    pub(super) fn gate_even_if_closed(&self) -> Gate<'_> {
        Gate {
            access: self,
            view: &self.view,
            state: self.changes.state.lock(),
            mode: Mode::Normal,
        }
    }
}

impl Gate<'_> {
    /// The change is made whole, or not at all. Only a write in place can fail midway.
    pub fn apply(&mut self, mut change: Change) -> Result<()> {
        if self.access.changes.is_rehearsing {
            return self.rehearse(&change);
        }
        let mut waiting_since = None;
        loop {
            match self.attempt(&mut change) {
                Err(Error::Busy | Error::Os(os::Error::IN_USE))
                    if waiting_since.get_or_insert_with(Instant::now).elapsed() < BUSY_TIMEOUT =>
                {
                    std::thread::sleep(BUSY_PAUSE)
                }
                outcome => return outcome,
            }
        }
    }

    fn attempt(&mut self, change: &mut Change) -> Result<()> {
        if let Some(written) = self.write_on(change) {
            return written;
        }
        let names = self.view.mounts.changing_names.lock();
        let plan = self.plan(change)?;
        let _lock = self.require_no_conflict(change, &plan)?;
        self.charge(change, &plan)?;
        self.confirm_plan(change, &plan)?;

        self.begin()?;
        let start = self.state.steps.len();
        let mut landed = 0;
        let outcome = self.save(&plan).and_then(|()| self.land(change, &plan, &mut landed));
        drop(names);
        if outcome.is_err() && self.mode != Mode::RollingBack {
            self.forget(start + landed);
            self.roll_back(start);
        }
        outcome
    }

    /// Makes several changes, and takes them back if `changes` fails.
    pub fn all_or_nothing<T>(&mut self, changes: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let start = self.state.steps.len();
        changes(self).inspect_err(|_| self.roll_back(start))
    }

    /// Whoever closes the call either sees that it has begun, or is seen here.
    fn begin(&self) -> Result<()> {
        let had_begun = self.access.changes.has_begun.swap(true, SeqCst);
        if had_begun || self.mode == Mode::RollingBack { Ok(()) } else { self.require_open() }
    }

    pub fn require_open(&self) -> Result<()> {
        let changes = &self.access.changes;
        if self.state.undone.is_some() {
            return Err(Error::Other("a call that has undone a change can make no other".into()));
        }
        if changes.is_closed.load(SeqCst) {
            changes.was_too_late.store(true, SeqCst);
            return Err(Error::Stopped);
        }
        if changes.is_halted() { Err(Error::Stopped) } else { Ok(()) }
    }

    pub fn halt(&self, halt: Halt) -> Error {
        self.access.changes.halt.send_replace(Some(halt));
        Error::Stopped
    }
}
