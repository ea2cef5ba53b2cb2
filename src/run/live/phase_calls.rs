//! Calling agents for a phase rather than for one of its plans.

use serde::de::DeserializeOwned;

use super::RunContext;
use crate::agent::{AgentCall, AgentHost, Caller, NoAnswer, Permit};
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{AgentEvent, AgentRun, Commit, PhaseEvent};
use crate::harness::Harness;
use crate::schedule::PhaseIndex;

pub(crate) struct PhaseCalls<'a> {
    pub context: &'a RunContext,
    pub index: PhaseIndex,
}

impl PhaseCalls<'_> {
    /// [`Caller::ask`], waiting out usage limits. `call` is made on `usual`, or on its fallback.
    /// A suspension that is returned means that the run must stop.
    pub(crate) fn ask<T: DeserializeOwned>(
        &mut self,
        area: &WorkArea,
        commit: &Commit,
        usual: &Harness,
        call: impl Fn(Harness) -> AgentCall,
        is_whole: impl Fn(&T) -> bool,
    ) -> Result<Result<T, NoAnswer>, Error> {
        let (context, mut caller) = (self.context, Caller::default());
        loop {
            let harness = context.limits.fallback_for(usual.name())?.unwrap_or_else(|| usual.clone());
            let call = call(harness).in_phase(&context.schedule[self.index].phase.number);
            match caller.ask(&call, commit, area, self, &is_whole)? {
                Err(NoAnswer::Suspended(suspension)) => {
                    if let Some(lasting) = context.limits.wait_out(suspension)? {
                        return Ok(Err(NoAnswer::Suspended(lasting)));
                    }
                }
                answer => return Ok(answer),
            }
        }
    }
}

impl AgentHost for PhaseCalls<'_> {
    fn calls(&self) -> Result<Vec<AgentRun>, Error> {
        Ok(self.context.recorder.phase_record(self.index)?.agents)
    }

    fn record(&mut self, agent: AgentEvent) -> Result<(), Error> {
        self.context.recorder.record_phase(self.index, PhaseEvent::Agent { agent })
    }

    fn warn(&mut self, text: String) -> Result<(), Error> {
        self.context.recorder.warn(text)
    }

    fn permit(&self, harness: &str) -> Permit {
        self.context.limits.permit(harness)
    }
}
