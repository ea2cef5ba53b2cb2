//! Money, usage limits and outages: when an agent may be launched, and on which harness.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::outage::Outage;
use super::{Halt, Recorder};
use crate::agent::{Permit, Suspension};
use crate::error::Error;
use crate::event::{AgentRun, Failure, PlanRecord, RunEvent, RunState};
use crate::harness::Harness;
use crate::project::{ModelChoice, Settings};
use crate::schedule::ScheduledPlan;
use crate::text;

/// The wait when a harness does not say when its limit resets. It doubles each time, up to the longest.
const FIRST_GUESS: SignedDuration = SignedDuration::from_mins(5);
const LONGEST_GUESS: SignedDuration = SignedDuration::from_hours(1);

/// A timer stands still while the machine sleeps, so a long wait looks at the clock this often.
const CLOCK_CHECK: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, Copy, Default)]
struct Limit {
    until: Timestamp,
    /// How often the harness has been limited in this run.
    times: u32,
    /// The latest, which may be over.
    outage: Option<Outage>,
}

/// Which `fallback_harness` a caller would take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum StandIn {
    Any,
    /// A `command` harness is never assumed to be able to review, or to resolve a conflict.
    NoCommand,
}

/// Every call of an agent asks here first, whatever it is for.
pub(crate) struct Limits {
    settings: Settings,
    recorder: Arc<Recorder>,
    halt: Arc<Halt>,
    by_harness: Mutex<HashMap<String, Limit>>,
    over_budget: AtomicBool,
}

impl StandIn {
    /// For the call that a plan is to make next.
    pub(crate) fn in_plan(record: &PlanRecord) -> Self {
        if record.task_in_progress().is_some() { Self::Any } else { Self::NoCommand }
    }
}

impl Limits {
    pub(crate) fn new(settings: Settings, recorder: Arc<Recorder>, halt: Arc<Halt>) -> Self {
        Self { settings, recorder, halt, by_harness: Mutex::default(), over_budget: AtomicBool::new(false) }
    }

    pub(crate) fn permit(&self, harness: &str) -> Permit {
        match self.budget_left() {
            Some(left) if left <= 0.0 => Permit::Withheld,
            _ if self.limited_until(harness).is_some() => Permit::Withheld,
            budget_usd => Permit::Granted { budget_usd },
        }
    }

    /// Waits until an agent can be called again. What no waiting would lift is returned.
    pub(crate) fn wait_out(&self, suspension: Suspension) -> Result<Option<Suspension>, Error> {
        self.wait_out_with(StandIn::Any, suspension)
    }

    /// The same for a caller that may not take the fallback, and so must not be sent back to try it.
    pub(crate) fn wait_out_with(&self, stand_in: StandIn, suspension: Suspension) -> Result<Option<Suspension>, Error> {
        match &suspension {
            Suspension::Withheld { harness } if !self.pauses_for_budget() => self.wait_for(harness, stand_in)?,
            Suspension::Limited { harness, resets_at } => self.note_limit(harness, *resets_at, stand_in)?,
            Suspension::Unreachable { harness, message } => self.note_outage(harness, message, stand_in)?,
            Suspension::Withheld { .. } | Suspension::Stopped => return Ok(Some(suspension)),
            Suspension::LoginFailed { harness, message } => {
                // Every other launch would fail the same way.
                let remedy = "log in to it or fix its key, then run the same command again";
                self.halt
                    .raise(RunState::Failed, Some(format!("{}; {remedy}", Failure::login(harness, message).reason)));
                return Ok(Some(suspension));
            }
        }
        Ok(None)
    }

    /// Notes that the budget is what stops work, if it is.
    pub(crate) fn pauses_for_budget(&self) -> bool {
        let spent = self.budget_left().is_some_and(|left| left <= 0.0);
        self.over_budget.fetch_or(spent, Ordering::Relaxed);
        spent
    }

    /// Whether the budget has kept any work from starting.
    pub(crate) fn has_paused_for_budget(&self) -> bool {
        self.over_budget.load(Ordering::Relaxed)
    }

    fn budget_left(&self) -> Option<f64> {
        let budget = self.recorder.run.budget_usd?;
        // Not knowing what was spent is no licence to spend.
        let spent = self.recorder.stored().map_or(budget, |run| run.usage().cost_usd.unwrap_or(0.0));
        Some(budget - spent)
    }

    fn note_limit(&self, harness: &str, resets_at: Option<Timestamp>, stand_in: StandIn) -> Result<(), Error> {
        // Several agents meet the same limit.
        if self.limited_until(harness).is_some() {
            return Ok(());
        }
        let (now, mut limits) = (Timestamp::now(), self.by_harness());
        let times = limits.get(harness).map_or(0, |limit| limit.times);
        let doubled = |first: SignedDuration| now + first.saturating_mul(1 << times.min(12)).min(LONGEST_GUESS);
        let until = match resets_at {
            Some(at) if at > now => at,
            // A reset time that has passed is tried soon, but never in a tight loop.
            Some(_) => doubled(SignedDuration::from_secs(1)),
            None => doubled(FIRST_GUESS),
        };
        limits.insert(harness.to_owned(), Limit { until, times: times + 1, outage: None });
        drop(limits);
        let fallback = self.stand_in_for(harness, stand_in)?.map(|fallback| fallback.name().to_owned());
        self.recorder.record_run(RunEvent::Limited { harness: harness.to_owned(), until, fallback })
    }

    /// Sets the time of the next try, or pauses the run if the outage has lasted too long.
    fn note_outage(&self, harness: &str, message: &str, stand_in: StandIn) -> Result<(), Error> {
        let (stored, message) = (self.recorder.stored()?, text::one_line(message, 200));
        let worked_at =
            stored.agents().filter(|run| run.harness == harness && was_served(run)).map(|run| run.started).max();
        let (now, mut limits) = (Timestamp::now(), self.by_harness());
        let limit = limits.entry(harness.to_owned()).or_default();
        // Several agents meet the same outage.
        if limit.until > now {
            return Ok(());
        }
        limit.outage.take_if(|outage| worked_at > Some(outage.noticed));
        let outage = limit.outage.get_or_insert_with(Outage::begin);
        let (timeout, noticed) = (self.settings.outage_timeout, outage.noticed);
        let (pause, failures) = (outage.next_pause(timeout), outage.failures);
        let after = |start: Timestamp, wait: Duration| start.checked_add(wait).unwrap_or(Timestamp::MAX);
        limit.until = after(now, pause.unwrap_or(timeout));
        drop(limits);

        let fallback = self.stand_in_for(harness, stand_in)?.map(|fallback| fallback.name().to_owned());
        if pause.is_none() && fallback.is_none() {
            let remedy = "once it is back, run the same command again";
            let remark = format!("`{harness}` could not be reached within `outage_timeout` ({message}); {remedy}");
            self.halt.raise(RunState::Paused, Some(remark));
        } else if failures == 1 {
            let plan = fallback.map_or("waiting".into(), |fallback| format!("using {fallback}"));
            self.recorder.warn(format!("{harness} cannot be reached ({message}); {plan} until it is back"))?;
        } else if failures == 2 && fallback.is_none() {
            let (harness, until) = (harness.to_owned(), after(noticed, timeout));
            self.recorder.record_run(RunEvent::Unreachable { harness, message, until })?;
        }
        Ok(())
    }

    /// Moves the plan's tasks off any harness that is limited.
    pub(crate) fn apply_fallback(&self, plan: &mut ScheduledPlan) -> Result<(), Error> {
        for assignment in &mut plan.assignments {
            if let Some(fallback) = self.fallback_for(assignment.harness.name())? {
                // A model's own name means nothing to another harness.
                let class = assignment.model_choice.as_ref().filter(|choice| matches!(choice, ModelChoice::Class(_)));
                assignment.model = class.and_then(|class| fallback.model(class));
                assignment.harness = fallback;
            }
        }
        Ok(())
    }

    /// The harness to use while `harness` is limited.
    pub(crate) fn fallback_for(&self, harness: &str) -> Result<Option<Harness>, Error> {
        self.stand_in_for(harness, StandIn::Any)
    }

    pub(crate) fn stand_in_for(&self, harness: &str, stand_in: StandIn) -> Result<Option<Harness>, Error> {
        if self.limited_until(harness).is_none() {
            return Ok(None);
        }
        Ok(self.fallback(stand_in)?.filter(|fallback| self.limited_until(fallback.name()).is_none()))
    }

    fn fallback(&self, stand_in: StandIn) -> Result<Option<Harness>, Error> {
        let named = self.settings.fallback_harness.as_ref().map(|name| Harness::named(name, &self.settings));
        Ok(named.transpose()?.filter(|fallback| stand_in == StandIn::Any || !fallback.is_command()))
    }

    /// Waits, unless `harness` or the fallback can be used, until one of them can or the run is stopped.
    fn wait_for(&self, harness: &str, stand_in: StandIn) -> Result<(), Error> {
        let fallback = self.fallback(stand_in)?;
        let fallback = fallback.as_ref().map_or(harness, Harness::name);
        while let Some(until) = self.limited_until(harness).min(self.limited_until(fallback)) {
            if self.halt.stop.sleep(Timestamp::now().duration_until(until).unsigned_abs().min(CLOCK_CHECK)) {
                break;
            }
        }
        Ok(())
    }

    fn limited_until(&self, harness: &str) -> Option<Timestamp> {
        self.by_harness().get(harness).map(|limit| limit.until).filter(|until| *until > Timestamp::now())
    }

    fn by_harness(&self) -> MutexGuard<'_, HashMap<String, Limit>> {
        self.by_harness.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether the provider saw a call through.
fn was_served(run: &AgentRun) -> bool {
    run.report.as_ref().is_some_and(|report| !report.was_broken_off())
}
