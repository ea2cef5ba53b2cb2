//! A check, and the gate that it becomes if its result can decide a task.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Check {
    /// As written, with entities decoded. It may be prose, so it is only ever shown.
    pub command: String,
    pub gate: Option<Gate>,
    /// Why there is no gate.
    pub why_not: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Gate {
    /// For `bash -c`, rewritten so that its status is that of the commands that matter.
    pub script: String,
    pub expect: Expect,
    /// It builds, lints or tests the whole project, so it may have failed before the task began.
    pub project_wide: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Expect {
    Success,
    /// A search that must find nothing.
    NoMatches,
}

impl Gate {
    /// Whether a run of the script passes. `output` is the end of both its streams.
    pub(crate) fn accepts(&self, status: i32, output: &str) -> bool {
        match self.expect {
            Expect::Success => status == 0,
            Expect::NoMatches => status == 1 || (status == 0 && output.trim().is_empty()),
        }
    }
}
