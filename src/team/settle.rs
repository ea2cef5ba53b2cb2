//! Brings a record up to date with its launch. A session is not over until its work has found its place.

use super::landing::{LandedSession, land_session};
use super::record::Record;
use super::records::Records;
use super::ticket::now;
use super::{Session, SessionKind, SessionWork, TicketStatus, Tickets};
use crate::error::Error;
use crate::project::Project;
use crate::spawn::{Ending, Handle, Launches, Outcome, ReportStatus, RuntimeState, SessionState};
use crate::text;
use crate::workspace::Repo;

const REASON_WIDTH: usize = 400;

#[derive(Clone, Copy)]
pub(crate) struct Settler<'a> {
    pub(super) project: &'a Project,
    pub(super) repo: &'a Repo,
    pub(super) records: &'a Records,
    pub(super) launches: &'a Launches,
}

impl Settler<'_> {
    /// Run by the supervisor when an agent has ended, and harmless at any other time.
    pub(crate) fn settle(&self, handle: &Handle) -> Result<(), Error> {
        self.settled(handle).map(drop)
    }

    /// The subject's latest session, once any start or landing that is under way has finished.
    pub(super) fn latest(&self, subject: &str) -> Result<Option<Record>, Error> {
        let last = self.records.latest(subject)?;
        last.map(|record| self.settled(record.handle())).transpose()
    }

    /// The record as it stands, without waiting for anyone who is working on it.
    pub(super) fn current(&self, record: Record) -> Result<Record, Error> {
        let is_open = record.session.state == SessionState::Active;
        match is_open.then(|| self.records.try_lock(record.handle())).flatten() {
            Some(_lock) => self.catch_up(self.records.find(record.handle())?.unwrap_or(record)),
            None => Ok(record),
        }
    }

    fn settled(&self, handle: &Handle) -> Result<Record, Error> {
        let _lock = self.records.lock(handle)?;
        self.catch_up(self.records.get(handle)?)
    }

    /// The caller holds the session's lock.
    pub(super) fn catch_up(&self, mut record: Record) -> Result<Record, Error> {
        if record.session.state != SessionState::Active {
            return Ok(record);
        }
        let Some(launch) = self.launches.open(record.handle()) else {
            return self.without_launch(record);
        };
        let outcome = launch.outcome();
        let session = &mut record.session;
        session.observe(&launch);
        record.harness_session = launch.session();
        match outcome {
            None if session.pid.is_some() && session.runtime_state != RuntimeState::Running => {
                session.runtime_state = RuntimeState::Running;
                self.records.save(&mut record)?;
            }
            None => {}
            Some(outcome) => {
                session.take_in(&outcome);
                if outcome.ending == Ending::Lost && record.conclusion.is_none() {
                    (session.state, session.runtime_state) = (SessionState::Orphaned, RuntimeState::Failed);
                    self.records.save(&mut record)?;
                } else {
                    // Whoever concludes a session overrules its report.
                    let admission = admitted_failure(&outcome).filter(|_| record.conclusion.is_none());
                    session.failure_reason = session.failure_reason.take().or(admission);
                    let finished = record.conclusion.is_some() || finished_by_itself(&outcome);
                    self.end(&mut record, finished)?;
                }
            }
        }
        Ok(record)
    }

    /// Its starter was killed half-way, or its launch was cleaned away before anyone looked.
    fn without_launch(&self, mut record: Record) -> Result<Record, Error> {
        let session = &mut record.session;
        if session.runtime_state == RuntimeState::Queued && session.resumed_from.is_none() {
            session.failure_reason = Some("its start was interrupted".into());
            record.place.take().map_or(Ok(()), |place| place.give_back_unused(self.repo))?;
            self.end(&mut record, false)?;
        } else {
            session.failure_reason = Some(Ending::Lost.to_string());
            (session.state, session.runtime_state) = (SessionState::Orphaned, RuntimeState::Failed);
            self.records.save(&mut record)?;
        }
        Ok(record)
    }

    /// Closes a session whose agent is gone. Only `finished` work lands.
    pub(super) fn end(&self, record: &mut Record, finished: bool) -> Result<(), Error> {
        if let Some(place) = &record.place {
            let LandedSession { work, obstacle } =
                land_session(self.project, self.repo, &record.session, place, finished).unwrap_or_else(|error| {
                    LandedSession {
                        work: SessionWork::default(),
                        obstacle: Some(format!("{error}; its work is still in its worktree, on `{}`", place.branch)),
                    }
                });
            let session = &mut record.session;
            session.failure_reason = obstacle.or(session.failure_reason.take());
            session.work = Some(work);
        }
        if let Err(error) = self.close_ticket(record) {
            record.session.warnings.push(error.to_string());
        }
        let session = &mut record.session;
        session.result = record.conclusion.clone().filter(|summary| !summary.is_empty()).or(session.result.take());
        session.state = SessionState::Ended;
        session.runtime_state =
            if session.failure_reason.is_some() { RuntimeState::Failed } else { RuntimeState::Stopped };
        session.stopped_at = Some(now());
        self.records.save(record)
    }

    /// Concluding moves a ticket to `done`, or to `review` if some of the work needs a person. Any other end moves
    /// it only out of `done`, where the agent may have put it before its work failed to land.
    fn close_ticket(&self, record: &Record) -> Result<(), Error> {
        let session = &record.session;
        let (SessionKind::Ticket, Some(id)) = (session.kind, &session.workitem_id) else { return Ok(()) };
        let work = session.work.clone().unwrap_or_default();
        let kept = match work.kept_on {
            Some(branch) => Some(format!("Work that did not land is on `{branch}`.")),
            None if work.not_landed.is_empty() => None,
            None => Some(format!("Some work did not land; see `planwave session show {}`.", session.runtime_handle)),
        };
        let left: Vec<_> = session.failure_reason.iter().cloned().chain(kept).chain(work.held).collect();
        let tickets = Tickets::of(self.project);
        match (tickets.get(id)?.status, record.conclusion.is_some(), left.is_empty()) {
            (from @ TicketStatus::Done, _, false) | (from @ TicketStatus::Progress, true, false) => {
                tickets.advance(id, from, TicketStatus::Review)?;
            }
            (from @ TicketStatus::Progress, true, true) => _ = tickets.advance(id, from, TicketStatus::Done)?,
            (_, true, _) => {}
            (_, false, _) => return Ok(()),
        }
        let remarks = format!("{}\n\n{}", record.conclusion.as_deref().unwrap_or_default(), left.join("\n"));
        if !remarks.trim().is_empty() {
            tickets.comment(id, &session.team_member_slug, &remarks)?;
        }
        Ok(())
    }
}

impl Session {
    pub(super) fn take_in(&mut self, outcome: &Outcome) {
        let words = |text: &str| Some(text::printable(text.trim())).filter(|text| !text.is_empty());
        self.report_notes = outcome.report.as_ref().and_then(|report| words(&report.notes));
        self.result = words(&outcome.final_message).or_else(|| self.report_notes.clone());
        self.usage = outcome.usage;
        self.failure_reason = outcome.failure_reason();
        let question = self.report_notes.as_ref().or(self.result.as_ref());
        self.stop_reason.get_or_insert_with(|| match question {
            _ if !asks_a_question(outcome) => outcome.ending.to_string(),
            Some(question) => format!("asked a question: {}", text::one_line(question, REASON_WIDTH)),
            None => "asked a question, and did not say which".into(),
        });
    }
}

fn finished_by_itself(outcome: &Outcome) -> bool {
    let failure = outcome.failure_reason().or_else(|| admitted_failure(outcome));
    outcome.ending != Ending::Stopped && failure.is_none() && !asks_a_question(outcome)
}

/// No check judges a session's work, so the agent's own word is all there is to go by.
fn admitted_failure(outcome: &Outcome) -> Option<String> {
    let report = outcome.report.as_ref().filter(|report| report.admits_failure)?;
    Some(format!("its report says {}", text::one_line(&report.notes, REASON_WIDTH)))
}

fn asks_a_question(outcome: &Outcome) -> bool {
    outcome.report.as_ref().is_some_and(|report| report.status == ReportStatus::Question)
}
