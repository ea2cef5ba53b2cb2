//! Why a plan has failed.

use serde::{Deserialize, Serialize};

use crate::text;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredFailure")]
pub(crate) struct Failure {
    pub reason: String,
    /// It holds until the plan changes or the user steps in. Any other failure is tried again by the next run.
    pub exhausted: bool,
    pub cause: FailureCause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FailureCause {
    /// A task has used up its attempts.
    Attempts,
    /// Its summary says that it was halted.
    Halted,
    /// A merge in the plan's folder is the remedy.
    Conflict,
    Login,
    /// Something around the work: git, the machine, an agent that vanished.
    Environment,
}

const CONFLICT: &str = "it conflicts with work that landed first";

impl Failure {
    pub(crate) fn new(cause: FailureCause, reason: impl Into<String>) -> Self {
        let exhausted = matches!(cause, FailureCause::Attempts | FailureCause::Halted);
        Self { reason: reason.into(), exhausted, cause }
    }

    pub(crate) fn login(harness: &str, message: &str) -> Self {
        Self::new(FailureCause::Login, format!("login failed for `{harness}`: {}", text::one_line(message, 400)))
    }

    /// `detail` follows a comma.
    pub(crate) fn conflict(detail: &str) -> Self {
        Self::new(FailureCause::Conflict, format!("{CONFLICT}, {detail}"))
    }
}

/// Format 1 stored no cause, and had only these wordings.
#[derive(Deserialize)]
struct StoredFailure {
    reason: String,
    exhausted: bool,
    cause: Option<FailureCause>,
}

impl From<StoredFailure> for Failure {
    fn from(StoredFailure { reason, exhausted, cause }: StoredFailure) -> Self {
        let cause = cause.unwrap_or_else(|| match exhausted {
            true if reason.starts_with("its summary says") => FailureCause::Halted,
            true => FailureCause::Attempts,
            false if reason.starts_with(CONFLICT) => FailureCause::Conflict,
            false if reason.starts_with("login failed") => FailureCause::Login,
            false => FailureCause::Environment,
        });
        Self { reason, exhausted, cause }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_of_format_1_gets_its_cause() {
        for (reason, exhausted, cause) in [
            ("task 1 did not pass in 3 attempts: no", true, FailureCause::Attempts),
            ("its summary says `status: halted`", true, FailureCause::Halted),
            ("it conflicts with work that landed first, in `a`", false, FailureCause::Conflict),
            ("login failed for `claude`: bad key", false, FailureCause::Login),
            ("git commit failed", false, FailureCause::Environment),
        ] {
            let stored = serde_json::json!({"reason": reason, "exhausted": exhausted});
            assert_eq!(serde_json::from_value::<Failure>(stored).unwrap(), Failure::new(cause, reason));
        }
    }
}
