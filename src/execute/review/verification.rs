//! Running a plan's own `<verification>` and, after fixes, all that may have changed its result.

use super::proofs::run_proof;
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{CheckResult, CheckRun, Commit, Finding, FindingStatus, PlanEvent, ReviewEvent};
use crate::execute::gates;
use crate::execute::log::{Flow, PlanLog, STOPPED};
use crate::execute::proof::{Trials, is_excused};
use crate::plan::Check;

pub(in crate::execute) fn verify_plan(log: &mut PlanLog, area: &WorkArea) -> Flow {
    let mut findings = log.state().review.findings.clone();
    if log.state().review.before_fixes.is_none() {
        flag_outdated_gates(log, area)?;
    }
    let own = [gates::of_plan(log.plan()), replace_edited_gates(&mut findings, log)].concat();
    let was_fixed = log.state().works().any(|work| work.is_fix);
    let earlier: Vec<_> = if was_fixed { gates::passed(log) } else { Vec::new() };
    let earlier: Vec<_> = earlier.into_iter().filter(|check| check.is_repeatable() && !own.contains(check)).collect();
    let in_question = gates::in_question(log).into_iter();
    let mut checks: Vec<&Check> = [&own[..], &earlier].concat();
    checks.extend(in_question.filter(|check| !own.contains(check) && !earlier.contains(check)));

    let mut runs = run_all(&checks, log, area)?;
    for run in runs.iter_mut().filter(|run| run.ran_no_tests() && earlier.iter().any(|it| it.command == run.command)) {
        (run.result, run.detail) = (CheckResult::Failed, "it passed before the fix, and now runs no tests".into());
    }
    for run in runs.iter_mut().filter(|run| run.is_open()) {
        if is_excused(run, log.job.excused.iter().chain(&log.state().excused)) {
            run.waived = Some("the same failure was accepted before".into());
        }
    }
    let trials = Trials { job: log.job, record: log.state(), area };
    for run in runs.iter().chain(&run_proofs(trials, &log.head(), Finding::is_followed)?) {
        findings.iter_mut().filter(|finding| finding.command() == Some(&run.command)).for_each(|it| it.follow(run));
    }

    let is_about =
        |it: &Finding, run: &CheckRun| it.command() == Some(&run.command) && (it.gate.is_some() || it.stands());
    let is_new = |run: &CheckRun| run.is_open() && !findings.iter().any(|it| is_about(it, run));
    let new: Vec<_> = checks.iter().copied().zip(&runs).filter(|(_, run)| is_new(run)).collect();
    let (of_plan, of_tasks): (Vec<_>, Vec<_>) = new.into_iter().partition(|(check, _)| own.contains(check));
    let failed = of_plan.into_iter().chain(broken_by_fixes(trials, of_tasks));
    let raised: Vec<_> =
        failed.map(|(check, run)| Finding::of_check(log.task_of(check), run, FindingStatus::Open)).collect();
    findings.extend(raised);
    if area.stop.is_raised() {
        return STOPPED;
    }
    runs.truncate(own.len());
    log.review(ReviewEvent::Checked { checks: runs, findings })
}

/// A later task may replace an earlier one's work on purpose, so this blocks nothing: the reviewer is told.
fn flag_outdated_gates(log: &mut PlanLog, area: &WorkArea) -> Result<(), Error> {
    let own = gates::of_plan(log.plan());
    let mut at_risk = gates::at_risk(log.plan(), log.state());
    at_risk.retain(|(_, check)| !own.contains(check));
    let runs = run_all(&gates::once_each(at_risk.iter().map(|(_, check)| *check)), log, area)?;
    for (task, check) in at_risk.into_iter().filter(|_| !area.stop.is_raised()) {
        if runs.iter().any(|run| run.command == check.command && (run.is_open() || run.ran_no_tests())) {
            let review = ReviewEvent::Outdated { task, command: check.command.clone() };
            log.emit(PlanEvent::Review { review })?;
        }
    }
    Ok(())
}

/// Drops the findings about gates that the plan no longer has, and gives the gates that their tasks have instead.
fn replace_edited_gates<'a>(findings: &mut Vec<Finding>, log: &PlanLog<'a>) -> Vec<&'a Check> {
    let plan = log.plan();
    let all = || plan.tasks.iter().flat_map(|task| &task.checks).chain(&plan.verification);
    let is_gone = |gate: &String| all().all(|check| check.command != *gate);
    findings.retain(|finding| !finding.stands() || !finding.gate.as_ref().is_some_and(is_gone));
    let mut gates = Vec::new();
    for (task, state) in plan.tasks.iter().zip(&log.state().tasks) {
        if state.checks.iter().any(|run| run.is_open() && is_gone(&run.command)) {
            let is_new = |check: &&Check| state.checks.iter().all(|run| run.command != check.command);
            gates.extend(task.checks.iter().filter(|check| check.gate.is_some()).filter(is_new));
        }
    }
    gates
}

/// A command that the last task has just passed is not run again.
fn run_all(checks: &[&Check], log: &mut PlanLog, area: &WorkArea) -> Result<Vec<CheckRun>, Error> {
    let last =
        log.state().tasks.iter().find(|task| task.work.last().is_some_and(|w| w.head == log.head() && !w.is_fix));
    let passed: Vec<_> =
        last.iter().flat_map(|task| &task.checks).filter(|run| run.result == CheckResult::Passed).cloned().collect();
    let known = |check: &Check| passed.iter().find(|run| run.command == check.command).cloned();
    let due: Vec<_> = checks.iter().copied().filter(|check| known(check).is_none()).collect();

    let may_write = due.iter().any(|check| !check.only_looks());
    let files: Vec<_> = log.plan().files().into_iter().cloned().collect();
    let mut fresh = gates::run_all(due, log.last_work_task(), &files, log, area)?.into_iter().map(|judged| judged.run);
    if may_write {
        area.return_to(&log.head())?;
    }
    Ok(checks.iter().filter_map(|check| known(check).or_else(|| fresh.next())).collect())
}

pub(in crate::execute) fn run_proofs(
    trials: Trials,
    head: &Commit,
    is_wanted: fn(&Finding) -> bool,
) -> Result<Vec<CheckRun>, Error> {
    let findings = trials.record.review.findings.iter().filter(|finding| is_wanted(finding));
    let proofs: Vec<_> = findings.filter_map(|finding| finding.proof.as_deref()).collect();
    if proofs.is_empty() {
        return Ok(Vec::new());
    }
    trials.in_copy(head, |copy| proofs.iter().map(|proof| run_proof(proof, copy, head, &trials.job.settings)).collect())
}

/// A later task may have outdated an earlier one's gate on purpose, which is no fix's fault.
fn broken_by_fixes<'c>(trials: Trials, failed: Vec<(&'c Check, &'c CheckRun)>) -> Vec<(&'c Check, &'c CheckRun)> {
    let Some(commit) = &trials.record.review.before_fixes else { return Vec::new() };
    let checks: Vec<_> = failed.iter().map(|(check, _)| *check).collect();
    let before = trials.run(commit, &checks, &[], &|_| Ok(()));
    let broken = failed.into_iter().zip(before).filter(|(_, before)| !before.is_open() && !before.ran_no_tests());
    broken.map(|(failed, _)| failed).collect()
}
