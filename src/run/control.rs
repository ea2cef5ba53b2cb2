//! Watching and steering runs from any process, through the store.

use std::time::{Duration, Instant};

use serde::Serialize;

use super::resume::RECORDS_LOCK;
use super::{RunError, RunView};
use crate::agent;
use crate::cluster;
use crate::error::Error;
use crate::event::{
    Entry, Event, PlanEvent, PlanRecord, QuestionKind, Reply, RunEvent, RunId, RunRecord, RunState, State,
};
use crate::plan::PlanId;
use crate::project::Project;
use crate::spawn::{Launches, Log};
use crate::store::{Store, StoredRun};
use crate::workspace::Repo;

/// How long `cancel` waits for the runner to stop its agents.
const CANCEL_PATIENCE: Duration = Duration::from_secs(30);
const EVENTS_PER_READ: u32 = 1000;

/// A project's runs. Wherever a run is optional, `None` means the latest.
pub(crate) struct Runs {
    pub(super) repo: Repo,
    pub(super) store: Store,
}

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

/// What one agent printed.
#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub(crate) struct AgentLog {
    pub title: String,
    pub log: String,
}

impl Runs {
    pub(crate) fn open(project: &Project) -> Result<Self, Error> {
        let repo = Repo::open(project)?;
        Ok(Self { store: Store::open(&repo)?, repo })
    }

    /// The latest first.
    pub(crate) fn list(&self, limit: usize) -> Result<Vec<RunView>, Error> {
        self.store.runs()?.into_iter().take(limit).map(|run| Ok(RunView::new(self.store.with_parts(run)?))).collect()
    }

    pub(crate) fn view(&self, run: Option<&RunId>) -> Result<RunView, Error> {
        self.stored(run).map(RunView::new)
    }

    /// Like [`Self::view`], but first waits up to `patience` for a live run or one of its plans to change state.
    pub(crate) fn view_once_changed(&self, run: Option<&RunId>, patience: Duration) -> Result<RunView, Error> {
        let states = |view: &RunView| view.plans.iter().map(|plan| plan.state).collect::<Vec<_>>();
        let (mut view, began) = (self.view(run)?, Instant::now());
        let before = states(&view);
        while view.state == RunState::Running && states(&view) == before && began.elapsed() < patience {
            std::thread::sleep(Duration::from_millis(200));
            view = self.view(Some(&view.run))?;
        }
        Ok(view)
    }

    /// The next entries after the one with id `after`, and whether more can still come.
    pub(crate) fn events(&self, run: &RunId, after: i64) -> Result<(Vec<Entry>, bool), Error> {
        // Asked first, so that the last entries of a run that ends just now are not missed.
        let live = self.record(Some(run))?.actual_state() == RunState::Running;
        let entries = self.store.events(run, after, EVENTS_PER_READ)?;
        let more = live || entries.len() == EVENTS_PER_READ as usize;
        Ok((entries, more))
    }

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
        let event = PlanEvent::Answered { text: text.trim().to_owned() };
        let is_asking =
            |plan: &PlanRecord| plan.question.as_ref().is_some_and(|asked| task.is_none_or(|task| task == asked.task));
        self.steer(run, plan, event, is_asking, |plan, state| match task.filter(|_| state == State::Waiting) {
            Some(task) => RunError::OtherQuestion { plan, task },
            None => RunError::NotWaiting { plan, state },
        })
    }

    /// Overrules the verdict on a plan's task at hand, keeping its work.
    pub(crate) fn accept(&self, run: Option<&RunId>, plan: &str, reason: Option<&str>) -> Result<Recorded, Error> {
        let has_rejected_work = |plan: &PlanRecord| match &plan.question {
            Some(question) => question.kind == QuestionKind::Gate,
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

    pub(crate) fn plan_state(&self, run: Option<&RunId>, plan: &str) -> Result<State, Error> {
        self.plan(run, plan, None).map(|record| record.state)
    }

    /// The logs of the launches of a plan, or of one of its tasks, oldest first.
    pub(crate) fn launches(
        &self,
        run: Option<&RunId>,
        plan: &str,
        task: Option<u32>,
    ) -> Result<Vec<(String, Log)>, Error> {
        let (record, launches) = (self.plan(run, plan, task)?, crate::area::launches(&self.repo));
        let agents = record.agents.iter().filter(|agent| task.is_none() || agent.task == task);
        let titled = agents.filter_map(|agent| {
            let what = agent.task.map_or_else(|| "merge".into(), |task| format!("task {task}"));
            let (at, log) = match &agent.worker {
                Some(worker) => (format!(" at {worker}"), cluster::log_of(&self.repo, &agent.handle.parse().ok()?)),
                None => (String::new(), agent::reopen(&launches, agent)?.log_path()),
            };
            Some((format!("{} {what}: {}{at} ({})", record.id, agent.agent, agent.handle), Log(log)))
        });
        Ok(titled.collect())
    }

    /// What [`Self::launches`] printed: of each, at most the last `limit` bytes.
    pub(crate) fn logs(
        &self,
        run: Option<&RunId>,
        plan: &str,
        task: Option<u32>,
        limit: u64,
    ) -> Result<Vec<AgentLog>, Error> {
        let launches = self.launches(run, plan, task)?.into_iter();
        Ok(launches.map(|(title, launch)| AgentLog { title, log: launch.transcript_tail(limit) }).collect())
    }

    /// The patch of a task: what it committed, or else what was kept when its plan stopped.
    pub(crate) fn diff(&self, run: Option<&RunId>, plan: &str, task: u32) -> Result<String, Error> {
        let record = self.plan(run, plan, Some(task))?;
        let work = record.tasks.iter().filter(|each| each.number == task).flat_map(|each| &each.work);
        let mut ranges: Vec<_> = work.map(|work| (work.base.clone(), work.head.clone())).collect();
        let at_hand = record.current_task().is_some_and(|current| current.number == task);
        if let Some(place) = record.place.as_ref().filter(|place| at_hand && !place.in_place) {
            ranges.extend(record.head.clone().zip(self.repo.tip(&place.branch)?.map(|tip| tip.commit)));
        }
        ranges.iter().filter(|(from, to)| from != to).map(|(from, to)| Ok(self.repo.diff(from, to)? + "\n")).collect()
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

    fn plan(&self, run: Option<&RunId>, plan: &str, task: Option<u32>) -> Result<PlanRecord, Error> {
        let record = self.find(run, plan).map(|(mut stored, index)| stored.plans.swap_remove(index))?;
        match task.filter(|&task| !record.tasks.iter().any(|each| each.number == task)) {
            Some(task) => Err(RunError::UnknownTask { plan: record.id, task }.into()),
            None => Ok(record),
        }
    }

    /// Without a run, the latest that has the plan.
    fn find(&self, run: Option<&RunId>, asked: &str) -> Result<(StoredRun, usize), Error> {
        let runs = if run.is_some() { vec![self.record(run)?] } else { self.store.runs()? };
        for run in runs {
            let stored = self.store.with_parts(run)?;
            if let Some(index) = stored.plans.iter().position(|plan| is_spelling_of(asked, &plan.id)) {
                return Ok((stored, index));
            }
        }
        let known = self.stored(run)?.plans.into_iter().map(|plan| plan.id).collect();
        Err(RunError::UnknownPlan { asked: asked.to_owned(), known }.into())
    }

    fn stored(&self, run: Option<&RunId>) -> Result<StoredRun, Error> {
        Ok(self.store.with_parts(self.record(run)?)?)
    }

    pub(super) fn record(&self, run: Option<&RunId>) -> Result<RunRecord, Error> {
        Ok(match run {
            Some(id) => self.store.run(id)?.ok_or_else(|| RunError::UnknownRun(id.clone()))?,
            None => self.store.latest_run()?.ok_or(RunError::NoRun)?,
        })
    }
}

/// `7-2`, `07-02` and the plan's path all name `07-02`.
fn is_spelling_of(asked: &str, id: &PlanId) -> bool {
    let parts = |id: &PlanId| {
        id.as_str().split('-').map(|part| part.trim_start_matches('0').to_lowercase()).collect::<Vec<_>>()
    };
    parts(&PlanId::of(asked.as_ref())) == parts(id)
}

pub(super) fn stop_agents(launches: &Launches, run: &StoredRun) {
    let unended = run.agents().filter(|agent| agent.ended.is_none());
    std::thread::scope(|scope| {
        for launch in unended.filter_map(|agent| agent::reopen(launches, agent)) {
            scope.spawn(move || launch.stop(false));
        }
    });
}
