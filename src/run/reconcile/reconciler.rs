//! Recalling what earlier runs recorded, and finding out from git and the files what has become of it.

use jiff::SignedDuration;

use super::revised::Revised;
use super::rewind::History;
use super::rules::{self, Occasion, PhaseFacts};
use super::{renames, unmarked};
use crate::agent;
use crate::area::written_at;
use crate::error::Error;
use crate::event::{
    AgentEvent, AgentRun, Branch, Commit, Event, PhaseEvent, PhaseRecord, PhaseState, PlanEvent, PlanRecord, Revision,
    Verdict,
};
use crate::land::is_marked_in;
use crate::plan::Plan;
use crate::schedule::{Schedule, ScheduledPlan, Standing};
use crate::store::Store;
use crate::tracking::Report;
use crate::workspace::Repo;

/// Covers the imprecision of file times.
const GRACE: SignedDuration = SignedDuration::from_millis(20);

pub(crate) struct Reconciler<'a> {
    pub store: &'a Store,
    pub repo: &'a Repo,
    pub target: &'a Branch,
    /// Holds everything that has landed.
    pub start: Commit,
    pub occasion: Occasion,
}

impl Reconciler<'_> {
    /// One record for each plan as it was left, and the events that bring them up to date.
    /// Where the store knows better than the summaries, the standing is corrected.
    pub(crate) fn plans(&self, schedule: &mut Schedule) -> Result<(Vec<PlanRecord>, Vec<Event>), Error> {
        let (mut records, mut events) = (Vec::new(), Vec::new());
        let latest = renames::latest_records(self.store, self.repo.root(), schedule)?;
        for (index, (scheduled, earlier)) in schedule.plans.iter_mut().zip(latest).enumerate() {
            let phase = schedule.phases[scheduled.phase.0].phase.number.to_string();
            let is_retried = scheduled.standing == Standing::Halted && self.occasion.retry;
            if is_retried {
                scheduled.standing = Standing::Todo;
            }
            let Some(earlier) = earlier else {
                records.push(rules::fresh(scheduled, &phase));
                continue;
            };
            unmarked::recall_unmarked(scheduled, &earlier, self.repo, &self.start)?;
            let mut plan = Revised::new(earlier.clone());
            if !(is_retried && earlier.landed.is_some()) && self.still_applies(scheduled, &mut plan)? {
                rules::follow(&mut plan, scheduled, &phase, self.occasion);
                if plan.record().displaced && plan.record().landed.is_none() {
                    self.dismiss_agent(&mut plan);
                }
            } else {
                plan.revise(Revision::Forgotten { fresh: Box::new(rules::fresh(scheduled, &phase)) });
                if scheduled.standing == Standing::Done {
                    self.history().warn_if_work_is_left(&earlier, &mut plan)?;
                }
            }
            events.extend(plan.into_events().into_iter().map(|event| Event::Plan {
                index,
                plan: earlier.id.clone(),
                event,
            }));
            records.push(earlier);
        }
        Ok((records, events))
    }

    /// The same for each phase.
    pub(crate) fn phases(&self, schedule: &Schedule) -> Result<(Vec<PhaseRecord>, Vec<Event>), Error> {
        let (mut records, mut events) = (Vec::new(), Vec::new());
        for (index, scheduled) in schedule.phases.iter().enumerate() {
            let (phase, plans) = (&scheduled.phase, &schedule.plans[scheduled.plans.clone()]);
            let former = renames::former_folder(self.store, self.repo.root(), phase)?;
            let earlier = self.store.latest_part::<PhaseRecord>(former.as_ref().unwrap_or(&phase.dir))?;
            let record =
                PhaseRecord { number: phase.number.to_string(), dir: phase.dir.clone(), ..earlier.unwrap_or_default() };
            let report = Report::read(self.repo.root(), phase);
            let facts = PhaseFacts {
                has_plans: !plans.is_empty(),
                all_finished: plans.iter().all(|plan| plan.standing.is_finished()),
                verification: report.as_ref().and_then(Report::current_status),
                is_outdated: report.as_ref().is_some_and(Report::is_outdated),
            };
            let of_phase = if self.occasion.other_goal && !facts.has_plans {
                self.forget_goal(&record)
            } else {
                rules::of_phase(&record, facts, self.occasion)
            };
            let of_phase = of_phase.into_iter();
            events.extend(of_phase.map(|event| Event::Phase { index, phase: record.number.clone(), event }));
            records.push(record);
        }
        Ok((records, events))
    }

    fn still_applies(&self, scheduled: &mut ScheduledPlan, plan: &mut Revised) -> Result<bool, Error> {
        let Some(head) = &plan.record().head.clone() else { return Ok(plan.record().dispatch.is_some()) };
        if scheduled.standing == Standing::Done && plan.record().landed.is_some() {
            self.release(plan.record())?;
            return self.history().warn_if_work_is_missing(plan).map(|()| true);
        }
        if plan.record().landed.is_none() {
            if !self.history().rewind(plan, head)? {
                return Ok(false);
            }
            if plan.record().head.as_ref() != Some(head) {
                self.dismiss_agent(plan);
            }
        }
        let record = plan.record();
        if record.current_task().is_some() && record.landed.is_none() {
            if scheduled.standing == Standing::Done && self.summary_is_an_agents(&scheduled.plan, record) {
                scheduled.standing = Standing::Todo;
            }
            return Ok(scheduled.standing != Standing::Done);
        }

        let work = record.landed.clone().unwrap_or_else(|| head.clone());
        let checkout = self.repo.head()?;
        let is_marked = |commit| is_marked_in(self.repo, commit, &scheduled.plan);
        let awaits_delivery =
            !unmarked::is_open(&scheduled.plan) && is_marked(&self.start)? && !self.repo.contains(&checkout, &work)?;
        // Waiting work gets new commits when the user rewrites their branch.
        let was_moved = awaits_delivery && record.landed.is_some() && !is_marked(&checkout)?;
        if was_moved
            || (self.repo.contains(&self.start, &work)? && (scheduled.standing == Standing::Done || awaits_delivery))
        {
            scheduled.standing = Standing::Done;
            // It landed, but the runner died before recording that.
            if record.landed.is_none() {
                plan.emit(PlanEvent::Landed { commit: work });
            }
            return self.release(plan.record()).map(|()| true);
        }
        // Removing a summary, or resetting the branch, is how a user asks for a plan again.
        Ok(record.landed.is_none() && scheduled.standing != Standing::Done)
    }

    fn history(&self) -> History<'_> {
        History { repo: self.repo, target: self.target, start: &self.start }
    }

    /// Its task is no longer the one at hand.
    fn dismiss_agent(&self, plan: &mut Revised) {
        for agent in self.dismissal(plan.record().open_agent()) {
            plan.emit(PlanEvent::Agent { agent });
        }
    }

    /// The draft, the answers and any agent still at work are for a goal that is no longer wanted.
    fn forget_goal(&self, phase: &PhaseRecord) -> Vec<PhaseEvent> {
        let dismissal = self.dismissal(phase.agents.last().filter(|run| run.verdict.is_none()));
        let afresh = PhaseEvent::Restated { state: PhaseState::Open, afresh: true };
        dismissal.into_iter().map(|agent| PhaseEvent::Agent { agent }).chain([afresh]).collect()
    }

    /// Stops the agent, and gives the events that close its call.
    fn dismissal(&self, open: Option<&AgentRun>) -> Vec<AgentEvent> {
        let Some(run) = open else { return Vec::new() };
        let launch = agent::reopen(&crate::area::launches(self.repo), run);
        let ended =
            launch.map(|launch| AgentEvent::Ended { usage: launch.stop(false).usage, session: None, report: None });
        ended.into_iter().chain([AgentEvent::Closed { verdict: Verdict::Interrupted, reason: None }]).collect()
    }

    fn release(&self, record: &PlanRecord) -> Result<(), Error> {
        let pool = self.repo.pool();
        let lease = record.place.as_ref().filter(|place| !place.in_place).and_then(|place| pool.find(&place.branch));
        Ok(lease.map_or(Ok(()), |tree| pool.release(&tree))?)
    }

    /// An agent that writes the summary in the checkout does not thereby finish the plan.
    fn summary_is_an_agents(&self, plan: &Plan, record: &PlanRecord) -> bool {
        let Some(at) = written_at(&self.repo.root().join(plan.summary_path())) else { return false };
        let in_place = record.place.as_ref().is_some_and(|place| place.in_place);
        let was_running = |run: &AgentRun| run.started <= at && run.ended.map_or(in_place, |ended| at <= ended + GRACE);
        record.agents.iter().any(was_running)
    }
}
