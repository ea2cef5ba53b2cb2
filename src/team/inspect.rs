//! Looking at a session: its health, what it printed, and its window.

use serde::Serialize;
use utoipa::ToSchema;

use super::sessions::Sessions;
use super::{Session, SessionFilter, TeamError};
use crate::error::Error;
use crate::process::CommandSpec;
use crate::spawn::{Handle, Health, HealthStatus, Log, LogPage, LogRange, SessionState};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct SessionHealth {
    pub runtime_handle: Handle,
    pub agent_name: String,
    pub status: HealthStatus,
    pub detail: String,
}

impl Sessions<'_> {
    pub(crate) fn health(&self, reference: &str) -> Result<SessionHealth, Error> {
        Ok(self.health_of(&self.find(reference)?))
    }

    /// Of every session that has not ended.
    pub(crate) fn all_health(&self) -> Result<Vec<SessionHealth>, Error> {
        let sessions = self.list(&SessionFilter::default())?;
        let open = sessions.iter().filter(|session| session.state != SessionState::Ended);
        Ok(open.map(|session| self.health_of(session)).collect())
    }

    pub(crate) fn health_of(&self, session: &Session) -> SessionHealth {
        let Health { status, detail } = match self.launches.open(&session.runtime_handle) {
            // The record knows more than the launch: an agent that exited well may have failed to land.
            _ if session.state != SessionState::Active => {
                let reason = session.failure_reason.clone().or_else(|| session.stop_reason.clone());
                Health { status: HealthStatus::Dead, detail: reason.unwrap_or_default() }
            }
            Some(launch) => launch.health(),
            None => Health { status: HealthStatus::Alive, detail: "its worktree is being prepared".into() },
        };
        let (runtime_handle, agent_name) = (session.runtime_handle.clone(), session.team_member_slug.clone());
        SessionHealth { runtime_handle, agent_name, status, detail }
    }

    /// The next printable piece of what the agent printed, and the offset to go on from.
    pub(crate) fn transcript(&self, handle: &Handle, offset: u64) -> (String, u64) {
        self.launches.open(handle).map_or((String::new(), offset), |launch| launch.transcript(offset))
    }

    /// A part of what the agent printed.
    pub(crate) fn log(&self, reference: &str, range: LogRange) -> Result<LogPage, Error> {
        let launch = self.launches.open(&self.find(reference)?.runtime_handle);
        Ok(launch.map(|launch| Log(launch.log_path()).page(range)).unwrap_or_default())
    }

    /// Focuses the session's window, and returns the command that brings it to a terminal.
    pub(crate) fn attach(&self, reference: &str) -> Result<CommandSpec, Error> {
        let handle = self.find(reference)?.runtime_handle;
        let window = self.launches.open(&handle).and_then(|launch| Some((launch.attach_command()?, launch)));
        let (command, launch) = window.ok_or(TeamError::NoWindow(handle))?;
        launch.focus()?;
        Ok(command)
    }
}
