//! One path's difference between two states of a tree.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ChangeKind {
    Added,
    Modified,
    Deleted,
    /// Gone from this path, while its content was added under another.
    MovedAway,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Change {
    /// Relative to the project root.
    #[serde(serialize_with = "super::lossy::path")]
    pub path: PathBuf,
    pub kind: ChangeKind,
}
