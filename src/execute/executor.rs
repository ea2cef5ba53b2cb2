//! One plan being carried out, from its first unfinished task to its last.

use std::ops::ControlFlow::{self, Break, Continue};

use jiff::Timestamp;

use super::{Host, Job, Outcome};
use crate::area::{Machine, WorkArea};
use crate::error::Error;
use crate::event::{Commit, Failure, PlanEvent, PlanRecord, State, TaskRecord};
use crate::plan::{Plan, Task};
use crate::process::StopFlag;
use crate::workspace::Snapshot;

/// Either look at the record again and go on, or stop with an outcome.
pub(super) type Step = Result<ControlFlow<Outcome>, Error>;

pub(super) struct PlanExecutor<'a> {
    pub job: &'a Job,
    pub host: &'a dyn Host,
    /// The same fold of events that the host keeps.
    pub record: PlanRecord,
    pub area: WorkArea<'a>,
    /// The user's checkout when it was last looked at.
    pub checkout: Snapshot,
    /// Launches in a row that ended with nothing to judge.
    pub setbacks: u32,
}

/// Takes the plan as far as it can go. Calling this again with the record it led to goes on from there.
pub(crate) fn execute(job: &Job, machine: &Machine, host: &dyn Host, stop: &StopFlag) -> Result<Outcome, Error> {
    let mut executor = PlanExecutor::open(job, machine, host, stop)?;
    let outcome = executor.work()?;
    if executor.record.agents.len() > job.record.agents.len() {
        executor.report_strays()?;
    }
    if matches!(outcome, Outcome::Failed | Outcome::Waiting) && !executor.area.tree.is_checkout() {
        executor.area.tree.shelve(&|path| executor.area.is_managed(path))?;
    }
    Ok(outcome)
}

impl<'a> PlanExecutor<'a> {
    fn work(&mut self) -> Result<Outcome, Error> {
        while let Some(state) = self.record.current_task().cloned() {
            if self.area.stop.is_raised() && self.record.open_agent().is_none_or(|run| run.ended.is_some()) {
                return Ok(Outcome::Stopped);
            }
            let task = &self.plan().tasks[state.number as usize - 1];
            if let Break(outcome) = self.advance(task, state)? {
                return Ok(outcome);
            }
        }
        if self.job.conflicts || self.record.open_agent().is_some() {
            return Ok(self.resolve_conflict()?.break_value().unwrap_or(Outcome::Finished));
        }
        Ok(Outcome::Finished)
    }

    /// The next step follows from the record alone, which is why a run can resume anywhere.
    fn advance(&mut self, task: &'a Task, state: TaskRecord) -> Step {
        if let Some(reason) = &state.overruled {
            self.overrule(task, reason)
        } else if let Some(reply) = &state.reply {
            self.act_on(task, reply)
        } else if let Some(run) = self.record.open_agent().cloned() {
            match &run.report {
                Some(report) => self.judge(task, report),
                None => self.rejoin(&run),
            }
        } else if let Some(checkpoint) = task.checkpoint().filter(|_| state.feedback.is_none()) {
            self.reach_checkpoint(task, checkpoint)
        } else if state.attempts >= self.job.settings.max_attempts {
            let attempts = crate::text::Count(state.attempts as usize, "attempt");
            let last = state.feedback.unwrap_or_default();
            self.fail(format!("task {} did not pass in {attempts}: {last}", task.number), true)
        } else {
            self.start_attempt(task, &state)
        }
    }

    pub(super) fn emit(&mut self, event: PlanEvent) -> Step {
        self.record.apply(Timestamp::now(), &event);
        self.host.record(event).map(Continue)
    }

    pub(super) fn stop_with(&mut self, event: PlanEvent, outcome: Outcome) -> Step {
        self.emit(event).map(|_| Break(outcome))
    }

    pub(super) fn fail(&mut self, reason: String, exhausted: bool) -> Step {
        self.stop_with(PlanEvent::Failed { failure: Failure { reason, exhausted } }, Outcome::Failed)
    }

    pub(super) fn warn(&mut self, text: String) -> Result<(), Error> {
        self.emit(PlanEvent::Warning { text }).map(drop)
    }

    pub(super) fn provide(&mut self) -> Result<(), Error> {
        self.area.provide()?.into_iter().try_for_each(|warning| self.warn(warning))
    }

    pub(super) fn plan(&self) -> &'a Plan {
        &self.job.plan.plan
    }

    pub(super) fn state_of(&self, task: &Task) -> &TaskRecord {
        &self.record.tasks[task.number as usize - 1]
    }

    /// The commit that the task at hand starts from.
    pub(super) fn head(&self) -> Commit {
        self.record.head.clone().expect("a executor opens with a `Started` event")
    }

    pub(super) fn finished_tasks(&self) -> impl Iterator<Item = (&'a Task, &TaskRecord)> {
        self.plan().tasks.iter().zip(&self.record.tasks).filter(|(_, state)| state.state == State::Done)
    }
}
