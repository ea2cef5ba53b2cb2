//! Every agent session, however it was started.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::error::{ApiError, Reply, StatusReply};
use super::work::{Diff, LogQuery};
use crate::run::Served;
use crate::spawn::LogPage;
use crate::team::{Session, SessionFilter, SessionHealth, Team};

pub(super) fn routes() -> OpenApiRouter<Served> {
    OpenApiRouter::new()
        .routes(routes!(list_sessions))
        .routes(routes!(get_session, stop_session))
        .routes(routes!(get_session_log))
        .routes(routes!(get_session_diff))
        .routes(routes!(land_session))
        .routes(routes!(retry_session))
        .routes(routes!(discard_session))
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
#[utoipa::path(get, path = "/sessions/{id}/log", tag = "agents", params(SessionPath, LogQuery), responses(
    (status = 200, body = LogPage),
))]
async fn get_session_log(
    State(served): State<Served>,
    Path(path): Path<SessionPath>,
    Query(range): Query<LogQuery>,
) -> Reply<LogPage> {
    Ok(Json(served.with(move |project| Team::open(&project)?.sessions().log(&path.id, range.into())).await?))
}

/// Read the changes of a session that have not reached the user's branch
#[utoipa::path(get, path = "/sessions/{id}/diff", tag = "agents", params(SessionPath), responses(
    (status = 200, body = Diff),
))]
async fn get_session_diff(State(served): State<Served>, Path(path): Path<SessionPath>) -> Reply<Diff> {
    Ok(Json(Diff { diff: served.with(move |project| Team::open(&project)?.held().diff(&path.id)).await? }))
}

/// Land a session's kept or held work, also what is outside its write scope
#[utoipa::path(post, path = "/sessions/{id}/land", tag = "agents", params(SessionPath), responses(
    (status = 200, body = Session), (status = 409),
))]
async fn land_session(State(served): State<Served>, Path(path): Path<SessionPath>) -> Reply<Session> {
    Ok(Json(served.with(move |project| Team::open(&project)?.held().land(&path.id)).await?))
}

/// Give a session's job to a new agent, which starts from the kept work
#[utoipa::path(post, path = "/sessions/{id}/retry", tag = "agents", params(SessionPath), responses(
    (status = 201, body = Session, description = "The new session."), (status = 409), (status = 503),
))]
async fn retry_session(State(served): State<Served>, Path(path): Path<SessionPath>) -> StatusReply<Session> {
    Ok((StatusCode::CREATED, Json(served.with(move |project| Team::open(&project)?.retrier().retry(&path.id)).await?)))
}

/// Delete the branch that keeps a session's work
#[utoipa::path(post, path = "/sessions/{id}/discard", tag = "agents", params(SessionPath), responses(
    (status = 200, body = Session), (status = 409),
))]
async fn discard_session(State(served): State<Served>, Path(path): Path<SessionPath>) -> Reply<Session> {
    Ok(Json(served.with(move |project| Team::open(&project)?.held().discard(&path.id)).await?))
}
