//! A run in progress: what the loop and the threads that carry its plans share.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::limits::Limit;
use super::{RunLock, RunRequest, RunView};
use crate::area::Machine;
use crate::cluster::Cluster;
use crate::error::Error;
use crate::event::{Branch, Event, PhaseEvent, PhaseRecord, PlanEvent, PlanRecord, RunEvent, RunRecord, RunState};
use crate::process::StopFlag;
use crate::project::Project;
use crate::prompt::Templates;
use crate::schedule::{PhaseIndex, PlanIndex, Schedule};
use crate::store::Store;

pub(crate) struct Runner {
    pub(super) project: Project,
    pub(super) schedule: Schedule,
    pub(super) request: RunRequest,
    pub(super) templates: Templates,
    pub(super) machine: Machine,
    /// Where plans are carried out, if not here.
    pub(super) cluster: Option<Cluster>,
    pub(super) store: Store,
    pub(super) lock: RunLock,
    /// As it was when the run began.
    pub(super) run: RunRecord,
    pub(super) commit_docs: bool,
    pub(super) live: Live,
}

pub(super) struct Live {
    pub stop: StopFlag,
    /// The last entry that was there before this runner.
    pub first_after: i64,
    state: Mutex<LiveState>,
}

pub(super) struct LiveState {
    pub target: Branch,
    /// Why everything was told to stop.
    pub halt: Option<RunState>,
    pub remarks: Vec<String>,
    pub over_budget: bool,
    /// Why the schedule is out of date.
    pub changes: HashSet<String>,
    /// Those for which this command has started over before.
    pub earlier_changes: Vec<String>,
    /// By harness.
    pub limits: HashMap<String, Limit>,
    /// Plans that have landed; their summaries may not have reached the checkout.
    pub landed: Vec<PathBuf>,
    /// Ignored files that plans have written to the checkout.
    pub outputs: Vec<PathBuf>,
}

impl Live {
    pub(super) fn new(target: Branch, first_after: i64) -> Self {
        let state = LiveState {
            target,
            halt: None,
            remarks: Vec::new(),
            over_budget: false,
            changes: HashSet::new(),
            earlier_changes: Vec::new(),
            limits: HashMap::new(),
            landed: Vec::new(),
            outputs: Vec::new(),
        };
        Self { stop: StopFlag::default(), first_after, state: Mutex::new(state) }
    }
}

impl Runner {
    pub(crate) fn view(&self) -> Result<RunView, Error> {
        let run = self.store.run(&self.run.id)?.unwrap_or_else(|| self.run.clone());
        Ok(RunView::new(self.store.with_parts(run)?))
    }

    pub(super) fn state(&self) -> MutexGuard<'_, LiveState> {
        self.live.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn target(&self) -> Branch {
        self.state().target.clone()
    }

    /// Stops every agent and check, and ends the run in `state`. The first reason stands.
    pub(super) fn halt(&self, state: RunState, remark: Option<String>) {
        {
            let mut live = self.state();
            if live.halt.is_none() {
                live.halt = Some(state);
                live.remarks.extend(remark);
            }
        }
        self.live.stop.raise();
    }

    pub(super) fn record_run(&self, event: RunEvent) -> Result<(), Error> {
        self.record(Event::Run { event })
    }

    pub(super) fn record_phase(&self, index: PhaseIndex, event: PhaseEvent) -> Result<(), Error> {
        self.record(Event::Phase { index: index.0, phase: self.schedule[index].phase.number.to_string(), event })
    }

    pub(super) fn record_plan(&self, index: PlanIndex, event: PlanEvent) -> Result<(), Error> {
        self.record(Event::Plan { index: index.0, plan: self.schedule[index].plan.id.clone(), event })
    }

    pub(super) fn warn(&self, text: String) -> Result<(), Error> {
        self.record_run(RunEvent::Warning { text })
    }

    fn record(&self, event: Event) -> Result<(), Error> {
        Ok(self.store.append(&self.run.id, event).map(drop)?)
    }

    pub(super) fn plan_record(&self, index: PlanIndex) -> Result<PlanRecord, Error> {
        Ok(self.store.part(&self.run.id, index.0)?)
    }

    pub(super) fn phase_record(&self, index: PhaseIndex) -> Result<PhaseRecord, Error> {
        Ok(self.store.part(&self.run.id, index.0)?)
    }
}
