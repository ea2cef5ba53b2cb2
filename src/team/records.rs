//! The sessions' records, and the locks that say who may change them.

use std::fs::{self, File};
use std::path::PathBuf;

use sha2::{Digest, Sha256};

use super::TeamError;
use super::record::Record;
use super::ticket::now;
use crate::error::Error;
use crate::spawn::Handle;
use crate::store::Store;
use crate::workspace::Repo;

#[derive(Debug)]
pub(super) struct Records {
    repo: Repo,
    store: Store,
}

impl Records {
    pub(super) fn open(repo: &Repo) -> Result<Self, Error> {
        Ok(Self { store: Store::open(repo)?, repo: repo.clone() })
    }

    pub(super) fn all(&self) -> Result<Vec<Record>, Error> {
        Ok(self.store.sessions()?)
    }

    pub(super) fn find(&self, handle: &Handle) -> Result<Option<Record>, Error> {
        Ok(self.store.session(handle.as_str())?)
    }

    pub(super) fn get(&self, handle: &Handle) -> Result<Record, Error> {
        Ok(self.find(handle)?.ok_or_else(|| TeamError::NoSession(handle.to_string()))?)
    }

    pub(super) fn latest(&self, subject: &str) -> Result<Option<Record>, Error> {
        Ok(self.store.latest_session(subject)?)
    }

    /// The caller holds the session's lock.
    pub(super) fn save(&self, record: &mut Record) -> Result<(), Error> {
        record.session.updated_at = now();
        Ok(self.store.put_session(record.handle().as_str(), &record.subject, record)?)
    }

    /// Held from reading a subject's state until its new session is recorded.
    pub(super) fn lock_subject(&self, subject: &str) -> Result<File, Error> {
        Ok(self.repo.lock(&format!("sessions/subject-{:.16x}", Sha256::digest(subject)))?)
    }

    pub(super) fn lock(&self, handle: &Handle) -> Result<File, Error> {
        Ok(self.repo.lock(&format!("sessions/{handle}"))?)
    }

    /// `None` while someone is starting the session or landing its work.
    pub(super) fn try_lock(&self, handle: &Handle) -> Option<File> {
        File::open(self.file(handle, "lock")).ok().filter(|file| file.try_lock().is_ok())
    }

    /// Exists while somebody waits for the lock in order to stop the session.
    pub(super) fn stop_request(&self, handle: &Handle) -> PathBuf {
        self.file(handle, "stop")
    }

    /// Removes every trace of a session that never ran.
    pub(super) fn forget(&self, handle: &Handle) -> Result<(), Error> {
        self.store.delete_session(handle.as_str())?;
        let _ = fs::remove_file(self.file(handle, "lock"));
        Ok(())
    }

    fn file(&self, handle: &Handle, extension: &str) -> PathBuf {
        self.repo.state_dir().join(format!("sessions/{handle}.{extension}"))
    }
}
