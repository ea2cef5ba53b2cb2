//! What goes into carrying out a plan, and what comes out.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::event::{Branch, Commit, PlanEvent, PlanRecord};
use crate::project::Settings;
use crate::prompt::Templates;
use crate::schedule::ScheduledPlan;

/// Everything about one plan that does not depend on the machine that runs it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub plan: ScheduledPlan,
    /// How far it has come.
    pub record: PlanRecord,
    /// Its branch, unless the record already names one.
    pub branch: Branch,
    /// The user's branch.
    pub target: Branch,
    /// Holds everything that has landed.
    pub start: Commit,
    /// The plan's finished work conflicts with `start`, and an agent is to resolve that.
    pub conflicts: bool,
    /// The project's commands that earlier waves broke.
    pub known_failures: Vec<String>,
    /// Ignored files that earlier plans wrote, which no worktree gets from git.
    pub outputs: Vec<PathBuf>,
    /// Whether new files under `.planning/` belong in git.
    pub commit_docs: bool,
    pub settings: Settings,
    pub templates: Templates,
}

/// Whoever runs a job.
pub(crate) trait Host: Sync {
    /// Returns once the event is safe, because what it announces happens next.
    fn record(&self, event: PlanEvent) -> Result<(), Error>;

    /// Asked before each launch.
    fn permit(&self, harness: &str) -> Permit;
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Permit {
    Granted { budget_usd: Option<f64> },
    Withheld,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Outcome {
    /// Every task is committed on the plan's branch, ready to land.
    Finished,
    /// The record holds a question.
    Waiting,
    /// The record holds the reason.
    Failed,
    /// The host withheld a launch.
    Withheld {
        harness: String,
    },
    Limited {
        harness: String,
        resets_at: Option<Timestamp>,
    },
    LoginFailed {
        harness: String,
        message: String,
    },
    Stopped,
}
