//! What can be done to a session: ask after its health, read it, attach to it, stop it or conclude it.

use std::{env, fs};

use serde::Serialize;
use utoipa::ToSchema;

use super::{Session, SessionFilter, SessionKind, Team, TeamError};
use crate::error::{At, Error};
use crate::process::CommandSpec;
use crate::spawn::{Handle, Health, HealthStatus, Launch, SessionState};
use crate::text;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct SessionHealth {
    pub runtime_handle: Handle,
    pub agent_name: String,
    pub status: HealthStatus,
    pub detail: String,
}

impl Team {
    pub(crate) fn health(&self, reference: &str) -> Result<SessionHealth, Error> {
        Ok(self.health_of(&self.session(reference)?))
    }

    /// Of every session that has not ended.
    pub(crate) fn all_health(&self) -> Result<Vec<SessionHealth>, Error> {
        let sessions = self.sessions(&SessionFilter::default())?;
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

    /// At most the last `limit` bytes of what the agent printed.
    pub(crate) fn log(&self, reference: &str, limit: u64) -> Result<String, Error> {
        let launch = self.launches.open(&self.session(reference)?.runtime_handle);
        Ok(launch.map(|launch| launch.transcript_tail(limit)).unwrap_or_default())
    }

    /// Focuses the session's window, and returns the command that brings it to a terminal.
    pub(crate) fn attach(&self, reference: &str) -> Result<CommandSpec, Error> {
        let handle = self.session(reference)?.runtime_handle;
        let window = self.launches.open(&handle).and_then(|launch| Some((launch.attach_command()?, launch)));
        let (command, launch) = window.ok_or(TeamError::NoWindow(handle))?;
        launch.focus()?;
        Ok(command)
    }

    /// Ends the agent, at once with `force`. Its unfinished work is kept on a branch. Stopping twice does no harm.
    pub(crate) fn stop(&self, reference: &str, force: bool, reason: Option<&str>) -> Result<Session, Error> {
        let session = self.session(reference)?;
        let handle = &session.runtime_handle;
        if session.kind == SessionKind::Task {
            self.launches.open(handle).map(|launch| launch.stop(force));
            return Ok(self.of_a_run(handle).unwrap_or(session));
        }
        // Whoever holds the lock may be installing dependencies, which can take minutes.
        let request = self.stop_request(handle);
        fs::write(&request, "").at("write", &request)?;
        let _lock = self.lock(handle)?;
        let _ = fs::remove_file(request);

        let mut record = self.record(handle)?;
        if record.session.state == SessionState::Ended {
            return Ok(record.session);
        }
        if let Some(reason) = reason {
            record.session.stop_reason = Some(text::one_line(reason, 400));
        }
        self.launches.open(handle).map(|launch| launch.stop(force));
        record = self.catch_up(record)?;
        if record.session.state == SessionState::Orphaned {
            let finished = record.conclusion.is_some();
            record.session.failure_reason = None;
            self.end(&mut record, finished)?;
        }
        Ok(record.session)
    }

    /// Declares the work finished: the agent ends and what is in scope lands. For a session that has ended,
    /// it tries again to bring held work to the user's branch.
    pub(crate) fn conclude(&self, reference: &str, summary: &str) -> Result<Session, Error> {
        let Session { runtime_handle: handle, kind, .. } = self.session(reference)?;
        if kind == SessionKind::Task {
            return Err(TeamError::BelongsToRun(handle).into());
        }
        let lock = self.lock(&handle)?;
        let mut record = self.record(&handle)?;
        if record.session.state == SessionState::Ended {
            let (Some(place), Some(work)) =
                (&record.place, record.session.work.as_mut().filter(|work| work.held.is_some()))
            else {
                return record.conclusion.map(|_| record.session).ok_or_else(|| TeamError::Ended(handle).into());
            };
            work.held = self.deliver(place)?;
            self.save(&mut record)?;
            return Ok(record.session);
        }
        record.conclusion = Some(text::printable(summary.trim()));
        record.session.stop_reason = Some("concluded".into());
        self.save(&mut record)?;
        drop(lock);

        // An agent that concludes its own session cannot wait for its own end. Its supervisor has it settled.
        if env::var("PLANWAVE_SESSION").is_ok_and(|own| own == handle.as_str()) {
            self.launches.open(&handle).inspect(Launch::request_stop);
            return Ok(record.session);
        }
        self.stop(handle.as_str(), false, None)
    }
}
