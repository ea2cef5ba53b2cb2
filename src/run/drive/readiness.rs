//! What would stop the night's work, found out before the first agent is paid.

use std::time::{Duration, Instant};

use crate::error::Error;
use crate::event::{CheckResult, CheckRun, Commit, RunEvent};
use crate::land::Queue;
use crate::project::Isolation;
use crate::run::live::RunContext;
use crate::schedule::Standing;
use crate::text;
use crate::verify;
use crate::workspace::{Refusal, signing, space};

/// The project's build and tests only give a warning, which is not worth a longer wait.
const SUITE_PATIENCE: Duration = Duration::from_mins(2);

/// Has the form of a task's, for hooks that read messages.
const TRIAL_MESSAGE: &str = "chore(01-01): try the hooks";

/// An error is something that no agent can mend. What one might is a warning.
pub(super) fn check(run: &RunContext) -> Result<(), Error> {
    let has_work = run.schedule.plans.iter().any(|plan| plan.standing == Standing::Todo)
        || run.schedule.phases.iter().any(|phase| phase.plans.is_empty());
    if !has_work || run.recorder.stored()?.agents().next().is_some() {
        return Ok(());
    }
    let (repo, settings) = (&run.machine.repo, &run.project.settings);
    space::require(repo, "")?;
    space::warning(repo).map_or(Ok(()), |warning| run.recorder.warn(warning))?;
    signing::require(repo)?;
    // Both need a worktree like those in which the work will be done.
    if settings.isolation == Isolation::None || run.cluster.is_some() {
        return Ok(());
    }
    let start = Queue { repo, target: &run.target() }.start_point()?;
    check_hooks(run, &start)?;
    if settings.baseline_checks && !verify::project_commands(settings, &run.project.root).is_empty() {
        // Whatever keeps a worktree from being set up is reported by the first plan.
        for check in failing_commands(run, &start).unwrap_or_default() {
            let has_run = check.result == CheckResult::Failed;
            let (what, detail) =
                (if has_run { "already fails" } else { "cannot run" }, text::one_line(&check.detail, 300));
            run.recorder.warn(format!("`{}` {what} before any work: {detail}", check.command))?;
            if has_run {
                run.recorder.record_run(RunEvent::FailedBefore { check })?;
            }
        }
    }
    Ok(())
}

fn check_hooks(run: &RunContext, start: &Commit) -> Result<(), Error> {
    let refusal = Refusal::without_work(&run.machine.repo, "start", start, TRIAL_MESSAGE, &run.halt.stop)?;
    let Some(refusal) = refusal else { return Ok(()) };
    let plans = || run.schedule.plans.iter().filter(|plan| plan.standing == Standing::Todo);
    // A plan may be about to install it.
    if refusal.missing_program().is_some_and(|program| !plans().any(|plan| plan.plan.text.contains(program))) {
        return Err(refusal.into_error().into());
    }
    run.recorder
        .warn(format!("a git hook refuses a commit of nothing, and may refuse the work too: {}", refusal.reason()))
}

fn failing_commands(run: &RunContext, start: &Commit) -> Result<Vec<CheckRun>, Error> {
    let (settings, mut failing) = (&run.project.settings, Vec::new());
    run.machine.inspect("start", start, &run.halt.stop, |area| {
        let end = Instant::now() + SUITE_PATIENCE.min(settings.check_timeout);
        for command in verify::project_commands(settings, area.tree.dir()) {
            let check = command.run(&area.site(end.saturating_duration_since(Instant::now())));
            match check.result {
                _ if Instant::now() >= end => break,
                CheckResult::Failed | CheckResult::CouldNotRun => failing.push(check),
                CheckResult::Passed | CheckResult::NotChecked => {}
            }
        }
        Ok(failing)
    })
}
