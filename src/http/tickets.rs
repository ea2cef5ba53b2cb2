//! The ticket board. A ticket's address holds its status, and a ticket under another status is not found.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::body::Body;
use super::error::{ApiError, Reply, StatusReply};
use crate::error::Error;
use crate::project::Project;
use crate::run::Served;
use crate::team::{self, NewTicket, TeamError, Ticket, TicketChanges, TicketList, TicketStatus, Tickets};

pub(super) fn routes() -> OpenApiRouter<Served> {
    OpenApiRouter::new()
        .routes(routes!(list_tickets, create_ticket))
        .routes(routes!(list_tickets_by_status))
        .routes(routes!(get_ticket, update_ticket, delete_ticket))
        .routes(routes!(move_ticket))
        .routes(routes!(comment_on_ticket))
}

/// Statuses stay text until `team` parses them, so that a wrong one gets its own code.
#[derive(Deserialize, IntoParams)]
pub(super) struct TicketPath {
    #[param(value_type = TicketStatus)]
    status: String,
    /// The ticket's id, the start of it, or its file's name.
    id: String,
}

impl TicketPath {
    pub(super) fn find(&self, project: &Project) -> Result<Ticket, Error> {
        Ok(Tickets::of(project).get_in(self.status.parse()?, &self.id)?)
    }

    async fn change(
        self,
        served: Served,
        change: impl FnOnce(Tickets, &str) -> Result<Ticket, TeamError> + Send + 'static,
    ) -> Reply<Ticket> {
        Ok(Json(
            served.with(move |project| Ok(change(Tickets::of(&project), &self.find(&project)?.reference())?)).await?,
        ))
    }
}

#[derive(Deserialize, ToSchema)]
struct TicketMove {
    #[serde(alias = "status")]
    #[schema(value_type = TicketStatus)]
    to: String,
}

#[derive(Deserialize, ToSchema)]
struct NewComment {
    #[serde(alias = "comment", alias = "body", alias = "content")]
    text: String,
    /// `user` if left out.
    author: Option<String>,
}

/// List all tickets
#[utoipa::path(get, path = "/tickets", tag = "tickets", responses((status = 200, body = TicketList)))]
async fn list_tickets(State(served): State<Served>) -> Reply<TicketList> {
    list(served, None).await
}

/// List the tickets of one status
#[utoipa::path(get, path = "/tickets/{status}", tag = "tickets", params(("status" = TicketStatus, Path)), responses(
    (status = 200, body = TicketList),
))]
async fn list_tickets_by_status(State(served): State<Served>, Path(status): Path<String>) -> Reply<TicketList> {
    list(served, Some(status.parse()?)).await
}

async fn list(served: Served, status: Option<TicketStatus>) -> Reply<TicketList> {
    Ok(Json(served.with(move |project| Ok(Tickets::of(&project).list(status)?)).await?))
}

/// Add a ticket to the backlog
#[utoipa::path(post, path = "/tickets", tag = "tickets", request_body = NewTicket, responses(
    (status = 201, body = Ticket, description = "The new ticket."),
))]
async fn create_ticket(State(served): State<Served>, Body(new): Body<NewTicket>) -> StatusReply<Ticket> {
    Ok((StatusCode::CREATED, Json(served.with(|project| Ok(Tickets::of(&project).create(new)?)).await?)))
}

/// Read a ticket
#[utoipa::path(get, path = "/tickets/{status}/{id}", tag = "tickets", params(TicketPath), responses(
    (status = 200, body = Ticket),
))]
async fn get_ticket(State(served): State<Served>, Path(path): Path<TicketPath>) -> Reply<Ticket> {
    Ok(Json(served.with(move |project| path.find(&project)).await?))
}

/// Change a ticket
#[utoipa::path(put, path = "/tickets/{status}/{id}", tag = "tickets", params(TicketPath), request_body = TicketChanges,
    responses((status = 200, body = Ticket), (status = 409))
)]
async fn update_ticket(
    State(served): State<Served>,
    Path(path): Path<TicketPath>,
    Body(changes): Body<TicketChanges>,
) -> Reply<Ticket> {
    path.change(served, |tickets, id| tickets.update(id, changes)).await
}

/// Delete a ticket
#[utoipa::path(delete, path = "/tickets/{status}/{id}", tag = "tickets", params(TicketPath), responses(
    (status = 204), (status = 409),
))]
async fn delete_ticket(State(served): State<Served>, Path(path): Path<TicketPath>) -> Result<StatusCode, ApiError> {
    served.with(move |project| team::delete_ticket(&project, &path.find(&project)?.reference())).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Give a ticket another status
#[utoipa::path(post, path = "/tickets/{status}/{id}/move", tag = "tickets", params(TicketPath),
    request_body = TicketMove, responses((status = 200, body = Ticket), (status = 409))
)]
async fn move_ticket(
    State(served): State<Served>,
    Path(path): Path<TicketPath>,
    Body(TicketMove { to }): Body<TicketMove>,
) -> Reply<Ticket> {
    path.change(served, move |tickets, id| tickets.move_to(id, to.parse()?)).await
}

/// Comment on a ticket
#[utoipa::path(post, path = "/tickets/{status}/{id}/comments", tag = "tickets", params(TicketPath),
    request_body = NewComment,
    responses((status = 201, body = Ticket, description = "The ticket, with the comment."), (status = 409))
)]
async fn comment_on_ticket(
    State(served): State<Served>,
    Path(path): Path<TicketPath>,
    Body(NewComment { text, author }): Body<NewComment>,
) -> StatusReply<Ticket> {
    let comment = move |tickets: Tickets, id: &str| tickets.comment(id, author.as_deref().unwrap_or("user"), &text);
    Ok((StatusCode::CREATED, path.change(served, comment).await?))
}
