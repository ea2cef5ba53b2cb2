//! The loop of a run: the scheduler decides, threads do the work, and the store brings news from outside.

use std::collections::HashSet;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use tokio::runtime::Runtime;
use tokio::task::JoinSet;

use super::finish::{finish, settle};
use super::notify::Notifier;
use super::phase_end;
use super::plan_run::PlanRun;
use super::plan_watcher::PlanWatcher;
use super::readiness;
use crate::error::Error;
use crate::event::{
    AgentEvent, Entry, Event, PhaseEvent, PlanEvent, PlanRecord, PlanningEvent, PlanningStage, QuestionKind,
    RunCommand, RunEvent, RunState,
};
use crate::process::{ExitRequest, ExitRequests};
use crate::project::Checkpoints;
use crate::run::live::RunContext;
use crate::run::phase::{self, MergedWork};
use crate::run::pull_request::{Delivery, Ending};
use crate::run::{RunError, RunRequest, RunView};
use crate::schedule::{Action, Input, PhaseIndex, PlanIndex, Policy, Scheduler, Standing};

/// How soon an answer, a cancellation or an agent's progress is noticed. Finished work is noticed at once.
const NEWS_INTERVAL: Duration = Duration::from_millis(100);

/// Whoever watches a run from the process that runs it.
pub(crate) trait Observer {
    /// The run begins, or starts over with other plans.
    fn begin(&mut self, run: &RunView);

    fn show(&mut self, entry: &Entry);

    /// Looks after the person at the terminal, without blocking, and says whether they had a question before
    /// them. The run then waits instead of pausing.
    fn attend(&mut self) -> bool;
}

pub(crate) enum PassEnd {
    /// Nothing more can be done without a person.
    Finished(Box<RunView>),
    /// The plans must be read again. `changes` are all for which this command has started over.
    Outdated { request: Box<RunRequest>, changes: Vec<String> },
}

struct Driver<'a> {
    run: &'a Arc<RunContext>,
    watcher: Arc<PlanWatcher>,
    observer: &'a mut dyn Observer,
    scheduler: Scheduler<'a>,
    /// Each gives the scheduler's next input, if it has one.
    work: JoinSet<Result<Option<Input>, Error>>,
    opened: HashSet<PhaseIndex>,
    /// Plans whose thread has not reported back, and those of them that were answered meanwhile.
    carried: HashSet<PlanIndex>,
    answered_early: HashSet<PlanIndex>,
    seen: i64,
    warned_of_unknown_cost: bool,
    /// This pass starts no plan.
    only_plans: bool,
}

/// Follows the schedule, and acts on the entries after the one with id `after`.
pub(crate) fn pass(
    run: &Arc<RunContext>,
    watcher: PlanWatcher,
    after: i64,
    observer: &mut dyn Observer,
) -> Result<PassEnd, Error> {
    observer.begin(&run.recorder.view()?);
    let policy = Policy::new(&run.project, run.project.settings.schedule);
    let mut driver = Driver {
        run,
        watcher: Arc::new(watcher),
        observer,
        scheduler: Scheduler::new(&run.schedule, policy),
        work: JoinSet::new(),
        opened: HashSet::new(),
        carried: HashSet::new(),
        answered_early: HashSet::new(),
        seen: after,
        warned_of_unknown_cost: false,
        only_plans: false,
    };
    let threads = policy.jobs.saturating_add(run.schedule.phases.len() + 4).min(4096);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(threads).build();
    let runtime = runtime.map_err(RunError::Runner)?;
    runtime.block_on(driver.drive())?;
    if !driver.work.is_empty() {
        return leave_at_once(run, runtime);
    }
    if let Some(request) = driver.watcher.is_outdated().then(|| driver.watcher.next_request()).flatten() {
        driver.show_news()?;
        return Ok(PassEnd::Outdated { request: Box::new(request), changes: driver.watcher.all_changes() });
    }
    let mut ending = settle(run)?;
    if run.request.pr {
        let Some(delivered) = runtime.block_on(driver.deliver(ending))? else { return leave_at_once(run, runtime) };
        ending = delivered;
    }
    let view = finish(run, ending)?;
    Notifier(run).finished(&view)?;
    driver.show_news()?;
    Ok(PassEnd::Finished(Box::new(view)))
}

/// Leaving in the middle of a step is as safe as being killed there.
fn leave_at_once(run: &RunContext, runtime: Runtime) -> Result<PassEnd, Error> {
    runtime.shutdown_background();
    run.recorder.record_run(RunEvent::Finished { state: RunState::Interrupted, remarks: Vec::new() })?;
    run.recorder.view().map(Box::new).map(PassEnd::Finished)
}

impl Driver<'_> {
    /// Delivers while cancellations and signals are still heard. `None` if the user will not wait for its end.
    async fn deliver(&mut self, ending: Ending) -> Result<Option<Ending>, Error> {
        let (sender, delivered) = mpsc::channel();
        let mut exit_requests = ExitRequests::listen().map_err(RunError::Runner)?;
        self.spawn(move |run, _| {
            let _ = sender.send(Delivery::deliver(run, ending));
            Ok(None)
        });
        self.work_off(&mut exit_requests, false).await?;
        let after_a_panic = || (RunState::Failed, Vec::from_iter(self.run.halt.remark()));
        Ok(self.work.is_empty().then(|| delivered.try_recv().unwrap_or_else(|_| after_a_panic())))
    }

    async fn drive(&mut self) -> Result<(), Error> {
        let mut exit_requests = ExitRequests::listen().map_err(RunError::Runner)?;
        self.spawn(|run, _| readiness::check(run).map(|()| None));
        self.work_off(&mut exit_requests, false).await?;
        if self.run.halt.stop.is_raised() {
            return Ok(());
        }
        let outcome = self.plan_first().and_then(|()| self.hold_back_stopped_plans());
        self.halt_on(outcome);
        self.work_off(&mut exit_requests, true).await
    }

    /// Returns when no work is left, or at a second Ctrl-C. Only with `goes_on` is more work started.
    async fn work_off(&mut self, exit_requests: &mut ExitRequests, goes_on: bool) -> Result<(), Error> {
        let mut news = tokio::time::interval(NEWS_INTERVAL);
        loop {
            let outcome = self.read_news().and_then(|()| if goes_on { self.dispatch() } else { Ok(()) });
            self.halt_on(outcome);
            let stopping = self.run.halt.stop.is_raised();
            let asking = goes_on && !stopping && self.observer.attend() && !self.watcher.is_outdated();
            if self.work.is_empty() && !asking {
                return Ok(());
            }
            tokio::select! {
                Some(done) = self.work.join_next() => {
                    let outcome = done.unwrap_or_else(|panic| Err(RunError::Bug(panic.to_string()).into()));
                    let outcome = outcome.map(|input| input.into_iter().for_each(|input| self.settle(input)));
                    self.halt_on(outcome);
                }
                request = exit_requests.next() => {
                    if stopping && request == ExitRequest::Interrupt {
                        return Ok(());
                    }
                    self.run.halt.raise(RunState::Interrupted, None);
                    if request == ExitRequest::Interrupt {
                        self.run.recorder.record_run(RunEvent::Stopping)?;
                    }
                }
                _ = news.tick() => {}
            }
        }
    }

    fn halt_on(&self, outcome: Result<(), Error>) {
        if let Err(error) = outcome {
            self.run.halt.raise(RunState::Failed, Some(error.with_way_on().to_string()));
        }
    }

    /// `plan-phase` does nothing else, and a draft that was cut off while it landed must not run in part.
    fn plan_first(&mut self) -> Result<(), Error> {
        let phases = self.run.recorder.stored()?.phases;
        let landing = phases.iter().position(|phase| phase.planning.stage == PlanningStage::Landing);
        if let Some(index) = landing.or((self.run.request.command == RunCommand::PlanPhase).then_some(0)) {
            self.only_plans = true;
            self.spawn(move |run, watcher| phase_end::plan(run, watcher, PhaseIndex(index)).map(|()| None));
        }
        Ok(())
    }

    /// Plans that an earlier run left out of attempts, or with a question, do not start again by themselves.
    fn hold_back_stopped_plans(&mut self) -> Result<(), Error> {
        let run = self.run;
        let records = run.recorder.store.parts::<PlanRecord>(&run.recorder.run.id)?;
        run.landed().outputs.extend(records.iter().flat_map(PlanRecord::outputs));
        for ((index, _), record) in
            run.schedule.iter().zip(records).filter(|((_, plan), _)| plan.standing == Standing::Todo)
        {
            if record.failure.is_some_and(|failure| failure.exhausted) {
                self.scheduler.handle(Input::Failed(index));
            } else if let Some(question) = record.question {
                // A gate may run by now, and `--checkpoints` may settle a checkpoint.
                let defers = run.project.settings.checkpoints == Some(Checkpoints::Defer);
                let may_pass = question.kind.is_about_a_verdict()
                    || (defers && question.kind == QuestionKind::HumanVerify)
                    || (run.project.settings.auto && question.kind != QuestionKind::Agent);
                if !may_pass {
                    self.scheduler.handle(Input::Waiting(index));
                    let again = PlanEvent::Asked { question, checks: Vec::new(), touched: Vec::new() };
                    run.recorder
                        .store
                        .append_if(&run.recorder.run.id, index.0, again, |record| record.question.is_some())?;
                }
            }
        }
        Ok(())
    }

    fn dispatch(&mut self) -> Result<(), Error> {
        if self.run.halt.stop.is_raised() || self.watcher.is_outdated() || self.only_plans {
            return Ok(());
        }
        for action in self.scheduler.next() {
            match action {
                Action::Start(plan) => {
                    self.open(self.run.schedule[plan].phase)?;
                    if self.watcher.is_outdated() {
                        break;
                    }
                    self.carried.insert(plan);
                    self.spawn(move |run, watcher| PlanRun { run, watcher, index: plan }.carry().map(Some));
                }
                Action::Block { plan, by } => self.run.recorder.record_plan(plan, PlanEvent::Blocked { by })?,
                Action::CheckWave { phase, wave } => self.spawn(move |run, _| {
                    let checked = MergedWork { run, index: phase }.check_wave(wave);
                    checked.or_else(|error| run.recorder.warn(format!("could not check wave {wave}: {error}")))?;
                    Ok(Some(Input::WaveChecked(phase)))
                }),
                Action::ClosePhase(phase) => {
                    if self.run.schedule[phase].plans.is_empty() {
                        self.open(phase)?;
                    }
                    self.spawn(move |run, watcher| phase_end::reach(run, watcher, phase));
                }
            }
        }
        Ok(())
    }

    fn open(&mut self, phase: PhaseIndex) -> Result<(), Error> {
        let change = if self.opened.insert(phase) { phase::open(self.run, phase)? } else { None };
        change.map_or(Ok(()), |change| self.watcher.note_change(change))
    }

    fn spawn(&mut self, work: impl FnOnce(&RunContext, &PlanWatcher) -> Result<Option<Input>, Error> + Send + 'static) {
        let (run, watcher) = (Arc::clone(self.run), Arc::clone(&self.watcher));
        self.work.spawn_blocking(move || work(&run, &watcher));
    }

    fn settle(&mut self, input: Input) {
        self.scheduler.handle(input);
        if let Input::Landed(plan) | Input::Failed(plan) | Input::Waiting(plan) = input {
            self.carried.remove(&plan);
            if self.answered_early.remove(&plan) {
                self.scheduler.handle(Input::Answered(plan));
            }
        }
    }

    fn read_news(&mut self) -> Result<(), Error> {
        self.show_news()?.into_iter().try_for_each(|entry| self.react(entry.event))
    }

    fn show_news(&mut self) -> Result<Vec<Entry>, Error> {
        let entries = self.run.recorder.store.events(&self.run.recorder.run.id, self.seen, u32::MAX)?;
        self.seen = entries.last().map_or(self.seen, |entry| entry.id);
        entries.iter().for_each(|entry| self.observer.show(entry));
        Ok(entries)
    }

    fn react(&mut self, event: Event) -> Result<(), Error> {
        match event {
            Event::Run { event: RunEvent::CancelRequested } => self.run.halt.raise(RunState::Cancelled, None),
            Event::Run { event: event @ (RunEvent::Limited { .. } | RunEvent::Unreachable { .. }) } => {
                self.spawn(move |run, _| Notifier(run).waiting(&event).map(|()| None));
            }
            Event::Plan { index, event: PlanEvent::Answered { .. } | PlanEvent::Overruled { .. }, .. } => {
                let plan = PlanIndex(index);
                if self.carried.contains(&plan) {
                    self.answered_early.insert(plan);
                } else if self.run.schedule[plan].standing == Standing::Todo {
                    self.scheduler.handle(Input::Answered(plan));
                }
            }
            Event::Phase {
                phase, event: PhaseEvent::Planning { planning: PlanningEvent::Answered { .. } }, ..
            } => {
                self.watcher.note_own_change(format!("phase {phase} was answered"));
            }
            Event::Plan { index, event: PlanEvent::Asked { question, .. }, .. } => {
                self.spawn(move |run, _| Notifier(run).asked(PlanIndex(index), &question).map(|()| None));
            }
            Event::Plan {
                event: PlanEvent::Agent { agent: AgentEvent::Ended { usage, report: Some(_), .. } }, ..
            } if usage.cost_usd.is_none()
                && self.run.recorder.run.budget_usd.is_some()
                && !self.warned_of_unknown_cost =>
            {
                self.warned_of_unknown_cost = true;
                self.run.recorder.warn("a harness reports no cost, so the budget cannot count its work".into())?;
            }
            _ => {}
        }
        Ok(())
    }
}
