//! "Give this work to Cora": records a member's launch and returns, while another process starts it.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::record::Record;
use super::work_item::WorkItem;
use super::{Session, SessionKind, Team, TeamError};
use crate::diagnostic;
use crate::error::Error;
use crate::project::{Backend, Effort, Project};
use crate::prompt::Templates;
use crate::roster::{Agent, EXECUTOR, Roster, Source};
use crate::spawn::SessionState;
use crate::text;

/// A start that takes longer, such as one that installs dependencies, is reported as queued.
const PATIENCE: Duration = Duration::from_secs(2);
const LONGEST_NAME: usize = 64;
const RESERVED_NAMES: [&str; 2] = ["team-lead", "architect"];
/// The role of an agent that was given none.
pub(super) const DEFAULT_ROLE: &str = "implementer";

/// Each of these outranks what the member's role and the settings say.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema, ToSchema)]
#[serde(default)]
pub(crate) struct LaunchOptions {
    /// The agent program, such as `claude` or `codex`.
    pub harness: Option<String>,
    /// `fast`, `standard`, `powerful` or a model's own name.
    pub model: Option<String>,
    pub effort: Option<Effort>,
    pub backend: Option<Backend>,
    /// Files, folders or globs from the project root. Changes to anything else never land.
    pub write_scope: Vec<String>,
    /// Whether changes in processkit's `context/` may land.
    pub can_write_context: bool,
    /// Whether the agent gets planwave's own MCP tools.
    pub can_use_mcp: bool,
}

/// Needs a task, a work item or both.
#[derive(Debug, Clone, Default)]
pub(crate) struct MemberLaunch {
    /// `None` launches the work item's assignee.
    pub member: Option<String>,
    pub task: Option<String>,
    /// A ticket's id, or a processkit WorkItem's.
    pub workitem_id: Option<String>,
    pub options: LaunchOptions,
}

/// A member made up for one job.
#[derive(Debug, Clone, Default)]
pub(crate) struct TeammateLaunch {
    pub name: String,
    pub prompt: String,
    /// Any member's name; its role is the teammate's.
    pub template: Option<String>,
    pub custom_instructions: Option<String>,
    pub options: LaunchOptions,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct AgentTemplate {
    pub name: String,
    pub description: String,
    pub source: Source,
}

/// Everyone who can be launched, or serve as a teammate's template.
pub(crate) fn agent_templates(project: &Project) -> Vec<AgentTemplate> {
    let roster = Roster::load(project);
    let members = roster.members().into_iter().filter(|agent| agent.unavailable.is_none() && agent.name != EXECUTOR);
    let template = |agent: &Agent| AgentTemplate {
        name: agent.name.clone(),
        description: agent.description.clone(),
        source: agent.source,
    };
    members.map(template).collect()
}

impl Team {
    /// Never moves a ticket.
    pub(crate) fn launch(&self, launch: &MemberLaunch) -> Result<Session, Error> {
        let item = launch.workitem_id.as_deref().map(|id| WorkItem::find(&self.project, id)).transpose()?;
        let name = match (&launch.member, &item) {
            (Some(name), _) => name,
            (None, Some(item)) => item.assignee.as_ref().ok_or_else(|| TeamError::Unassigned(item.id.clone()))?,
            (None, None) => return Err(TeamError::Invalid("name a member, or a ticket with an assignee".into()).into()),
        };
        self.queue(self.member_record(&self.member(name)?, launch.task.as_deref(), item, &launch.options)?)
    }

    /// The name must not be that of a teammate who is still at work.
    pub(crate) fn launch_teammate(&self, launch: &TeammateLaunch) -> Result<Session, Error> {
        let name = checked_name(&launch.name)?;
        let template = launch.template.as_deref().filter(|template| !template.trim().is_empty());
        let template = self.member(template.unwrap_or(DEFAULT_ROLE))?;
        let role = format!("{}\n\n{}", template.role, launch.custom_instructions.as_deref().unwrap_or_default());
        let agent = Agent { name: name.into(), role: role.trim_end().into(), source: Source::BuiltIn, ..template };
        let record = self.member_record(&agent, Some(&launch.prompt), None, &launch.options)?;

        let _turn = self.lock_subject(&record.subject)?;
        if self.latest(&record.subject)?.is_some_and(|last| last.session.state == SessionState::Active) {
            return Err(TeamError::NameTaken(name.into()).into());
        }
        self.queue(record)
    }

    pub(super) fn member(&self, name: &str) -> Result<Agent, TeamError> {
        let roster = Roster::load(&self.project);
        let Some(agent) = roster.member(name) else {
            let members = roster.members();
            let near = diagnostic::suggest(name, members.iter().map(|agent| agent.name.as_str()));
            return Err(TeamError::NoMember { name: name.into(), near: near.map(Into::into) });
        };
        match agent.unavailable.clone() {
            Some(reason) => Err(TeamError::MemberUnavailable { name: agent.name.clone(), reason }),
            None => Ok(agent.clone()),
        }
    }

    fn member_record(
        &self,
        agent: &Agent,
        task: Option<&str>,
        item: Option<WorkItem>,
        options: &LaunchOptions,
    ) -> Result<Record, Error> {
        let task = task.filter(|task| !task.trim().is_empty());
        let Some(title) = item.as_ref().map(|item| item.title.as_str()).or(task) else {
            return Err(TeamError::Invalid("a launch needs a task or a ticket".into()).into());
        };
        let subject = format!("member:{}", agent.name.to_lowercase());
        let mut record = self.draft(SessionKind::Member, subject, Some(agent), options)?;
        let session = &mut record.session;
        session.title = text::one_line(title, 100);
        session.task = task.map(Into::into);
        session.workitem_id = item.as_ref().map(|item| item.id.clone());

        let values = json!({"task": task, "ticket": item, "rules": self.rules(session)});
        record.prompt = Templates::load(&self.project)?.render("member", &values)?;
        record.mcp = options.can_use_mcp.then(|| vec!["mcp".into()]);
        Ok(record)
    }

    fn queue(&self, mut record: Record) -> Result<Session, Error> {
        let handle = record.handle().clone();
        // There is no worktree to wait for, and the user wants the app's pid.
        if !record.session.confined {
            return Ok(self.start_now(record)?.session);
        }
        let lock = self.lock(&handle)?;
        self.save(&mut record)?;
        let mut starter = self.spawn_starter(&handle, lock).inspect_err(|_| _ = self.forget(&handle))?;
        let (finished, wait) = mpsc::channel();
        thread::spawn(move || finished.send(starter.wait().is_ok()));
        let _ = wait.recv_timeout(PATIENCE);
        Ok(self.record(&handle)?.session)
    }
}

fn checked_name(name: &str) -> Result<&str, TeamError> {
    let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    if !plain || !(1..=LONGEST_NAME).contains(&name.len()) {
        let rule = format!("up to {LONGEST_NAME} letters, digits, `-` and `_`");
        return Err(TeamError::Invalid(format!("`{name}` is not a teammate's name; use {rule}")));
    }
    if RESERVED_NAMES.iter().any(|reserved| name.eq_ignore_ascii_case(reserved)) {
        return Err(TeamError::Invalid(format!("the name `{name}` is reserved")));
    }
    Ok(name)
}
