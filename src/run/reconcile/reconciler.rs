//! Matching the plans on disk with what earlier runs recorded about them.

use jiff::{SignedDuration, Timestamp};

use super::rewind::History;
use super::{edits, renames};
use crate::agent;
use crate::area::written_at;
use crate::error::Error;
use crate::event::{
    AgentEvent, AgentRun, Branch, Commit, Failure, FailureCause, PhaseRecord, PhaseState, PlanEvent, PlanRecord,
    Purpose, State, Verdict,
};
use crate::plan::Plan;
use crate::schedule::{Schedule, ScheduledPlan, Standing};
use crate::store::Store;
use crate::tracking::{Status, verification_status};
use crate::workspace::Repo;

/// Covers the imprecision of file times.
const GRACE: SignedDuration = SignedDuration::from_millis(20);

pub(crate) struct Reconciler<'a> {
    pub store: &'a Store,
    pub repo: &'a Repo,
    pub target: &'a Branch,
    /// Holds everything that has landed.
    pub start: Commit,
    pub retry_halted: bool,
    pub retry_failed: bool,
}

impl Reconciler<'_> {
    /// One record for each plan. Where the store knows better than the summaries, the standing is corrected.
    pub(crate) fn plans(&self, schedule: &mut Schedule) -> Result<Vec<PlanRecord>, Error> {
        let mut records = Vec::new();
        let latest = renames::latest_records(self.store, self.repo.root(), schedule)?;
        for (scheduled, mut earlier) in schedule.plans.iter_mut().zip(latest) {
            let phase = schedule.phases[scheduled.phase.0].phase.number.to_string();
            if scheduled.standing == Standing::Halted && self.retry_halted {
                (scheduled.standing, earlier) = (Standing::Todo, earlier.filter(|record| record.landed.is_none()));
            }
            let earlier = earlier.map(|record| self.reconcile(scheduled, record)).transpose()?.flatten();
            records.push(self.record(scheduled, phase, earlier));
        }
        Ok(records)
    }

    pub(crate) fn phases(&self, schedule: &Schedule) -> Result<Vec<PhaseRecord>, Error> {
        let mut records = Vec::new();
        for scheduled in &schedule.phases {
            let phase = &scheduled.phase;
            let former = renames::former_folder(self.store, self.repo.root(), phase)?;
            let earlier = self.store.latest_part::<PhaseRecord>(former.as_ref().unwrap_or(&phase.dir))?;
            let earlier = earlier.map(|record| PhaseRecord { dir: phase.dir.clone(), ..record });
            let finished = schedule.plans[scheduled.plans.clone()].iter().all(|plan| plan.standing.is_finished());
            let cut_short =
                earlier.as_ref().is_some_and(|record| record.state == PhaseState::Open && record.base.is_some());
            let verified = match verification_status(self.repo.root(), phase) {
                Some(status) => status != Status::GapsFound,
                // The report may be waiting on the run branch.
                None => earlier.as_ref().is_some_and(|record| record.state == PhaseState::Passed),
            };
            let fresh =
                PhaseRecord { number: phase.number.to_string(), dir: phase.dir.clone(), ..PhaseRecord::default() };
            records.push(match earlier {
                earlier if finished && verified && !cut_short => {
                    PhaseRecord { state: PhaseState::Passed, gaps: Vec::new(), ..earlier.unwrap_or(fresh) }
                }
                // Closing gaps is still the same phase, measured from the same base.
                Some(record) if record.state != PhaseState::Passed => {
                    PhaseRecord { state: PhaseState::Open, gaps: Vec::new(), ..record }
                }
                _ => fresh,
            });
        }
        Ok(records)
    }

    /// `None` if the record no longer applies.
    fn reconcile(&self, scheduled: &mut ScheduledPlan, mut record: PlanRecord) -> Result<Option<PlanRecord>, Error> {
        let plan = &scheduled.plan;
        let Some(head) = &record.head.clone() else { return Ok(record.dispatch.is_some().then_some(record)) };
        if scheduled.standing == Standing::Done && record.landed.is_some() {
            self.release(&record)?;
            return self.history().warn_if_work_is_missing(&mut record).map(|()| Some(record));
        }
        if record.landed.is_none() {
            let open_agent = record.open_agent().is_some();
            let Some(left) = self.history().rewound(record, head)? else { return Ok(None) };
            record = left;
            if open_agent && record.head.as_ref() != Some(head) {
                self.dismiss_agent(&mut record);
            }
        }
        if record.current_task().is_some() && record.landed.is_none() {
            if scheduled.standing == Standing::Done && self.summary_is_an_agents(plan, &record) {
                scheduled.standing = Standing::Todo;
            }
            return Ok(Some(record).filter(|_| scheduled.standing != Standing::Done));
        }

        let work = record.landed.clone().unwrap_or_else(|| head.clone());
        let (checkout, summary) = (self.repo.head()?, plan.summary_path());
        let awaits_delivery = self.repo.has_file(&self.start, &summary)? && !self.repo.contains(&checkout, &work)?;
        // Waiting work gets new commits when the user rewrites their branch.
        let was_moved = awaits_delivery && record.landed.is_some() && !self.repo.has_file(&checkout, &summary)?;
        if was_moved
            || (self.repo.contains(&self.start, &work)? && (scheduled.standing == Standing::Done || awaits_delivery))
        {
            // It landed, though the runner may have died before recording that.
            scheduled.standing = Standing::Done;
            record.apply(record.finished.unwrap_or_else(Timestamp::now), &PlanEvent::Landed { commit: work });
            self.release(&record)?;
            return Ok(Some(record));
        }
        // Removing a summary, or resetting the branch, is how a user asks for a plan again.
        Ok(Some(record).filter(|record| record.landed.is_none() && scheduled.standing != Standing::Done))
    }

    fn history(&self) -> History<'_> {
        History { repo: self.repo, target: self.target, start: &self.start }
    }

    /// Its task is no longer the one at hand.
    fn dismiss_agent(&self, record: &mut PlanRecord) {
        let Some(run) = record.open_agent() else { return };
        if let Some(launch) = agent::reopen(&crate::area::launches(self.repo), run) {
            let agent = AgentEvent::Ended { usage: launch.stop(false).usage, session: None, report: None };
            record.apply(Timestamp::now(), &PlanEvent::Agent { agent });
        }
        record.apply(Timestamp::now(), &PlanEvent::Abandoned { reason: String::new() });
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

    fn record(&self, scheduled: &ScheduledPlan, phase: String, earlier: Option<PlanRecord>) -> PlanRecord {
        let plan = &scheduled.plan;
        let mut record = earlier.unwrap_or_else(|| PlanRecord::new(plan));
        (record.phase, record.wave, record.depends_on) = (phase, scheduled.wave, scheduled.depends_on.clone());
        if record.landed.is_some() {
            return record;
        }
        let changed = record.digest != plan.digest;
        edits::follow(&mut record, scheduled);
        if record.displaced {
            self.dismiss_agent(&mut record);
        }
        (record.title, record.digest, record.blocked_by) = (plan.title.clone(), plan.digest.clone(), None);
        if changed || self.retry_failed {
            reopen(&mut record, changed);
        }

        let state = match scheduled.standing {
            Standing::Done => State::Done,
            Standing::Superseded | Standing::FilteredOut => State::Skipped,
            Standing::Halted => {
                record.failure = Some(Failure::new(FailureCause::Halted, "its summary says `status: halted`"));
                State::Failed
            }
            Standing::Todo if record.failure.is_some() => State::Failed,
            Standing::Todo if record.question.is_some() => State::Waiting,
            Standing::Todo if record.state == State::Running => State::Running,
            Standing::Todo => State::Pending,
        };
        record.enter(state);
        record
    }
}

/// Gives a plan that failed a new set of attempts. The work so far, and the last error, are kept.
fn reopen(record: &mut PlanRecord, plan_changed: bool) {
    if plan_changed {
        record.question = None;
    }
    if record.failure.as_ref().is_some_and(|failure| failure.exhausted) {
        record.failure = None;
    } else if !plan_changed && record.failure.is_none() {
        return;
    }
    record.tasks.iter_mut().filter(|task| task.state != State::Done).for_each(|task| task.attempts = 0);
    if let Some(resolver) =
        record.agents.last_mut().filter(|run| run.purpose() == Purpose::Resolve && run.verdict.is_some())
    {
        resolver.verdict = Some(Verdict::Interrupted);
    }
}
