//! Running a task's gates before its first attempt.

use std::time::Duration;

use super::trial::run_for_comparison;
use crate::area::{Residue, WorkArea};
use crate::event::{Baseline, CheckResult, CheckRun, PlanEvent, TaskRecord};
use crate::execute::job::Job;
use crate::execute::log::{Flow, PlanLog, STOPPED};
use crate::plan::{Check, Task};
use crate::text;
use crate::verify::Site;
use crate::workspace::space;

/// The longest that one gate may hold up its task's start.
const LIMIT: Duration = Duration::from_secs(120);
const FAILURES_NAMED: usize = 10;

pub(in crate::execute) fn take_baseline(task: &Task, log: &mut PlanLog, area: &mut WorkArea) -> Flow {
    let (at, label) = (log.head(), log.plan().id.as_str());
    let event = |checks| PlanEvent::BaselineTaken { task: task.number, baseline: Baseline { at: at.clone(), checks } };
    // A runner was killed here, and what its gates left would pass for the agent's work.
    if log.state_of(task).baseline.is_some() && !area.tree.is_checkout() {
        let left = area.uncommitted()?;
        area.set_aside(&format!("{label}-baseline"), &at, &left)?;
    }

    let gates: Vec<(&Check, Option<CheckRun>)> = task
        .checks
        .iter()
        .filter(|check| check.is_repeatable())
        .map(|check| (check, known(check, task, log)))
        .collect();
    let may_write = gates.iter().any(|(check, known)| known.is_none() && !check.only_looks());
    let residue = may_write.then(|| log.emit(event(None)).and_then(|()| Residue::watch(area))).transpose()?;
    let site = Site { files: &task.files, ..area.site(log.job.settings.check_timeout.min(LIMIT)) };
    let runs = gates.into_iter().map(|(check, known)| known.unwrap_or_else(|| run_for_comparison(check, &site)));
    let runs: Vec<_> = runs.collect();
    residue.map_or(Ok(()), |residue| residue.clear(area, &format!("{label}-baseline"), &task.files))?;
    // A gate that fails for lack of room would later seem to prove the task.
    runs.iter().try_for_each(|run| space::require(&area.machine.repo, &run.detail))?;
    if area.stop.is_raised() { STOPPED } else { log.go_on(event(Some(runs))) }
}

/// The result of the same command for the task before, which left the tree that this one starts from.
fn known(check: &Check, task: &Task, log: &PlanLog) -> Option<CheckRun> {
    let earlier = log.state().tasks.get((task.number as usize).checked_sub(2)?)?;
    let is_same_tree = earlier.work.last().is_some_and(|work| work.head == log.head());
    let run = earlier.checks.iter().find(|run| run.command == check.command && run.result == CheckResult::Passed);
    run.filter(|_| is_same_tree).cloned()
}

/// What the task's gates named as failing before it began, for its agent.
pub(in crate::execute) fn known_failures(state: &TaskRecord) -> impl Iterator<Item = String> {
    let runs = state.baseline.iter().flat_map(|baseline| baseline.checks.iter().flatten());
    runs.filter(|run| run.result == CheckResult::Failed && !run.failures.is_empty()).map(failure_line)
}

/// What failed before the run, but for commands whose newer result `state` has.
pub(in crate::execute) fn old_failures(job: &Job, state: Option<&TaskRecord>) -> Vec<String> {
    let newer = || state.iter().flat_map(|state| &state.baseline).flat_map(|baseline| baseline.checks.iter().flatten());
    let is_outdated = |old: &CheckRun| newer().any(|run| run.command == old.command);
    job.old_failures.iter().filter(|old| !is_outdated(old)).map(failure_line).collect()
}

fn failure_line(run: &CheckRun) -> String {
    let names = run.failures.iter().map(|failure| text::one_line(&failure.name, 160));
    let what = match run.failures.is_empty() {
        true => text::one_line(text::last_lines(&run.detail, 3), 300),
        false => text::short_list(names, FAILURES_NAMED),
    };
    format!("`{}`: {what}", run.command)
}
