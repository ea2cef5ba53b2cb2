//! One task's changes, with what it takes to try its gates on other states of the code.

use super::trial::Trials;
use crate::area::{Edit, WorkArea};
use crate::error::Error;
use crate::event::{Change, CheckRun};
use crate::plan::{Check, Task};
use crate::scope::ChangeSet;

#[derive(Clone, Copy)]
pub(in crate::execute) struct Examination<'s, 'a> {
    pub trials: Trials<'s, 'a>,
    pub task: &'a Task,
    pub changes: &'s ChangeSet,
}

impl Examination<'_, '_> {
    pub(super) fn edit(self, change: &Change) -> Result<Option<Edit>, Error> {
        Edit::read(self.trials.area, self.changes.base(), change)
    }

    /// The run from before the task, unless the branch has taken in other work since.
    pub(super) fn baseline(self, check: &Check) -> Option<CheckRun> {
        let baseline = self.trials.record.tasks[self.task.number as usize - 1].baseline.as_ref()?;
        let runs = baseline.checks.as_ref().filter(|_| baseline.at == *self.changes.base())?;
        runs.iter().find(|run| run.command == check.command).cloned()
    }

    /// How each check ends in a copy that holds all the work. One that fails there says nothing in other copies.
    pub(super) fn controls(self, checks: &[&Check]) -> Result<Vec<CheckRun>, Error> {
        if checks.is_empty() {
            return Ok(Vec::new());
        }
        let work = self.trials.area.snapshot(self.changes)?;
        Ok(self.trials.run(&work, checks, &self.task.files, &|copy| self.bring_outputs(copy)))
    }

    /// Gives `copy` the part of the work that no commit holds.
    pub(super) fn bring_outputs(self, copy: &WorkArea) -> Result<(), Error> {
        self.trials.area.copy_to(copy.tree.dir(), &self.changes.outside_git())
    }

    /// How each check ends without the work. What the baseline lacks is run now.
    pub(super) fn before(self, checks: &[&Check]) -> Vec<CheckRun> {
        let lacking: Vec<_> = checks.iter().copied().filter(|check| self.baseline(check).is_none()).collect();
        let mut fresh = self.trials.run(self.changes.base(), &lacking, &self.task.files, &|_| Ok(())).into_iter();
        checks.iter().filter_map(|check| self.baseline(check).or_else(|| fresh.next())).collect()
    }
}
