//! Every agent session, however it was started.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::error::{ApiError, Reply};
use super::runs::LOG_LIMIT;
use crate::run::Served;
use crate::team::{Session, SessionFilter, SessionHealth, Team};

pub(super) fn routes() -> OpenApiRouter<Served> {
    OpenApiRouter::new()
        .routes(routes!(list_sessions))
        .routes(routes!(get_session, stop_session))
        .routes(routes!(get_session_log))
}

#[derive(Deserialize, IntoParams)]
struct SessionPath {
    /// A `runtime_handle`; or a member, a ticket's id or `architect`, for its latest session.
    id: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Stop {
    /// Kill the agent at once.
    #[serde(default)]
    force: bool,
    /// Why, for the record.
    reason: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SessionWithHealth {
    #[serde(flatten)]
    session: Session,
    health: SessionHealth,
}

impl SessionWithHealth {
    fn new(team: &Team, session: Session) -> Self {
        Self { health: team.sessions().health_of(&session), session }
    }
}

#[derive(Serialize, ToSchema)]
struct SessionList {
    sessions: Vec<SessionWithHealth>,
}

#[derive(Serialize, ToSchema)]
struct SessionLog {
    log: String,
}

/// List sessions, the newest first
#[utoipa::path(get, path = "/sessions", tag = "agents", params(SessionFilter), responses(
    (status = 200, body = SessionList),
))]
async fn list_sessions(State(served): State<Served>, Query(filter): Query<SessionFilter>) -> Reply<SessionList> {
    let list = move |project| {
        let team = Team::open(&project)?;
        Ok(team.sessions().list(&filter)?.into_iter().map(|session| SessionWithHealth::new(&team, session)).collect())
    };
    Ok(Json(SessionList { sessions: served.with(list).await? }))
}

/// Show a session's record and health
#[utoipa::path(get, path = "/sessions/{id}", tag = "agents", params(SessionPath), responses(
    (status = 200, body = SessionWithHealth),
))]
async fn get_session(State(served): State<Served>, Path(path): Path<SessionPath>) -> Reply<SessionWithHealth> {
    let show = move |project| {
        let team = Team::open(&project)?;
        Ok(SessionWithHealth::new(&team, team.sessions().find(&path.id)?))
    };
    Ok(Json(served.with(show).await?))
}

/// Stop a session
///
/// Unfinished work is kept on a branch. Stopping twice does no harm.
#[utoipa::path(delete, path = "/sessions/{id}", tag = "agents", params(SessionPath, Stop), responses((status = 204)))]
async fn stop_session(
    State(served): State<Served>,
    Path(path): Path<SessionPath>,
    Query(Stop { force, reason }): Query<Stop>,
) -> Result<StatusCode, ApiError> {
    served.with(move |project| Team::open(&project)?.control().stop(&path.id, force, reason.as_deref())).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read what a session's agent printed
#[utoipa::path(get, path = "/sessions/{id}/log", tag = "agents", params(SessionPath), responses(
    (status = 200, body = SessionLog),
))]
async fn get_session_log(State(served): State<Served>, Path(path): Path<SessionPath>) -> Reply<SessionLog> {
    Ok(Json(SessionLog {
        log: served.with(move |project| Team::open(&project)?.sessions().log(&path.id, LOG_LIMIT)).await?,
    }))
}
