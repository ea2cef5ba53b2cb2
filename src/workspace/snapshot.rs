//! What is uncommitted in the user's checkout at one moment.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::memory::{LooseFiles, locked};
use super::paths::Stamp;
use super::status::{FileState, Status};
use super::{Repo, WorkspaceError};
use crate::event::Commit;

/// Held while we move the checkout, so that no snapshot sees it half way.
pub(crate) const CHECKOUT_LOCK: &str = "checkout";

/// A snapshot this young is as good as a new one, which would be out of date as quickly.
const STILL_FRESH: Duration = Duration::from_millis(20);

#[derive(Debug, Clone)]
pub(crate) struct Snapshot {
    pub head: Commit,
    files: LooseFiles,
}

impl Snapshot {
    pub(crate) fn take(repo: &Repo) -> Result<Self, WorkspaceError> {
        let _still = repo.lock_repository(CHECKOUT_LOCK)?;
        let status = Status::read(repo.git(), repo.prefix())?;
        let files = status.entries.into_iter().map(|entry| {
            let stamp = Stamp::of(&repo.root().join(&entry.path));
            (entry.path, (entry.state, stamp))
        });
        let snapshot = Self { head: status.head, files: Arc::new(files.collect()) };
        *locked(&repo.memory.checkout) = Some((Instant::now(), snapshot.head.clone(), Arc::clone(&snapshot.files)));
        Ok(snapshot)
    }

    /// For a caller that has not itself changed the checkout since the last snapshot.
    pub(crate) fn take_or_reuse(repo: &Repo) -> Result<Self, WorkspaceError> {
        let last = locked(&repo.memory.checkout).clone().filter(|(taken, ..)| taken.elapsed() < STILL_FRESH);
        last.map_or_else(|| Self::take(repo), |(_, head, files)| Ok(Self { head, files }))
    }

    /// Whether the checkout's copy of `path` differs from git's, or git has none.
    pub(crate) fn is_loose(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.files.contains_key(path))
    }

    pub(crate) fn is_untracked(&self, path: &Path) -> bool {
        let state = path.ancestors().find_map(|path| self.files.get(path));
        matches!(state, Some((FileState::New | FileState::Ignored, _)))
    }

    pub(crate) fn is_ignored(&self, path: &Path) -> bool {
        matches!(path.ancestors().find_map(|path| self.files.get(path)), Some((FileState::Ignored, _)))
    }

    /// Loose files, and ignored folders as one path each.
    pub(super) fn loose(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(PathBuf::as_path)
    }

    /// Uncommitted files that git does not ignore.
    pub(crate) fn dirty(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter(|(_, (state, _))| *state != FileState::Ignored).map(|(path, _)| path.as_path())
    }

    pub(crate) fn written_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = &'a Path> {
        self.dirty().filter(|path| self.files.get(*path) != earlier.files.get(*path))
    }
}
