//! Running a plan's checks in its folder.

use std::collections::HashSet;

use super::log::PlanLog;
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{CheckResult, CheckRun, PlanEvent, PlanRecord, State};
use crate::plan::{Check, FilePattern, Plan};
use crate::verify::{self, Site};

pub(super) struct Judged<'a> {
    pub check: &'a Check,
    pub run: CheckRun,
    /// It failed before the task too, and may or may not be the task's to mend.
    pub in_doubt: bool,
}

impl Judged<'_> {
    pub(super) fn stands_as(&self, result: CheckResult) -> bool {
        self.run.result == result && self.run.waived.is_none()
    }

    pub(super) fn is_open(&self) -> bool {
        self.run.is_open()
    }

    pub(super) fn is_project_wide(&self) -> bool {
        self.check.is_project_wide()
    }
}

/// Runs `checks` as those of `task`, which was to write `files`.
pub(super) fn run_all<'a>(
    checks: impl IntoIterator<Item = &'a Check>,
    task: u32,
    files: &[FilePattern],
    log: &mut PlanLog,
    area: &WorkArea,
) -> Result<Vec<Judged<'a>>, Error> {
    let site = Site { files, ..area.site(log.job.settings.check_timeout) };
    let run = |check: &'a Check| {
        if check.gate.is_some() {
            log.emit(PlanEvent::Checking { task, command: check.command.clone() })?;
        }
        let run = verify::blame_unset_variable(verify::run_check(check, &site), &log.plan().user_setup, &site);
        Ok(Judged { check, run, in_doubt: false })
    };
    checks.into_iter().map(run).collect()
}

/// The plan's own gates. Builds and tests of the whole project gate only the phase.
pub(super) fn of_plan(plan: &Plan) -> Vec<&Check> {
    once_each(plan.verification.iter().filter(|check| check.gate.is_some() && !check.is_project_wide()))
}

/// The gates that finished tasks, and the plan as a whole, have passed.
pub(super) fn passed<'a>(log: &PlanLog<'a>) -> Vec<&'a Check> {
    let (plan, record) = (log.plan(), log.state());
    let finished = plan.tasks.iter().zip(&record.tasks).filter(|(_, state)| state.state == State::Done);
    let lists = finished
        .map(|(task, state)| (&task.checks, &state.checks))
        .chain([(&plan.verification, &record.review.checks)]);
    once_each(lists.flat_map(|(checks, runs)| checks.iter().filter(|check| has_passed(runs, check))))
}

/// The gates that a task passed and that the work of later tasks may have broken, each with its task.
pub(super) fn at_risk<'a>(plan: &'a Plan, record: &PlanRecord) -> Vec<(u32, &'a Check)> {
    let mut gates = Vec::new();
    for (place, (task, state)) in plan.tasks.iter().zip(&record.tasks).enumerate() {
        let later = record.tasks[place + 1..].iter().flat_map(|later| &later.work).flat_map(|work| &work.changes);
        let changed: Vec<_> = later.map(|change| change.path.as_path()).collect();
        let is_at_risk = |check: &&Check| {
            has_passed(&state.checks, check)
                && check.is_repeatable()
                && !check.wants_tests_to_fail()
                && check.may_read(changed.iter().copied())
        };
        if !changed.is_empty() {
            gates.extend(task.checks.iter().filter(is_at_risk).map(|check| (task.number, check)));
        }
    }
    gates
}

fn has_passed(runs: &[CheckRun], check: &Check) -> bool {
    runs.iter().any(|run| run.command == check.command && run.result == CheckResult::Passed)
}

/// The gates that have failed, and that findings are about.
pub(super) fn in_question<'a>(log: &PlanLog<'a>) -> Vec<&'a Check> {
    let (plan, passed) = (log.plan(), passed(log));
    let followed = || log.state().review.findings.iter().filter(|it| it.is_followed());
    let all = plan.tasks.iter().flat_map(|task| &task.checks).chain(&plan.verification);
    let failed = all.filter(|check| check.gate.is_some() && !passed.contains(check));
    once_each(failed.filter(|check| followed().any(|finding| finding.gate.as_ref() == Some(&check.command))))
}

pub(super) fn once_each<'a>(checks: impl Iterator<Item = &'a Check>) -> Vec<&'a Check> {
    let mut seen = HashSet::new();
    checks.filter(|check| seen.insert(&check.command)).collect()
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
