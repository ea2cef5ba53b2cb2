//! Tools that start team members.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tool::{Effect, NoArguments, Route, tool};
use crate::team::{self, MemberLaunch, Team, TeammateLaunch, WithOptions};

#[derive(Deserialize, JsonSchema)]
struct Member {
    /// A name from list_agent_templates, or a processkit TeamMember's id.
    #[serde(alias = "id", alias = "team_member_id", alias = "name")]
    member: String,
    /// What to do, written for an agent that has seen nothing of this conversation.
    #[serde(alias = "prompt")]
    task: Option<String>,
    /// A ticket's id, or a processkit WorkItem's, instead of a task or beside it.
    #[serde(alias = "ticket", alias = "ticket_id")]
    workitem_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Assignee {
    /// A ticket's id, or a processkit WorkItem's. It must have an assignee.
    #[serde(alias = "id", alias = "ticket", alias = "ticket_id")]
    workitem_id: String,
    /// Instructions to add to the ticket's own.
    task: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Teammate {
    /// A name of your choice: up to 64 letters, digits, `-` and `_`.
    name: String,
    /// What to do, written for an agent that has seen nothing of this conversation.
    #[serde(alias = "task")]
    prompt: String,
    /// The role to take, from list_agent_templates; `implementer` if left out.
    template: Option<String>,
    /// Added after the role's own instructions.
    #[serde(alias = "instructions")]
    custom_instructions: Option<String>,
}

pub(super) fn list_templates() -> Route {
    tool(
        "list_agent_templates",
        Effect::Reads,
        "List the team's members and roles. Any of the names can be launched, be a ticket's assignee or serve as a \
         teammate's template.",
        |project, NoArguments {}| Ok(json!({"templates": team::agent_templates(&project)})),
    )
}

pub(super) fn tools() -> Vec<Route> {
    vec![
        list_templates(),
        tool(
            "launch_team_member",
            Effect::Starts,
            "Give work to a member of the team: starts that member's agent on a task or a ticket, in a worktree of its \
             own. Returns the launch record at once; follow its `runtime_handle` with get_team_member_runtime. Changes \
             within `write_scope` land on the current branch when the agent ends. The ticket's status does not change.",
            |project, WithOptions { request: Member { member, task, workitem_id }, options }| {
                Team::open(&project)?.launcher().launch(&MemberLaunch {
                    member: Some(member),
                    task,
                    workitem_id,
                    options,
                })
            },
        ),
        tool(
            "launch_workitem_assignee",
            Effect::Starts,
            "Like launch_team_member, for whichever member a ticket or WorkItem is assigned to.",
            |project, WithOptions { request: Assignee { workitem_id, task }, options }| {
                Team::open(&project)?.launcher().launch(&MemberLaunch {
                    member: None,
                    task,
                    workitem_id: Some(workitem_id),
                    options,
                })
            },
        ),
        tool(
            "spawn_teammate",
            Effect::Starts,
            "Make up a teammate for one job, from a name, a prompt and a role template, and start it in a worktree of \
             its own. Returns the launch record at once. Other tools then know it by its name, which stays taken until \
             it stops.",
            |project, WithOptions { request: Teammate { name, prompt, template, custom_instructions }, options }| {
                let launch = TeammateLaunch { name, prompt, template, custom_instructions, options };
                Team::open(&project)?.launcher().launch_teammate(&launch)
            },
        ),
    ]
}
