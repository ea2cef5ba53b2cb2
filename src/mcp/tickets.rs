//! Tools that keep the ticket board and start agents on tickets.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tool::{Effect, Route, tool};
use crate::project::Backend;
use crate::spawn::Mode;
use crate::team::{SpawnOptions, Team, Ticket, TicketChanges, TicketList, TicketStatus, Tickets, delete_ticket};

/// Statuses and modes stay text until `team` and `spawn` parse them, so that a wrong one gets its own code.
#[derive(Deserialize, JsonSchema)]
struct Filter {
    /// Only the tickets with this status.
    #[serde(default)]
    #[schemars(with = "Option<TicketStatus>")]
    status: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct WhichTicket {
    /// The ticket's id.
    #[serde(alias = "ticket_id")]
    id: String,
}

#[derive(Deserialize, JsonSchema)]
struct Update {
    /// The ticket's id.
    #[serde(alias = "ticket_id")]
    id: String,
    /// A new title.
    title: Option<String>,
    /// Markdown that replaces the whole body.
    #[serde(alias = "description")]
    body: Option<String>,
    /// A free label, such as `bug` or `feature`.
    #[serde(rename = "type")]
    kind: Option<String>,
    /// A team member; an empty string removes the assignee.
    assignee: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Move {
    /// The ticket's id.
    #[serde(alias = "ticket_id")]
    id: String,
    /// The new status.
    #[serde(alias = "to")]
    #[schemars(with = "TicketStatus")]
    status: String,
}

#[derive(Deserialize, JsonSchema)]
struct Comment {
    /// The ticket's id.
    #[serde(alias = "ticket_id")]
    id: String,
    /// The comment, in Markdown.
    #[serde(alias = "comment", alias = "body", alias = "content")]
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct Spawn {
    /// The ticket to work on.
    #[serde(alias = "id", alias = "ticket")]
    ticket_id: String,
    /// `normal` if left out.
    #[serde(default)]
    #[schemars(with = "Option<Mode>")]
    mode: Option<String>,
    /// The agent program, such as `claude` or `codex`. Leave it out for the project's default.
    #[serde(alias = "agent")]
    harness: Option<String>,
    /// `fast`, `standard`, `powerful` or a model's own name.
    model: Option<String>,
    /// `tmux` if left out.
    backend: Option<Backend>,
}

/// Comments are signed `author`.
pub(super) fn tools(author: &'static str) -> Vec<Route> {
    vec![
        tool(
            "list_tickets",
            Effect::Reads,
            "List tickets by status, oldest first, without their bodies and comments; read_ticket has those.",
            |project, Filter { status }| {
                let TicketList { tickets, warnings } =
                    Tickets::of(&project).list(status.map(|status| status.parse()).transpose()?)?;
                let brief = |Ticket { id, title, kind, status, assignee, .. }| json!({"id": id, "title": title, "type": kind, "status": status, "assignee": assignee});
                Ok(json!({"tickets": tickets.into_iter().map(brief).collect::<Vec<_>>(), "warnings": warnings}))
            },
        ),
        tool(
            "read_ticket",
            Effect::Reads,
            "Read a ticket, with its body and comments.",
            |project, WhichTicket { id }| Ok(Tickets::of(&project).get(&id)?),
        ),
        tool(
            "create_ticket",
            Effect::Records,
            "Add a ticket to the backlog and return it, with its `id`. This starts no agent; spawn_session does.",
            |project, new| Ok(Tickets::of(&project).create(new)?),
        ),
        tool(
            "update_ticket",
            Effect::Destroys,
            "Change a ticket's title, body, type or assignee. What you leave out stays as it is.",
            |project, Update { id, title, body, kind, assignee }| {
                Ok(Tickets::of(&project).update(&id, TicketChanges { title, body, kind, assignee })?)
            },
        ),
        tool(
            "move_ticket",
            Effect::Records,
            "Give a ticket another status. This neither starts nor stops its agent.",
            |project, Move { id, status }| Ok(Tickets::of(&project).move_to(&id, status.parse()?)?),
        ),
        tool(
            "add_ticket_comment",
            Effect::Records,
            "Add a comment to a ticket. An agent that is started on the ticket is shown its comments.",
            move |project, Comment { id, text }| Ok(Tickets::of(&project).comment(&id, author, &text)?),
        ),
        tool(
            "delete_ticket",
            Effect::Destroys,
            "Delete a ticket's file, and return what it held. To close a ticket, move it to `done` instead.",
            |project, WhichTicket { id }| delete_ticket(&project, &id),
        ),
        tool(
            "spawn_session",
            Effect::Starts,
            "Start an agent on a ticket, in its own worktree and tmux window, and move the ticket from `backlog` to \
             `progress`. Returns once the agent has started, with its `session_id`. A ticket has one session at a time: \
             if one is active, it is returned with `created` false. After the error `session_orphaned`, call again with \
             mode `resume` or `fresh`.",
            |project, Spawn { ticket_id, mode, harness, model, backend }| {
                let mode = mode.map(|mode| mode.parse()).transpose()?.unwrap_or_default();
                Team::open(&project)?
                    .spawner()
                    .spawn_ticket(&ticket_id, &SpawnOptions { mode, harness, model, backend })
            },
        ),
    ]
}
