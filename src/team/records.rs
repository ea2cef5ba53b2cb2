//! The handle on a project's sessions, with their records and locks.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Stdio};

use sha2::{Digest, Sha256};

use super::record::Record;
use super::ticket::now;
use super::{TeamError, Tickets};
use crate::error::{At, Error};
use crate::process::{CommandSpec, own_executable, spawn_detached};
use crate::project::Project;
use crate::spawn::{Handle, Launches};
use crate::store::Store;
use crate::workspace::Repo;

/// Any number may be open at once, in any threads and processes.
#[derive(Debug)]
pub(crate) struct Team {
    pub(super) project: Project,
    pub(super) repo: Repo,
    pub(super) store: Store,
    pub(super) launches: Launches,
}

impl Team {
    pub(crate) fn open(project: &Project) -> Result<Self, Error> {
        let repo = Repo::open(project)?;
        Ok(Self { project: project.clone(), store: Store::open(&repo)?, launches: crate::area::launches(&repo), repo })
    }

    pub(super) fn tickets(&self) -> Tickets {
        Tickets::of(&self.project)
    }

    pub(super) fn record(&self, handle: &Handle) -> Result<Record, Error> {
        Ok(self.store.session(handle.as_str())?.ok_or_else(|| TeamError::NoSession(handle.to_string()))?)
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

    /// planwave itself, on this project with these settings, from any folder.
    pub(super) fn planwave(&self, args: &[&str]) -> CommandSpec {
        let config = self.project.config_file.iter().flat_map(|file| ["--config".into(), file.to_string_lossy()]);
        let root = ["-C".into(), self.project.root.to_string_lossy()];
        CommandSpec::new(own_executable()).args(root).args(config).args(args.iter().copied())
    }

    /// Has a queued session started by a process that outlives this one. It inherits the session's lock, so the
    /// record is never queued with nobody to start it.
    pub(super) fn spawn_starter(&self, handle: &Handle, lock: File) -> Result<Child, Error> {
        let starter = self.planwave(&["session", "start", handle.as_str()]);
        let mut command = starter.to_command();
        command.stdin(lock).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(spawn_detached(command).at("start", &starter.program)?)
    }

    fn file(&self, handle: &Handle, extension: &str) -> PathBuf {
        self.repo.state_dir().join(format!("sessions/{handle}.{extension}"))
    }
}
