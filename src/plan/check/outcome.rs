//! What a gate's output can show, beyond its status.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TestOutcome {
    /// The runner found none, or skipped them all.
    NoneRan,
    Passed,
    /// At least one ran and failed.
    Failed,
    /// They could not be imported, compiled or collected.
    NotLoaded,
}

/// A test, a test file or a compiler's complaint.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub(crate) struct FailedItem {
    pub name: String,
    /// It is a test that ran, and did not just fail to load.
    pub ran: bool,
}
