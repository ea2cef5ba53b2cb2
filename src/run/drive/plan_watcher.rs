//! Following edits that are made to the plans while they run.
//!
//! No more plans start, and once those under way have stopped the run starts over, as if its command were typed again.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::Error;
use crate::event::{Commit, PlanEvent, RunState};
use crate::format;
use crate::land::{Queue, file_in, is_marked_in};
use crate::plan::Plan;
use crate::project::Isolation;
use crate::run::live::RunContext;
use crate::run::{RunError, RunRequest};
use crate::schedule::{PhaseIndex, PlanIndex};
use crate::text;

/// An agent that keeps editing its plan would otherwise get new attempts for ever.
const MOST_TIMES_FOR_ONE_CHANGE: usize = 5;

pub(crate) struct PlanWatcher {
    run: Arc<RunContext>,
    /// Why the schedule is out of date.
    changes: Mutex<HashSet<String>>,
    /// Those for which this command has started over before.
    earlier: Vec<String>,
}

impl PlanWatcher {
    pub(crate) fn new(run: Arc<RunContext>, earlier: Vec<String>) -> Self {
        Self { run, changes: Mutex::default(), earlier }
    }

    /// What the next pass takes as `earlier`.
    pub(super) fn all_changes(&self) -> Vec<String> {
        self.earlier.iter().chain(&*self.changes()).cloned().collect()
    }

    fn changes(&self) -> MutexGuard<'_, HashSet<String>> {
        self.changes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the plan must wait, because its file is no longer what was read.
    pub(super) fn plan_was_edited(&self, index: PlanIndex) -> Result<bool, Error> {
        let plan = &self.run.schedule[index].plan;
        if self.is_as_read(plan) || !self.checkout_speaks_for(&plan.path)? {
            return Ok(false);
        }
        // In the checkout, the edit may be its own agent's, who must not get to choose the gates.
        let record = self.run.recorder.plan_record(index)?;
        let is_followed = !record.place.as_ref().is_some_and(|place| place.in_place)
            && self.run.project.settings.isolation != Isolation::None;
        let text = if is_followed {
            "it was edited while it ran"
        } else {
            "it was edited during the run, and runs as it was read"
        };
        if (record.place.is_some() || !is_followed) && !record.warnings.iter().any(|warning| warning == text) {
            self.run.recorder.record_plan(index, PlanEvent::Warning { text: text.into() })?;
        }
        if is_followed {
            self.note_change(format!("plan {} has changed", plan.id))?;
        }
        Ok(is_followed)
    }

    fn is_as_read(&self, plan: &Plan) -> bool {
        text::read(&self.run.project.root.join(&plan.path)).is_ok_and(|text| format::is_unchanged(plan, &text))
    }

    /// Whether work that has landed edits the plan, but is still waiting to reach the checkout.
    pub(super) fn edit_is_on_its_way(&self, index: PlanIndex, start: &Commit) -> Result<bool, Error> {
        let (repo, plan) = (&self.run.machine.repo, &self.run.schedule[index].plan);
        let head = repo.head()?;
        Ok(head != *start
            && !repo.differing(&head, start, std::slice::from_ref(&plan.path))?.is_empty()
            && !file_in(repo, start, &plan.path)?.is_some_and(|file| format::is_unchanged(plan, &text::decode(&file)))
            && repo.contains(start, &head)?
            && self.checkout_speaks_for(&plan.path)?)
    }

    /// Whether the phase must not close yet, because it has gained or lost a plan, or a finished one was reset away.
    pub(super) fn phase_was_edited(&self, index: PhaseIndex) -> Result<bool, Error> {
        let (phase, repo) = (&self.run.schedule[index].phase, &self.run.machine.repo);
        let has_other_plans = match self.run.schedule.plans_of(index).next().filter(|_| phase.is_one_file()) {
            Some(first) => !self.is_as_read(&self.run.schedule[first].plan),
            None => self.run.project.phase_at(&phase.dir).plans != phase.plans,
        };
        if has_other_plans && self.checkout_speaks_for(phase.plans.first().unwrap_or(&phase.dir))? {
            return self.note_change(format!("phase {} has other plans now", phase.number)).map(|()| true);
        }
        for plan in self.run.schedule.plans_of(index).map(|plan| &self.run.schedule[plan].plan) {
            let ticked: Vec<_> = plan.boxes().filter(|each| each.ticked).collect();
            let is_cleared = |file: Vec<u8>| !format::are_ticked(&file, ticked.iter().copied());
            if !ticked.is_empty()
                && fs::read(repo.root().join(&plan.path)).is_ok_and(is_cleared)
                && self.checkout_speaks_for(&plan.path)?
            {
                return self.note_change(format!("plan {} has lost a tick", plan.id)).map(|()| true);
            }
        }
        for plan in self.run.plans_to_verify(index).map(|scheduled| &scheduled.plan) {
            let in_checkout = fs::read(repo.root().join(plan.progress_path())).ok();
            if !format::of(plan.format).is_marked(plan, in_checkout.as_deref())
                && !is_marked_in(repo, &Queue { repo, target: &self.run.target() }.start_point()?, plan)?
                && self.checkout_speaks_for(&plan.path)?
            {
                let mark = if plan.format.is_list() { "a tick" } else { "its summary" };
                return self.note_change(format!("plan {} has lost {mark}", plan.id)).map(|()| true);
            }
        }
        Ok(false)
    }

    /// On another branch, it does so only for files that git leaves alone.
    fn checkout_speaks_for(&self, path: &Path) -> Result<bool, Error> {
        let repo = &self.run.machine.repo;
        Ok(repo.current_branch().ok() == Some(self.run.target()) || repo.ignores(path)?)
    }

    pub(super) fn note_change(&self, what: String) -> Result<(), Error> {
        if !self.changes().insert(what.clone()) {
            return Ok(());
        }
        self.run.recorder.warn(format!("{what}, so the plans are read again once those under way have stopped"))
    }

    /// The same for a change that the run itself expects, and so is worth no warning.
    pub(super) fn note_own_change(&self, what: String) {
        self.changes().insert(what);
    }

    pub(super) fn is_outdated(&self) -> bool {
        !self.changes().is_empty() && !self.run.halt.stop.is_raised()
    }

    /// What to start over with. If the plans cannot be run as they are now, this halts the run instead.
    pub(super) fn next_request(&self) -> Option<RunRequest> {
        let mut request = self.run.request.clone();
        let times = |change: &&String| self.earlier.iter().filter(|earlier| earlier == change).count();
        let keeps_coming = self.changes().iter().find(|change| times(change) >= MOST_TIMES_FOR_ONE_CHANGE).cloned();
        if let Some(change) = keeps_coming {
            self.run.halt.raise(
                RunState::Paused,
                Some(format!("{change} again and again; if that is not you, an agent is doing it")),
            );
            return None;
        }
        if request.first_phase(&self.run.project).is_err() {
            request.phase = self.run.schedule.phases[0].phase.number.to_string();
        }
        let obstacle = match request.schedule(&self.run.project).map(|schedule| RunError::of_plans(&schedule)) {
            Ok(None) => return Some(request),
            Ok(Some(errors)) => errors.to_string(),
            Err(error) => error.to_string(),
        };
        self.run.halt.raise(RunState::Failed, Some(obstacle));
        None
    }
}
