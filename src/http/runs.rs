//! The project and its runs.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::body::Body;
use super::error::{Reply, StatusReply};
use crate::event::RunId;
use crate::run::preview::DryRun;
use crate::run::{self, Continuation, Overview, Recorded, RunRequest, RunView, Runs, Served, StartReply, Started};

const RUNS_LISTED: u32 = 50;

pub(super) fn routes() -> OpenApiRouter<Served> {
    OpenApiRouter::new()
        .routes(routes!(get_project))
        .routes(routes!(dry_run))
        .routes(routes!(list_runs, start_run))
        .routes(routes!(get_run, cancel_run))
        .routes(routes!(continue_run))
        .routes(routes!(answer_checkpoint))
        .routes(routes!(accept_work))
}

#[derive(Deserialize, IntoParams)]
pub(super) struct RunPath {
    /// The run's id.
    #[param(value_type = String)]
    pub id: RunId,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Page {
    /// How many runs to list; 50 if left out.
    limit: Option<u32>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Turn {
    /// If another run is at work, go on once that has stopped, provided that this server is still up.
    #[serde(default)]
    queue: bool,
}

#[derive(Deserialize, ToSchema)]
struct Answer {
    /// May be left out when only one plan is waiting.
    #[serde(alias = "plan_id")]
    plan: Option<String>,
    /// The question's `task`. With it, an answer that is sent twice cannot settle the next question.
    task: Option<u32>,
    /// A plain yes lets the plan go on; anything else goes to an agent.
    #[serde(alias = "answer")]
    text: String,
}

#[derive(Deserialize, ToSchema)]
struct Acceptance {
    #[serde(alias = "plan_id")]
    plan: String,
    /// Why, for the plan's summary.
    reason: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct RunList {
    runs: Vec<RunView>,
}

/// Show the project's phases and members
#[utoipa::path(get, path = "/project", tag = "runs", responses((status = 200, body = Overview)))]
async fn get_project(State(served): State<Served>) -> Reply<Overview> {
    Ok(Json(served.with(|project| Ok(Overview::of(&project))).await?))
}

/// Show what a run would do, and start nothing
#[utoipa::path(post, path = "/dry-run", tag = "runs", request_body = RunRequest, responses(
    (status = 200, body = Object, description = "What `execute-phase --dry-run --json` prints, also if plans have errors."),
    (status = 409, description = "Every phase of the roadmap is finished."),
))]
async fn dry_run(State(served): State<Served>, Body(request): Body<RunRequest>) -> Reply<DryRun> {
    Ok(Json(served.with(move |project| request.dry_run(project)).await?))
}

/// List runs, the latest first
#[utoipa::path(get, path = "/runs", tag = "runs", params(Page), responses((status = 200, body = RunList)))]
async fn list_runs(State(served): State<Served>, Query(page): Query<Page>) -> Reply<RunList> {
    let limit = page.limit.unwrap_or(RUNS_LISTED) as usize;
    Ok(Json(RunList { runs: served.with(move |project| Runs::open(&project)?.list(limit)).await? }))
}

/// Start a phase, or continue its unfinished run
///
/// Returns at once. The run is a process of its own, and outlives the server.
#[utoipa::path(post, path = "/runs", tag = "runs", request_body = RunRequest, responses(
    (status = 202, body = StartReply, description = "The run has started."),
    (status = 200, body = StartReply, description = "The phase was already running."),
    (status = 409), (status = 422), (status = 503),
))]
async fn start_run(State(served): State<Served>, Body(request): Body<RunRequest>) -> StatusReply<StartReply> {
    Ok(started(served.with(|project| run::start(project, request)).await?))
}

/// Continue a run with the options that it was last given
#[utoipa::path(post, path = "/runs/{id}/continue", tag = "runs", params(RunPath, Turn),
    request_body = Option<Continuation>, responses(
        (status = 202, body = StartReply, description = "The run goes on, or is queued."),
        (status = 200, body = StartReply, description = "It was already running, or is done."),
        (status = 409), (status = 422), (status = 503),
    )
)]
async fn continue_run(
    State(served): State<Served>,
    Path(RunPath { id }): Path<RunPath>,
    Query(Turn { queue }): Query<Turn>,
    Body(changes): Body<Continuation>,
) -> StatusReply<StartReply> {
    if queue {
        return Ok(started(run::start_in_turn(served, id, changes).await?));
    }
    Ok(started(served.with(move |project| run::start_again(project, Some(&id), &changes)).await?))
}

fn started(started: Started) -> (StatusCode, Json<StartReply>) {
    let status = if matches!(started, Started::Already { .. }) { StatusCode::OK } else { StatusCode::ACCEPTED };
    (status, Json(started.into()))
}

/// Show where a run stands
#[utoipa::path(get, path = "/runs/{id}", tag = "runs", params(RunPath), responses((status = 200, body = RunView)))]
async fn get_run(State(served): State<Served>, Path(RunPath { id }): Path<RunPath>) -> Reply<RunView> {
    Ok(Json(served.with(move |project| Runs::open(&project)?.view(Some(&id))).await?))
}

/// Cancel a run, keeping its work
#[utoipa::path(delete, path = "/runs/{id}", tag = "runs", params(RunPath), responses((status = 200, body = RunView)))]
async fn cancel_run(State(served): State<Served>, Path(RunPath { id }): Path<RunPath>) -> Reply<RunView> {
    Ok(Json(served.without_settings(move |project| Runs::open(&project)?.cancel(Some(&id))).await?))
}

/// Answer a checkpoint or an agent's question
///
/// If `live` is false in the reply, the run has paused and acts on the answer once it is continued.
#[utoipa::path(post, path = "/runs/{id}/answer", tag = "runs", params(RunPath), request_body = Answer, responses(
    (status = 200, body = Recorded), (status = 409),
))]
async fn answer_checkpoint(
    State(served): State<Served>,
    Path(RunPath { id }): Path<RunPath>,
    Body(Answer { plan, task, text }): Body<Answer>,
) -> Reply<Recorded> {
    Ok(Json(served.with(move |project| Runs::open(&project)?.answer(Some(&id), plan.as_deref(), task, &text)).await?))
}

/// Overrule a failed check and keep the task's work
#[utoipa::path(post, path = "/runs/{id}/accept", tag = "runs", params(RunPath), request_body = Acceptance, responses(
    (status = 200, body = Recorded), (status = 409),
))]
async fn accept_work(
    State(served): State<Served>,
    Path(RunPath { id }): Path<RunPath>,
    Body(Acceptance { plan, reason }): Body<Acceptance>,
) -> Reply<Recorded> {
    Ok(Json(served.with(move |project| Runs::open(&project)?.accept(Some(&id), &plan, reason.as_deref())).await?))
}
