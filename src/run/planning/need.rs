//! Whether a phase that the run has reached is to get plans.

use std::path::PathBuf;

use super::rules;
use crate::error::Error;
use crate::event::{PhaseRecord, PhaseState, PlanningEvent, RunCommand};
use crate::land::Queue;
use crate::run::live::RunContext;
use crate::schedule::{PhaseIndex, PlanIndex};
use crate::tracking;

/// `Began` or `Held`; `None` if the phase needs no plans.
pub(super) fn first_event(
    run: &RunContext,
    index: PhaseIndex,
    record: &PhaseRecord,
) -> Result<Option<PlanningEvent>, Error> {
    let (phase, held) = (&run.schedule[index].phase, |reason: String| Ok(Some(PlanningEvent::Held { reason })));
    let only_plans = run.request.command == RunCommand::PlanPhase;
    // Whoever picks among the plans that exist has not asked for the phase to be planned.
    if run.request.wave.is_some()
        || run.request.sole_plan(&run.project).is_some()
        || run.request.gaps_only && phase.plans.is_empty()
    {
        return Ok(None);
    }
    let for_gaps = if only_plans { run.request.gaps_only } else { !phase.plans.is_empty() };
    if let Some(plan) = undelivered(run, record)? {
        return held(format!("`{}` has landed on `{}`, but your checkout lacks it", plan.display(), run.target()));
    }
    let gaps = match (for_gaps, only_plans) {
        (false, _) if !phase.plans.is_empty() => return Ok(None),
        (false, _) => Vec::new(),
        (true, true) if run.schedule.plans_of(index).any(|plan| is_open_gap_plan(run, plan)) => return Ok(None),
        (true, true) => tracking::reported_gaps(&run.project.root, phase),
        (true, false) if record.state == PhaseState::GapsFound && phase.plans != [phase.dir.clone()] => {
            record.gaps.clone()
        }
        (true, false) => return Ok(None),
    };
    if for_gaps && gaps.is_empty() {
        return Ok(None);
    }
    if for_gaps && !only_plans {
        let changed = changed_something(run, index, &record.planning.landed)?;
        if let Some(reason) = rules::end_of_gap_rounds(&record.planning, run.project.settings.gap_rounds, changed) {
            return held(reason);
        }
    }
    match run.request.planning_setup(&run.project).planner() {
        Ok(_) => Ok(Some(PlanningEvent::Began { gaps })),
        Err(error) => held(error.to_string()),
    }
}

fn is_open_gap_plan(run: &RunContext, index: PlanIndex) -> bool {
    run.schedule[index].plan.gap_closure && !run.schedule[index].standing.is_finished()
}

/// A plan that was paid for, and that the checkout cannot see: delivery is held, or the user is on another branch.
fn undelivered(run: &RunContext, record: &PhaseRecord) -> Result<Option<PathBuf>, Error> {
    let repo = &run.machine.repo;
    let Some(plan) = record.planning.landed.first().filter(|plan| !run.project.root.join(plan).exists()) else {
        return Ok(None);
    };
    let start = Queue { repo, target: &run.target() }.start_point()?;
    Ok((repo.has_file(&start, plan)? && !repo.has_file(&repo.head()?, plan)?).then(|| plan.clone()))
}

/// Plans that planwave did not run get the benefit of the doubt.
fn changed_something(run: &RunContext, index: PhaseIndex, plans: &[PathBuf]) -> Result<bool, Error> {
    for plan in run.schedule.plans_of(index).filter(|&plan| plans.contains(&run.schedule[plan].plan.path)) {
        let record = run.recorder.plan_record(plan)?;
        if record.landed.is_none() || record.changes().next().is_some() || record.outputs().next().is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
