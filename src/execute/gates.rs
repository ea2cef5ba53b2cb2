//! Running a task's checks in its tree.

use super::executor::PlanExecutor;
use crate::error::Error;
use crate::event::{CheckResult, CheckRun, PlanEvent};
use crate::plan::{Check, Task};
use crate::verify::{self, Site};

pub(super) struct Judged<'a> {
    check: &'a Check,
    pub run: CheckRun,
}

impl Judged<'_> {
    pub(super) fn stands_as(&self, result: CheckResult) -> bool {
        self.run.result == result && self.run.waived.is_none()
    }

    pub(super) fn is_project_wide(&self) -> bool {
        is_project_wide(self.check)
    }
}

impl<'a> PlanExecutor<'a> {
    pub(super) fn run_checks(&mut self, task: &'a Task) -> Result<Vec<Judged<'a>>, Error> {
        let checks = match task.checkpoint() {
            None => task.checks.iter().collect(),
            // A fix that a person asked for may contradict the plan's checks, but must not break the build.
            Some(_) => self.passed_checks().into_iter().filter(|check| is_project_wide(check)).collect::<Vec<_>>(),
        };
        checks.into_iter().map(|check| Ok(Judged { check, run: self.run_check(task, check)? })).collect()
    }

    pub(super) fn run_check(&mut self, task: &Task, check: &Check) -> Result<CheckRun, Error> {
        if check.gate.is_some() {
            let _ = self.emit(PlanEvent::Checking { task: task.number, command: check.command.clone() })?;
        }
        Ok(verify::run_check(check, &Site { files: &task.files, ..self.area.site(self.job.settings.check_timeout) }))
    }

    /// The gates that finished tasks passed, each once.
    pub(super) fn passed_checks(&self) -> Vec<&'a Check> {
        let mut passed: Vec<&Check> = Vec::new();
        for (task, state) in self.finished_tasks() {
            let did_pass = |check: &&Check| {
                state.checks.iter().any(|run| run.command == check.command && run.result == CheckResult::Passed)
            };
            for check in task.checks.iter().filter(did_pass) {
                if !passed.contains(&check) {
                    passed.push(check);
                }
            }
        }
        passed
    }

    /// A whole-project gate that also fails without the task's work says nothing about that work.
    pub(super) fn waive_what_failed_before(&self, task: &Task, checks: &mut [Judged]) -> Result<(), Error> {
        let mut doubtful: Vec<_> =
            checks.iter_mut().filter(|c| c.stands_as(CheckResult::Failed) && c.is_project_wide()).collect();
        if doubtful.is_empty() {
            return Ok(());
        }
        let (label, base) = (format!("{}-{}", self.plan().id, task.number), self.head());
        self.area.machine.inspect(&label, &base, self.area.stop, |area| {
            for judged in &mut doubtful {
                let before = verify::run_check(judged.check, &area.site(self.job.settings.check_timeout));
                if before.result == CheckResult::Failed && !verify::is_new_failure(&before, &judged.run) {
                    judged.run.waived = Some(format!("it already failed before the task, at {}", base.short()));
                }
            }
            Ok(())
        })
    }
}

fn is_project_wide(check: &Check) -> bool {
    check.gate.as_ref().is_some_and(|gate| gate.project_wide)
}
