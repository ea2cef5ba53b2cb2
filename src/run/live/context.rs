//! What every part of a run in progress reads.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Excused, Halt, Limits, Recorder};
use crate::area::Machine;
use crate::cluster::Cluster;
use crate::event::Branch;
use crate::project::Project;
use crate::prompt::Templates;
use crate::run::RunRequest;
use crate::schedule::{PhaseIndex, Schedule, ScheduledPlan};

/// It holds no rules: the types that drive a run borrow it.
pub(crate) struct RunContext {
    pub project: Project,
    pub schedule: Schedule,
    pub request: RunRequest,
    pub templates: Templates,
    pub machine: Machine,
    /// Where plans are carried out, if not here.
    pub cluster: Option<Cluster>,
    pub commit_docs: bool,
    pub recorder: Arc<Recorder>,
    pub halt: Arc<Halt>,
    pub limits: Limits,
    pub excused: Excused,
    pub landed: Mutex<Landed>,
}

/// Where the run's work goes, and what has gone there.
pub(crate) struct Landed {
    pub target: Branch,
    /// Their summaries may not have reached the checkout.
    pub plans: Vec<PathBuf>,
    /// Ignored files that plans have written to the checkout.
    pub outputs: Vec<PathBuf>,
}

impl Landed {
    pub(crate) fn on(target: Branch) -> Mutex<Self> {
        Mutex::new(Self { target, plans: Vec::new(), outputs: Vec::new() })
    }
}

impl RunContext {
    pub(crate) fn landed(&self) -> MutexGuard<'_, Landed> {
        self.landed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn target(&self) -> Branch {
        self.landed().target.clone()
    }

    pub(crate) fn plans_to_verify(&self, index: PhaseIndex) -> impl Iterator<Item = &ScheduledPlan> {
        self.schedule.plans[self.schedule[index].plans.clone()].iter().filter(|plan| !plan.standing.is_superseded())
    }
}
