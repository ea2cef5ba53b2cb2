//! What is uncommitted in the user's checkout at one moment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::status::{FileState, Status};
use super::{Repo, WorkspaceError};
use crate::event::Commit;

/// Held while we move the checkout, so that no snapshot sees it half way.
pub(crate) const CHECKOUT_LOCK: &str = "checkout";

/// A snapshot this young is as good as a new one, which would be out of date as quickly.
const STILL_FRESH: Duration = Duration::from_millis(20);

/// The latest snapshot and when it was finished, shared by all copies of a [`Repo`].
pub(super) type LastLook = Arc<Mutex<Option<(Instant, Snapshot)>>>;

/// Tells cheaply whether a file was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    size: u64,
    modified: SystemTime,
}

impl Stamp {
    pub(super) fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { size: metadata.len(), modified: metadata.modified().ok()? })
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Snapshot {
    pub head: Commit,
    files: Arc<BTreeMap<PathBuf, (FileState, Option<Stamp>)>>,
}

impl Snapshot {
    pub(crate) fn take(repo: &Repo) -> Result<Self, WorkspaceError> {
        let _still = repo.lock_repository(CHECKOUT_LOCK)?;
        let status = Status::read(repo, repo.git(), true)?;
        let files = status.entries.into_iter().map(|entry| {
            let stamp = Stamp::of(&repo.root().join(&entry.path));
            (entry.path, (entry.state, stamp))
        });
        let snapshot = Self { head: status.head, files: Arc::new(files.collect()) };
        *repo.last_look.lock().unwrap_or_else(PoisonError::into_inner) = Some((Instant::now(), snapshot.clone()));
        Ok(snapshot)
    }

    /// For a caller that has not itself changed the checkout since the last snapshot.
    pub(crate) fn take_or_reuse(repo: &Repo) -> Result<Self, WorkspaceError> {
        let last = repo.last_look.lock().unwrap_or_else(PoisonError::into_inner).clone();
        last.filter(|(taken, _)| taken.elapsed() < STILL_FRESH).map_or_else(|| Self::take(repo), |(_, last)| Ok(last))
    }

    /// Whether the checkout's copy of `path` differs from git's, or git has none.
    pub(crate) fn is_loose(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.files.contains_key(path))
    }

    pub(crate) fn is_untracked(&self, path: &Path) -> bool {
        let state = path.ancestors().find_map(|path| self.files.get(path));
        matches!(state, Some((FileState::New | FileState::Ignored, _)))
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
