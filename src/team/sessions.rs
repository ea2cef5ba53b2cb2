//! Lists sessions, however they were started, and finds the one that the user means.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;

use super::records::Records;
use super::settle::Settler;
use super::{Session, SessionKind, TeamError, Tickets};
use crate::error::Error;
use crate::project::Project;
use crate::roster::MEMBER_PREFIX;
use crate::spawn::{Handle, Launches, SessionState};

const SHORTEST_PART: usize = 4;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub(crate) struct SessionFilter {
    /// Only this team member's, by name or id.
    pub member: Option<String>,
    /// A `runtime_state` or a `state`.
    #[param(inline)]
    pub state: Option<StateFilter>,
    /// Only those that are queued, starting or running.
    pub active_only: bool,
}

/// A record has two states, and they share no word.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema, clap::ValueEnum, strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum StateFilter {
    Queued,
    Starting,
    Running,
    Stopped,
    Failed,
    Active,
    Orphaned,
    Ended,
}

impl SessionFilter {
    fn admits(&self, session: &Session) -> bool {
        let states = [session.runtime_state.to_string(), session.state.to_string()];
        self.member.as_deref().is_none_or(|member| session.is_member(member))
            && self.state.is_none_or(|state| states.contains(&state.to_string()))
            && (!self.active_only || session.state == SessionState::Active)
    }
}

impl Session {
    fn is_member(&self, name: &str) -> bool {
        self.team_member_slug.eq_ignore_ascii_case(name.strip_prefix(MEMBER_PREFIX).unwrap_or(name))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Sessions<'a> {
    pub(super) project: &'a Project,
    pub(super) records: &'a Records,
    pub(super) launches: &'a Launches,
    pub(super) settler: Settler<'a>,
}

impl Sessions<'_> {
    /// Newest first.
    pub(crate) fn list(&self, filter: &SessionFilter) -> Result<Vec<Session>, Error> {
        // Read before the records, which are written before their launches.
        let mut unrecorded: BTreeSet<_> = self.launches.handles().into_iter().collect();
        let mut sessions = Vec::new();
        for record in self.records.all()? {
            unrecorded.remove(record.handle());
            sessions.push(self.settler.current(record)?.session);
        }
        sessions.extend(unrecorded.iter().filter_map(|handle| self.of_a_run(handle)));
        sessions.retain(|session| filter.admits(session));
        sessions.sort_by_key(|session| std::cmp::Reverse(session.created_at));
        Ok(sessions)
    }

    /// By its handle or the end of it; or the latest session of a member, a ticket or `architect`, an active one first.
    pub(crate) fn find(&self, reference: &str) -> Result<Session, Error> {
        let reference = reference.trim();
        if let Ok(handle) = reference.parse::<Handle>() {
            if let Some(record) = self.records.find(&handle)? {
                return Ok(self.settler.current(record)?.session);
            }
            if let Some(session) = self.of_a_run(&handle) {
                return Ok(session);
            }
        }
        let ticket = Tickets::of(self.project).get(reference).map_or_else(|_| reference.to_owned(), |ticket| ticket.id);
        let (named, mut others): (Vec<_>, Vec<_>) = self
            .list(&SessionFilter::default())?
            .into_iter()
            .partition(|session| session.is_member(reference) || session.workitem_id.as_ref() == Some(&ticket));
        if let Some(session) = named.into_iter().min_by_key(|session| session.state != SessionState::Active) {
            return Ok(session);
        }
        others
            .retain(|session| reference.len() >= SHORTEST_PART && session.runtime_handle.as_str().ends_with(reference));
        match others.len() {
            0 => Err(TeamError::NoSession(reference.into()).into()),
            1 => Ok(others.remove(0)),
            _ => {
                let handles = others.into_iter().map(|session| session.runtime_handle).collect();
                Err(TeamError::AmbiguousSession(reference.into(), handles).into())
            }
        }
    }

    /// A launch that has no record here, described from its folder.
    pub(super) fn of_a_run(&self, handle: &Handle) -> Option<Session> {
        let launch = self.launches.open(handle)?;
        let about = launch.about()?;
        let agent = about.agent.unwrap_or_else(|| about.harness.clone());
        let mut session = Session {
            runtime_state: launch.state(),
            state: launch.session_state(),
            title: about.title,
            provider: about.provider,
            model: about.model,
            effort: about.effort,
            can_write_context: true,
            confined: about.workdir != self.project.root,
            workdir: Some(about.workdir),
            created_at: about.started,
            updated_at: launch.ended_at().unwrap_or(about.started),
            stopped_at: launch.ended_at(),
            ..Session::new(handle.clone(), SessionKind::Task, &agent, &about.harness, about.backend)
        };
        session.observe(&launch);
        launch.outcome().inspect(|outcome| session.take_in(outcome));
        Some(session)
    }
}
