//! The tasks of a list that have no box to tick. Only their plan's record can say that they are done.

use std::slice;

use super::edits::digest;
use super::rewind::is_reverted;
use crate::error::Error;
use crate::event::{Commit, PlanRecord, State};
use crate::plan::{Plan, Task};
use crate::schedule::{ScheduledPlan, Standing};
use crate::workspace::Repo;

/// Whether the plan has work left that its file could never show as done.
pub(super) fn is_open(plan: &Plan) -> bool {
    plan.format.is_list() && plan.tasks.iter().any(is_open_task)
}

fn is_open_task(task: &Task) -> bool {
    task.needs_agent() && task.listed.boxes.is_empty()
}

/// Finishes those that `record` has landed, if `tip` still holds that landing and their work.
pub(crate) fn recall_unmarked(
    scheduled: &mut ScheduledPlan,
    record: &PlanRecord,
    repo: &Repo,
    tip: &Commit,
) -> Result<(), Error> {
    let Some(landed) = record.landed.as_ref().filter(|_| is_open(&scheduled.plan)) else { return Ok(()) };
    if !repo.contains(tip, landed)? {
        return Ok(());
    }
    let is_all_reverted = is_reverted(repo, record, &record.tasks, tip)?;
    for task in scheduled.plan.tasks.iter_mut().filter(|task| is_open_task(task) && !is_all_reverted) {
        if let Some(old) = record.tasks.iter().find(|old| old.state == State::Done && old.digest == digest(task)) {
            task.listed.done = !is_reverted(repo, record, slice::from_ref(old), tip)?;
        }
    }
    if !scheduled.plan.tasks.iter().any(Task::needs_agent) {
        scheduled.standing = Standing::Done;
    }
    Ok(())
}
