//! A job that is with a cluster: all that it takes to find it again, and how much of its report is on the record.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::{Branch, Commit};
use crate::plan::PlanId;

/// Names both the job's workflow and its ref.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct JobId(String);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Dispatch {
    pub job: JobId,
    /// Of the Temporal server.
    pub address: String,
    pub remote: String,
    pub harnesses: BTreeSet<String>,
    pub branch: Branch,
    /// The job's latest commit that has been taken in, and the number of events in it.
    pub seen: Commit,
    pub events: usize,
}

impl JobId {
    /// `id` may be any text.
    pub(crate) fn new(id: &str) -> Self {
        Self(id.replace(|c: char| !c.is_ascii_alphanumeric(), "-"))
    }

    pub(crate) fn generate(plan: &PlanId) -> Self {
        Self::new(&format!("plan-{plan}-{:.12}", uuid::Uuid::new_v4().simple().to_string()))
    }

    pub(crate) fn reference(&self) -> String {
        format!("refs/planwave/{self}")
    }
}

impl Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
