//! The verdict on one check.

use serde::{Deserialize, Serialize};

use crate::plan::{FailedItem, TestOutcome};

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
    /// What became of its tests, if its output shows any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<TestOutcome>,
    /// How many tests passed, if it succeeded and counted them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed_tests: Option<u32>,
    /// What its output names as failing, as often as it does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<FailedItem>,
    /// More may be wrong than `failures` holds: it stopped early, or did not name everything.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
}

impl CheckRun {
    pub(crate) fn new(command: &str, result: CheckResult, detail: String) -> Self {
        Self {
            command: command.to_owned(),
            result,
            detail,
            waived: None,
            tests: None,
            passed_tests: None,
            failures: Vec::new(),
            partial: false,
        }
    }

    /// It failed or could not run, and nothing excuses that.
    pub(crate) fn is_open(&self) -> bool {
        matches!(self.result, CheckResult::Failed | CheckResult::CouldNotRun) && self.waived.is_none()
    }

    /// It succeeded, but found no test or skipped them all.
    pub(crate) fn ran_no_tests(&self) -> bool {
        self.result == CheckResult::NotChecked && self.tests == Some(TestOutcome::NoneRan)
    }

    /// It succeeded, although a test failed.
    pub(crate) fn hides_a_failure(&self) -> bool {
        self.result == CheckResult::NotChecked && self.tests == Some(TestOutcome::Failed)
    }

    pub(crate) fn not_checked(command: &str) -> Self {
        Self::new(command, CheckResult::NotChecked, String::new())
    }
}
