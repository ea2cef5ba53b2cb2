//! Following edits that are made to the plans while they run.
//!
//! No more plans start, and once those under way have stopped the run starts over, as if its command were typed again.

use std::path::Path;

use super::runner::Runner;
use super::{Prepared, RunError, RunRequest};
use crate::error::Error;
use crate::event::{Commit, Event, PlanEvent, RunEvent, RunState};
use crate::land::Queue;
use crate::project::Isolation;
use crate::schedule::{PhaseIndex, PlanIndex};
use crate::text;

/// An agent that keeps editing its plan would otherwise get new attempts for ever.
const MOST_TIMES_FOR_ONE_CHANGE: usize = 5;

impl Runner {
    /// Whether the plan must wait, because its file is no longer what was read.
    pub(super) fn plan_was_edited(&self, index: PlanIndex) -> Result<bool, Error> {
        let plan = &self.schedule[index].plan;
        let is_same = text::read(&self.project.root.join(&plan.path)).is_ok_and(|text| text == plan.text);
        if is_same || !self.checkout_speaks_for(&plan.path)? {
            return Ok(false);
        }
        // In the checkout, the edit may be its own agent's, who must not get to choose the gates.
        let record = self.plan_record(index)?;
        let is_followed = !record.place.as_ref().is_some_and(|place| place.in_place)
            && self.project.settings.isolation != Isolation::None;
        let text = if is_followed {
            "it was edited while it ran"
        } else {
            "it was edited during the run, and runs as it was read"
        };
        if (record.place.is_some() || !is_followed) && !record.warnings.iter().any(|warning| warning == text) {
            self.record_plan(index, PlanEvent::Warning { text: text.into() })?;
        }
        if is_followed {
            self.note_change(format!("plan {} has changed", plan.id))?;
        }
        Ok(is_followed)
    }

    /// Whether work that has landed edits the plan, but is still waiting to reach the checkout.
    pub(super) fn edit_is_on_its_way(&self, index: PlanIndex, start: &Commit) -> Result<bool, Error> {
        let (repo, plan) = (&self.machine.repo, std::slice::from_ref(&self.schedule[index].plan.path));
        let head = repo.head()?;
        Ok(head != *start
            && !repo.differing(&head, start, plan)?.is_empty()
            && repo.contains(start, &head)?
            && self.checkout_speaks_for(&plan[0])?)
    }

    /// Whether the phase must not close yet, because it has gained or lost a plan, or a finished one was reset away.
    pub(super) fn phase_was_edited(&self, index: PhaseIndex) -> Result<bool, Error> {
        let (phase, repo) = (&self.schedule[index].phase, &self.machine.repo);
        if self.project.phase_at(&phase.dir).plans != phase.plans && self.checkout_speaks_for(&phase.plans[0])? {
            return self.note_change(format!("phase {} has other plans now", phase.number)).map(|()| true);
        }
        for plan in self.plans_to_verify(index).map(|scheduled| &scheduled.plan) {
            let summary = plan.summary_path();
            if !repo.root().join(&summary).exists()
                && !repo.has_file(&Queue { repo, target: &self.target() }.start_point()?, &summary)?
                && self.checkout_speaks_for(&plan.path)?
            {
                return self.note_change(format!("plan {} has lost its summary", plan.id)).map(|()| true);
            }
        }
        Ok(false)
    }

    /// On another branch, it does so only for files that git leaves alone.
    fn checkout_speaks_for(&self, path: &Path) -> Result<bool, Error> {
        let repo = &self.machine.repo;
        Ok(repo.current_branch().ok() == Some(self.target()) || repo.ignores(path)?)
    }

    pub(super) fn note_change(&self, what: String) -> Result<(), Error> {
        if !self.state().changes.insert(what.clone()) {
            return Ok(());
        }
        self.warn(format!("{what}, so the plans are read again once those under way have stopped"))
    }

    pub(super) fn is_outdated(&self) -> bool {
        !self.state().changes.is_empty() && !self.live.stop.is_raised()
    }

    /// What to start over with. If the plans cannot be run as they are now, this halts the run instead.
    pub(super) fn next_request(&self) -> Option<RunRequest> {
        let mut request = self.request.clone();
        let keeps_coming = {
            let live = self.state();
            let times = |change: &&String| live.earlier_changes.iter().filter(|earlier| earlier == change).count();
            live.changes.iter().find(|change| times(change) >= MOST_TIMES_FOR_ONE_CHANGE).cloned()
        };
        if let Some(change) = keeps_coming {
            self.halt(
                RunState::Paused,
                Some(format!("{change} again and again; if that is not you, an agent is doing it")),
            );
            return None;
        }
        if self.project.phase(&request.phase).is_err() {
            request.phase = self.schedule.phases[0].phase.number.to_string();
        }
        let obstacle = match request.schedule(&self.project).map(|schedule| RunError::of_plans(&schedule)) {
            Ok(None) => return Some(request),
            Ok(Some(errors)) => errors.to_string(),
            Err(error) => error.to_string(),
        };
        self.halt(RunState::Failed, Some(obstacle));
        None
    }

    /// The same run on the plans as they are now. The lock is held throughout.
    pub(super) fn start_over(self, request: RunRequest) -> Result<Self, Error> {
        let earlier_changes = {
            let live = self.state();
            live.earlier_changes.iter().chain(&live.changes).cloned().collect()
        };
        let Self { project, machine, store, lock, run, .. } = self;
        // The witness of its git calls must go first, or its successor would wait for it.
        drop(machine);
        let again = Prepared::again(project, request, lock).and_then(Prepared::begin);
        again.inspect(|runner| runner.state().earlier_changes = earlier_changes).or_else(|error| {
            let event = RunEvent::Finished { state: RunState::Failed, remarks: vec![error.to_string()] };
            store.append(&run.id, Event::Run { event })?;
            Err(error)
        })
    }
}
