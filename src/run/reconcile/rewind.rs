//! Noticing that the user has thrown away work which the store holds to be done.

use super::revised::Revised;
use crate::error::Error;
use crate::event::{Branch, Commit, PlanRecord, Revision, State, TaskRecord, Work};
use crate::workspace::Repo;

/// What git holds of a plan's work.
pub(crate) struct History<'a> {
    pub repo: &'a Repo,
    pub target: &'a Branch,
    /// Holds everything that has landed.
    pub start: &'a Commit,
}

impl History<'_> {
    /// Puts tasks back whose commits were reset away. Says whether anything is left; if not, the plan runs afresh.
    pub(super) fn rewind(&self, plan: &mut Revised, head: &Commit) -> Result<bool, Error> {
        let record = plan.record().clone();
        let has_work = record.changes().next().is_some();
        let Some(place) = record.place.as_ref().filter(|place| place.worker.is_none() && has_work) else {
            return Ok(true);
        };
        if self.repo.contains(self.start, head)? {
            return Ok(true);
        }
        let (tip, is_bare) = if place.in_place {
            (self.start.clone(), false)
        } else {
            let Some(tip) = self.repo.tip(&place.branch)?.map(|tip| tip.commit) else { return Ok(false) };
            // A runner that died may have left the branch anywhere; taking the plan up mends that.
            if record.state == State::Running || self.repo.contains(&tip, head)? {
                return Ok(true);
            }
            let is_bare = self.repo.contains(self.start, &tip)?;
            (tip, is_bare)
        };
        for task in &record.tasks {
            for work in task.work.iter().filter(|work| work.base != work.head) {
                if is_bare || is_undone(self.repo, work, head, &tip)? {
                    let number = task.number;
                    plan.revise(Revision::Rewound {
                        task: number,
                        head: task.work.first().map(|first| first.base.clone()),
                    });
                    plan.warn(format!("its branch no longer held the work of task {number}, so it starts again there"));
                    return Ok(true);
                }
            }
        }
        Ok(true)
    }

    /// A summary outlives a revert of the work, and one outside git even a reset. It stays the mark of a finished plan.
    pub(super) fn warn_if_work_is_missing(&self, plan: &mut Revised) -> Result<(), Error> {
        let remedy = if plan.record().format.is_list() { "clear its boxes" } else { "delete its summary" };
        let warning = format!("its work is not on `{}`; to have it run again, {remedy}", self.target);
        let record = plan.record();
        let is_missing = self.lacks_work(record)? || is_reverted(self.repo, record, &record.tasks, self.start)?;
        match (is_missing, plan.record().warnings.contains(&warning)) {
            (true, false) => plan.warn(warning),
            (false, true) => plan.revise(Revision::WarningWithdrawn { text: warning }),
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn lacks_work(&self, record: &PlanRecord) -> Result<bool, Error> {
        let first = record.tasks.iter().flat_map(|task| &task.work).find(|work| work.base != work.head);
        let Some((work, head)) = first.zip(record.head.as_ref()) else { return Ok(false) };
        Ok(!self.repo.contains(self.start, &work.head)? && is_undone(self.repo, work, head, self.start)?)
    }

    /// A plan that the user marks as done lands nothing, not even the tasks that it had finished.
    pub(super) fn warn_if_work_is_left(&self, earlier: &PlanRecord, plan: &mut Revised) -> Result<(), Error> {
        let has_work = earlier.landed.is_none() && earlier.changes().next().is_some();
        if let Some(place) = earlier.place.as_ref().filter(|place| has_work && !place.in_place)
            && let Some(tip) = self.repo.tip(&place.branch)?
            && !self.repo.contains(self.start, &tip.commit)?
        {
            let branch = &place.branch;
            plan.warn(format!("it was marked as done before its finished tasks landed; their work is on `{branch}`"));
        }
        Ok(())
    }
}

/// Whether `tasks` of `record` changed something, and `tip` has none of it.
pub(super) fn is_reverted(repo: &Repo, record: &PlanRecord, tasks: &[TaskRecord], tip: &Commit) -> Result<bool, Error> {
    let works: Vec<_> = tasks.iter().flat_map(|task| &task.work).filter(|work| work.base != work.head).collect();
    let Some((first, head)) = works.first().zip(record.head.as_ref()) else { return Ok(false) };
    let changes = works.iter().flat_map(|work| work.changes.iter().cloned()).collect();
    is_undone(repo, &Work { changes, ..(*first).clone() }, head, tip)
}

/// Whether `tip` has none of what `work` left in the plan's `head`. Amended, squashed or rebased work is still there.
fn is_undone(repo: &Repo, work: &Work, head: &Commit, tip: &Commit) -> Result<bool, Error> {
    if !repo.has_commit(&work.base)? || !repo.has_commit(head)? {
        return Ok(false);
    }
    let files: Vec<_> = work.changes.iter().map(|change| change.path.clone()).collect();
    let lasting = repo.differing(&work.base, head, &files)?;
    Ok(!lasting.is_empty() && repo.differing(&work.base, tip, &lasting)?.is_empty())
}
