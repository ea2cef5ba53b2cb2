//! Ending a session on somebody's word: stopping it, or concluding it.

use std::{env, fs};

use super::record::ticket_subject;
use super::records::Records;
use super::sessions::Sessions;
use super::settle::Settler;
use super::{Session, SessionKind, TeamError, Tickets};
use crate::error::{At, Error};
use crate::project::Project;
use crate::spawn::{Launch, Launches, SessionState};
use crate::text;
use crate::workspace::Repo;

#[derive(Clone, Copy)]
pub(crate) struct Control<'a> {
    pub(super) project: &'a Project,
    pub(super) repo: &'a Repo,
    pub(super) records: &'a Records,
    pub(super) launches: &'a Launches,
    pub(super) sessions: Sessions<'a>,
    pub(super) settler: Settler<'a>,
}

impl Control<'_> {
    /// Ends the agent, at once with `force`. Its unfinished work is kept on a branch. Stopping twice does no harm.
    pub(crate) fn stop(&self, reference: &str, force: bool, reason: Option<&str>) -> Result<Session, Error> {
        let session = self.sessions.find(reference)?;
        let handle = &session.runtime_handle;
        if session.kind == SessionKind::Task {
            self.launches.open(handle).map(|launch| launch.stop(force));
            return Ok(self.sessions.of_a_run(handle).unwrap_or(session));
        }
        // Whoever holds the lock may be installing dependencies, which can take minutes.
        let request = self.records.stop_request(handle);
        fs::write(&request, "").at("write", &request)?;
        let _lock = self.records.lock(handle)?;
        let _ = fs::remove_file(request);

        let mut record = self.records.get(handle)?;
        if record.session.state == SessionState::Ended {
            return Ok(record.session);
        }
        if let Some(reason) = reason {
            record.session.stop_reason = Some(text::one_line(reason, 400));
        }
        self.launches.open(handle).map(|launch| launch.stop(force));
        record = self.settler.catch_up(record)?;
        if record.session.state == SessionState::Orphaned {
            let finished = record.conclusion.is_some();
            record.session.failure_reason = None;
            self.settler.end(&mut record, finished)?;
        }
        Ok(record.session)
    }

    /// Declares the work finished: the agent ends and what is in scope lands. For a session that has ended,
    /// it tries again to bring held work to the user's branch.
    pub(crate) fn conclude(&self, reference: &str, summary: &str) -> Result<Session, Error> {
        let Session { runtime_handle: handle, kind, .. } = self.sessions.find(reference)?;
        if kind == SessionKind::Task {
            return Err(TeamError::BelongsToRun(handle).into());
        }
        let lock = self.records.lock(&handle)?;
        let mut record = self.records.get(&handle)?;
        if record.session.state == SessionState::Ended {
            let (Some(place), Some(work)) =
                (&record.place, record.session.work.as_mut().filter(|work| work.held.is_some()))
            else {
                return record.conclusion.map(|_| record.session).ok_or_else(|| TeamError::Ended(handle).into());
            };
            work.held = place.deliver(self.repo)?;
            self.records.save(&mut record)?;
            return Ok(record.session);
        }
        record.conclusion = Some(text::printable(summary.trim()));
        record.session.stop_reason = Some("concluded".into());
        self.records.save(&mut record)?;
        drop(lock);

        // An agent that concludes its own session cannot wait for its own end. Its supervisor has it settled.
        if env::var("PLANWAVE_SESSION").is_ok_and(|own| own == handle.as_str()) {
            self.launches.open(&handle).inspect(Launch::request_stop);
            return Ok(record.session);
        }
        self.stop(handle.as_str(), false, None)
    }

    /// [`Self::conclude`] for a ticket's agent, even if the ticket's file has been removed.
    pub(crate) fn conclude_ticket(&self, id: &str, summary: &str) -> Result<Session, Error> {
        let id = Tickets::of(self.project).get(id).map_or_else(|_| id.to_owned(), |ticket| ticket.id);
        let last = self.records.latest(&ticket_subject(&id))?.ok_or(TeamError::NoSession(id))?;
        self.conclude(last.handle().as_str(), summary)
    }
}
