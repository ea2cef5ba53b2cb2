//! What is known about a session, and what it takes to start and finish it.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::place::Place;
use super::ticket::now;
use crate::event::{Branch, Commit, Usage};
use crate::harness::{SessionId, Tools};
use crate::project::{Backend, Effort};
use crate::spawn::{Handle, Launch, Resume, Role, RuntimeState, SessionState};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum SessionKind {
    Architect,
    Ticket,
    Member,
    /// Started by a run, for a plan's task or to judge or merge one.
    Task,
}

/// The launch record.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub(crate) struct Session {
    pub runtime_handle: Handle,
    pub kind: SessionKind,
    pub runtime_state: RuntimeState,
    pub state: SessionState,
    /// A processkit member's id, or else the same as the slug.
    pub team_member_id: String,
    pub team_member_slug: String,
    /// One line on what it is for.
    pub title: String,
    pub task: Option<String>,
    /// The ticket or work item.
    pub workitem_id: Option<String>,
    pub harness: String,
    pub provider: Option<String>,
    /// Null leaves the choice to the harness.
    pub model: Option<String>,
    pub effort: Option<Effort>,
    pub backend: Backend,
    /// Empty means any file.
    pub write_scope: Vec<String>,
    pub can_write_context: bool,
    pub can_use_mcp: bool,
    /// Whether it works in a worktree, from which only what is in scope lands.
    pub confined: bool,
    #[schema(value_type = Option<String>)]
    pub workdir: Option<PathBuf>,
    pub pid: Option<u32>,
    pub tmux_session: Option<String>,
    pub tmux_window: Option<String>,
    #[schema(value_type = Option<String>)]
    pub prompt_file: Option<PathBuf>,
    /// The orphaned session that this one continues.
    pub resumed_from: Option<Handle>,
    /// The session that has taken over this one's job.
    #[serde(default)]
    pub retried_as: Option<Handle>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    pub updated_at: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub stopped_at: Option<Timestamp>,
    pub stop_reason: Option<String>,
    pub failure_reason: Option<String>,
    /// The agent's last words.
    pub result: Option<String>,
    /// The notes of the agent's report, such as its question.
    #[serde(default)]
    pub report_notes: Option<String>,
    pub usage: Usage,
    /// Set once a confined session has ended.
    pub work: Option<SessionWork>,
    pub warnings: Vec<String>,
}

/// Where a session's changes went.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub(crate) struct SessionWork {
    pub commit: Option<Commit>,
    #[schema(value_type = Vec<String>)]
    pub landed: Vec<PathBuf>,
    /// Changed, but out of scope or unfinished.
    #[schema(value_type = Vec<String>)]
    pub not_landed: Vec<PathBuf>,
    /// The branch that holds everything the agent wrote, if not all of it landed.
    pub kept_on: Option<Branch>,
    /// Why landed work has not reached the user's branch yet.
    pub held: Option<String>,
    pub notes: Vec<String>,
}

/// A session as the store holds it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Record {
    pub session: Session,
    /// Only a subject's latest session counts in the table of states and modes.
    pub subject: String,
    pub role: Option<Role>,
    #[serde(default)]
    pub tools: Tools,
    pub prompt: String,
    /// The arguments of the `planwave` that serves it MCP.
    pub mcp: Option<Vec<String>>,
    pub resume: Option<Resume>,
    /// `None` for an agent that works in the checkout.
    pub place: Option<Place>,
    /// Kept here too, because `planwave clean` deletes old launches.
    pub harness_session: Option<SessionId>,
    /// What the agent or the user said when declaring the work finished.
    pub conclusion: Option<String>,
}

impl Session {
    /// A queued session with no rights and no task.
    pub(super) fn new(
        runtime_handle: Handle,
        kind: SessionKind,
        member: &str,
        harness: &str,
        backend: Backend,
    ) -> Self {
        Self {
            runtime_handle,
            kind,
            runtime_state: RuntimeState::Queued,
            state: SessionState::Active,
            team_member_id: member.to_owned(),
            team_member_slug: member.to_owned(),
            title: member.to_owned(),
            task: None,
            workitem_id: None,
            harness: harness.to_owned(),
            provider: None,
            model: None,
            effort: None,
            backend,
            write_scope: Vec::new(),
            can_write_context: false,
            can_use_mcp: false,
            confined: false,
            workdir: None,
            pid: None,
            tmux_session: None,
            tmux_window: None,
            prompt_file: None,
            resumed_from: None,
            retried_as: None,
            created_at: now(),
            updated_at: now(),
            stopped_at: None,
            stop_reason: None,
            failure_reason: None,
            result: None,
            report_notes: None,
            usage: Usage::default(),
            work: None,
            warnings: Vec::new(),
        }
    }

    /// Takes in what the launch says of itself.
    pub(super) fn observe(&mut self, launch: &Launch) {
        self.pid = launch.pid();
        (self.tmux_session, self.tmux_window) = launch.pane().map(|pane| (pane.session, pane.window)).unzip();
        self.prompt_file = Some(launch.prompt_path());
        self.usage = launch.progress().usage;
    }

    /// The part of the handle that is enough to name it.
    pub(crate) fn short_handle(&self) -> &str {
        self.runtime_handle.as_str().rsplit('-').next().unwrap_or_default()
    }
}

impl Record {
    pub(super) fn handle(&self) -> &Handle {
        &self.session.runtime_handle
    }
}

/// The [`Record::subject`] of a ticket's sessions.
pub(super) fn ticket_subject(id: &str) -> String {
    format!("ticket:{id}")
}
