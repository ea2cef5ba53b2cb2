//! What a run's agents printed and changed, and what the run wrote about it.

use axum::Json;
use axum::extract::{Path, Query, State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::error::Reply;
use crate::event::RunId;
use crate::run::{AgentLog, Document, Runs, Served};
use crate::spawn::LogRange;

/// Of each agent's log, in bytes.
const LOG_LIMIT: u64 = 1 << 20;

pub(super) fn routes() -> OpenApiRouter<Served> {
    OpenApiRouter::new()
        .routes(routes!(get_task_log))
        .routes(routes!(get_task_diff))
        .routes(routes!(get_plan_diff))
        .routes(routes!(get_plan_summary))
        .routes(routes!(get_phase_verification))
}

#[derive(Deserialize, IntoParams)]
struct TaskPath {
    /// The run's id.
    #[param(value_type = String)]
    id: RunId,
    /// Such as `07-02`.
    plan: String,
    /// The task's number, from 1.
    task: u32,
}

#[derive(Deserialize, IntoParams)]
struct PlanPath {
    /// The run's id.
    #[param(value_type = String)]
    id: RunId,
    /// Such as `07-02`.
    plan: String,
}

#[derive(Deserialize, IntoParams)]
struct PhasePath {
    /// The run's id.
    #[param(value_type = String)]
    id: RunId,
    /// As the run gives it, such as `07`.
    phase: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct WhichAttempt {
    /// Only this launch of the task's, counted from 1.
    attempt: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct LogQuery {
    /// At most this many bytes of each log, and never more than a MiB.
    limit: Option<u64>,
    /// End before this byte, such as the `start` of the last reply.
    before: Option<u64>,
}

impl From<LogQuery> for LogRange {
    fn from(LogQuery { limit, before }: LogQuery) -> Self {
        match (limit, before) {
            (None, None) => Self::Tail(LOG_LIMIT),
            _ => Self::Page { limit: limit.map_or(LOG_LIMIT, |limit| limit.min(LOG_LIMIT)), before },
        }
    }
}

#[derive(Serialize, ToSchema)]
struct TaskLogs {
    /// One for each agent that was started, oldest first.
    logs: Vec<AgentLog>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = TaskDiff)]
pub(super) struct Diff {
    /// In git's patch format.
    pub diff: String,
}

/// Read what a task's agents printed
#[utoipa::path(get, path = "/runs/{id}/plans/{plan}/tasks/{task}/log", tag = "runs",
    params(TaskPath, WhichAttempt, LogQuery), responses((status = 200, body = TaskLogs))
)]
async fn get_task_log(
    State(served): State<Served>,
    Path(TaskPath { id, plan, task }): Path<TaskPath>,
    Query(WhichAttempt { attempt }): Query<WhichAttempt>,
    Query(range): Query<LogQuery>,
) -> Reply<TaskLogs> {
    let read = move |project| Runs::open(&project)?.logs(Some(&id), &plan, Some(task), attempt, range.into());
    Ok(Json(TaskLogs { logs: served.with(read).await? }))
}

/// Read what a task, or one attempt at it, changed
#[utoipa::path(get, path = "/runs/{id}/plans/{plan}/tasks/{task}/diff", tag = "runs", params(TaskPath, WhichAttempt),
    responses((status = 200, body = Diff))
)]
async fn get_task_diff(
    State(served): State<Served>,
    Path(TaskPath { id, plan, task }): Path<TaskPath>,
    Query(WhichAttempt { attempt }): Query<WhichAttempt>,
) -> Reply<Diff> {
    let read = move |project| Runs::open(&project)?.diff(Some(&id), &plan, task, attempt);
    Ok(Json(Diff { diff: served.with(read).await? }))
}

/// Read what a plan's finished tasks changed, all together
#[utoipa::path(get, path = "/runs/{id}/plans/{plan}/diff", tag = "runs", params(PlanPath), responses(
    (status = 200, body = Diff),
))]
async fn get_plan_diff(State(served): State<Served>, Path(PlanPath { id, plan }): Path<PlanPath>) -> Reply<Diff> {
    Ok(Json(Diff { diff: served.with(move |project| Runs::open(&project)?.plan_diff(Some(&id), &plan)).await? }))
}

/// Read a plan's summary
#[utoipa::path(get, path = "/runs/{id}/plans/{plan}/summary", tag = "runs", params(PlanPath), responses(
    (status = 200, body = Document),
))]
async fn get_plan_summary(State(served): State<Served>, Path(path): Path<PlanPath>) -> Reply<Document> {
    Ok(Json(served.with(move |project| Document::summary(&project, &path.id, &path.plan)).await?))
}

/// Read a phase's verification report
#[utoipa::path(get, path = "/runs/{id}/phases/{phase}/verification", tag = "runs", params(PhasePath), responses(
    (status = 200, body = Document),
))]
async fn get_phase_verification(State(served): State<Served>, Path(path): Path<PhasePath>) -> Reply<Document> {
    Ok(Json(served.with(move |project| Document::verification(&project, &path.id, &path.phase)).await?))
}
