//! A worker's record of a job. It is pushed before each agent starts, which is after each task, and at the end.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;

use super::Worker;
use super::worker_dir::JobDir;
use crate::agent::{self, Permit};
use crate::cluster::job_commit::{Files, Folder, Order, Packing, Report};
use crate::cluster::wire::{Call, Heartbeat};
use crate::cluster::{ClusterError, transfer};
use crate::error::Error;
use crate::event::{AgentEvent, Commit, Event, PlanEvent, PlanRecord, ReviewEvent, Tone};
use crate::execute::{Host, Outcome};
use crate::process::StopFlag;
use crate::text;
use crate::workspace::files_under;

const ACTION_WIDTH: usize = 200;

pub(super) struct Journal<'a> {
    worker: &'a Worker,
    call: &'a Call,
    job_dir: &'a JobDir,
    order: &'a Order,
    pages: Mutex<Pages>,
}

struct Pages {
    report: Report,
    record: PlanRecord,
    /// How many of the record's agents are not this turn's.
    earlier_agents: usize,
    /// Takes the place of the drafts in the next report.
    drafts: Option<Files>,
    /// The job's ref on the remote, and what it holds.
    pushed: Commit,
    pushed_supplies: Files,
    pushed_logs: BTreeMap<String, u64>,
}

impl<'a> Journal<'a> {
    /// Goes on from `report`. If that is another turn's, this shuts its worker out before anything else happens.
    pub(super) fn open(
        worker: &'a Worker,
        call: &'a Call,
        job_dir: &'a JobDir,
        order: &'a Order,
        pushed: Commit,
        report: Report,
        supplies: Files,
    ) -> Result<Self, Error> {
        let mut record = order.job.record.clone();
        report.events.iter().for_each(|event| record.apply(Timestamp::now(), event));
        let last_beat = call.beat().clone();
        let lost =
            transfer::abandon_agent(&record, (last_beat.pushed.as_ref() == Some(&pushed)).then_some(last_beat.usage));
        let pages = Pages {
            earlier_agents: record.agents.len(),
            report: Report { turn: Some(call.turn.clone()), worker: worker.name.clone(), ..report },
            record,
            drafts: None,
            pushed,
            pushed_supplies: supplies,
            pushed_logs: BTreeMap::new(),
        };
        let journal = Self { worker, call, job_dir, order, pages: Mutex::new(pages) };
        lost.into_iter().try_for_each(|event| journal.write(event))?;
        if call.turn.attempt > 1 {
            journal.push(&mut journal.pages())?;
        }
        Ok(journal)
    }

    pub(super) fn record(&self) -> PlanRecord {
        self.pages().record.clone()
    }

    /// Sends what the agent has printed since the last push.
    pub(super) fn push_logs(&self) {
        let (mut pages, mut packing) = (self.pages(), Packing::default());
        let logs = self.grown_logs(&pages, &mut packing);
        if !logs.is_empty() && self.send(&mut pages, packing, None).is_ok() {
            pages.pushed_logs.extend(logs);
            self.call.beat().pushed = Some(pages.pushed.clone());
        }
    }

    /// Pushes the last report of this turn. `work` is the branch's tip and the drafts, if the plan is unfinished.
    pub(super) fn close(
        &self,
        ending: Option<Result<Outcome, String>>,
        work: Option<(Commit, Files)>,
    ) -> Result<(), Error> {
        let mut pages = self.pages();
        pages.report.ending = ending;
        if let Some((tip, drafts)) = work {
            (pages.report.tip, pages.drafts) = (Some(tip), Some(drafts));
        }
        self.push(&mut pages)?;
        // The runner has the logs now.
        self.worker.machine.launches.prune(|handle| !pages.pushed_logs.contains_key(handle.as_str()));
        Ok(())
    }

    fn write(&self, event: PlanEvent) -> Result<(), Error> {
        let garbled = |error: serde_json::Error| ClusterError::Garbled(error.to_string());
        let mut json = serde_json::to_value(event).map_err(garbled)?;
        self.worker.secrets.hide_in(&mut json);
        let mut event = serde_json::from_value(json).map_err(garbled)?;

        let mut pages = self.pages();
        match &mut event {
            PlanEvent::Started { place, head, same_lease, .. } => {
                let job = &self.order.job;
                place.branch = job.record.place.as_ref().map_or(&job.branch, |place| &place.branch).clone();
                *same_lease = false;
                pages.report.tip.get_or_insert_with(|| head.clone());
            }
            PlanEvent::CaughtUp { head, .. } => pages.report.tip = Some(head.clone()),
            PlanEvent::Accepted { work, .. }
            | PlanEvent::Review { review: ReviewEvent::Fixed { work: Some(work), .. } } => {
                (pages.report.tip, pages.drafts) = (Some(work.head.clone()), Some(Files::new()));
            }
            // Whatever an earlier worker had shelved of this fix is gone.
            PlanEvent::Review { review: ReviewEvent::Fixed { .. } | ReviewEvent::FixRejected { .. } } => {
                (pages.report.tip, pages.drafts) = (pages.record.head.clone(), Some(Files::new()));
            }
            _ => {}
        }
        pages.record.apply(Timestamp::now(), &event);
        pages.report.events.push(event.clone());
        let plan = pages.record.id.clone();
        let (tone, line) = Event::Plan { index: 0, plan, event }.describe();
        if tone != Tone::Detail {
            (self.worker.say)(&line);
        }
        Ok(())
    }

    fn push(&self, pages: &mut Pages) -> Result<(), Error> {
        let mut packing = Packing::default();
        packing.report(&pages.report)?;
        if let Some(drafts) = &pages.drafts {
            packing.empty(Folder::Drafts);
            packing.add(Folder::Drafts, drafts);
        }
        let mut supplies =
            transfer::read_all(&self.job_dir.supplies, files_under(&self.job_dir.supplies, Path::new("")));
        supplies.retain(|path, contents| pages.pushed_supplies.get(path) != Some(contents));
        packing.add(Folder::Supplies, &supplies);
        let logs = self.grown_logs(pages, &mut packing);

        self.send(pages, packing, pages.report.tip.clone())?;
        pages.pushed_supplies.extend(supplies);
        pages.pushed_logs.extend(logs);
        let mut beat = self.call.beat();
        *beat = Heartbeat { workers: beat.workers, pushed: Some(pages.pushed.clone()), ..Heartbeat::default() };
        Ok(())
    }

    fn send(&self, pages: &mut Pages, packing: Packing, tip: Option<Commit>) -> Result<(), Error> {
        let git = self.worker.machine.repo.git();
        let commit = packing.commit(git, &self.job_dir.reference, Some(&pages.pushed), &Vec::from_iter(&tip))?;
        // Never cut short: a turn that is being stopped must know where the ref is, to hand in its work.
        if !self.worker.remote.swap(&self.call.job, Some(&pages.pushed), Some(&commit), &StopFlag::default())? {
            self.call.stop.raise();
            return Err(ClusterError::Replaced.into());
        }
        pages.pushed = commit;
        Ok(())
    }

    /// Packs this turn's logs that the remote lacks some of, and returns their sizes.
    fn grown_logs(&self, pages: &Pages, packing: &mut Packing) -> Vec<(String, u64)> {
        let mut sizes = Vec::new();
        for run in &pages.record.agents[pages.earlier_agents..] {
            let Some(path) = agent::reopen(&self.worker.machine.launches, run).map(|launch| launch.log_path()) else {
                continue;
            };
            let size = path.metadata().map_or(0, |log| log.len());
            if pages.pushed_logs.get(&run.handle) != Some(&size) {
                let log = self.worker.secrets.hide(&text::read(&path).unwrap_or_default());
                packing.add(Folder::Logs, &[(run.handle.as_str().into(), log.into_bytes())].into());
                sizes.push((run.handle.clone(), size));
            }
        }
        sizes
    }

    /// Progress goes out with the next heartbeat, and is not kept.
    fn show(&self, action: Option<&str>) {
        let safe = action.filter(|action| !self.worker.secrets.show_in(action));
        self.call.beat().action = safe.map(|action| text::one_line(action, ACTION_WIDTH));
    }

    fn pages(&self) -> MutexGuard<'_, Pages> {
        self.pages.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host for Journal<'_> {
    fn record(&self, event: PlanEvent) -> Result<(), Error> {
        match &event {
            PlanEvent::Agent { agent: AgentEvent::Active { action, usage } } => {
                self.call.beat().usage = *usage;
                self.show(action.as_deref());
                return Ok(());
            }
            PlanEvent::Agent { agent: AgentEvent::Ended { usage, .. } } => self.call.beat().usage = *usage,
            PlanEvent::Checking { command, .. } => self.show(Some(&format!("checking `{command}`"))),
            PlanEvent::Agent { agent: AgentEvent::Starting { .. } } => {
                self.write(event)?;
                return self.push(&mut self.pages()).inspect_err(|_| self.call.stop.raise());
            }
            _ => {}
        }
        self.write(event)
    }

    /// Only the runner knows what other plans have spent, so a job that has cost something goes back to ask.
    fn permit(&self, harness: &str) -> Permit {
        let pages = self.pages();
        let agents = &pages.record.agents[self.order.job.record.agents.len()..];
        let has_spent = agents.iter().any(|run| run.usage.cost_usd.is_some_and(|cost| cost > 0.0));
        match self.order.permits.get(harness) {
            Some(Permit::Granted { budget_usd: Some(_) }) if has_spent => Permit::Withheld,
            permit => permit.copied().unwrap_or(Permit::Withheld),
        }
    }
}
