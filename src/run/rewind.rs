//! Noticing that the user has thrown away work which the store holds to be done.

use super::resume::Past;
use crate::error::Error;
use crate::event::{Commit, PlanRecord, State, TaskRecord, Work};

impl Past<'_> {
    /// Puts tasks back whose commits were reset away. `None` if all is gone, which asks for the plan afresh.
    pub(super) fn rewound(&self, mut record: PlanRecord, head: &Commit) -> Result<Option<PlanRecord>, Error> {
        let files: Vec<_> = record.changes().map(|change| change.path.clone()).collect();
        let Some(place) = record.place.as_ref().filter(|place| place.worker.is_none() && !files.is_empty()) else {
            return Ok(Some(record));
        };
        let start = &self.start;
        if self.repo.contains(start, head)? {
            return Ok(Some(record));
        }
        if place.in_place {
            // Squashed commits are gone too, but their work is not.
            return Ok(self.repo.differing(head, start, &files)?.is_empty().then_some(record));
        }
        let Some(tip) = self.repo.tip(&place.branch)?.map(|tip| tip.commit) else { return Ok(None) };
        // A runner that died may have left the branch anywhere; taking the plan up mends that.
        if record.state == State::Running || self.repo.contains(&tip, head)? {
            return Ok(Some(record));
        }
        let has_own_commits = !self.repo.contains(start, &tip)?;
        for index in 0..record.tasks.len() {
            for work in record.tasks[index].work.clone().iter().filter(|work| work.base != work.head) {
                if !has_own_commits || self.is_undone(work, &tip)? {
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
        let (start, mut works) = (&self.start, record.tasks.iter().flat_map(|task| &task.work));
        if let Some(work) = works.find(|work| work.base != work.head)
            && !self.repo.contains(start, &work.head)?
            && self.is_undone(work, start)?
        {
            record.warnings.push(warning);
        }
        Ok(())
    }

    /// As opposed to amended, squashed or rebased.
    fn is_undone(&self, work: &Work, tip: &Commit) -> Result<bool, Error> {
        let files: Vec<_> = work.changes.iter().map(|change| change.path.clone()).collect();
        Ok(!files.is_empty()
            && self.repo.has_commit(&work.base)?
            && self.repo.differing(&work.base, tip, &files)?.is_empty())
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
