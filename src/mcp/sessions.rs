//! Tools that watch and stop agents, however they were started.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tool::{Effect, NoArguments, Route, tool};
use crate::team::Team;

#[derive(Deserialize, JsonSchema)]
struct Runtime {
    /// From the launch record. A member's name or a ticket's id means its latest session.
    #[serde(alias = "id", alias = "handle", alias = "session_id", alias = "agent_name", alias = "member")]
    runtime_handle: String,
}

#[derive(Deserialize, JsonSchema)]
struct Stop {
    /// From the launch record. A member's name or a ticket's id means its latest session.
    #[serde(alias = "id", alias = "handle", alias = "session_id", alias = "agent_name", alias = "member")]
    runtime_handle: String,
    /// Why, for the record.
    reason: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Agent {
    /// A teammate's or member's name, or a `runtime_handle`.
    #[serde(alias = "name", alias = "id", alias = "runtime_handle", alias = "session_id")]
    agent_name: String,
}

pub(super) fn tools() -> Vec<Route> {
    vec![
        tool(
            "get_team_member_runtime",
            Effect::Reads,
            "Show a launch record as it is now. `runtime_state` is queued, starting, running, stopped or failed. Once \
             the agent has ended, `result` holds its last words and `work` says which of its changes landed.",
            |project, Runtime { runtime_handle }| Team::open(&project)?.sessions().find(&runtime_handle),
        ),
        tool(
            "list_team_member_runtimes",
            Effect::Reads,
            "List launch records, the newest first: those of members, teammates, tickets, the architect and plans' tasks.",
            |project, filter| Ok(json!({"sessions": Team::open(&project)?.sessions().list(&filter)?})),
        ),
        tool(
            "stop_team_member_runtime",
            Effect::Destroys,
            "Stop an agent, giving it a moment to exit. Its unfinished work does not land, and is kept on the branch in \
             `work.kept_on`. Stopping twice does no harm.",
            |project, Stop { runtime_handle, reason }| {
                Team::open(&project)?.control().stop(&runtime_handle, false, reason.as_deref())
            },
        ),
        tool(
            "force_kill_teammate",
            Effect::Destroys,
            "Kill an agent at once, for instance one that is hung. Its unfinished work is kept on a branch, and its name \
             is free again.",
            |project, Agent { agent_name }| Team::open(&project)?.control().stop(&agent_name, true, None),
        ),
        tool(
            "check_agent_health",
            Effect::Reads,
            "Say whether an agent is getting anywhere. `status` is alive, dead, hung (nothing has changed for two \
             minutes) or waiting (a dialog needs the user), and `detail` says more.",
            |project, Agent { agent_name }| Team::open(&project)?.sessions().health(&agent_name),
        ),
        tool(
            "check_all_agents_health",
            Effect::Reads,
            "check_agent_health for every session that has not ended.",
            |project, NoArguments {}| Ok(json!({"agents": Team::open(&project)?.sessions().all_health()?})),
        ),
    ]
}
