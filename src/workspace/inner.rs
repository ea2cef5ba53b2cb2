//! Repositories inside the checkout: submodules, and those that it ignores, such as GSD's `sub_repos`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::account::Loose;
use super::git::{joined, paths};
use super::slot::is_filled;
use super::status::{FileState, Status};
use super::{Git, Repo, Tree, WorkspaceError, hooks};
use crate::event::{Change, ChangeKind, Commit};

/// Paths are from the project root, as everywhere.
pub(crate) struct InnerRepo<'a> {
    outer: &'a Repo,
    folder: &'a Path,
    git: Git,
}

impl<'a> InnerRepo<'a> {
    pub(crate) fn at(outer: &'a Repo, folder: &'a Path) -> Option<Self> {
        let dir = outer.root().join(folder);
        dir.join(".git").exists().then(|| Self { outer, folder, git: Git::new(&dir) })
    }

    /// The ignored ones that any of `paths` lies in.
    pub(crate) fn holding(
        outer: &'a Repo,
        paths: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Vec<Self>, WorkspaceError> {
        let folders: BTreeSet<_> = paths.into_iter().filter_map(|path| outer.nested_repository_of(path)).collect();
        let mut found = Vec::new();
        for folder in folders {
            if outer.ignores(folder)? {
                found.extend(Self::at(outer, folder));
            }
        }
        Ok(found)
    }

    pub(crate) fn holds(&self, path: &Path) -> bool {
        path.starts_with(self.folder)
    }

    pub(crate) fn uncommitted(&self) -> Result<Vec<Change>, WorkspaceError> {
        let entries = Status::read(&self.git, Path::new(""))?.entries.into_iter();
        let changes = entries.filter(|entry| entry.state != FileState::Ignored && !entry.nested).map(|entry| {
            let kind = match entry.state {
                FileState::New => ChangeKind::Added,
                FileState::Deleted => ChangeKind::Deleted,
                _ => ChangeKind::Modified,
            };
            Change { path: self.folder.join(entry.path), kind }
        });
        Ok(changes.collect())
    }

    /// What is uncommitted, and what has come of the files in commits made here since `since`. `base` is a commit of the
    /// outer repository, which records this one. Commits that were fetched are no work of the task.
    pub(crate) fn work_since(&self, base: &Commit, since: Timestamp) -> Result<Vec<Change>, WorkspaceError> {
        let mut work = self.uncommitted()?;
        let link = format!("{base}:./{}", self.folder.display());
        let Some(start) = Git::new(self.outer.root()).find(&["rev-parse", "-q", "--verify", &link])? else {
            return Ok(work);
        };
        let (range, since) = (format!("{start}..HEAD"), format!("--max-age={}", since.as_second()));
        let log = ["log", "-z", "--format=", "--name-only", "--no-renames", &since, &range, "--not", "--remotes", "--"];
        let touched: BTreeSet<_> = paths(&self.git.bytes(&log)?).map(Path::to_owned).collect();
        if touched.is_empty() {
            return Ok(work);
        }
        work.retain(|change| !change.path.strip_prefix(self.folder).is_ok_and(|path| touched.contains(path)));
        for (filter, kind) in [("A", ChangeKind::Added), ("D", ChangeKind::Deleted), ("MT", ChangeKind::Modified)] {
            let filter = format!("--diff-filter={filter}");
            let listing = self.git.bytes(&["diff", "-z", "--name-only", "--no-renames", &filter, &start, "--"])?;
            let own = paths(&listing).filter(|path| touched.contains(*path));
            for path in own.map(|path| self.folder.join(path)) {
                // One that was written again is untracked, which git also lists as deleted.
                let is_back = kind == ChangeKind::Deleted && self.outer.root().join(&path).is_file();
                work.push(Change { path, kind: if is_back { ChangeKind::Modified } else { kind } });
            }
        }
        Ok(work)
    }

    /// Commits those of `files` that it has uncommitted, and nothing else.
    pub(crate) fn commit(&self, files: &[PathBuf], message: &str) -> Result<(), WorkspaceError> {
        let uncommitted = self.uncommitted()?;
        let wanted = uncommitted.iter().filter(|change| files.contains(&change.path));
        let inside: Vec<_> =
            wanted.filter_map(|change| Some(change.path.strip_prefix(self.folder).ok()?.to_owned())).collect();
        if inside.is_empty() {
            return Ok(());
        }
        self.git.on_paths(&["update-index", "--add", "--remove"], &inside)?;
        let mut args = Vec::from(["commit", "-q", "-m", message, "--only", "--"].map(OsString::from));
        args.extend(inside.iter().map(|file| joined(":(literal)", file)));
        hooks::commit_elsewhere(self.outer, &self.git, &args)
    }
}

/// Gives a throw-away tree the checkout's repository in `folder`, as last committed. Without it a gate would fail there
/// whatever the work, and a reviewer would find nothing to read.
pub(crate) fn clone_for_trial(tree: &Tree, folder: &Path) -> Result<(), WorkspaceError> {
    let (from, to) = (tree.repo.root().join(folder), tree.dir().join(folder));
    if Loose::of(tree.branch()) == Loose::Kept || is_filled(&to) {
        return Ok(());
    }
    tree.slot.iter().for_each(|slot| tree.repo.memory.note_bare(slot, false));
    let clone: [PathBuf; 5] = ["clone".into(), "-q".into(), "--shared".into(), from, to];
    Git::new(tree.dir()).without_hooks().bytes(&clone).map(drop)
}
