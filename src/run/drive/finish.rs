//! Ending a run: deliver what has landed, tidy up, and decide what state it is in.

use super::phase_end;
use crate::cluster;
use crate::error::Error;
use crate::event::{RunEvent, RunState, State};
use crate::land::Queue;
use crate::run::RunView;
use crate::run::control::stop_agents;
use crate::run::live::RunContext;
use crate::run::pull_request::{self, Ending};
use crate::run::ticks::TickGuard;
use crate::workspace::Notices;

/// How the run would end if its work went no further than its branch.
pub(super) fn settle(run: &RunContext) -> Result<Ending, Error> {
    let stored = run.recorder.stored()?;
    // An earlier runner's agent whose plan never got its turn. That of a repair of CI is still to come.
    let mut without_repairs = stored.clone();
    without_repairs.run.repairs.clear();
    stop_agents(&run.machine.launches, &without_repairs);
    if let Some(ticks) = TickGuard::of(&run.machine.repo, &run.schedule.phases[0].phase) {
        ticks.end()?;
    }
    if let Err(error) = cluster::recall(&run.machine.repo, &run.recorder.store, &stored, |_| true) {
        run.recorder.warn(format!("could not take work back from the cluster: {error}"))?;
    }

    let over_budget = run.limits.has_paused_for_budget();
    let queue = Queue { repo: &run.machine.repo, target: &run.target() };
    let held = queue.deliver().map(|held| held.map(|held| held.to_string()));
    let held = held.unwrap_or_else(|error| Some(Error::from(error).with_way_on().to_string()));
    tidy(run)?;

    Notices::of(queue.repo).tell(None, |text| run.recorder.warn(text))?;

    let any = |state| stored.plans.iter().any(|plan| plan.state == state);
    let of_phases = phase_end::state(run, &stored);
    let state = run.halt.state().unwrap_or(
        if any(State::Failed) || any(State::Blocked) || of_phases == Some(RunState::Failed) {
            RunState::Failed
        } else if any(State::Waiting)
            || over_budget
            || held.is_some()
            || of_phases.is_some()
            || !run.halt.pauses().is_empty()
        {
            RunState::Paused
        } else {
            RunState::Done
        },
    );

    let mut remarks: Vec<_> = run.halt.remark().into_iter().chain(held).chain(run.halt.pauses()).collect();
    remarks.extend(phase_end::remarks(run, &stored));
    if queue.repo.current_branch().is_ok_and(|current| current != *queue.target) {
        remarks.push(format!(
            "the run's work lands on `{}`, where it began, and not on the branch you are on",
            queue.target
        ));
    }
    if let Some(budget) = run.recorder.run.budget_usd.filter(|_| over_budget) {
        let spent = stored.usage().cost_usd.unwrap_or(0.0);
        remarks.push(format!("the run has cost ${spent:.2} of its ${budget:.2} budget; raise `--budget` to go on"));
    }
    if let Some(number) = run.schedule.unplanned.as_ref().filter(|_| state == RunState::Done) {
        remarks.push(format!("phase {number} has no plans yet, so the run stops before it"));
    }
    Ok((state, remarks))
}

pub(super) fn finish(run: &RunContext, (state, remarks): Ending) -> Result<RunView, Error> {
    stop_agents(&run.machine.launches, &run.recorder.stored()?);
    if run.request.pr {
        // Repairs of CI come after the run has settled.
        tidy(run)?;
        let outputs = run.landed().outputs.clone();
        let left = pull_request::leave(&run.machine.repo, &outputs);
        let warnings = left.unwrap_or_else(|error| vec![format!("could not free the pull request's branch: {error}")]);
        warnings.into_iter().try_for_each(|warning| run.recorder.warn(warning))?;
        Notices::of(&run.machine.repo).tell(None, |text| run.recorder.warn(text))?;
    }
    run.recorder.record_run(RunEvent::Finished { state, remarks })?;
    run.recorder.view()
}

fn tidy(run: &RunContext) -> Result<(), Error> {
    let queue = Queue { repo: &run.machine.repo, target: &run.target() };
    match Queue::remove_abandoned(queue.repo).and_then(|_| queue.tidy()) {
        Ok(_) => Ok(()),
        Err(error) => run.recorder.warn(format!("could not tidy up: {}", Error::from(error))),
    }
}
