//! How a launch ended.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::Report;
use crate::event::Usage;
use crate::harness::{Failure, SessionId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub ending: Ending,
    /// Set for every non-zero exit, and when the output shows a failure despite the status.
    pub failure: Option<Failure>,
    /// Untrusted text.
    pub final_message: String,
    pub report: Option<Report>,
    /// The report file as the agent wrote it; empty if it wrote none. Untrusted text.
    #[serde(default)]
    pub report_text: String,
    /// For the user, such as the tools that the agent was refused.
    #[serde(default)]
    pub warnings: Vec<String>,
    pub session: Option<SessionId>,
    /// Of this launch only.
    pub usage: Usage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Ending {
    /// Death by a signal reads as 128 plus its number.
    Exited(i32),
    /// The agent had said its last word, which may be a failure, and did not exit by itself.
    TurnComplete,
    IdleTimeout,
    TimeLimit,
    BudgetSpent,
    Stopped,
    /// Its supervisor or its window vanished, or the machine went down.
    Lost,
}

impl Outcome {
    pub(super) fn bare(ending: Ending) -> Self {
        Self {
            ending,
            failure: None,
            final_message: String::new(),
            report: None,
            report_text: String::new(),
            warnings: Vec::new(),
            session: None,
            usage: Usage::default(),
        }
    }

    /// Why the launch counts as failed, if it does.
    pub(crate) fn failure_reason(&self) -> Option<String> {
        let orderly = matches!(self.ending, Ending::Exited(0) | Ending::TurnComplete | Ending::Stopped);
        match &self.failure {
            Some(failure) if orderly => Some(failure.message.clone()),
            Some(failure) if failure.message != self.ending.to_string() => {
                Some(format!("{}: {}", self.ending, failure.message))
            }
            _ => (!orderly).then(|| self.ending.to_string()),
        }
    }
}

/// Completes "the agent …".
impl Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Exited(status) => return write!(f, "exited with status {status}"),
            Self::TurnComplete => "finished its turn",
            Self::IdleTimeout => "was silent for longer than the idle timeout",
            Self::TimeLimit => "ran past its time limit",
            Self::BudgetSpent => "spent its budget",
            Self::Stopped => "was stopped",
            Self::Lost => "lost its window or its supervisor",
        })
    }
}
