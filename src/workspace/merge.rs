//! Combining a tree's branch with other commits.

use std::path::PathBuf;

use super::git::complaint;
use super::status::FileState;
use super::{Tree, WorkspaceError};
use crate::event::Commit;

#[derive(Debug)]
pub(crate) enum Merge {
    Clean(Commit),
    /// The merge is still open.
    Conflict(Vec<PathBuf>),
}

impl Tree {
    /// `message` begins with "Merge".
    pub(crate) fn merge(&self, commit: &Commit, message: &str) -> Result<Merge, WorkspaceError> {
        match self.try_merge(commit, message) {
            // Some hooks demand `type: description` even of a merge.
            Err(_) if self.repo.has_commit_hooks() => {
                self.try_merge(commit, &message.replacen("Merge", "chore: merge", 1))
            }
            merge => merge,
        }
    }

    /// Makes the branch's commits since `from` anew on `onto`, and pairs old with new. `None`, and no change, if
    /// they do not apply there.
    pub(crate) fn rebase(&self, from: &Commit, onto: &Commit) -> Result<Option<Vec<(Commit, Commit)>>, WorkspaceError> {
        let (git, old) = (self.git.without_hooks(), self.commits(from, &self.head()?)?);
        let one_for_one = ["--empty=keep", "--reapply-cherry-picks", "--no-autosquash", "--no-rebase-merges"];
        let rebase = ["-c", "rebase.updateRefs=false", "rebase", "-q", "--onto", onto.as_str(), from.as_str()];
        if !git.attempt(&[&rebase[..], &one_for_one].concat())?.status.success() {
            return git.attempt(&["rebase", "--abort"]).map(|_| None);
        }
        Ok(Some(old.into_iter().zip(self.commits(onto, &self.head()?)?).collect()))
    }

    /// Oldest first, without merges.
    pub(crate) fn commits(&self, after: &Commit, to: &Commit) -> Result<Vec<Commit>, WorkspaceError> {
        let list = ["rev-list", "--reverse", "--topo-order", "--no-merges", &format!("{after}..{to}"), "--"];
        Ok(self.git.run(&list)?.lines().map(Commit::new).collect())
    }

    fn try_merge(&self, commit: &Commit, message: &str) -> Result<Merge, WorkspaceError> {
        let options = ["--ff", "--commit", "--no-squash", "--no-edit", "--no-autostash", "--no-verify-signatures"];
        let output = self.git.attempt(&[&["merge", "-q"][..], &options, &["-m", message, commit.as_str()]].concat())?;
        if output.status.success() {
            return self.head().map(Merge::Clean);
        }
        let entries = self.status()?.entries.into_iter();
        let files: Vec<_> = entries.filter(|entry| entry.state == FileState::Conflicted).map(|e| e.path).collect();
        if files.is_empty() {
            // A hook that refuses leaves the merge open.
            self.abort_merge()?;
            return Err(WorkspaceError::Git { command: "merge".into(), message: complaint(&output) });
        }
        Ok(Merge::Conflict(files))
    }

    pub(crate) fn is_merging(&self) -> Result<bool, WorkspaceError> {
        self.git.ask(&["rev-parse", "-q", "--verify", "MERGE_HEAD"])
    }

    /// Whether the files have gained any since `commit`.
    pub(crate) fn has_conflict_markers(&self, commit: &Commit) -> Result<bool, WorkspaceError> {
        let diff = ["diff", "--name-only", "--no-relative", "-G", "^(<<<<<<<|>>>>>>>) ", commit.as_str(), "--"];
        Ok(!self.git.run(&diff)?.is_empty())
    }

    /// Closes an open merge, if there is one.
    pub(crate) fn abort_merge(&self) -> Result<(), WorkspaceError> {
        self.git.without_hooks().attempt(&["merge", "--abort"]).map(drop)
    }
}
