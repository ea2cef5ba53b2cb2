//! Taking a phase's planning from wherever its record stands, step by step, until plans land or a person is needed.

use super::calls::Calls;
use super::draft::{self, DraftArea};
use super::{faults, landing, need, rules};
use crate::error::Error;
use crate::event::{Draft, PhaseEvent, Planning, PlanningEvent, PlanningStage};
use crate::run::live::RunContext;
use crate::schedule::PhaseIndex;

pub(crate) struct Planner<'a> {
    pub run: &'a RunContext,
    pub index: PhaseIndex,
}

impl Planner<'_> {
    /// Plans the phase or its gaps, if it needs that. Says whether the checkout has gained plans.
    pub(crate) fn plan(&self) -> Result<bool, Error> {
        let (run, phase) = (self.run, &self.run.schedule[self.index].phase);
        let record = run.recorder.phase_record(self.index)?;
        if !record.planning.is_under_way() {
            need::first_event(run, self.index, &record)?.into_iter().try_for_each(|event| self.record(event))?;
        }
        let planning = self.planning()?;
        if !planning.has_next_step() {
            return Ok(false);
        }
        let in_use = record.agents.last().is_some_and(|agent| agent.verdict.is_none());
        let mut place = DraftArea::open(run, phase, &planning.draft, in_use)?;
        let landed = self.take_steps(&mut place)?;
        place.release()?;
        Ok(landed.keys().any(|plan| run.project.root.join(plan).exists()))
    }

    /// Returns the plans that landed.
    fn take_steps(&self, place: &mut DraftArea) -> Result<Draft, Error> {
        let (run, phase) = (self.run, &self.run.schedule[self.index].phase);
        let calls = Calls::new(run, self.index);
        loop {
            let planning = self.planning()?;
            let event = match planning.stage {
                _ if !planning.has_next_step() => None,
                PlanningStage::Writing => {
                    let event = calls.write(&planning, place)?;
                    if !matches!(event, Some(PlanningEvent::Drafted { .. })) {
                        place.keep_unfinished(&planning.draft)?;
                    }
                    event
                }
                PlanningStage::Validating => {
                    place.lay_out(&planning.draft)?;
                    let required = if planning.gaps.is_empty() { calls.prompt.requirements() } else { Vec::new() };
                    let found = faults::find(run, phase, &planning, &required, place)?;
                    // The gates may have left files, and one that was stopped has shown nothing.
                    place.lay_out(&planning.draft)?;
                    (!run.halt.stop.is_raised()).then(|| rules::after_validation(&planning, &found))
                }
                PlanningStage::Checking => {
                    let event = calls.check(&planning, place)?;
                    // A harness's read-only mode can leak, and the planner must not inherit what the checker wrote.
                    event.iter().try_for_each(|_| place.lay_out(&planning.draft))?;
                    event
                }
                PlanningStage::Landing => {
                    landing::land(run, phase, &planning, place)?;
                    self.record(PlanningEvent::Landed { guesses: draft::guesses(&planning.draft) })?;
                    return Ok(planning.draft);
                }
                PlanningStage::Idle | PlanningStage::Waiting(_) | PlanningStage::Failed => None,
            };
            let Some(event) = event else { return Ok(Draft::new()) };
            self.record(event)?;
        }
    }

    fn planning(&self) -> Result<Planning, Error> {
        Ok(self.run.recorder.phase_record(self.index)?.planning)
    }

    fn record(&self, planning: PlanningEvent) -> Result<(), Error> {
        self.run.recorder.record_phase(self.index, PhaseEvent::Planning { planning })
    }
}
