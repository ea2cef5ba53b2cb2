//! One launch of an agent on behalf of a run.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Usage;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct AgentRun {
    /// The launch's `runtime_handle`.
    pub handle: String,
    /// `None` for the agents that resolve a conflict or verify a phase.
    pub task: Option<u32>,
    pub agent: String,
    pub harness: String,
    pub model: Option<String>,
    /// The machine it ran on, in a run that has several.
    pub worker: Option<String>,
    /// Uncommitted files that were not the agent's, when it works in the user's checkout.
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
    pub trouble: Option<Trouble>,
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
            (_, None) => {}
        }
    }
}
