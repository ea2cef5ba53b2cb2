//! Why a run calls an agent.

use serde::{Deserialize, Serialize};

/// Agents find it in `PLANWAVE_PURPOSE`.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display, utoipa::ToSchema,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Purpose {
    Plan,
    PlanGaps,
    CheckPlans,
    /// An attempt at a plan's task.
    Task,
    Review,
    /// Mends what a review, or the plan's own verification, found.
    Fix,
    /// Settles a merge conflict.
    Resolve,
    Verify,
    RepairCi,
}

impl Purpose {
    /// The key that marks the JSON object which this purpose answers with, if its result is an answer.
    pub(crate) fn answer_key(self) -> Option<&'static str> {
        match self {
            Self::Review | Self::CheckPlans => Some("findings"),
            Self::Verify => Some("verdicts"),
            Self::Plan | Self::PlanGaps | Self::Task | Self::Fix | Self::Resolve | Self::RepairCi => None,
        }
    }
}
