//! Noticing that the user has thrown away work which the store holds to be done.

use crate::error::Error;
use crate::event::{Branch, Commit, PlanRecord, State, TaskRecord, Work};
use crate::workspace::Repo;

/// What git holds of a plan's work.
pub(super) struct History<'a> {
    pub repo: &'a Repo,
    pub target: &'a Branch,
    /// Holds everything that has landed.
    pub start: &'a Commit,
}

impl History<'_> {
    /// Puts tasks back whose commits were reset away. `None` if all is gone, which asks for the plan afresh.
    pub(super) fn rewound(&self, mut record: PlanRecord, head: &Commit) -> Result<Option<PlanRecord>, Error> {
        let has_work = record.changes().next().is_some();
        let Some(place) = record.place.as_ref().filter(|place| place.worker.is_none() && has_work) else {
            return Ok(Some(record));
        };
        if self.repo.contains(self.start, head)? {
            return Ok(Some(record));
        }
        let (tip, is_bare) = if place.in_place {
            (self.start.clone(), false)
        } else {
            let Some(tip) = self.repo.tip(&place.branch)?.map(|tip| tip.commit) else { return Ok(None) };
            // A runner that died may have left the branch anywhere; taking the plan up mends that.
            if record.state == State::Running || self.repo.contains(&tip, head)? {
                return Ok(Some(record));
            }
            let is_bare = self.repo.contains(self.start, &tip)?;
            (tip, is_bare)
        };
        for index in 0..record.tasks.len() {
            for work in record.tasks[index].work.clone().iter().filter(|work| work.base != work.head) {
                if is_bare || self.is_undone(work, head, &tip)? {
                    record.head = record.tasks[index].work.first().map(|first| first.base.clone());
                    put_back(&mut record, index);
                    return Ok(Some(record));
                }
            }
        }
        Ok(Some(record))
    }

    /// A summary outside git outlives a reset of the branch. It stays the mark of a finished plan.
    pub(super) fn warn_if_work_is_missing(&self, record: &mut PlanRecord) -> Result<(), Error> {
        let warning = format!("its work is not on `{}`; to have it run again, delete its summary", self.target);
        record.warnings.retain(|earlier| *earlier != warning);
        let first = record.tasks.iter().flat_map(|task| &task.work).find(|work| work.base != work.head);
        if let Some((work, head)) = first.zip(record.head.as_ref())
            && !self.repo.contains(self.start, &work.head)?
            && self.is_undone(work, head, self.start)?
        {
            record.warnings.push(warning);
        }
        Ok(())
    }

    /// Whether `tip` has none of what `work` left in the plan's `head`. Amended, squashed or rebased work is still there.
    fn is_undone(&self, work: &Work, head: &Commit, tip: &Commit) -> Result<bool, Error> {
        if !self.repo.has_commit(&work.base)? || !self.repo.has_commit(head)? {
            return Ok(false);
        }
        let files: Vec<_> = work.changes.iter().map(|change| change.path.clone()).collect();
        let lasting = self.repo.differing(&work.base, head, &files)?;
        Ok(!lasting.is_empty() && self.repo.differing(&work.base, tip, &lasting)?.is_empty())
    }
}

fn put_back(record: &mut PlanRecord, first: usize) {
    for task in &mut record.tasks[first..] {
        let TaskRecord { number, type_name, name, files, .. } = std::mem::take(task);
        *task = TaskRecord { number, type_name, name, files, ..TaskRecord::default() };
    }
    (record.question, record.failure, record.stopped) = (None, None, None);
    let number = record.tasks[first].number;
    record.warnings.push(format!("its branch no longer held the work of task {number}, so it starts again there"));
}
