//! One plan being carried out, a step at a time, from its first unfinished task to its last.

use std::ops::ControlFlow::Break;

use super::attempt::Attempt;
use super::conflict::Resolver;
use super::judge::Judge;
use super::log::{Flow, GO_ON, PlanLog, STOPPED};
use super::recover::Recovery;
use super::review::{self, Fixer, Reviewer};
use super::step::{Rules, Step, next_step};
use super::work::TaskWork;
use super::{Host, Job, Outcome, checkpoint, gates, proof};
use crate::agent::{self, Caller};
use crate::area::{Machine, StrayWatch, TakenUp, WorkArea};
use crate::error::Error;
use crate::event::{Failure, FailureCause, PlanRecord, Purpose};
use crate::harness::Harness;
use crate::process::StopFlag;
use crate::text::Count;

/// Owns what the steps share, and lends each only what it needs.
struct PlanExecutor<'a> {
    log: PlanLog<'a>,
    area: WorkArea<'a>,
    caller: Caller,
    strays: StrayWatch,
}

/// Takes the plan as far as it can go. Calling this again with the record it led to goes on from there.
pub(crate) fn execute(job: &Job, machine: &Machine, host: &dyn Host, stop: &StopFlag) -> Result<Outcome, Error> {
    let TakenUp { area, checkout, started, needs_recovery } = job.placement().take_up(machine, stop)?;
    let mut log = PlanLog::new(job, host);
    log.emit(started)?;
    let mut executor = PlanExecutor { log, area, caller: Caller::default(), strays: StrayWatch { checkout } };
    let outcome = executor.prepare(needs_recovery).and_then(|()| executor.work());
    executor.log.take_warnings(&mut executor.area)?;
    outcome
}

/// Whether anything is left to do before the plan can land.
pub(crate) fn has_work(job: &Job) -> bool {
    step_of(job, &job.record) != Step::Finish
}

/// The harness that the next step needs, unless that is one of the tasks'.
pub(crate) fn other_harness_needed(job: &Job) -> Result<Option<Harness>, Error> {
    match step_of(job, &job.record) {
        Step::Review => Ok(job.reviewer.as_ref().map(|reviewer| reviewer.harness.clone())),
        Step::Merge | Step::JudgeMerge => job.resolver(),
        _ => Ok(None),
    }
}

fn step_of(job: &Job, record: &PlanRecord) -> Step {
    let (plan, settings) = (&job.plan.plan, &job.settings);
    let rules = Rules {
        max_attempts: settings.max_attempts,
        review_rounds: settings.review_rounds,
        baseline_checks: settings.baseline_checks,
        has_reviewer: job.reviewer.is_some(),
        has_verification: !gates::of_plan(plan).is_empty() || !gates::at_risk(plan, record).is_empty(),
        conflicts: job.conflicts && record.base.as_ref() != Some(&job.start),
    };
    next_step(record, plan, rules)
}

impl PlanExecutor<'_> {
    fn prepare(&mut self, needs_recovery: bool) -> Result<(), Error> {
        self.log.take_warnings(&mut self.area)?;
        if needs_recovery {
            Recovery { log: &mut self.log, area: &mut self.area }.recover()?;
        }
        if self.next_step() != Step::Finish {
            self.log.job.supply(&mut self.area, &self.strays.checkout)?;
            self.area.prepare()?;
        }
        Ok(())
    }

    fn work(&mut self) -> Result<Outcome, Error> {
        let outcome = loop {
            self.log.take_warnings(&mut self.area)?;
            if let Break(outcome) = self.advance(self.next_step())? {
                break outcome;
            }
        };
        let record = self.log.state();
        if record.agents.len() > self.log.job.record.agents.len() {
            self.strays.look(&mut self.area, record.agents.last())?;
        }
        if matches!(outcome, Outcome::Failed | Outcome::Waiting) {
            self.area.shelve()?;
        }
        Ok(outcome)
    }

    fn next_step(&self) -> Step {
        step_of(self.log.job, self.log.state())
    }

    fn advance(&mut self, step: Step) -> Flow {
        let Self { log, area, caller, strays } = self;
        // A running agent is stopped by rejoining it, and work that is finished may as well land.
        if area.stop.is_raised() && !matches!(step, Step::Rejoin | Step::Finish) {
            return STOPPED;
        }
        match step {
            Step::Rejoin => {
                let run = log.state().open_agent().expect("the step is about an open call").clone();
                if run.purpose() == Purpose::Resolve {
                    return Resolver { log, area, caller }.rejoin(&run);
                }
                caller.rejoin(&run, area, log).and_then(|end| log.follow(end))
            }
            Step::Dismiss => {
                let run = log.state().open_agent().expect("the step is about an open call").clone();
                agent::dismiss(&run, &area.machine.launches, log).and(GO_ON)
            }
            Step::Baseline(task) => proof::take_baseline(log.task(task), log, area),
            Step::Attempt(task) => Attempt { task: log.task(task), log, area, caller }.start(),
            Step::Judge(task) => Judge { work: TaskWork::new(task, log, area), caller, strays }.judge(),
            Step::Checkpoint(task) => checkpoint::reach(TaskWork::new(task, log, area)),
            Step::ActOnReply(task) => checkpoint::act_on_reply(TaskWork::new(task, log, area)),
            Step::Overrule(task) => {
                let reason = log.state_of(log.task(task)).overruled.clone().unwrap_or_default();
                TaskWork::new(task, log, area).overrule(&reason)
            }
            Step::OutOfAttempts(task) => {
                let state = log.state_of(log.task(task));
                let (attempts, last) = (Count(state.attempts as usize, "attempt"), state.feedback.as_deref());
                let reason = format!("task {task} did not pass in {attempts}: {}", last.unwrap_or_default());
                log.fail(Failure::new(FailureCause::Attempts, reason))
            }
            Step::VerifyPlan => review::verify_plan(log, area),
            Step::Review => Reviewer { log, area, caller }.review(),
            Step::BeginRound => review::begin_round(log, None),
            Step::Fix(task) => Fixer { work: TaskWork::new(log.work_task(task), log, area), caller }.start(),
            Step::JudgeFix(task) => Fixer { work: TaskWork::new(log.work_task(task), log, area), caller }.judge(),
            Step::AskAboutFindings => review::ask(log),
            Step::ActOnReviewReply => review::act_on_reply(log),
            Step::EndReview => review::end(log),
            Step::Merge => Resolver { log, area, caller }.merge(&strays.checkout),
            Step::JudgeMerge => Resolver { log, area, caller }.judge(),
            Step::Finish => Ok(Break(Outcome::Finished)),
        }
    }
}
