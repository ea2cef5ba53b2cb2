//! A launch's folder: its files, and the two locks that say whether it is starting or running.
//!
//! The starter locks the folder itself until a supervisor holds `lock`, which that keeps until it has written the
//! outcome. The system frees a dead process's locks, so whoever gets both sees a state that can no longer change.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::tmux::Pane;
use super::{About, Outcome};
use crate::event::Usage;
use crate::harness::SessionId;
use crate::process::{ProcessId, create_private_dir};
use crate::project::Backend;

#[derive(Debug, Clone)]
pub(super) struct Folder(pub PathBuf);

/// A JSON file in the folder.
pub(super) trait Record: Serialize + DeserializeOwned {
    const FILE: &str;
}

/// Written by the supervisor before it starts the agent. Without it, no agent ever ran.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Claim {
    pub supervisor: ProcessId,
    pub backend: Backend,
    pub pane: Option<Pane>,
}

/// Written once the agent runs, and again as it works.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Status {
    pub agent: Option<ProcessId>,
    pub session: Option<SessionId>,
    pub progress: Progress,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// One printable line.
    pub action: Option<String>,
    pub usage: Usage,
}

impl Record for About {
    const FILE: &str = "about.json";
}

impl Record for Claim {
    const FILE: &str = "supervisor.json";
}

impl Record for Status {
    const FILE: &str = "status.json";
}

impl Record for Outcome {
    const FILE: &str = "outcome.json";
}

impl Folder {
    pub(super) fn prompt(&self) -> PathBuf {
        self.scratch().join("prompt.md")
    }

    /// Its time of change is the agent's last sign of life.
    pub(super) fn log(&self) -> PathBuf {
        self.0.join("output.log")
    }

    /// Exists once somebody has asked for a stop, which may be the agent's own MCP server in its sandbox.
    pub(super) fn stop_request(&self) -> PathBuf {
        self.scratch().join("stop")
    }

    /// The only part of the folder that the agent is given.
    pub(super) fn scratch(&self) -> PathBuf {
        self.0.join("agent")
    }

    /// Holds the agent's report while it runs. It lies among the temporary files, since harnesses will not write under
    /// `.git`. Only the starter's `TMPDIR` gives the right answer, so a supervisor is told the path.
    pub(super) fn outbox(&self) -> PathBuf {
        let outbox =
            std::env::temp_dir().join(format!("planwave-{}", self.0.file_name().unwrap_or_default().display()));
        std::path::absolute(&outbox).unwrap_or(outbox)
    }

    /// Makes the outbox, without whatever an earlier start left in it.
    pub(super) fn make_outbox(&self) -> io::Result<()> {
        match fs::remove_dir_all(self.outbox()) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => create_private_dir(&self.outbox()),
        }
    }

    pub(super) fn events(&self) -> PathBuf {
        self.scratch().join("events.jsonl")
    }

    pub(super) fn path_of<R: Record>(&self) -> PathBuf {
        self.0.join(R::FILE)
    }

    pub(super) fn has<R: Record>(&self) -> bool {
        self.path_of::<R>().exists()
    }

    /// `None` also for a file that a power cut left empty.
    pub(super) fn read<R: Record>(&self) -> Option<R> {
        serde_json::from_slice(&fs::read(self.path_of::<R>()).ok()?).ok()
    }

    pub(super) fn write<R: Record>(&self, record: &R) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
        io::Write::write_all(&mut file, &serde_json::to_vec(record)?)?;
        file.persist(self.path_of::<R>())?;
        Ok(())
    }

    /// Makes the folder, for its owner only, and keeps readers waiting until the returned file is dropped.
    pub(super) fn begin(&self) -> io::Result<File> {
        create_private_dir(&self.scratch())?;
        let folder = File::open(&self.0)?;
        folder.lock()?;
        File::create(self.lock())?;
        Ok(folder)
    }

    /// Waits until nobody is starting the launch, and keeps it so until the returned file is dropped.
    pub(super) fn await_starter(&self) -> io::Result<File> {
        let folder = File::open(&self.0)?;
        folder.lock_shared()?;
        Ok(folder)
    }

    /// Takes the supervisor's lock.
    pub(super) fn lock_as_supervisor(&self) -> io::Result<File> {
        let file = File::open(self.lock())?;
        file.lock()?;
        Ok(file)
    }

    /// If no supervisor is there, keeps any from entering until the returned file is dropped.
    pub(super) fn lock_if_unsupervised(&self) -> io::Result<Option<File>> {
        let file = File::open(self.lock())?;
        match file.try_lock_shared() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// In doubt it has, because an agent without one gets ended.
    pub(super) fn has_supervisor(&self) -> bool {
        self.lock_if_unsupervised().map_or_else(|error| error.kind() != io::ErrorKind::NotFound, |lock| lock.is_none())
    }

    /// Waits until the supervisor has left.
    pub(super) fn await_supervisor_exit(&self) {
        while File::open(self.lock()).and_then(|file| file.lock_shared()).is_err() && self.has_supervisor() {
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    fn lock(&self) -> PathBuf {
        self.0.join("lock")
    }
}
