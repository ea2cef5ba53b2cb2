//! Starting the architect, a ticket's agent or a team member.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::body::Body;
use super::error::{ApiError, Reply, StatusReply};
use super::tickets::TicketPath;
use crate::project::Backend;
use crate::run::Served;
use crate::spawn::Mode;
use crate::team::{ArchitectState, MemberLaunch, Session, SpawnOptions, Spawned, Team, WithOptions};

pub(super) fn routes() -> OpenApiRouter<Served> {
    OpenApiRouter::new()
        .routes(routes!(get_architect))
        .routes(routes!(spawn_architect))
        .routes(routes!(spawn_ticket))
        .routes(routes!(launch_member))
}

/// Each may be in the query or in the body.
#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct SpawnRequest {
    /// `normal` if left out.
    #[param(value_type = Option<Mode>)]
    #[schema(value_type = Option<Mode>)]
    mode: Option<String>,
    /// The agent program, such as `claude`.
    harness: Option<String>,
    /// `fast`, `standard`, `powerful` or a model's own name.
    model: Option<String>,
    /// `tmux` if left out.
    backend: Option<Backend>,
}

impl SpawnRequest {
    fn options(self, body: Self) -> Result<SpawnOptions, ApiError> {
        let given = |mode: Option<String>| mode.filter(|mode| !mode.is_empty());
        let mode = agreed("mode", given(self.mode), given(body.mode))?.map(|mode| mode.parse()).transpose()?;
        Ok(SpawnOptions {
            mode: mode.unwrap_or_default(),
            harness: agreed("harness", self.harness, body.harness)?,
            model: agreed("model", self.model, body.model)?,
            backend: agreed("backend", self.backend, body.backend)?,
        })
    }
}

fn agreed<T: PartialEq>(name: &str, query: Option<T>, body: Option<T>) -> Result<Option<T>, ApiError> {
    if query.is_some() && body.is_some() && query != body {
        return Err(ApiError::invalid(format!("the query and the body disagree on `{name}`")));
    }
    Ok(query.or(body))
}

/// Needs a task, a ticket or both.
#[derive(Deserialize, ToSchema)]
struct Launch {
    /// The ticket's assignee, if left out.
    #[serde(alias = "team_member_id")]
    member: Option<String>,
    task: Option<String>,
    /// A ticket's id, or a processkit WorkItem's.
    #[serde(alias = "workitem_id", alias = "ticket_id")]
    ticket: Option<String>,
}

/// Show the architect's state and latest session
#[utoipa::path(get, path = "/architect", tag = "agents", responses((status = 200, body = ArchitectState)))]
async fn get_architect(State(served): State<Served>) -> Reply<ArchitectState> {
    Ok(Json(served.with(|project| Team::open(&project)?.spawner().architect()).await?))
}

/// Start, focus or resume the architect
#[utoipa::path(post, path = "/architect/spawn", tag = "agents", params(SpawnRequest),
    request_body = Option<SpawnRequest>, responses(
    (status = 201, body = Spawned, description = "A session has started."),
    (status = 200, body = Spawned, description = "A session was already active, and has been focused."),
    (status = 409), (status = 503),
))]
async fn spawn_architect(
    State(served): State<Served>,
    Query(query): Query<SpawnRequest>,
    Body(body): Body<SpawnRequest>,
) -> StatusReply<Spawned> {
    let options = query.options(body)?;
    Ok(spawned(served.with(move |project| Team::open(&project)?.spawner().spawn_architect(&options)).await?))
}

/// Start, focus or resume a ticket's agent
///
/// A ticket in `backlog` moves to `progress`, and its address changes with it.
#[utoipa::path(post, path = "/tickets/{status}/{id}/spawn", tag = "agents", params(TicketPath, SpawnRequest),
    request_body = Option<SpawnRequest>, responses(
    (status = 201, body = Spawned, description = "A session has started."),
    (status = 200, body = Spawned, description = "A session was already active, and has been focused."),
    (status = 409), (status = 503),
))]
async fn spawn_ticket(
    State(served): State<Served>,
    Path(path): Path<TicketPath>,
    Query(query): Query<SpawnRequest>,
    Body(body): Body<SpawnRequest>,
) -> StatusReply<Spawned> {
    let options = query.options(body)?;
    let spawn = move |project| {
        let ticket = path.find(&project)?;
        Team::open(&project)?.spawner().spawn_ticket(&ticket.reference(), &options)
    };
    Ok(spawned(served.with(spawn).await?))
}

fn spawned(spawned: Spawned) -> (StatusCode, Json<Spawned>) {
    (if spawned.created { StatusCode::CREATED } else { StatusCode::OK }, Json(spawned))
}

/// Start a team member on a task or a ticket
#[utoipa::path(post, path = "/launches", tag = "agents", request_body = WithOptions<Launch>, responses(
    (status = 201, body = Session, description = "The launch record; the agent may still be queued."),
    (status = 409), (status = 503),
))]
async fn launch_member(State(served): State<Served>, Body(body): Body<WithOptions<Launch>>) -> StatusReply<Session> {
    let WithOptions { request: Launch { member, task, ticket }, options } = body;
    let launch = MemberLaunch { member, task, workitem_id: ticket, options };
    Ok((StatusCode::CREATED, Json(served.with(move |project| Team::open(&project)?.launcher().launch(&launch)).await?)))
}
