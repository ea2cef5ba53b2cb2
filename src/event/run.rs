//! A run's own events and its record.

use std::fmt::{self, Display};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Branch, CheckRun, PhaseRecord, PlanRecord, PullRequest};
use crate::process::{CommandSpec, ProcessId};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub(crate) struct RunId(String);

impl RunId {
    pub(crate) fn generate() -> Self {
        let random = uuid::Uuid::new_v4().simple().to_string();
        Self(format!("{}-{random:.4}", Timestamp::now().strftime("%Y%m%d-%H%M%S")))
    }

    /// An id as a user gave it. It is only ever a key in the store.
    pub(crate) fn new(id: impl Into<String>) -> Self {
        Self(id.into())
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum RunState {
    Running,
    Done,
    Failed,
    Paused,
    Cancelled,
    Interrupted,
}

/// The command that a run belongs to.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    schemars::JsonSchema,
    utoipa::ToSchema,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum RunCommand {
    #[default]
    ExecutePhase,
    Run,
    PlanPhase,
}

/// A run lasts until it is done: the same command takes it up again under the same id.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunRecord {
    pub id: RunId,
    /// The folder of the phase it began with.
    pub phase: PathBuf,
    #[serde(default)]
    pub started_by: RunCommand,
    /// The arguments of that command that continue it.
    pub arguments: Vec<String>,
    /// The branch that its work lands on.
    pub target: Branch,
    pub state: RunState,
    pub owner: ProcessId,
    pub budget_usd: Option<f64>,
    pub started: Timestamp,
    pub finished: Option<Timestamp>,
    /// Why it stopped, or what it is waiting for, apart from its plans' own reasons.
    pub remarks: Vec<String>,
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(default)]
    pub pull_request: Option<PullRequest>,
    /// Of that pull request's CI, the oldest first.
    #[serde(default)]
    pub repairs: Vec<PlanRecord>,
    /// The project's commands that failed before its first agent.
    #[serde(default)]
    pub old_failures: Vec<CheckRun>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub(crate) enum RunEvent {
    Started {
        resumed: bool,
        target: Branch,
    },
    /// The records that a runner starts from. Later events explain every change to them.
    Recalled {
        run: Box<RunRecord>,
        phases: Vec<PhaseRecord>,
        plans: Vec<PlanRecord>,
    },
    /// The run goes on in the background.
    HandedOver {
        owner: ProcessId,
    },
    /// Work now lands on another branch.
    Switched {
        target: Branch,
    },
    Warning {
        text: String,
    },
    FailedBefore {
        check: CheckRun,
    },
    Limited {
        harness: String,
        until: Timestamp,
        fallback: Option<String>,
    },
    /// An outage has outlasted its first retry, and no other harness takes over.
    Unreachable {
        harness: String,
        message: String,
        /// When the run would pause.
        until: Timestamp,
    },
    /// The pull request was opened, or has changed.
    PullRequest {
        pull_request: PullRequest,
    },
    RepairBegan {
        record: Box<PlanRecord>,
    },
    CancelRequested,
    /// The user has pressed Ctrl-C. Unlike a warning, this is no news afterwards.
    Stopping,
    Finished {
        state: RunState,
        remarks: Vec<String>,
    },
}

impl RunRecord {
    pub(crate) fn apply(&mut self, at: Timestamp, event: &RunEvent) {
        match event.clone() {
            RunEvent::Started { target, .. } => {
                (self.state, self.target, self.finished) = (RunState::Running, target, None);
            }
            RunEvent::Recalled { run, .. } => *self = *run,
            RunEvent::HandedOver { owner } => self.owner = owner,
            RunEvent::PullRequest { pull_request } => self.pull_request = Some(pull_request),
            RunEvent::RepairBegan { record } => self.repairs.push(*record),
            RunEvent::FailedBefore { check } => {
                self.old_failures.retain(|old| old.command != check.command);
                self.old_failures.push(check);
            }
            RunEvent::Switched { target } => self.target = target,
            RunEvent::Warning { text } if !self.warnings.contains(&text) => self.warnings.push(text),
            RunEvent::Warning { .. } | RunEvent::CancelRequested | RunEvent::Stopping => {}
            RunEvent::Limited { .. } | RunEvent::Unreachable { .. } => self.remarks = vec![event.describe().1],
            RunEvent::Finished { state, remarks } => {
                (self.state, self.remarks, self.finished) = (state, remarks, Some(at))
            }
        }
    }

    /// The shell line that continues it.
    pub(crate) fn command(&self) -> String {
        CommandSpec::new("planwave").args([self.started_by.to_string()]).args(&self.arguments).to_string()
    }

    /// A runner that was killed could not record that.
    pub(crate) fn actual_state(&self) -> RunState {
        if self.state == RunState::Running && !self.owner.is_alive() { RunState::Interrupted } else { self.state }
    }
}
