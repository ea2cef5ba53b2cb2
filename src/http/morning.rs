//! The morning after: one run's report, and what waits across all runs and sessions.

use axum::Json;
use axum::extract::{Path, State};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::error::Reply;
use super::runs::RunPath;
use crate::run::{Morning, Report, Runs, Served};
use crate::team::{Session, Team};

pub(super) fn routes() -> OpenApiRouter<Served> {
    OpenApiRouter::new().routes(routes!(get_report)).routes(routes!(get_morning))
}

#[derive(Serialize, ToSchema)]
struct ProjectMorning {
    #[serde(flatten)]
    runs: Morning,
    /// Those whose work is held, or whose agent has died.
    sessions: Vec<Session>,
}

/// Report on a run: what needs a person, what is unproved, what landed and what it cost
#[utoipa::path(get, path = "/runs/{id}/report", tag = "runs", params(RunPath), responses((status = 200, body = Report)))]
async fn get_report(State(served): State<Served>, Path(RunPath { id }): Path<RunPath>) -> Reply<Report> {
    Ok(Json(served.with(move |project| Ok(Report::new(&Runs::open(&project)?.view(Some(&id))?))).await?))
}

/// Show the latest runs, and everything older that waits for a person
#[utoipa::path(get, path = "/morning", tag = "runs", responses((status = 200, body = ProjectMorning)))]
async fn get_morning(State(served): State<Served>) -> Reply<ProjectMorning> {
    let read = |project| {
        Ok(ProjectMorning { runs: Morning::of(&project)?, sessions: Team::open(&project)?.held().waiting()? })
    };
    Ok(Json(served.with(read).await?))
}
