//! Telling a task's edits from the user's own, where both are made in one folder.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::file_time::STAMP_LAG;
use super::{WorkArea, written_at};
use crate::error::Error;
use crate::event::{AgentRun, Verdict};
use crate::plan::FilePattern;
use crate::workspace::Snapshot;

/// Who has worked in a folder, and on what.
#[derive(Default)]
pub(crate) struct Author<'a> {
    /// Names the folders in which copies are kept.
    pub label: &'a str,
    /// What was to be written.
    pub files: &'a [FilePattern],
    /// When the first agent began.
    pub since: Option<Timestamp>,
    pub last_agent: Option<&'a AgentRun>,
    /// What earlier attempts changed.
    pub touched: &'a [PathBuf],
    /// A person has had the folder too.
    pub by_hand: bool,
    /// Since when they have had it at a checkpoint, where whatever they write is its work.
    pub at_checkpoint_since: Option<Timestamp>,
}

impl Author<'_> {
    /// In the user's checkout, a file is theirs if it was dirty before the agent, or first changed after it.
    pub(super) fn disowns(&self, area: &WorkArea, path: &Path) -> bool {
        if !area.tree.is_checkout() {
            return false;
        }
        // A person who answers a checkpoint in their own checkout keeps their edits to themselves.
        let Some(run) = self.last_agent else { return true };
        let came_later = || {
            // A deletion has no time, but the agent's own are known once its work has been looked at.
            let written = written_at(&area.tree.dir().join(path));
            written.map_or(run.examined, |written| run.ended.is_some_and(|ended| written > ended + 2 * STAMP_LAG))
        };
        let is_own = || self.files.iter().any(|file| file.matches(path)) || self.touched.iter().any(|own| own == path);
        run.foreign.iter().any(|file| file == path) || (came_later() && !is_own())
    }

    /// The uncommitted files that are someone else's as the next agent starts.
    pub(crate) fn foreign_files(&self, area: &WorkArea) -> Result<Vec<PathBuf>, Error> {
        if !area.tree.is_checkout() {
            return Ok(Vec::new());
        }
        let is_unjudged =
            self.last_agent.is_some_and(|run| matches!(run.verdict, Some(Verdict::Interrupted | Verdict::Asked)));
        let is_foreign =
            |path: &PathBuf| if is_unjudged { self.disowns(area, path) } else { !self.touched.contains(path) };
        Ok(Snapshot::take(&area.machine.repo)?.dirty().map(PathBuf::from).filter(is_foreign).collect())
    }
}
