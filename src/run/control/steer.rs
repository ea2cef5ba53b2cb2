//! Answering, accepting and cancelling.

use std::time::{Duration, Instant};

use serde::Serialize;

use super::runs::{Runs, names_phase};
use super::stop::stop_agents;
use crate::cluster;
use crate::error::Error;
use crate::event::{Event, PhaseEvent, PlanEvent, PlanRecord, PlanningEvent, Reply, RunEvent, RunId, RunState, State};
use crate::plan::PlanId;
use crate::run::lock::RECORDS_LOCK;
use crate::run::{RunError, RunView};
use crate::store::StoredRun;

/// How long `cancel` waits for the runner to stop its agents.
const CANCEL_PATIENCE: Duration = Duration::from_secs(30);

/// An answer or an acceptance is on the record.
#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub(crate) struct Recorded {
    pub run: RunId,
    pub plan: PlanId,
    /// A runner is active and will act on it; otherwise `command` does.
    pub live: bool,
    pub command: String,
    /// The answer was not read as a plain yes, so an agent gets it.
    pub goes_to_agent: bool,
}

impl Runs {
    /// Without `plan`, exactly one plan must be waiting. With `task`, the question must be that task's, so that an
    /// answer which is sent twice does not settle the next one.
    pub(crate) fn answer(
        &self,
        run: Option<&RunId>,
        plan: Option<&str>,
        task: Option<u32>,
        text: &str,
    ) -> Result<Recorded, Error> {
        if text.trim().is_empty() {
            return Err(RunError::Invalid("the answer is empty").into());
        }
        if let Some(recorded) = self.answer_planner(run, plan, text.trim())? {
            return Ok(recorded);
        }
        let event = PlanEvent::Answered { text: text.trim().to_owned() };
        let is_asking =
            |plan: &PlanRecord| plan.question.as_ref().is_some_and(|asked| task.is_none_or(|task| task == asked.task));
        self.steer(run, plan, event, is_asking, |plan, state| match task.filter(|_| state == State::Waiting) {
            Some(task) => RunError::OtherQuestion { plan, task },
            None => RunError::NotWaiting { plan, state },
        })
    }

    /// `None` unless the planning of the phase that `asked` names is waiting, or of any phase while no plan is.
    fn answer_planner(&self, run: Option<&RunId>, asked: Option<&str>, text: &str) -> Result<Option<Recorded>, Error> {
        let _records = self.repo.lock(RECORDS_LOCK)?;
        let named = asked.map(RunId::new);
        let Ok(StoredRun { run, phases, plans }) = self.stored(run.or(named.as_ref())) else { return Ok(None) };
        let no_plan_waits = plans.iter().all(|plan| plan.question.is_none());
        let mut meant =
            phases.iter().enumerate().filter(|(_, phase)| asked.map_or(no_plan_waits, |spec| names_phase(spec, phase)));
        let Some((index, phase, question)) =
            meant.find_map(|(index, phase)| Some((index, phase, phase.planning.question()?)))
        else {
            return Ok(None);
        };
        let event = PhaseEvent::Planning { planning: PlanningEvent::Answered { text: text.into() } };
        self.store.append(&run.id, Event::Phase { index, phase: phase.number.clone(), event })?;
        Ok(Some(Recorded {
            plan: PlanId::new(&phase.number),
            live: run.actual_state() == RunState::Running,
            command: run.command(),
            goes_to_agent: !Reply { question: question.clone(), text: text.into() }.lets_pass(),
            run: run.id,
        }))
    }

    /// Overrules the verdict on a plan's task at hand, keeping its work.
    pub(crate) fn accept(&self, run: Option<&RunId>, plan: &str, reason: Option<&str>) -> Result<Recorded, Error> {
        let has_rejected_work = |plan: &PlanRecord| match &plan.question {
            Some(question) => question.kind.is_about_a_verdict(),
            None => plan.failure.is_some() && plan.current_task().is_some_and(|task| task.feedback.is_some()),
        };
        let event = PlanEvent::Overruled { reason: reason.unwrap_or("no reason given").to_owned() };
        self.steer(run, Some(plan), event, has_rejected_work, |plan, state| RunError::NothingToAccept { plan, state })
    }

    /// Stops the run's agents and keeps their work. A run that is done stays done.
    pub(crate) fn cancel(&self, run: Option<&RunId>) -> Result<RunView, Error> {
        let (record, began) = (self.record(run)?, Instant::now());
        let state = || self.record(Some(&record.id)).map(|record| record.actual_state());
        if record.actual_state() == RunState::Running {
            self.store.append(&record.id, Event::Run { event: RunEvent::CancelRequested })?;
            while state()? == RunState::Running && began.elapsed() < CANCEL_PATIENCE {
                std::thread::sleep(Duration::from_millis(30));
            }
        }
        if matches!(state()?, RunState::Interrupted | RunState::Paused) {
            // A killed runner leaves its agents working.
            let stored = self.stored(Some(&record.id))?;
            stop_agents(&crate::area::launches(&self.repo), &stored);
            cluster::recall(&self.repo, &self.store, &stored, |_| true)?;
            let event = RunEvent::Finished { state: RunState::Cancelled, remarks: Vec::new() };
            self.store.append(&record.id, Event::Run { event })?;
        }
        self.view(Some(&record.id))
    }

    fn steer(
        &self,
        run: Option<&RunId>,
        plan: Option<&str>,
        event: PlanEvent,
        allowed: impl Fn(&PlanRecord) -> bool,
        refusal: impl Fn(PlanId, State) -> RunError,
    ) -> Result<Recorded, Error> {
        let _records = self.repo.lock(RECORDS_LOCK)?;
        let (stored, index) = match plan {
            Some(plan) => self.find(run, plan)?,
            None => {
                let stored = self.stored(run)?;
                let candidates: Vec<_> =
                    (0..stored.plans.len()).filter(|&index| allowed(&stored.plans[index])).collect();
                let [index] = candidates[..] else {
                    return Err(RunError::WhichPlan(
                        candidates.iter().map(|&index| stored.plans[index].id.clone()).collect(),
                    )
                    .into());
                };
                (stored, index)
            }
        };
        let (run, plan) = (&stored.run, &stored.plans[index]);
        let goes_to_agent = match (&event, plan.question.clone()) {
            (PlanEvent::Answered { text }, Some(question)) => !Reply { question, text: text.clone() }.lets_pass(),
            _ => false,
        };
        if !self.store.append_if(&run.id, index, event, allowed)? {
            return Err(refusal(plan.id.clone(), plan.state).into());
        }
        let live = run.actual_state() == RunState::Running;
        Ok(Recorded { run: run.id.clone(), plan: plan.id.clone(), live, command: run.command(), goes_to_agent })
    }
}
