//! One launch of an agent on behalf of a run.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Commit, Purpose, Usage};

const RESOLVER: &str = "conflict-resolver";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct AgentRun {
    /// The launch's `runtime_handle`.
    pub handle: String,
    /// Format 1 stored none, so ask [`Self::purpose`].
    #[serde(rename = "purpose")]
    pub stored_purpose: Option<Purpose>,
    /// The task that it attempts or fixes.
    pub task: Option<u32>,
    pub agent: String,
    pub harness: String,
    pub model: Option<String>,
    /// The machine it ran on, in a run that has several.
    pub worker: Option<String>,
    /// Uncommitted files that were not the agent's, when it works in the user's checkout.
    #[serde(serialize_with = "super::lossy::paths")]
    pub foreign: Vec<PathBuf>,
    /// Its work has been looked at, and the files are among its task's `touched`.
    pub examined: bool,
    pub started: Timestamp,
    pub ended: Option<Timestamp>,
    pub action: Option<String>,
    pub usage: Usage,
    pub session: Option<String>,
    #[serde(rename = "testimony")]
    pub report: Option<AgentReport>,
    /// What became of its work. Until this is set, a resumed run picks the launch up again.
    pub verdict: Option<Verdict>,
    pub rejection: Option<String>,
    /// The commit that it started from, and one that holds what it left.
    pub snapshot: Option<(Commit, Commit)>,
    /// What a resolver was given.
    pub conflict: Option<MergeConflict>,
    /// A digest of what it was asked, so that an answer is not paid for twice.
    pub subject: Option<String>,
    /// The version of the plan that a task's agent read.
    pub plan_digest: Option<String>,
}

impl AgentRun {
    pub(crate) fn purpose(&self) -> Purpose {
        self.stored_purpose.unwrap_or(match self.task {
            Some(_) => Purpose::Task,
            None if self.agent == RESOLVER => Purpose::Resolve,
            None => Purpose::Verify,
        })
    }
}

/// A merge that git could not finish.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct MergeConflict {
    pub ours: Commit,
    pub theirs: Commit,
    #[serde(serialize_with = "super::lossy::paths")]
    pub files: Vec<PathBuf>,
    /// Holds the files as git left them, with their markers.
    pub as_left: Commit,
}

impl MergeConflict {
    /// The name under which its agent runs.
    pub(crate) const RESOLVER: &str = RESOLVER;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verdict {
    Accepted,
    Rejected,
    /// It led to a question.
    Asked,
    Interrupted,
}

/// What an agent and its exit say about the work. Evidence outranks it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct AgentReport {
    pub claim: Claim,
    pub notes: String,
    /// It gave a status such as `partial` or `blocked`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub admits_failure: bool,
    pub trouble: Option<Trouble>,
    /// The JSON object that its [`Purpose`] answers with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<serde_json::Value>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Claim {
    #[default]
    Done,
    AlreadySatisfied,
    Question,
    GateWrong,
}

impl AgentReport {
    /// Whether the provider failed the agent in the middle of its work.
    pub(crate) fn was_broken_off(&self) -> bool {
        self.trouble.as_ref().is_some_and(|trouble| trouble.transient)
    }
}

/// An agent did not end as it should.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Trouble {
    pub what: String,
    /// It did not choose its end: a time limit or the provider did.
    pub cut_short: bool,
    /// The cause lies with the provider and is likely to pass.
    pub transient: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "kebab-case")]
pub(crate) enum AgentEvent {
    /// Recorded before the launch, so that a crash cannot leave an agent that nobody knows of.
    Starting {
        run: Box<AgentRun>,
    },
    Active {
        action: Option<String>,
        usage: Usage,
    },
    Ended {
        usage: Usage,
        session: Option<String>,
        #[serde(rename = "testimony")]
        report: Option<AgentReport>,
    },
    /// The verdict on a call that no other event settles.
    Closed {
        verdict: Verdict,
        reason: Option<String>,
    },
}

impl AgentEvent {
    /// A plan or phase has one agent at a time, so an event is about the last.
    pub(super) fn apply(&self, at: Timestamp, runs: &mut Vec<AgentRun>) {
        match (self, runs.last_mut()) {
            (Self::Starting { run }, _) => runs.push(AgentRun { started: at, ..(**run).clone() }),
            (Self::Active { action, usage }, Some(run)) => {
                run.action = action.clone().or(run.action.take());
                run.usage = *usage;
            }
            (Self::Ended { usage, session, report }, Some(run)) => {
                (run.ended, run.action, run.usage) = (Some(at), None, *usage);
                (run.session, run.report) = (session.clone(), report.clone());
            }
            (Self::Closed { verdict, reason }, Some(run)) => {
                run.verdict = Some(*verdict);
                run.rejection = reason.clone().filter(|_| *verdict == Verdict::Rejected);
            }
            (_, None) => {}
        }
    }
}
