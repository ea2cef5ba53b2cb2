//! What a new runner makes of a record, given the plans as they are and why it was started. Nothing here does I/O.

use super::revised::Revised;
use super::{boxes, edits};
use crate::event::{
    Failure, FailureCause, PhaseEvent, PhaseRecord, PhaseState, PlanRecord, PlanningEvent, PlanningStage, Revision,
    RunCommand, RunState, State,
};
use crate::schedule::{ScheduledPlan, Standing};
use crate::tracking::Status;

/// Why a runner takes the records up.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Occasion {
    pub command: RunCommand,
    pub retry: bool,
    /// The same command has already begun once, so its `--retry` is spent.
    pub starts_over: bool,
    /// The run that this one continues had another `--goal`.
    pub other_goal: bool,
    /// How the run that this one continues was left.
    pub earlier: Option<RunState>,
}

impl Occasion {
    fn retries_failed(self) -> bool {
        self.retry && !self.starts_over
    }

    fn was_cut_off(self) -> bool {
        matches!(self.earlier, Some(RunState::Running | RunState::Interrupted | RunState::Cancelled))
    }
}

/// The record of a plan that nothing is known about.
pub(crate) fn fresh(scheduled: &ScheduledPlan, phase: &str) -> PlanRecord {
    let mut plan = Revised::new(PlanRecord::new(&scheduled.plan));
    follow(&mut plan, scheduled, phase, Occasion::default());
    plan.record().clone()
}

/// Carries a plan's progress over to the plan as it is now.
pub(super) fn follow(plan: &mut Revised, scheduled: &ScheduledPlan, phase: &str, occasion: Occasion) {
    plan.revise(Revision::Placed {
        phase: phase.into(),
        wave: scheduled.wave,
        depends_on: scheduled.depends_on.clone(),
    });
    plan.revise(Revision::Listed { boxes: boxes::on_record(plan.record(), &scheduled.plan) });
    if plan.record().landed.is_some() {
        return;
    }
    let edited = plan.record().digest != scheduled.plan.digest;
    edits::follow(plan, scheduled);
    if edited || occasion.retries_failed() {
        plan.revise(Revision::Reopened { edited });
    }
    let (record, mut failure) = (plan.record(), plan.record().failure.clone());
    let state = match scheduled.standing {
        Standing::Done => State::Done,
        Standing::Superseded | Standing::LeftOpen | Standing::FilteredOut => State::Skipped,
        Standing::Halted => {
            failure = Some(Failure::new(FailureCause::Halted, "its summary says `status: halted`"));
            State::Failed
        }
        Standing::Todo if record.failure.is_some() => State::Failed,
        Standing::Todo if record.question.is_some() => State::Waiting,
        Standing::Todo if record.state == State::Running => State::Running,
        Standing::Todo => State::Pending,
    };
    plan.revise(Revision::Stands { state, failure });
}

/// What the files say about a phase.
#[derive(Debug, Clone, Copy)]
pub(super) struct PhaseFacts {
    pub has_plans: bool,
    pub all_finished: bool,
    pub verification: Option<Status>,
    /// A plan has landed since its report was written.
    pub is_outdated: bool,
}

pub(super) fn of_phase(record: &PhaseRecord, facts: PhaseFacts, occasion: Occasion) -> Vec<PhaseEvent> {
    let (planning, plans) = (&record.planning, occasion.command != RunCommand::ExecutePhase);
    let finished = facts.has_plans && facts.all_finished;
    let cut_short = record.state == PhaseState::Open && record.base.is_some();
    // Without a verification in the checkout, the report may be waiting on the run branch.
    let verified = !facts.is_outdated
        && facts.verification.map_or(record.state == PhaseState::Passed, |status| status != Status::GapsFound);
    let goes_on = occasion.was_cut_off() || planning.is_under_way() && planning.stage != PlanningStage::Failed;
    let keeps_gaps = record.state == PhaseState::GapsFound
        && plans
        && goes_on
        && !verified
        && (finished || occasion.command == RunCommand::PlanPhase);

    let mut events = Vec::new();
    if !keeps_gaps {
        let state = if finished && verified && !cut_short { PhaseState::Passed } else { PhaseState::Open };
        // Closing gaps is still the same phase, measured from the same base.
        let afresh = record.state == PhaseState::Passed && state == PhaseState::Open;
        events.extend((state != record.state).then_some(PhaseEvent::Restated { state, afresh }));
    }
    let is_wanted = planning.stage == PlanningStage::Landing
        || if planning.gaps.is_empty() { !facts.has_plans } else { keeps_gaps };
    if planning.is_under_way() && !is_wanted {
        events.push(PhaseEvent::Planning { planning: PlanningEvent::Dropped });
    }
    let gap_rounds = occasion.retries_failed() && planning.gap_rounds > 0;
    if plans && (planning.obstacle.is_some() || gap_rounds) {
        let after_failure = occasion.retries_failed() || !occasion.was_cut_off();
        events.push(PhaseEvent::Planning { planning: PlanningEvent::Resumed { after_failure, gap_rounds } });
    }
    events
}

#[cfg(test)]
mod tests {
    use PhaseState::{GapsFound, Open, Passed};
    use PlanningStage::{Failed, Idle, Landing, Writing};
    use RunCommand::{ExecutePhase, Run};

    use super::*;
    use crate::event::Planning;

    #[test]
    fn gaps_are_verified_again_unless_their_planning_was_cut_off() {
        let (gaps, passed) = (Some(Status::GapsFound), Some(Status::Passed));
        for (command, earlier, stage, verification, expected) in [
            (ExecutePhase, RunState::Running, Idle, gaps, (Open, Idle)),
            (Run, RunState::Failed, Idle, gaps, (Open, Idle)),
            (Run, RunState::Running, Idle, gaps, (GapsFound, Idle)),
            (Run, RunState::Paused, Writing, gaps, (GapsFound, Writing)),
            (Run, RunState::Paused, Writing, passed, (Passed, Idle)),
            (Run, RunState::Failed, Failed, gaps, (Open, Idle)),
            (Run, RunState::Running, Failed, gaps, (GapsFound, Failed)),
            (ExecutePhase, RunState::Running, Landing, gaps, (Open, Landing)),
        ] {
            let planning = Planning { stage, gaps: vec!["a gap".into()], ..Planning::default() };
            let mut record = PhaseRecord { state: GapsFound, planning, ..PhaseRecord::default() };
            let occasion = Occasion { command, earlier: Some(earlier), ..Occasion::default() };
            for event in of_phase(
                &record,
                PhaseFacts { is_outdated: false, has_plans: true, all_finished: true, verification },
                occasion,
            ) {
                record.apply(jiff::Timestamp::now(), &event);
            }
            assert_eq!((record.state, record.planning.stage), expected, "{occasion:?}");
        }
    }
}
