//! Taking landed work back.

use axum::Json;
use axum::extract::State;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::body::Body;
use super::error::Reply;
use crate::run::{Served, UndoRequest, Undone};

pub(super) fn routes() -> OpenApiRouter<Served> {
    OpenApiRouter::new().routes(routes!(undo))
}

/// Undo a plan or a phase with a new commit, so that it can run again
///
/// A 409 means that nothing was changed.
#[utoipa::path(post, path = "/undo", tag = "runs", request_body = UndoRequest, responses(
    (status = 200, body = Undone), (status = 404), (status = 409),
))]
async fn undo(State(served): State<Served>, Body(request): Body<UndoRequest>) -> Reply<Undone> {
    Ok(Json(served.with(move |project| request.carry_out(&project)).await?))
}
