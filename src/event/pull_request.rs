//! The pull request that a run delivers its work to.

use serde::{Deserialize, Serialize};

use super::{Branch, Commit};
use crate::text;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub(crate) struct PullRequest {
    pub number: u64,
    pub url: String,
    pub branch: Branch,
    /// The commit that was pushed last, which `checks` are about.
    pub head: Commit,
    pub draft: bool,
    pub checks: Checks,
    /// The names of the checks that failed or were cancelled.
    pub failed_checks: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Checks {
    /// They have not ended, or the run was unfinished and did not wait for them.
    Pending,
    Passed,
    Failed,
    /// No check ran.
    None,
    TimedOut,
}

impl PullRequest {
    /// One sentence on where it stands.
    pub(crate) fn describe(&self) -> String {
        let checks = match self.checks {
            Checks::Pending => "its checks have not ended".into(),
            Checks::Passed => "its checks passed".into(),
            Checks::Failed => format!("its checks failed: {}", text::short_list(self.failed_checks.iter(), 5)),
            Checks::None => "no CI check ran on it".into(),
            Checks::TimedOut => "its checks did not end within `ci_timeout`".into(),
        };
        format!("{}pull request {} is open, and {checks}", if self.draft { "draft " } else { "" }, self.url)
    }
}
