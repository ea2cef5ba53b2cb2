//! Gathering the facts about an attempt, and acting on the verdict.

use std::fmt::Write;

use super::decide::{Decision, Facts, decide};
use super::gates::{self, Judged};
use super::log::{Flow, STOPPED};
use super::work::{Acceptance, TaskWork};
use crate::agent::Caller;
use crate::area::StrayWatch;
use crate::error::Error;
use crate::event::{AgentReport, CheckResult, CheckRun, Claim, QuestionKind, Trouble};
use crate::plan::Task;
use crate::scope::{ChangeSet, Violation};
use crate::verify;

/// How many files a rejection names before it only counts them.
const FILES_NAMED: usize = 50;

pub(super) struct Judge<'s, 'a> {
    pub work: TaskWork<'s, 'a>,
    pub caller: &'s mut Caller,
    pub strays: &'s mut StrayWatch,
}

impl<'a> Judge<'_, 'a> {
    pub(super) fn judge(mut self) -> Flow {
        let (task, open) = (self.work.task, self.work.log.state().open_agent());
        let report = open.and_then(|run| run.report.clone()).expect("the step is about a call that has reported");
        // The agent may have changed a lock file, or installed things that must not be committed.
        self.work.area.prepare()?;
        let mut changes = self.work.gather()?;
        if report.claim == Claim::Question {
            return self.work.ask(QuestionKind::Agent, report.notes, Vec::new(), changes.paths());
        }
        if let Some(reason) = out_of_scope(changes.violations()) {
            return self.work.reject(&changes, reason, Vec::new());
        }

        let mut checks = self.run_checks()?;
        if report.claim == Claim::GateWrong {
            self.waive_what_failed_before(&mut checks)?;
        }
        if self.work.area.stop.is_raised() {
            return self.work.area.sweep_around(&changes).and(STOPPED);
        }
        let trouble = report.trouble.as_ref();
        let facts = Facts {
            failed: checks.iter().any(|check| check.stands_as(CheckResult::Failed)),
            broken: checks.iter().any(|check| check.stands_as(CheckResult::CouldNotRun)),
            idle: changes.kept().is_empty() && task.expects_changes(),
            is_whole: trouble.is_none_or(|trouble| is_whole(task, &changes, &checks, trouble)),
            may_back_off: trouble.is_some_and(|trouble| self.caller.may_back_off(trouble)),
        };
        let runs = gates::runs(&checks);
        match (decide(&report, facts), trouble) {
            (Decision::BackOff, Some(trouble)) => {
                let end = self.caller.back_off(trouble, self.work.area.stop, self.work.log)?;
                self.work.log.follow(end)
            }
            (Decision::Reject | Decision::BackOff, _) => {
                let reason = self.explain(&report, facts, &runs)?;
                self.work.reject(&changes, reason, runs)
            }
            (Decision::Dispute, _) => {
                self.work.area.sweep_around(&changes)?;
                self.work.ask(QuestionKind::Gate, gate_question(&report, &runs), runs, changes.paths())
            }
            (Decision::Accept, _) => {
                changes.remarks.extend(trouble.map(|trouble| format!("{}, but its work passed", trouble.what)));
                let notes = Vec::from_iter((!report.notes.is_empty()).then(|| report.notes.clone()));
                let is_revision = task.checkpoint().is_some();
                self.caller.note_progress();
                let approved = changes.approve().expect("violations were rejected above");
                self.work.accept(approved, Acceptance { checks: runs, notes, is_revision, ..Acceptance::default() })
            }
        }
    }

    fn run_checks(&mut self) -> Result<Vec<Judged<'a>>, Error> {
        let TaskWork { task, log, area } = &mut self.work;
        let checks: Vec<_> = match task.checkpoint() {
            None => task.checks.iter().collect(),
            // A fix that a person asked for may contradict the plan's checks, but must not break the build.
            Some(_) => gates::passed(log).into_iter().filter(|check| gates::is_project_wide(check)).collect(),
        };
        gates::run_all(checks, task, log, area)
    }

    /// A whole-project gate that also fails without the task's work says nothing about that work.
    fn waive_what_failed_before(&self, checks: &mut [Judged]) -> Result<(), Error> {
        let TaskWork { task, log, area } = &self.work;
        let mut doubtful: Vec<_> =
            checks.iter_mut().filter(|c| c.stands_as(CheckResult::Failed) && c.is_project_wide()).collect();
        if doubtful.is_empty() {
            return Ok(());
        }
        let (label, base) = (format!("{}-{}", log.plan().id, task.number), log.head());
        area.machine.inspect(&label, &base, area.stop, |area| {
            for judged in &mut doubtful {
                let before = verify::run_check(judged.check, &area.site(log.job.settings.check_timeout));
                if before.result == CheckResult::Failed && !verify::is_new_failure(&before, &judged.run) {
                    judged.run.waived = Some(format!("it already failed before the task, at {}", base.short()));
                }
            }
            Ok(())
        })
    }

    /// The first line is for displays; the whole goes to the next attempt.
    fn explain(&mut self, report: &AgentReport, facts: Facts, checks: &[CheckRun]) -> Result<String, Error> {
        let mut reasons = Vec::from_iter(report.trouble.as_ref().map(|trouble| trouble.what.clone()));
        if facts.idle && report.claim != Claim::AlreadySatisfied {
            reasons.push("the agent changed nothing\nIf the task needs no change, report `already-satisfied`.".into());
        }
        reasons.extend(checks.iter().filter(|check| check.result == CheckResult::Failed).filter_map(gates::complaint));
        reasons.extend(self.strays.look(self.work.area, self.work.log.state().agents.last())?);
        self.work.log.take_warnings(self.work.area)?;
        Ok(reasons.join("\n\n"))
    }
}

/// Whether the work of an agent that ended badly is whole. A gate that only builds cannot tell.
fn is_whole(task: &Task, changes: &ChangeSet, checks: &[Judged], trouble: &Trouble) -> bool {
    let mut passed = checks.iter().filter(|check| check.run.result == CheckResult::Passed);
    let changes = changes.kept();
    let wrote_all =
        !changes.is_empty() && task.files.iter().all(|file| changes.iter().any(|change| file.matches(&change.path)));
    passed.clone().any(|check| !check.is_project_wide())
        || (wrote_all && (!trouble.cut_short || passed.next().is_some()))
}

pub(super) fn out_of_scope(violations: &[Violation]) -> Option<String> {
    let (first, others) = violations.split_first()?;
    let mut reason = first.to_string();
    if !others.is_empty() {
        let _ = write!(reason, " (and {} more)", others.len());
    }
    for violation in others.iter().take(FILES_NAMED) {
        let _ = write!(reason, "\n{violation}");
    }
    Some(reason)
}

fn gate_question(report: &AgentReport, checks: &[CheckRun]) -> String {
    let claim =
        (report.claim == Claim::GateWrong).then(|| format!("the agent says that a check is wrong: {}", report.notes));
    claim.into_iter().chain(checks.iter().filter_map(gates::complaint)).collect::<Vec<_>>().join("\n")
}
