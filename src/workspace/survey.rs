//! Reading what an agent did to a tree, whether or not it staged, committed or switched branch.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::git::paths;
use super::paths::lies_behind_link;
use super::status::{FileState, Status};
use super::{Stash, Tree, WorkspaceError};
use crate::event::{Change, ChangeKind, Commit};

#[derive(Debug)]
pub(crate) struct Survey {
    /// The net difference from the base, committed or not.
    pub changes: Vec<Change>,
    /// Those of the changed files that are not committed yet.
    pub uncommitted: Vec<PathBuf>,
    /// The files in commits that the agent made.
    pub committed: Vec<PathBuf>,
    /// Files that were taken out of the index but are still there. They stay tracked: landing their removal
    /// would delete the user's copy.
    pub still_tracked: Vec<PathBuf>,
    /// Changed submodules and new repositories, whose commits a worktree cannot keep.
    pub nested: Vec<PathBuf>,
    /// Where the agent went, if it left the tree's branch.
    pub left_for: Option<String>,
}

impl Tree {
    /// `skip` names files that are not the agent's work. In a worktree, this also returns to the branch and
    /// undoes commits and staging that could not land as they are; no file is changed, except to give
    /// the user back what the agent took from their stash.
    pub(crate) fn survey(&self, base: &Commit, skip: &dyn Fn(&Path) -> bool) -> Result<Survey, WorkspaceError> {
        self.mend_link()?;
        self.clear_agents_lock();
        Stash::settle_after_agent(self, base, skip)?;
        let mut status = self.status()?;
        let left_for = (status.branch.as_ref() != Some(self.branch()))
            .then(|| status.branch.as_ref().map_or_else(|| status.head.short().to_owned(), ToString::to_string));
        if left_for.is_some() && !self.is_checkout() {
            self.return_to_branch(base, &status.head)?;
            status = self.status()?;
        }

        let removed = status.entries.iter().filter(|entry| entry.staged && entry.state == FileState::Deleted);
        let still_tracked = removed.map(|entry| entry.path.clone()).filter(|path| self.dir().join(path).is_file());
        let still_tracked = still_tracked.filter(|path| !lies_behind_link(self.dir(), path));
        let still_tracked = still_tracked.filter(|path| !skip(path)).collect();

        let mut committed = Vec::new();
        if status.head != *base {
            committed = self.repo.files_touched(&[&format!("{base}..{}", status.head)])?;
        }
        if !self.is_checkout() {
            let rewritten = !self.repo.contains(&status.head, base)?;
            if rewritten || committed.iter().any(|path| skip(path)) {
                committed.clear();
                status = self.fold_and_look(base)?;
            } else if status.entries.iter().any(|entry| entry.staged) {
                let staged = std::mem::take(&mut status.entries).into_iter();
                status = self.fold_and_look(&status.head)?;
                // An ignored file that was added on purpose shows only while it is staged.
                let shown: BTreeSet<_> = status.entries.iter().map(|entry| entry.path.clone()).collect();
                status
                    .entries
                    .extend(staged.filter(|entry| entry.state == FileState::New && !shown.contains(&entry.path)));
            }
        }

        let entries: Vec<_> = status.entries.into_iter().filter(|entry| !skip(&entry.path)).collect();
        let uncommitted: Vec<_> = entries.iter().map(|entry| entry.path.clone()).collect();
        let mut nested: BTreeSet<_> = entries.iter().filter(|e| e.nested).map(|entry| entry.path.clone()).collect();
        nested.extend(committed.iter().filter(|path| self.dir().join(path).join(".git").exists()).cloned());

        let any = |state| entries.iter().any(|entry| entry.state == state);
        let mut changes = if committed.is_empty() && !(any(FileState::Deleted) && any(FileState::New)) {
            let kind = |state| match state {
                FileState::New => ChangeKind::Added,
                FileState::Deleted => ChangeKind::Deleted,
                _ => ChangeKind::Modified,
            };
            entries.iter().map(|entry| Change { path: entry.path.clone(), kind: kind(entry.state) }).collect()
        } else {
            let files = uncommitted.iter().chain(&committed).filter(|path| !nested.contains(*path) && !skip(path));
            self.net_changes(base, &files.cloned().collect::<Vec<_>>())?
        };
        changes.retain(|change| !nested.contains(&change.path));
        changes.extend(nested.iter().map(|path| Change { path: path.clone(), kind: ChangeKind::Modified }));
        Ok(Survey { changes, uncommitted, committed, still_tracked, nested: Vec::from_iter(nested), left_for })
    }

    fn fold_and_look(&self, commit: &Commit) -> Result<Status, WorkspaceError> {
        self.fold_into_files(commit)?;
        self.status()
    }

    /// Work that builds on the base comes along; any other branch keeps its commits to itself.
    fn return_to_branch(&self, base: &Commit, head: &Commit) -> Result<(), WorkspaceError> {
        let branch = self.branch().as_str();
        let start = if self.repo.contains(head, base)? { head } else { base };
        self.git.without_hooks().run(&["checkout", "-q", "-B", branch, start.as_str(), "--"]).map(drop)
    }

    /// Compares through a scratch index, because git finds renames only between things that it holds.
    pub(super) fn net_changes(&self, base: &Commit, files: &[PathBuf]) -> Result<Vec<Change>, WorkspaceError> {
        let (git, _scratch) = self.scratch_index(base, files)?;
        let output = git.bytes(&["diff-index", "--cached", "-z", "--name-status", "-M", base.as_str(), "--"])?;

        let (mut fields, mut changes) = (paths(&output), Vec::new());
        while let Some(letter) = fields.next() {
            let kinds: &[ChangeKind] = match letter.as_os_str().as_encoded_bytes()[0] {
                b'A' => &[ChangeKind::Added],
                b'D' => &[ChangeKind::Deleted],
                b'R' => &[ChangeKind::MovedAway, ChangeKind::Added],
                _ => &[ChangeKind::Modified],
            };
            let listed = kinds.iter().zip(fields.by_ref());
            changes.extend(listed.map(|(&kind, path)| Change { path: self.repo.project_path(path), kind }));
        }
        Ok(changes)
    }
}
