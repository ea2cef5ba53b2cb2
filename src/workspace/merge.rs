//! Combining a tree's branch with other commits.

use std::ffi::OsString;
use std::path::PathBuf;

use super::hooks::{self, MERGE_HOOKS, Ran};
use super::status::FileState;
use super::{Tree, WorkspaceError, signing};
use crate::event::Commit;
use crate::process::StopFlag;

#[derive(Debug)]
pub(crate) enum Merge {
    Clean(Commit),
    /// The merge is still open.
    Conflict(Vec<PathBuf>),
}

impl Tree {
    /// `message` begins with "Merge".
    pub(crate) fn merge(&self, commit: &Commit, message: &str) -> Result<Merge, WorkspaceError> {
        let tree = hooks::fitted(self, MERGE_HOOKS);
        let mut outcome = tree.try_merge(commit, message)?;
        // Some hooks demand `type: description` even of a merge.
        if matches!(outcome, Err(Ran::Refused(_))) {
            outcome = tree.try_merge(commit, &message.replacen("Merge", "chore: merge", 1))?;
        }
        outcome.map_err(|ran| ran.into_error("merge"))
    }

    /// Its merges move a new file along with its folder, where git would report a conflict.
    pub(crate) fn following_renamed_folders(&self) -> Self {
        let mut tree = self.clone();
        tree.git = self.git.with_setting("merge.directoryRenames=true");
        tree
    }

    /// Makes the branch's commits since `from` anew on `onto`, and pairs old with new. `None`, and no change, if
    /// they do not apply there.
    pub(crate) fn rebase(&self, from: &Commit, onto: &Commit) -> Result<Option<Vec<(Commit, Commit)>>, WorkspaceError> {
        // A key that is locked would hang the rebase, or pass for commits that do not apply.
        signing::require(&self.repo)?;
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

    fn try_merge(&self, commit: &Commit, message: &str) -> Result<Result<Merge, Ran>, WorkspaceError> {
        let options = ["--ff", "--commit", "--no-squash", "--no-edit", "--no-autostash", "--no-verify-signatures"];
        let args = [&["merge", "-q"][..], &options, &["-m", message, commit.as_str()]].concat();
        let (args, limit) = (Vec::from_iter(args.iter().map(OsString::from)), self.repo.settings().check_timeout);
        let ran = hooks::run_writing(self, &self.git, &args, MERGE_HOOKS, limit, &StopFlag::default());
        if matches!(ran, Ok(Ran::Done)) {
            return self.head().map(|head| Ok(Merge::Clean(head)));
        }
        let entries = self.status()?.entries.into_iter();
        let files: Vec<_> = entries.filter(|entry| entry.state == FileState::Conflicted).map(|e| e.path).collect();
        if files.is_empty() {
            // A hook that refuses leaves the merge open.
            self.abort_merge()?;
            return ran.map(Err);
        }
        Ok(Ok(Merge::Conflict(files)))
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
