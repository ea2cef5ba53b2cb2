//! The loop of a run: the scheduler decides, threads do the work, and the store brings news from outside.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;

use super::runner::Runner;
use super::{RunError, RunView};
use crate::error::Error;
use crate::event::{AgentEvent, Entry, Event, PlanEvent, PlanRecord, QuestionKind, RunEvent, RunState};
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

struct Driver<'a> {
    runner: &'a Arc<Runner>,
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
}

impl Runner {
    /// Runs until nothing more can be done without a person.
    pub(crate) fn drive(self, observer: &mut dyn Observer) -> Result<RunView, Error> {
        observer.begin(&self.view()?);
        let runner = Arc::new(self);
        let policy = Policy::new(&runner.project, runner.project.settings.schedule);
        let mut driver = Driver {
            runner: &runner,
            observer,
            scheduler: Scheduler::new(&runner.schedule, policy),
            work: JoinSet::new(),
            opened: HashSet::new(),
            carried: HashSet::new(),
            answered_early: HashSet::new(),
            seen: runner.live.first_after,
            warned_of_unknown_cost: false,
        };
        let threads = policy.jobs.saturating_add(runner.schedule.phases.len() + 4).min(4096);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(threads).build();
        let runtime = runtime.map_err(RunError::Runner)?;
        runtime.block_on(driver.run())?;
        if !driver.work.is_empty() {
            // Leaving in the middle of a step is as safe as being killed there.
            runtime.shutdown_background();
            runner.record_run(RunEvent::Finished { state: RunState::Interrupted, remarks: Vec::new() })?;
            return runner.view();
        }
        if let Some(request) = runner.is_outdated().then(|| runner.next_request()).flatten() {
            driver.show_news()?;
            drop((driver, runtime));
            return Arc::into_inner(runner).expect("no thread is left").start_over(request)?.drive(observer);
        }
        let view = runner.finish()?;
        runner.notify_finished(&view)?;
        driver.show_news()?;
        Ok(view)
    }
}

impl Driver<'_> {
    async fn run(&mut self) -> Result<(), Error> {
        let listen = |kind| signal(kind).map_err(RunError::Runner);
        let mut interrupt = listen(SignalKind::interrupt())?;
        let mut terminate = listen(SignalKind::terminate())?;
        let mut news = tokio::time::interval(NEWS_INTERVAL);
        let outcome = self.hold_back_stopped_plans();
        self.halt_on(outcome);
        loop {
            let outcome = self.read_news().and_then(|()| self.dispatch());
            self.halt_on(outcome);
            let stopping = self.runner.live.stop.is_raised();
            let asking = !stopping && self.observer.attend() && !self.runner.is_outdated();
            if self.work.is_empty() && !asking {
                return Ok(());
            }
            tokio::select! {
                Some(done) = self.work.join_next() => {
                    let outcome = done.unwrap_or_else(|panic| Err(RunError::Bug(panic.to_string()).into()));
                    let outcome = outcome.map(|input| input.into_iter().for_each(|input| self.settle(input)));
                    self.halt_on(outcome);
                }
                _ = interrupt.recv() => {
                    if stopping {
                        return Ok(());
                    }
                    self.runner.halt(RunState::Interrupted, None);
                    self.runner.warn("stopping the agents; their work is kept. Ctrl-C again leaves at once".into())?;
                }
                _ = terminate.recv() => self.runner.halt(RunState::Interrupted, None),
                _ = news.tick() => {}
            }
        }
    }

    fn halt_on(&self, outcome: Result<(), Error>) {
        if let Err(error) = outcome {
            self.runner.halt(RunState::Failed, Some(error.to_string()));
        }
    }

    /// Plans that an earlier run left out of attempts, or with a question, do not start again by themselves.
    fn hold_back_stopped_plans(&mut self) -> Result<(), Error> {
        let runner = self.runner;
        let records = runner.store.parts::<PlanRecord>(&runner.run.id)?;
        runner.state().outputs.extend(records.iter().flat_map(PlanRecord::outputs));
        for ((index, _), record) in
            runner.schedule.iter().zip(records).filter(|((_, plan), _)| plan.standing == Standing::Todo)
        {
            if record.failure.is_some_and(|failure| failure.exhausted) {
                self.scheduler.handle(Input::Failed(index));
            } else if let Some(question) = record.question {
                // A gate may run by now, and `--auto` may settle a checkpoint.
                let may_pass = question.kind == QuestionKind::Gate
                    || (runner.project.settings.auto && question.kind != QuestionKind::Agent);
                if !may_pass {
                    self.scheduler.handle(Input::Waiting(index));
                    let again = PlanEvent::Asked { question, checks: Vec::new(), touched: Vec::new() };
                    runner.store.append_if(&runner.run.id, index.0, again, |record| record.question.is_some())?;
                }
            }
        }
        Ok(())
    }

    fn dispatch(&mut self) -> Result<(), Error> {
        if self.runner.live.stop.is_raised() || self.runner.is_outdated() {
            return Ok(());
        }
        for action in self.scheduler.next() {
            match action {
                Action::Start(plan) => {
                    let phase = self.runner.schedule[plan].phase;
                    if self.opened.insert(phase) {
                        self.runner.open_phase(phase)?;
                    }
                    if self.runner.is_outdated() {
                        break;
                    }
                    self.carried.insert(plan);
                    self.spawn(move |runner| runner.carry(plan).map(Some));
                }
                Action::Block { plan, by } => self.runner.record_plan(plan, PlanEvent::Blocked { by })?,
                Action::CheckWave { phase, wave } => self.spawn(move |runner| {
                    let checked = runner.check_wave(phase, wave);
                    checked.or_else(|error| runner.warn(format!("could not check wave {wave}: {error}")))?;
                    Ok(Some(Input::WaveChecked(phase)))
                }),
                Action::ClosePhase(phase) => {
                    self.spawn(move |runner| {
                        if runner.phase_was_edited(phase)? {
                            return Ok(None);
                        }
                        Ok(Some(Input::PhaseClosed { phase, passed: runner.close_phase(phase)? }))
                    });
                }
            }
        }
        Ok(())
    }

    fn spawn(&mut self, work: impl FnOnce(&Runner) -> Result<Option<Input>, Error> + Send + 'static) {
        let runner = Arc::clone(self.runner);
        self.work.spawn_blocking(move || work(&runner));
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
        let entries = self.runner.store.events(&self.runner.run.id, self.seen, u32::MAX)?;
        self.seen = entries.last().map_or(self.seen, |entry| entry.id);
        entries.iter().for_each(|entry| self.observer.show(entry));
        Ok(entries)
    }

    fn react(&mut self, event: Event) -> Result<(), Error> {
        match event {
            Event::Run { event: RunEvent::CancelRequested } => self.runner.halt(RunState::Cancelled, None),
            Event::Plan { index, event: PlanEvent::Answered { .. } | PlanEvent::Overruled { .. }, .. } => {
                let plan = PlanIndex(index);
                if self.carried.contains(&plan) {
                    self.answered_early.insert(plan);
                } else if self.runner.schedule[plan].standing == Standing::Todo {
                    self.scheduler.handle(Input::Answered(plan));
                }
            }
            Event::Plan { index, event: PlanEvent::Asked { question, .. }, .. } => {
                self.spawn(move |runner| runner.notify_asked(PlanIndex(index), &question).map(|()| None));
            }
            Event::Plan {
                event: PlanEvent::Agent { agent: AgentEvent::Ended { usage, report: Some(_), .. } }, ..
            } if usage.cost_usd.is_none() && self.runner.run.budget_usd.is_some() && !self.warned_of_unknown_cost => {
                self.warned_of_unknown_cost = true;
                self.runner.warn("a harness reports no cost, so the budget cannot count its work".into())?;
            }
            _ => {}
        }
        Ok(())
    }
}
