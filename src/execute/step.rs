//! What to do next. It follows from the record alone, which is why a run can resume anywhere.

use crate::event::{PlanRecord, Purpose, TaskRecord};
use crate::plan::Plan;

/// A number is a task's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    /// Wait for an agent that is running, or was.
    Rejoin,
    Attempt(u32),
    Judge(u32),
    Checkpoint(u32),
    ActOnReply(u32),
    Overrule(u32),
    OutOfAttempts(u32),
    Merge,
    JudgeMerge,
    Finish,
}

/// What the next step depends on besides the record.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rules {
    pub max_attempts: u32,
    /// The finished work conflicts with what has landed, and has not taken that in yet.
    pub conflicts: bool,
}

pub(super) fn next_step(record: &PlanRecord, plan: &Plan, rules: Rules) -> Step {
    if let Some(task) = record.current_task() {
        return for_task(record, task, plan, rules);
    }
    match record.open_agent() {
        Some(run) if run.report.is_none() => Step::Rejoin,
        Some(run) if run.purpose() == Purpose::Resolve => Step::JudgeMerge,
        _ if rules.conflicts => Step::Merge,
        _ => Step::Finish,
    }
}

fn for_task(record: &PlanRecord, task: &TaskRecord, plan: &Plan, rules: Rules) -> Step {
    let number = task.number;
    let is_checkpoint = plan.tasks[number as usize - 1].checkpoint().is_some();
    match record.open_agent() {
        _ if task.overruled.is_some() => Step::Overrule(number),
        _ if task.reply.is_some() => Step::ActOnReply(number),
        Some(run) if run.report.is_none() => Step::Rejoin,
        Some(_) => Step::Judge(number),
        None if is_checkpoint && task.feedback.is_none() => Step::Checkpoint(number),
        None if task.attempts >= rules.max_attempts => Step::OutOfAttempts(number),
        None => Step::Attempt(number),
    }
}
