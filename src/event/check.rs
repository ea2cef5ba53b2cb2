//! The verdict on one check.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum CheckResult {
    Passed,
    Failed,
    /// The command itself is broken, so it says nothing about the work.
    CouldNotRun,
    /// It is no gate, and was left to the agent.
    NotChecked,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub(crate) struct CheckRun {
    pub command: String,
    pub result: CheckResult,
    /// Why it did not pass: the reason, then the end of its output.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// Why a failure was set aside.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waived: Option<String>,
}

impl CheckRun {
    pub(crate) fn not_checked(command: &str) -> Self {
        Self { command: command.to_owned(), result: CheckResult::NotChecked, detail: String::new(), waived: None }
    }
}
