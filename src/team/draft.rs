//! Settles who runs where, on which harness and with what rights, before anything is changed.

use std::path::{Component, Path};

use serde_json::{Value, json};

use super::own_command::own_command;
use super::place::Place;
use super::record::Record;
use super::{LaunchOptions, Session, SessionKind, TeamError};
use crate::error::Error;
use crate::event::Branch;
use crate::harness::{Harness, Tools};
use crate::land::Queue;
use crate::project::{Backend, ModelChoice, Project};
use crate::roster::{Agent, MEMBER_PREFIX, Source};
use crate::spawn::{Handle, Launches, Role};
use crate::workspace::Repo;

const DESKTOP_HARNESS: &str = "opencode";
const UNCONFINED: &str =
    "a desktop launch is unconfined: the app works in your checkout, and no write scope or sandbox is enforced";

#[derive(Clone, Copy)]
pub(super) struct Drafter<'a> {
    pub project: &'a Project,
    pub repo: &'a Repo,
}

impl Drafter<'_> {
    /// A record without a task or a prompt. Refuses whatever could not be started, or could not land.
    pub(super) fn draft(
        &self,
        kind: SessionKind,
        subject: String,
        agent: Option<&Agent>,
        options: &LaunchOptions,
    ) -> Result<Record, Error> {
        let settings = &self.project.settings;
        let backend = options.backend.unwrap_or(settings.backend);
        let chosen = options.harness.as_deref().or(agent.and_then(|agent| agent.harness.as_deref()));
        let chosen = if backend == Backend::Desktop { Some(DESKTOP_HARNESS) } else { chosen };
        let harness = Harness::named_or_default(chosen, settings)?;
        Launches::check(&harness, backend, settings.sandbox)?;

        let name = agent.map_or_else(|| kind.to_string(), |agent| agent.name.clone());
        let prefix = if agent.is_some_and(|agent| agent.source == Source::Processkit) { MEMBER_PREFIX } else { "" };
        let mut warnings = if backend == Backend::Desktop { vec![UNCONFINED.into()] } else { harness.warnings() };
        warnings.extend(agent.filter(|_| options.effort.is_none()).and_then(Agent::effort_warning));
        let session = Session {
            team_member_id: format!("{prefix}{name}"),
            provider: harness.provider().map(Into::into),
            model: self.model_choice(agent, options).and_then(|choice| harness.model(&choice)),
            effort: options.effort.or(agent.and_then(|agent| agent.effort)),
            write_scope: self.write_scope(agent, options)?,
            can_write_context: options.can_write_context,
            can_use_mcp: options.can_use_mcp,
            confined: kind != SessionKind::Architect && backend != Backend::Desktop,
            warnings,
            ..Session::new(Handle::new(&name), kind, &name, harness.name(), backend)
        };
        Ok(Record {
            place: session.confined.then(|| self.place(&session)).transpose()?,
            session,
            subject,
            role: agent.map(|agent| Role { name, text: agent.role.clone() }),
            tools: agent.map(|agent| Tools::new(&agent.tools, &agent.disallowed_tools)).unwrap_or_default(),
            prompt: String::new(),
            mcp: None,
            resume: None,
            harness_session: None,
            conclusion: None,
        })
    }

    /// What the prompt templates tell an agent about its place and its end.
    pub(super) fn rules(&self, session: &Session) -> Value {
        let conclude = own_command(self.project, &["session", "conclude", session.runtime_handle.as_str()]);
        json!({
            "confined": session.confined,
            "write_scope": session.write_scope,
            "context_closed": !session.can_write_context && self.project.root.join("context").is_dir(),
            "interactive": session.backend == Backend::Tmux,
            "conclude_command": conclude.to_string(),
        })
    }

    fn model_choice(&self, agent: Option<&Agent>, options: &LaunchOptions) -> Option<ModelChoice> {
        // GSD's profile speaks of those who carry out work, which the architect does not.
        let from_gsd = agent.and(self.project.gsd.executor_model.as_ref());
        let usual = agent.and_then(|agent| agent.model.as_ref()).or(self.project.settings.model.as_ref());
        options.model.as_deref().and_then(ModelChoice::unless_inherited).or_else(|| usual.or(from_gsd).cloned())
    }

    fn write_scope(&self, agent: Option<&Agent>, options: &LaunchOptions) -> Result<Vec<String>, TeamError> {
        if options.write_scope.is_empty() {
            return Ok(agent.iter().flat_map(|agent| &agent.write_scope).map(ToString::to_string).collect());
        }
        let from_root = |pattern: &String| {
            let path = Path::new(pattern.trim());
            let path = path.strip_prefix(&self.project.root).unwrap_or(path);
            let outside = path.components().any(|part| matches!(part, Component::RootDir | Component::ParentDir));
            if outside || path.as_os_str().is_empty() {
                return Err(TeamError::Invalid(format!("write scope `{pattern}` names nothing inside the project")));
            }
            Ok(path.to_string_lossy().into_owned())
        };
        options.write_scope.iter().map(from_root).collect()
    }

    pub(super) fn place(&self, session: &Session) -> Result<Place, Error> {
        let target = self.repo.current_branch()?;
        self.repo.require_identity()?;
        let base = Queue { repo: self.repo, target: &target }.start_point()?;
        Ok(Place { branch: branch_of(session, "agent"), target, base, provisioned: Vec::new(), ready_at: None })
    }
}

/// Such as `planwave/agent/cora-1f2e3d4c`.
pub(super) fn branch_of(session: &Session, kind: &str) -> Branch {
    Branch::for_work(kind, &format!("{:.40}-{}", session.team_member_slug, session.short_handle()))
}
