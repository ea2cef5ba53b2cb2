//! Who can be launched.

use serde::Serialize;
use utoipa::ToSchema;

use super::TeamError;
use crate::diagnostic;
use crate::project::Project;
use crate::roster::{Agent, EXECUTOR, Roster, Source};

/// The role of an agent that was given none.
pub(super) const DEFAULT_ROLE: &str = "implementer";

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

pub(super) fn member(project: &Project, name: &str) -> Result<Agent, TeamError> {
    let roster = Roster::load(project);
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
