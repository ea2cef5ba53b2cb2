//! The dashboard's static files.

use axum::Router;

pub(super) fn routes() -> Router {
    Router::new()
}
