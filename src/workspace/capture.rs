//! Looking at other states of a tree, and keeping one, without touching its files, index or branch.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::git::{joined, paths};
use super::{Tree, WorkspaceError};
use crate::event::{Change, Commit};

impl Tree {
    /// A commit on no branch that holds `base`, with `files` as they are now.
    pub(crate) fn capture(&self, base: &Commit, files: &[PathBuf]) -> Result<Commit, WorkspaceError> {
        let (git, _scratch) = self.scratch_index(base, files)?;
        let tree = git.run(&["write-tree"])?;
        git.run(&["commit-tree", "--no-gpg-sign", "-p", base.as_str(), "-m", "snapshot", &tree]).map(Commit::new)
    }

    /// How the files differ from `commit`, which need not be in the branch's history.
    pub(crate) fn changes_since(
        &self,
        commit: &Commit,
        skip: &dyn Fn(&Path) -> bool,
    ) -> Result<Vec<Change>, WorkspaceError> {
        let mut files = self.uncommitted(skip)?;
        files.extend(self.files_between(commit, &self.head()?)?.into_iter().filter(|path| !skip(path)));
        self.net_changes(commit, &files)
    }

    pub(crate) fn files_between(&self, from: &Commit, to: &Commit) -> Result<Vec<PathBuf>, WorkspaceError> {
        let listing = self.git.bytes(&["diff-tree", "-r", "-z", "--name-only", from.as_str(), to.as_str(), "--"])?;
        Ok(paths(&listing).map(|path| self.repo.project_path(path)).collect())
    }

    /// A file at `commit`, as a checkout would write it. `None` if it is not there.
    pub(crate) fn file_at(&self, commit: &Commit, path: &Path) -> Result<Option<Vec<u8>>, WorkspaceError> {
        let name = joined(&format!("{commit}:./"), path);
        let output = self.git.attempt(&[OsStr::new("cat-file"), OsStr::new("--filters"), &name])?;
        Ok(output.status.success().then_some(output.stdout))
    }
}
