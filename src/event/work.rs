//! Work that was accepted.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Change, Commit};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Work {
    pub base: Commit,
    pub head: Commit,
    pub changes: Vec<Change>,
    pub deviations: Vec<String>,
    /// Files that git ignores, which went to the checkout instead of the commit.
    #[serde(default, serialize_with = "super::lossy::paths")]
    pub outputs: Vec<PathBuf>,
    /// It mends findings, after the plan's last task.
    #[serde(default)]
    pub is_fix: bool,
    #[serde(default)]
    pub is_reviewed: bool,
}
