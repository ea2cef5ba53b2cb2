//! What stands between a plan's last task and its landing: its own verification, a review, and rounds of fixes.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{CheckRun, Commit};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ReviewRecord {
    pub stage: ReviewStage,
    /// The results of the plan's own `<verification>` commands.
    pub checks: Vec<CheckRun>,
    /// Settled ones too, since the report shows them.
    pub findings: Vec<Finding>,
    /// The last commit that a reviewer has read.
    pub read: Option<Commit>,
    /// Rounds of fixes since the user last had a say.
    pub rounds: u32,
    /// The tasks whose findings this round has still to fix.
    pub to_fix: Vec<u32>,
    /// Whether this round has brought a change or an objection.
    pub progressed: bool,
    /// What the next fix is told: why the last was rejected, or what the user answered.
    pub feedback: Option<String>,
    /// An answer, or a reason for accepting, that has not been acted on.
    pub reply: Option<String>,
    pub overruled: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ReviewStage {
    /// The plan's own verification is next.
    #[default]
    Unchecked,
    /// A reviewer is next.
    Unread,
    /// The findings say what is next.
    Read,
    Fixing,
    Ended,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
#[schema(as = ReviewFinding)]
pub(crate) struct Finding {
    pub task: Option<u32>,
    #[schema(value_type = Option<String>)]
    pub file: Option<PathBuf>,
    pub line: Option<u32>,
    pub problem: String,
    pub blocking: bool,
    /// A reviewer's command that fails while the problem stands.
    pub proof: Option<String>,
    /// The plan's own check that it is about, if planwave raised it.
    pub gate: Option<String>,
    pub status: FindingStatus,
    /// What its proof or gate printed, why the proof was not used, or what the fixer said.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum FindingStatus {
    /// It blocks the plan.
    #[default]
    Open,
    /// Its gate or proof is said to be wrong, or cannot run. It blocks the plan until that is settled.
    Disputed,
    /// Its gate passes only because the task changed a test, a script or a setting that the gate runs.
    BarMoved,
    Fixed,
    /// Its proof passed.
    Disproved,
    /// It does not block, and is only reported.
    Noted,
    /// The reviewer found the gate wrong, or the change to it right.
    Waived,
    /// The user let the plan land with it.
    Accepted,
}

impl Finding {
    pub(crate) fn stands(&self) -> bool {
        matches!(self.status, FindingStatus::Open | FindingStatus::Disputed | FindingStatus::BarMoved)
    }
}

impl ReviewRecord {
    pub(crate) fn standing(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.stands())
    }
}
