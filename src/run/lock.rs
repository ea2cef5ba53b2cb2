//! One runner per project. The kernel holds the lock, so a dead owner frees it and a sleeping one keeps it.

use std::fs::File;
use std::io;
use std::process::Stdio;
use std::time::{Duration, Instant};

use super::RunError;
use crate::error::Error;
use crate::event::RunState;
use crate::process::take_stdin;
use crate::store::Store;
use crate::workspace::Repo;

/// Held while records are read and written back, so that no answer arrives in between.
pub(super) const RECORDS_LOCK: &str = "records";

/// How long an owner may take to put its name in the store, or to leave after its last event.
const OWNER_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub(super) struct RunLock(File);

impl RunLock {
    /// `Ok(Err(_))` names who holds it.
    pub(super) fn try_take(repo: &Repo, store: &Store) -> Result<Result<Self, RunError>, Error> {
        let began = Instant::now();
        loop {
            if let Some(file) = repo.try_lock("runner")? {
                return Ok(Ok(Self(file)));
            }
            let owner = store.latest_run()?.filter(|run| run.actual_state() == RunState::Running);
            if owner.is_some() || began.elapsed() > OWNER_PATIENCE {
                return Ok(Err(RunError::Busy(owner.map(Box::new))));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Passes the lock to a child as its stdin, so that no other runner can slip in between.
    pub(super) fn share(&self) -> io::Result<Stdio> {
        self.0.try_clone().map(Stdio::from)
    }

    /// Takes the lock that [`Self::share`] passed, and keeps it from our own children.
    pub(super) fn inherit() -> Result<Self, RunError> {
        take_stdin().map(Self).map_err(RunError::Runner)
    }
}
