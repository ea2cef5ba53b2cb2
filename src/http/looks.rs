//! What waits for a person's eyes.

use axum::Json;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::body::Body;
use super::error::Reply;
use crate::run::{LookAnswer, LookAnswers, OpenLooks, PhaseLooks, Served};

pub(super) fn routes() -> OpenApiRouter<Served> {
    OpenApiRouter::new().routes(routes!(list_looks)).routes(routes!(answer_look))
}

#[derive(Deserialize, IntoParams)]
struct WhichPhase {
    /// Only this phase, also if all its looks are approved.
    phase: Option<String>,
}

#[derive(Deserialize, IntoParams)]
struct LookPath {
    /// The phase's number or its folder's name.
    phase: String,
    /// The look's number.
    number: u32,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct LookVerdict {
    approved: bool,
    /// What is wrong; a rejection needs it.
    remark: Option<String>,
}

/// List what waits for a person to look at
#[utoipa::path(get, path = "/looks", tag = "runs", params(WhichPhase), responses((status = 200, body = OpenLooks)))]
async fn list_looks(State(served): State<Served>, Query(WhichPhase { phase }): Query<WhichPhase>) -> Reply<OpenLooks> {
    Ok(Json(served.with(move |project| OpenLooks::of(&project, phase.as_deref())).await?))
}

/// Approve or reject a look
///
/// A rejection becomes a gap of the phase. The last approval completes the phase.
#[utoipa::path(
    post, path = "/phases/{phase}/looks/{number}", tag = "runs", params(LookPath), request_body = LookVerdict,
    responses((status = 200, body = PhaseLooks)),
)]
async fn answer_look(
    State(served): State<Served>,
    Path(LookPath { phase, number }): Path<LookPath>,
    Body(LookVerdict { approved, remark }): Body<LookVerdict>,
) -> Reply<PhaseLooks> {
    let answer = LookAnswer { number, approved, remark };
    Ok(Json(served.with(move |project| LookAnswers::open(&project)?.answer(&phase, &[answer])).await?))
}
