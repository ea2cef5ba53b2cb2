//! What a plan promises will be true once it is done.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct MustHaves {
    pub truths: Vec<String>,
    pub artifacts: Vec<Artifact>,
    pub key_links: Vec<KeyLink>,
    /// What must not be true.
    pub prohibitions: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Artifact {
    /// Without notes. Empty if the entry is only prose, which is then in `provides`.
    pub path: String,
    pub provides: Option<String>,
    /// Each may be meant literally, as a regular expression or as a description.
    pub contains: Vec<String>,
    pub exports: Vec<String>,
    pub min_lines: Option<usize>,
}

/// A connection between two parts. One written as plain text has only `via`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct KeyLink {
    pub from: String,
    pub to: String,
    pub via: String,
    /// A regular expression, which may not compile.
    pub pattern: Option<String>,
}
