//! What git has told us, remembered for all copies of a `Repo` so that it need not be asked again.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::config::Config;
use super::paths::Stamp;
use super::status::FileState;
use crate::event::Commit;

/// Long enough for a landing. An agent's work is always followed by a new look.
const STILL_BARE: Duration = Duration::from_millis(250);

/// The files of the checkout that differ from git's, or that git does not have.
pub(super) type LooseFiles = Arc<BTreeMap<PathBuf, (FileState, Option<Stamp>)>>;

#[derive(Debug, Default)]
pub(super) struct Memory {
    /// The latest look at the checkout, and when it was finished.
    pub checkout: Mutex<Option<(Instant, Commit, LooseFiles)>>,
    pub config: OnceLock<Config>,
    pub submodules: OnceLock<Vec<PathBuf>>,
    /// When each worktree was seen to hold nothing that needs keeping.
    bare: Mutex<HashMap<PathBuf, Instant>>,
}

impl Memory {
    pub(super) fn note_bare(&self, slot: &Path, is_bare: bool) {
        if is_bare {
            locked(&self.bare).insert(slot.to_owned(), Instant::now());
        } else {
            locked(&self.bare).remove(slot);
        }
    }

    pub(super) fn was_just_bare(&self, slot: &Path) -> bool {
        locked(&self.bare).get(slot).is_some_and(|seen| seen.elapsed() < STILL_BARE)
    }
}

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Like `OnceLock::get_or_init`, but a failure is not remembered.
pub(super) fn remembered<T, E>(cell: &OnceLock<T>, find: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
    cell.get().map_or_else(|| find().map(|found| cell.get_or_init(|| found)), Ok)
}
