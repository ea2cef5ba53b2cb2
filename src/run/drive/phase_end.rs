//! What becomes of a phase that has no plan left to run: it is closed, or it gets plans.

use super::plan_watcher::PlanWatcher;
use crate::error::Error;
use crate::event::{PhaseRecord, PhaseState, PlanningStage, RunCommand, RunState};
use crate::run::live::RunContext;
use crate::run::phase::PhaseCloser;
use crate::run::planning::Planner;
use crate::schedule::{Input, PhaseIndex};
use crate::store::StoredRun;

pub(super) fn reach(run: &RunContext, watcher: &PlanWatcher, index: PhaseIndex) -> Result<Option<Input>, Error> {
    if watcher.phase_was_edited(index)? {
        return Ok(None);
    }
    // Gaps that are still on the record were found just before the runner was cut off.
    let is_due =
        !run.schedule[index].plans.is_empty() && run.recorder.phase_record(index)?.state != PhaseState::GapsFound;
    let passed = is_due && PhaseCloser { run, index }.close()?;
    if !passed && run.request.plans() && !run.halt.stop.is_raised() {
        plan(run, watcher, index)?;
    }
    Ok(Some(Input::PhaseClosed { phase: index, passed }))
}

pub(super) fn plan(run: &RunContext, watcher: &PlanWatcher, index: PhaseIndex) -> Result<(), Error> {
    if (Planner { run, index }).plan()? {
        let record = run.recorder.phase_record(index)?;
        watcher.note_own_change(format!("phase {} got draft {}", record.number, record.planning.drafts));
    }
    Ok(())
}

/// The state that the phases call for, if not `Done`.
pub(super) fn state(run: &RunContext, stored: &StoredRun) -> Option<RunState> {
    let request = &run.request;
    let has_failed = |phase: &PhaseRecord| match phase.planning.stage {
        _ if !request.plans() => phase.state == PhaseState::GapsFound,
        PlanningStage::Idle => phase.state == PhaseState::GapsFound && request.command == RunCommand::Run,
        ref stage => *stage == PlanningStage::Failed,
    };
    let waits = |phase: &PhaseRecord| phase.planning.is_under_way() || phase.planning.obstacle.is_some();
    let lacks_plans =
        request.wave.is_none() && !request.gaps_only && run.schedule.phases.iter().any(|phase| phase.plans.is_empty());
    if stored.phases.iter().any(has_failed) {
        Some(RunState::Failed)
    } else {
        (request.plans() && (lacks_plans || stored.phases.iter().any(waits))).then_some(RunState::Paused)
    }
}

/// Why phases got no plans.
pub(super) fn remarks(run: &RunContext, stored: &StoredRun) -> Vec<String> {
    let mut remarks = Vec::new();
    for PhaseRecord { number, planning, agents, .. } in stored.phases.iter().filter(|_| run.request.plans()) {
        let is_idle = !planning.is_under_way() && agents.iter().all(|agent| agent.started < stored.run.started);
        let remark = match &planning.obstacle {
            Some(obstacle) => format!("got no plans: {obstacle}"),
            None if !is_idle || run.request.command != RunCommand::PlanPhase => continue,
            None if run.request.gaps_only => "has no gaps that lack a plan, so nothing was planned".into(),
            None => "has plans already, so nothing was planned; delete them to plan it again".into(),
        };
        remarks.push(format!("phase {number} {remark}"));
    }
    remarks
}
