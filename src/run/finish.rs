//! Ending a run: deliver what has landed, tidy up, and decide what state it is in.

use super::RunView;
use super::control::stop_agents;
use super::runner::Runner;
use crate::cluster;
use crate::error::Error;
use crate::event::{PhaseState, RunEvent, RunState, State};
use crate::land::Queue;

impl Runner {
    pub(super) fn finish(&self) -> Result<RunView, Error> {
        let stored = self.store.with_parts(self.run.clone())?;
        // An earlier runner's agent whose plan never got its turn.
        stop_agents(&self.machine.launches, &stored);
        if let Err(error) = cluster::recall(&self.machine.repo, &self.store, &stored, |_| true) {
            self.warn(format!("could not take work back from the cluster: {error}"))?;
        }

        let (halt, mut remarks, over_budget) = {
            let live = self.state();
            (live.halt, live.remarks.clone(), live.over_budget)
        };
        let queue = Queue { repo: &self.machine.repo, target: &self.target() };
        let held = queue.deliver().map(|held| held.map(|held| held.to_string()));
        let held = held.unwrap_or_else(|error| Some(Error::from(error).to_string()));
        if let Err(error) = Queue::remove_abandoned(queue.repo).and_then(|_| queue.tidy()) {
            self.warn(format!("could not tidy up: {}", Error::from(error)))?;
        }

        let any = |state| stored.plans.iter().any(|plan| plan.state == state);
        let has_gaps = stored.phases.iter().any(|phase| phase.state == PhaseState::GapsFound);
        let state = halt.unwrap_or(if any(State::Failed) || any(State::Blocked) || has_gaps {
            RunState::Failed
        } else if any(State::Waiting) || over_budget || held.is_some() {
            RunState::Paused
        } else {
            RunState::Done
        });

        remarks.extend(held);
        if queue.repo.current_branch().is_ok_and(|current| current != *queue.target) {
            remarks.push(format!(
                "the run's work lands on `{}`, where it began, and not on the branch you are on",
                queue.target
            ));
        }
        if let Some(budget) = self.run.budget_usd.filter(|_| over_budget) {
            let spent = stored.usage().cost_usd.unwrap_or(0.0);
            remarks.push(format!("the run has cost ${spent:.2} of its ${budget:.2} budget; raise `--budget` to go on"));
        }
        if let Some(number) = self.schedule.unplanned.as_ref().filter(|_| state == RunState::Done) {
            remarks.push(format!("phase {number} has no plans yet, so the run stops before it"));
        }
        self.record_run(RunEvent::Finished { state, remarks })?;
        self.view()
    }
}
