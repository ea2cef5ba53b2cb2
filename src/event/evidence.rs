//! What vouches for a task, and what speaks against it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{CheckRun, Commit, Finding};

/// Something that planwave itself saw. A task with none has only its agent's word.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display, utoipa::ToSchema,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Evidence {
    /// A gate fails on the code as it was, with the task's test files added, and passes now.
    Gates,
    /// That failure came from a test that the task added or changed, and that ran.
    Tests,
    /// A reviewer read the work, and no blocking finding stands.
    Review,
}

/// What judging accepted work brought to light, besides its checks' results.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Assessment {
    pub evidence: BTreeSet<Evidence>,
    /// What planwave found suspicious, a sentence each.
    pub flags: Vec<String>,
    /// Left for the reviewer to settle before the plan lands.
    pub disputes: Vec<Finding>,
    /// Failures that the user has accepted, and is not asked about again.
    pub excused: Vec<CheckRun>,
    /// It is a checkpoint whose look was put off until the morning.
    pub deferred: bool,
}

/// A task's gates as they ran before it began.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Baseline {
    pub at: Commit,
    /// `None` while they run, so that a runner which is killed meanwhile knows to clear up after them.
    pub checks: Option<Vec<CheckRun>>,
}
