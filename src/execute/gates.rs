//! Running a plan's checks in its folder.

use super::log::PlanLog;
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{CheckResult, CheckRun, PlanEvent, State};
use crate::plan::{Check, Task};
use crate::verify::{self, Site};

pub(super) struct Judged<'a> {
    pub check: &'a Check,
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

pub(super) fn is_project_wide(check: &Check) -> bool {
    check.gate.as_ref().is_some_and(|gate| gate.project_wide)
}

/// Runs `checks` as those of `task`.
pub(super) fn run_all<'a>(
    checks: impl IntoIterator<Item = &'a Check>,
    task: &Task,
    log: &mut PlanLog,
    area: &WorkArea,
) -> Result<Vec<Judged<'a>>, Error> {
    let site = Site { files: &task.files, ..area.site(log.job.settings.check_timeout) };
    let run = |check: &'a Check| {
        if check.gate.is_some() {
            log.emit(PlanEvent::Checking { task: task.number, command: check.command.clone() })?;
        }
        Ok(Judged { check, run: verify::run_check(check, &site) })
    };
    checks.into_iter().map(run).collect()
}

/// The gates that finished tasks passed, each once.
pub(super) fn passed<'a>(log: &PlanLog<'a>) -> Vec<&'a Check> {
    let mut passed: Vec<&Check> = Vec::new();
    for (task, state) in log.plan().tasks.iter().zip(&log.state().tasks).filter(|(_, state)| state.state == State::Done)
    {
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

pub(super) fn runs(judged: &[Judged]) -> Vec<CheckRun> {
    judged.iter().map(|check| check.run.clone()).collect()
}

/// A sentence, and the end of the output, for a check that failed or could not run.
pub(super) fn complaint(check: &CheckRun) -> Option<String> {
    let what = match check.result {
        _ if check.waived.is_some() => return None,
        CheckResult::Failed => "failed",
        CheckResult::CouldNotRun => "could not run",
        CheckResult::Passed | CheckResult::NotChecked => return None,
    };
    Some(format!("check `{}` {what}: {}", check.command, check.detail))
}
