//! Taking back the ticks of an agent that works in the user's checkout, where the task list itself is within its reach.
//!
//! The list is copied before the agent starts. The copy outlives a killed runner, whose successor reads the list next.

use std::fs;
use std::path::PathBuf;

use crate::error::{At, FileError};
use crate::project::Phase;
use crate::tracking::rewrite;
use crate::workspace::Repo;
use crate::{format, text};

pub(super) struct TickGuard {
    list: PathBuf,
    copy: PathBuf,
}

impl TickGuard {
    /// `None` unless the phase is a task list.
    pub(super) fn of(repo: &Repo, phase: &Phase) -> Option<Self> {
        let (list, copy) = (repo.root().join(&phase.dir), repo.state_dir().join("ticks").join(&phase.dir));
        phase.is_one_file().then_some(Self { list, copy })
    }

    pub(super) fn begin(&self) -> Result<(), FileError> {
        match fs::read(&self.list) {
            Ok(list) if !self.copy.exists() => text::write_atomically(&self.copy, list).at("write", &self.copy),
            _ => Ok(()),
        }
    }

    /// Clears the ticks that the list has gained since [`Self::begin`], and says whether there were any.
    pub(super) fn take_back(&self) -> Result<bool, FileError> {
        let Ok(earlier) = fs::read(&self.copy) else { return Ok(false) };
        rewrite(&self.list, &|now| Some(format::without_new_ticks(now?, &earlier)))
    }

    /// For when no agent is at work any more.
    pub(super) fn end(&self) -> Result<(), FileError> {
        self.take_back()?;
        if self.copy.exists() { fs::remove_file(&self.copy).at("remove", &self.copy) } else { Ok(()) }
    }
}
