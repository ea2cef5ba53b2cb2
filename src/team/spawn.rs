//! The architect and ticket agents: one session at a time each, by the table of states and modes.

use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::control::Control;
use super::draft::Drafter;
use super::members::{DEFAULT_ROLE, member};
use super::occupancy::require_vacant;
use super::record::{Record, ticket_subject};
use super::records::Records;
use super::settle::Settler;
use super::start::Starter;
use super::work_item::WorkItem;
use super::{LaunchOptions, Session, SessionKind, TeamError, Ticket, TicketStatus, Tickets};
use crate::error::Error;
use crate::harness::Harness;
use crate::project::{Backend, Project};
use crate::prompt::Templates;
use crate::spawn::{Decision, Handle, Launches, Mode, Resume, SessionState, decide};
use crate::text;

const ARCHITECT: &str = "architect";

#[derive(Debug, Clone, Default)]
pub(crate) struct SpawnOptions {
    pub mode: Mode,
    pub harness: Option<String>,
    pub model: Option<String>,
    /// tmux, unless this says otherwise.
    pub backend: Option<Backend>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct Spawned {
    /// The session's `runtime_handle`.
    pub session_id: Handle,
    pub tmux_session: Option<String>,
    pub tmux_window: Option<String>,
    pub state: SessionState,
    /// False when a session was already active, and was only focused.
    pub created: bool,
    pub session: Session,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<Ticket>,
}

/// The state of the architect, with its latest session.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct ArchitectState {
    pub state: SessionState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<Session>,
}

#[derive(Clone, Copy)]
pub(crate) struct Spawner<'a> {
    pub(super) project: &'a Project,
    pub(super) records: &'a Records,
    pub(super) launches: &'a Launches,
    pub(super) drafter: Drafter<'a>,
    pub(super) starter: Starter<'a>,
    pub(super) settler: Settler<'a>,
    pub(super) control: Control<'a>,
}

impl Spawner<'_> {
    pub(crate) fn architect(&self) -> Result<ArchitectState, Error> {
        let last = self.records.latest(ARCHITECT)?.map(|record| self.settler.current(record)).transpose()?;
        let session = last.map(|record| record.session);
        Ok(ArchitectState { state: session.as_ref().map_or(SessionState::Normal, |session| session.state), session })
    }

    pub(crate) fn spawn_architect(&self, options: &SpawnOptions) -> Result<Spawned, Error> {
        self.spawn(ARCHITECT, options, |options| {
            let mut record = self.drafter.draft(SessionKind::Architect, ARCHITECT.into(), None, options)?;
            record.prompt =
                Templates::load(self.project)?.render("architect", &json!({"project": self.project.name()}))?;
            record.mcp = Some(vec!["mcp".into(), "--role".into(), ARCHITECT.into()]);
            Ok(record)
        })
    }

    /// Starts the ticket's assignee, or else an implementer, and moves the ticket out of the backlog.
    pub(crate) fn spawn_ticket(&self, id: &str, options: &SpawnOptions) -> Result<Spawned, Error> {
        let tickets = Tickets::of(self.project);
        let ticket = tickets.get(id)?;
        if let Err(TeamError::AmbiguousTicket(id, paths)) = tickets.get(&ticket.id) {
            return Err(TeamError::SharedId(id, paths).into());
        }
        let subject = ticket_subject(&ticket.id);
        let spawned = self.spawn(&subject, options, |options| {
            require_vacant(self.records, self.settler, &ticket.id)?;
            // An assignee may well be a person, so one who cannot be launched is no error.
            let (agent, unfit) = match member(self.project, ticket.assignee.as_deref().unwrap_or(DEFAULT_ROLE)) {
                Ok(agent) => (agent, None),
                Err(error) => (member(self.project, DEFAULT_ROLE)?, Some(Error::from(error))),
            };
            let mut record = self.drafter.draft(SessionKind::Ticket, subject.clone(), Some(&agent), options)?;
            let stand_in = |error| format!("`{DEFAULT_ROLE}` stands in for the assignee, because {error}");
            record.session.warnings.extend(unfit.map(stand_in));
            record.session.title = text::one_line(&ticket.title, 100);
            record.session.workitem_id = Some(ticket.id.clone());
            let values = json!({"ticket": WorkItem::from(&ticket), "rules": self.drafter.rules(&record.session)});
            record.prompt = Templates::load(self.project)?.render("ticket-agent", &values)?;
            record.mcp = Some(vec!["mcp".into(), "--ticket".into(), ticket.id.clone()]);
            Ok(record)
        })?;
        // Moved last, so that a failed spawn has nothing to move back.
        let moved = tickets.advance(&ticket.id, TicketStatus::Backlog, TicketStatus::Progress).inspect_err(|_| {
            let _ = spawned
                .created
                .then(|| self.control.stop(spawned.session_id.as_str(), true, Some("its ticket could not be moved")));
        })?;
        Ok(Spawned { ticket: Some(moved), ..spawned })
    }

    fn spawn(
        &self,
        subject: &str,
        options: &SpawnOptions,
        draft: impl FnOnce(&LaunchOptions) -> Result<Record, Error>,
    ) -> Result<Spawned, Error> {
        let _turn = self.records.lock_subject(subject)?;
        let last = self.settler.latest(subject)?;
        let decision = decide(last.as_ref().map_or(SessionState::Normal, |last| last.session.state), options.mode)?;
        let fresh = LaunchOptions {
            harness: options.harness.clone(),
            model: options.model.clone(),
            backend: options.backend.or(Some(Backend::Tmux)),
            can_use_mcp: true,
            ..LaunchOptions::default()
        };
        let record = match (decision, last) {
            (Decision::Focus, Some(mut active)) => {
                // The agent may be ending at this moment, and its window with it.
                let unfocused = self.launches.open(active.handle()).and_then(|launch| launch.focus().err());
                active.session.warnings.extend(unfocused.map(|error| format!("its window was not focused: {error}")));
                active
            }
            (Decision::Resume, Some(orphan)) => self.succeed(&orphan, true, |orphan| {
                let Session { harness, backend, .. } = orphan.session.clone();
                self.resuming(
                    orphan,
                    draft(&LaunchOptions { harness: Some(harness), backend: Some(backend), ..fresh })?,
                )
            })?,
            (Decision::Replace, Some(orphan)) => self.succeed(&orphan, false, |_| draft(&fresh))?,
            _ => self.starter.start_now(draft(&fresh)?)?,
        };
        let session = record.session;
        Ok(Spawned {
            session_id: session.runtime_handle.clone(),
            tmux_session: session.tmux_session.clone(),
            tmux_window: session.tmux_window.clone(),
            state: session.state,
            created: decision != Decision::Focus,
            session,
            ticket: None,
        })
    }

    /// Starts an orphan's successor. The orphan ends only once that has worked, so a failure changes nothing.
    fn succeed(
        &self,
        orphan: &Record,
        takes_over_work: bool,
        draft: impl FnOnce(&Record) -> Result<Record, Error>,
    ) -> Result<Record, Error> {
        let _lock = self.records.lock(orphan.handle())?;
        let mut orphan = self.records.get(orphan.handle())?;
        if orphan.session.state != SessionState::Orphaned {
            return Err(TeamError::Ended(orphan.handle().clone()).into());
        }
        let mut successor = self.starter.start_now(draft(&orphan)?)?;
        let how = if takes_over_work { "was resumed as" } else { "was replaced by" };
        orphan.session.stop_reason = Some(format!("{how} {}", successor.handle()));
        orphan.session.failure_reason = None;
        orphan.place.take_if(|_| takes_over_work);
        self.settler.end(&mut orphan, false)?;
        let kept = orphan.session.work.and_then(|work| work.kept_on);
        successor.session.warnings.extend(kept.map(|branch| format!("the last session's work is kept on `{branch}`")));
        Ok(successor)
    }

    /// Gives a new record the orphan's worktree and, where the harness can resume, its conversation.
    fn resuming(&self, orphan: &Record, mut record: Record) -> Result<Record, Error> {
        let harness = Harness::named(&record.session.harness, &self.project.settings)?;
        let earlier = orphan.resume.as_ref().map(|resume| resume.usage_so_far).unwrap_or_default();
        let known = orphan.harness_session.clone().filter(|_| harness.can_resume());
        record.resume = known.map(|session| Resume { session, usage_so_far: earlier + orphan.session.usage });
        record.place.clone_from(&orphan.place);
        record.session.resumed_from = Some(orphan.handle().clone());
        record.session.model.clone_from(&orphan.session.model);
        record.prompt += "\nYour session was interrupted. Look at what is already done, and go on from there.\n";
        Ok(record)
    }
}
