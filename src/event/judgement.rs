//! What the verifier and the user make of a finished phase.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Commit;
use crate::plan::PlanId;

/// From the worst to the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Holding {
    Fails,
    NeedsHuman,
    Holds,
}

/// The verifier's word on one statement.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ruling {
    pub statement: String,
    pub verdict: Holding,
    pub evidence: String,
    pub artifacts: Vec<FaultyFile>,
    /// What has to be added or changed.
    pub missing: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FaultyFile {
    pub path: String,
    pub issue: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Judgement {
    /// What the verifier read.
    pub commit: Commit,
    /// How many plans the phase had.
    pub plans: usize,
    pub rulings: Vec<Ruling>,
}

/// How many of the statements that were judged hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub(crate) struct Score {
    pub passed: usize,
    pub total: usize,
}

/// Something that only a person can confirm.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub(crate) struct Look {
    /// Its number in the phase's UAT file.
    pub number: u32,
    pub plan: Option<PlanId>,
    pub task: Option<u32>,
    pub text: String,
    /// What to do, and what should happen.
    pub expected: String,
    pub state: LookState,
    /// What the person found wrong.
    pub remark: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum LookState {
    #[default]
    Pending,
    Approved,
    Rejected,
}

impl Look {
    pub(crate) fn is_approved(&self) -> bool {
        self.state == LookState::Approved
    }

    /// The texts of those that have no answer yet.
    pub(crate) fn unconfirmed(looks: &[Self]) -> Vec<String> {
        looks.iter().filter(|look| look.state == LookState::Pending).map(|look| look.text.clone()).collect()
    }
}
