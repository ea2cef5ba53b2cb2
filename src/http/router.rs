//! Which routes there are, and which guards stand before each.

use axum::middleware::{from_fn, from_fn_with_state, map_response};
use axum::{Extension, Json, Router};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::guard::{self, OwnNames};
use super::{
    Token, dashboard, error, events, looks, markdown, morning, openapi, runs, sessions, spawn, tickets, undo, work,
};
use crate::mcp;
use crate::run::Served;

pub(super) fn app(project: Served, token: Token, names: OwnNames) -> Router {
    let (open, open_paths) = OpenApiRouter::new().routes(routes!(get_health)).split_for_parts();
    let (api, api_paths) = OpenApiRouter::new()
        .merge(runs::routes())
        .merge(work::routes())
        .merge(morning::routes())
        .merge(markdown::routes())
        .merge(events::routes())
        .merge(undo::routes())
        .merge(looks::routes())
        .merge(tickets::routes())
        .merge(spawn::routes())
        .merge(sessions::routes())
        .merge(openapi::routes())
        .split_for_parts();

    // A request meets the last layer first.
    let api = api
        .route("/mcp", mcp::over_http(project.clone()))
        .fallback(error::no_route)
        .layer(Extension(openapi::Document::new(api_paths.merge_from(open_paths))))
        .layer(from_fn(guard::limit_body))
        .layer(from_fn_with_state(token, guard::require_token))
        .with_state(project);
    api.merge(open)
        .merge(dashboard::routes())
        .layer(map_response(error::as_json))
        .layer(from_fn_with_state(names, guard::refuse_foreign))
        .layer(map_response(guard::protect))
}

#[derive(Serialize, ToSchema)]
struct ServerHealth {
    /// Always `ok`.
    status: &'static str,
    version: &'static str,
}

/// Say that the server is up
#[utoipa::path(get, path = "/health", tag = "server", security(()), responses((status = 200, body = ServerHealth)))]
async fn get_health() -> Json<ServerHealth> {
    Json(ServerHealth { status: "ok", version: env!("CARGO_PKG_VERSION") })
}
