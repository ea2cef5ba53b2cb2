//! Task queue names. Each says what a worker must have, so that Temporal's own matching finds a suitable one.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use super::ClusterError;
use crate::error::Error;
use crate::workspace::Repo;

/// A worker polls one queue for each combination of its harnesses.
const MOST_HARNESSES: usize = 7;

/// The queues of one project and one version of planwave.
pub(super) struct Queues(String);

impl Queues {
    /// Clones know a project by its first commit; the address of its remote may differ between machines.
    pub(super) fn of(repo: &Repo) -> Result<Self, Error> {
        if repo.common_dir().join("shallow").exists() {
            return Err(ClusterError::Shallow.into());
        }
        if !repo.git().ask(&["rev-parse", "-q", "--verify", "HEAD"])? {
            repo.current_branch()?;
        }
        let first = repo.git().run(&["rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"])?;
        let project = Sha256::digest(format!("{first} {}", repo.prefix().display()));
        Ok(Self(format!("planwave-{}-{project:.12x}", env!("CARGO_PKG_VERSION"))))
    }

    pub(super) fn needing<'a>(&self, harnesses: impl IntoIterator<Item = &'a String>) -> String {
        harnesses.into_iter().fold(self.0.clone(), |name, harness| format!("{name}+{harness}"))
    }

    /// Every queue whose jobs need nothing but `harnesses`.
    pub(super) fn within(&self, harnesses: &BTreeSet<String>) -> Result<Vec<String>, ClusterError> {
        match harnesses.len() {
            0 => Err(ClusterError::NoHarness),
            found if found > MOST_HARNESSES => Err(ClusterError::TooManyHarnesses { found, most: MOST_HARNESSES }),
            count => {
                let chosen = |mask: u32| harnesses.iter().zip(0..).filter(move |(_, bit)| mask >> bit & 1 == 1);
                Ok((1..1 << count).map(|mask| self.needing(chosen(mask).map(|(harness, _)| harness))).collect())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worker_polls_every_combination_of_its_harnesses() {
        let queues = Queues("p".into()).within(&["codex".into(), "claude".into()].into()).unwrap();
        assert_eq!(queues, ["p+claude", "p+codex", "p+claude+codex"]);
    }
}
