//! The one stream of events that a run produces.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    AgentEvent, Assessment, Baseline, CheckRun, Commit, Dispatch, Failure, PhaseEvent, Place, Question, ReviewEvent,
    Revision, RunEvent, Work,
};
use crate::plan::PlanId;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// Rises with every entry in the store.
    pub id: i64,
    pub at: Timestamp,
    pub event: Event,
}

/// `index` is a plan's, phase's or CI repair's place in its run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "scope", rename_all = "kebab-case")]
pub(crate) enum Event {
    Run { event: RunEvent },
    Phase { index: usize, phase: String, event: PhaseEvent },
    Plan { index: usize, plan: PlanId, event: PlanEvent },
    Repair { index: usize, plan: PlanId, event: PlanEvent },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub(crate) enum PlanEvent {
    /// The plan is taken up, for the first time or again.
    Started {
        place: Place,
        base: Commit,
        head: Commit,
        /// Harness sessions can be resumed only under the lease that they began in.
        same_lease: bool,
    },
    /// A runner that takes the run up has found something changed.
    Revised {
        revision: Revision,
    },
    /// The plan is offered to the workers of a cluster.
    Dispatched {
        dispatch: Box<Dispatch>,
    },
    /// No worker has the plan any more, and its work is on its branch here.
    Returned {
        /// A worktree on this machine, if the plan needs one.
        dir: Option<PathBuf>,
    },
    /// The plan's branch took in other work.
    CaughtUp {
        base: Commit,
        head: Commit,
    },
    /// The commit that it started from was removed from the user's branch, so its commits were made anew.
    Rebased {
        base: Commit,
        head: Commit,
        renamed: Vec<(Commit, Commit)>,
    },
    Agent {
        agent: AgentEvent,
    },
    Checking {
        task: u32,
        command: String,
    },
    BaselineTaken {
        task: u32,
        baseline: Baseline,
    },
    /// An attempt was judged and found wanting.
    Rejected {
        task: u32,
        reason: String,
        checks: Vec<CheckRun>,
        #[serde(serialize_with = "super::lossy::paths")]
        touched: Vec<PathBuf>,
        #[serde(serialize_with = "super::lossy::paths")]
        forbidden: Vec<PathBuf>,
        /// Holds the attempt's work.
        #[serde(default)]
        snapshot: Option<Commit>,
    },
    /// An agent's turn ended with nothing to judge, which uses no attempt.
    Abandoned {
        reason: String,
    },
    SummaryOffered {
        text: String,
    },
    /// `finished` is false for a fix that a checkpoint asked for, which is then asked again.
    Accepted {
        task: u32,
        work: Work,
        checks: Vec<CheckRun>,
        notes: Vec<String>,
        finished: bool,
        #[serde(default)]
        assessment: Assessment,
    },
    Review {
        review: ReviewEvent,
    },
    Asked {
        question: Question,
        checks: Vec<CheckRun>,
        /// What the agent had changed when its work led to the question.
        #[serde(default, serialize_with = "super::lossy::paths")]
        touched: Vec<PathBuf>,
    },
    Answered {
        text: String,
    },
    /// An answer goes to an agent.
    Redirected {
        task: u32,
        feedback: String,
        note: String,
    },
    Overruled {
        reason: String,
    },
    Warning {
        text: String,
    },
    /// The plan stops for a reason that is not its own, and can go on later.
    Suspended,
    /// Its worktree is removed, and its branch kept.
    Cleaned,
    Failed {
        failure: Failure,
    },
    Blocked {
        by: PlanId,
    },
    Landed {
        commit: Commit,
    },
}
