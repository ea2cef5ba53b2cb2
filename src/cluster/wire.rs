//! What passes between our blocking code and Temporal. It holds ids and progress, never work.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use crate::event::{Commit, JobId, Usage};
use crate::process::StopFlag;

/// A heartbeat's details. The next worker to take the job starts from the last one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Heartbeat {
    /// How many workers have taken the job.
    #[serde(rename = "takers")]
    pub workers: u32,
    /// The latest report, whose last agent the rest is about.
    pub pushed: Option<Commit>,
    pub action: Option<String>,
    pub usage: Usage,
}

/// Where Temporal says that a job stands.
#[derive(Debug)]
pub(super) enum JobState {
    /// It was never started, or the server has lost its history.
    Unknown,
    /// `setback` is why the last worker did not finish it.
    Queued {
        setback: Option<String>,
    },
    Running(Heartbeat),
    /// The text says how, for a job whose last report does not.
    Closed(String),
}

/// One of Temporal's attempts at a job.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Turn {
    pub execution: String,
    pub attempt: u32,
}

/// A worker's turn at a job.
#[derive(Clone)]
pub(super) struct Call {
    pub job: JobId,
    pub turn: Turn,
    /// Raised when the run is cancelled, the worker stops, or Temporal has given up on it.
    pub stop: StopFlag,
    pub beat: Arc<Mutex<Heartbeat>>,
}

/// Why a turn ended before its job did.
#[derive(Debug)]
pub(super) enum Unfinished {
    Stopped,
    /// The text enters Temporal's history.
    Trouble(String),
}

/// A worker, as Temporal's side sees it.
pub(super) trait JobHandler: Send + Sync + 'static {
    fn handle(&self, call: &Call) -> Result<(), Unfinished>;
}

impl Turn {
    pub(super) fn is_after(&self, other: &Self) -> bool {
        self.execution == other.execution && self.attempt > other.attempt
    }
}

impl Call {
    /// What the next heartbeat will say.
    pub(super) fn beat(&self) -> MutexGuard<'_, Heartbeat> {
        self.beat.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
