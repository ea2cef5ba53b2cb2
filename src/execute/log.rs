//! A plan's record, and the only way to change it: by an event.

use std::ops::ControlFlow::{self, Break, Continue};

use jiff::Timestamp;

use super::{Host, Job, Outcome};
use crate::agent::{AgentHost, CallEnd, Permit, Suspension};
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{
    AgentEvent, AgentRun, Commit, Failure, FailureCause, PlanEvent, PlanRecord, Question, QuestionKind, ReviewEvent,
    TaskRecord,
};
use crate::plan::{Check, Plan, Task};

/// Either look at the record again and go on, or stop with an outcome.
pub(super) type Flow = Result<ControlFlow<Outcome>, Error>;

pub(super) const GO_ON: Flow = Ok(Continue(()));
pub(super) const STOPPED: Flow = Ok(Break(Outcome::Suspended(Suspension::Stopped)));

pub(super) struct PlanLog<'a> {
    pub job: &'a Job,
    host: &'a dyn Host,
    /// The same fold of events that the host keeps.
    record: PlanRecord,
}

impl<'a> PlanLog<'a> {
    pub(super) fn new(job: &'a Job, host: &'a dyn Host) -> Self {
        Self { job, host, record: job.record.clone() }
    }

    pub(super) fn state(&self) -> &PlanRecord {
        &self.record
    }

    pub(super) fn plan(&self) -> &'a Plan {
        &self.job.plan.plan
    }

    pub(super) fn task(&self, number: u32) -> &'a Task {
        &self.plan().tasks[number as usize - 1]
    }

    pub(super) fn state_of(&self, task: &Task) -> &TaskRecord {
        &self.record.tasks[task.number as usize - 1]
    }

    /// The task that stands for the whole plan, where a finding or a question needs one.
    pub(super) fn last_work_task(&self) -> u32 {
        let tasks = &self.record.tasks;
        tasks.iter().rfind(|task| task.attempts > 0).or(tasks.last()).map_or(1, |task| task.number)
    }

    /// An edit to the plan may have removed the task that a finding names.
    pub(super) fn work_task(&self, number: u32) -> u32 {
        if self.record.tasks.iter().any(|task| task.number == number) { number } else { self.last_work_task() }
    }

    pub(super) fn task_of(&self, check: &Check) -> u32 {
        let task = self.plan().tasks.iter().rfind(|task| task.checks.contains(check));
        task.map_or_else(|| self.last_work_task(), |task| task.number)
    }

    /// The commit that the work at hand starts from.
    pub(super) fn head(&self) -> Commit {
        self.record.head.clone().expect("a plan is taken up with a `Started` event")
    }

    pub(super) fn emit(&mut self, event: PlanEvent) -> Result<(), Error> {
        self.record.apply(Timestamp::now(), &event);
        self.host.record(event)
    }

    pub(super) fn go_on(&mut self, event: PlanEvent) -> Flow {
        self.emit(event).map(Continue)
    }

    pub(super) fn stop_with(&mut self, event: PlanEvent, outcome: Outcome) -> Flow {
        self.emit(event).map(|()| Break(outcome))
    }

    pub(super) fn review(&mut self, review: ReviewEvent) -> Flow {
        self.go_on(PlanEvent::Review { review })
    }

    /// A question about the plan as a whole.
    pub(super) fn ask(&mut self, task: u32, kind: QuestionKind, text: String) -> Flow {
        let question = Question { task, kind, text, options: Vec::new() };
        self.stop_with(PlanEvent::Asked { question, checks: Vec::new(), touched: Vec::new() }, Outcome::Waiting)
    }

    pub(super) fn fail(&mut self, failure: Failure) -> Flow {
        self.stop_with(PlanEvent::Failed { failure }, Outcome::Failed)
    }

    pub(super) fn warn(&mut self, text: String) -> Result<(), Error> {
        self.emit(PlanEvent::Warning { text })
    }

    pub(super) fn warn_once(&mut self, text: String) -> Result<(), Error> {
        if self.record.warnings.contains(&text) { Ok(()) } else { self.emit(PlanEvent::Warning { text }) }
    }

    pub(super) fn take_warnings(&mut self, area: &mut WorkArea) -> Result<(), Error> {
        area.warnings.drain(..).try_for_each(|text| self.warn(text))
    }

    /// A call that was reported is judged by the next step.
    pub(super) fn follow(&mut self, end: CallEnd) -> Flow {
        match end {
            CallEnd::Reported(_) | CallEnd::Again => GO_ON,
            CallEnd::GaveUp(reason) => self.fail(Failure::new(FailureCause::Environment, reason)),
            CallEnd::Suspended(suspension) => Ok(Break(Outcome::Suspended(suspension))),
        }
    }
}

impl AgentHost for PlanLog<'_> {
    fn calls(&self) -> Result<Vec<AgentRun>, Error> {
        Ok(self.record.agents.clone())
    }

    fn record(&mut self, agent: AgentEvent) -> Result<(), Error> {
        self.emit(PlanEvent::Agent { agent })
    }

    fn abandon(&mut self, reason: String) -> Result<(), Error> {
        self.emit(PlanEvent::Abandoned { reason })
    }

    fn warn(&mut self, text: String) -> Result<(), Error> {
        self.warn_once(text)
    }

    fn permit(&self, harness: &str) -> Permit {
        self.host.permit(harness)
    }
}
