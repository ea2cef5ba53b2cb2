//! "Give this work to Cora": records a member's launch and returns, while another process starts it.

use serde_json::json;

use super::draft::Drafter;
use super::members::{DEFAULT_ROLE, member};
use super::occupancy::require_vacant;
use super::record::{Record, ticket_subject};
use super::records::Records;
use super::settle::Settler;
use super::start::Starter;
use super::work_item::WorkItem;
use super::{LaunchOptions, Session, SessionKind, TeamError};
use crate::error::Error;
use crate::project::Project;
use crate::prompt::Templates;
use crate::roster::{Agent, Source};
use crate::spawn::SessionState;
use crate::text;

const LONGEST_NAME: usize = 64;
const RESERVED_NAMES: [&str; 2] = ["team-lead", "architect"];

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

#[derive(Clone, Copy)]
pub(crate) struct Launcher<'a> {
    pub(super) project: &'a Project,
    pub(super) records: &'a Records,
    pub(super) drafter: Drafter<'a>,
    pub(super) starter: Starter<'a>,
    pub(super) settler: Settler<'a>,
}

impl Launcher<'_> {
    /// Never moves a ticket, and refuses one that has an agent.
    pub(crate) fn launch(&self, launch: &MemberLaunch) -> Result<Session, Error> {
        let item = launch.workitem_id.as_deref().map(|id| WorkItem::find(self.project, id)).transpose()?;
        let name = match (&launch.member, &item) {
            (Some(name), _) => name,
            (None, Some(item)) => item.assignee.as_ref().ok_or_else(|| TeamError::Unassigned(item.id.clone()))?,
            (None, None) => return Err(TeamError::Invalid("name a member, or a ticket with an assignee".into()).into()),
        };
        let record = self.member_record(&member(self.project, name)?, launch.task.as_deref(), item, &launch.options)?;
        let Some(ticket) = &record.session.workitem_id else { return self.starter.queue(record) };
        let _turn = self.records.lock_subject(&ticket_subject(ticket))?;
        require_vacant(self.records, self.settler, ticket)?;
        self.starter.queue(record)
    }

    /// The name must not be that of a teammate who is still at work.
    pub(crate) fn launch_teammate(&self, launch: &TeammateLaunch) -> Result<Session, Error> {
        let name = checked_name(&launch.name)?;
        let template = launch.template.as_deref().filter(|template| !template.trim().is_empty());
        let template = member(self.project, template.unwrap_or(DEFAULT_ROLE))?;
        let role = format!("{}\n\n{}", template.role, launch.custom_instructions.as_deref().unwrap_or_default());
        let agent = Agent { name: name.into(), role: role.trim_end().into(), source: Source::BuiltIn, ..template };
        let record = self.member_record(&agent, Some(&launch.prompt), None, &launch.options)?;

        let _turn = self.records.lock_subject(&record.subject)?;
        if self.settler.latest(&record.subject)?.is_some_and(|last| last.session.state == SessionState::Active) {
            return Err(TeamError::NameTaken(name.into()).into());
        }
        self.starter.queue(record)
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
        let mut record = self.drafter.draft(SessionKind::Member, subject, Some(agent), options)?;
        let session = &mut record.session;
        session.title = text::one_line(title, 100);
        session.task = task.map(Into::into);
        session.workitem_id = item.as_ref().map(|item| item.id.clone());

        let values = json!({"task": task, "ticket": item, "rules": self.drafter.rules(session)});
        record.prompt = Templates::load(self.project)?.render("member", &values)?;
        record.mcp = options.can_use_mcp.then(|| vec!["mcp".into()]);
        Ok(record)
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
