//! The tools of a ticket's agent, which act on its own ticket alone.

use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Effect, Route, tool};
use crate::team::{Team, TicketStatus, Tickets};

/// No schema here offers an id, but a model that gives its own ticket's anyway is not wrong.
#[derive(Deserialize, JsonSchema)]
struct Read {
    #[serde(alias = "ticket_id")]
    #[schemars(skip)]
    id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Comment {
    #[serde(alias = "ticket_id")]
    #[schemars(skip)]
    id: Option<String>,
    /// The comment, in Markdown.
    #[serde(alias = "comment", alias = "body", alias = "content")]
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct Move {
    #[serde(alias = "ticket_id")]
    #[schemars(skip)]
    id: Option<String>,
    /// The new status.
    #[serde(alias = "to")]
    #[schemars(with = "TicketStatus")]
    status: String,
}

#[derive(Deserialize, JsonSchema)]
struct Conclude {
    #[serde(alias = "ticket_id")]
    #[schemars(skip)]
    id: Option<String>,
    /// What you did and how you checked it, in a few sentences.
    summary: String,
}

pub(super) fn tools(ticket: &str) -> Vec<Route> {
    let [to_read, to_comment, to_move, to_conclude] = [ticket; 4].map(str::to_owned);
    vec![
        tool(
            "read_ticket",
            Effect::Reads,
            "Read your ticket as it is now, with any comments added since you started.",
            move |project, Read { id }| Ok(Tickets::of(&project).own(&to_read, id.as_deref())?),
        ),
        tool(
            "add_ticket_comment",
            Effect::Records,
            "Add a comment to your ticket: a decision, a finding or what blocks you.",
            move |project, Comment { id, text }| {
                let tickets = Tickets::of(&project);
                let ticket = tickets.own(&to_comment, id.as_deref())?;
                Ok(tickets.comment(&ticket.id, "agent", &text)?)
            },
        ),
        tool(
            "move_ticket",
            Effect::Records,
            "Give your ticket another status. This does not land your work; conclude_session does.",
            move |project, Move { id, status }| {
                let tickets = Tickets::of(&project);
                Ok(tickets.move_to(&tickets.own(&to_move, id.as_deref())?.id, status.parse()?)?)
            },
        ),
        tool(
            "conclude_session",
            Effect::Destroys,
            "Declare your work finished. It is committed and lands on the user's branch, and your session ends within \
             seconds, so call this last.",
            move |project, Conclude { id, summary }| {
                // The work must be able to land even if the ticket's file is gone.
                if id.as_ref().is_some_and(|id| *id != to_conclude) {
                    Tickets::of(&project).own(&to_conclude, id.as_deref())?;
                }
                Team::open(&project)?.control().conclude_ticket(&to_conclude, &summary)
            },
        ),
    ]
}
