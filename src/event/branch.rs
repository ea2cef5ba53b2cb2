//! Branch names. Everything planwave makes is under `planwave/`.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub(crate) struct Branch(String);

impl Branch {
    pub(crate) fn named(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    /// The branch of one piece of work, such as `planwave/plan/07-02-3fa9`. `label` may be any text.
    pub(crate) fn for_work(kind: &str, label: &str) -> Self {
        let label = label.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        Self(format!("planwave/{kind}/{label}"))
    }

    /// Where finished work gathers on its way to this branch.
    pub(crate) fn run_branch(&self) -> Self {
        Self(format!("planwave/run/{}", self.0))
    }

    /// A name for the branch of a pull request against this one. Other clones push theirs to the same remote.
    pub(crate) fn new_pull_request_branch(&self) -> Self {
        Self(format!("planwave/pr/{}-{:.4}", self.0, uuid::Uuid::new_v4().simple().to_string()))
    }

    /// The user's branch, if this is a pull request's.
    pub(crate) fn pull_request_from(&self) -> Option<Self> {
        Some(Self::named(self.0.strip_prefix("planwave/pr/")?.rsplit_once('-')?.0))
    }

    /// The `kind` of one of our branches: `run`, `pr`, or what was given to [`Self::for_work`].
    pub(crate) fn kind(&self) -> Option<&str> {
        Some(self.0.strip_prefix("planwave/")?.split_once('/')?.0)
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn reference(&self) -> String {
        format!("refs/heads/{}", self.0)
    }
}

impl Display for Branch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
