//! The OpenAPI document: what each handler declares, and what is true of them all.

use std::sync::Arc;

use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use utoipa::OpenApi;
use utoipa::openapi::path::Operation;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, RefOr};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::error::ApiError;
use crate::run::Served;
use crate::spawn::Mode;

/// The guards, the settings and the disk can fail any request that needs the token.
const COMMON_FAILURES: [&str; 6] = ["400", "401", "403", "404", "413", "500"];
const FAILURES_WITHOUT_TOKEN: [&str; 1] = ["403"];

const MEANINGS: [(&str, &str); 11] = [
    ("200", "Done."),
    ("204", "Done."),
    ("400", "The request or the project's set-up is wrong; nothing was started."),
    ("401", "The token is missing or wrong."),
    ("403", "The `Host` or `Origin` is not this server's."),
    ("404", "What the request names does not exist."),
    ("409", "The request does not fit the present state."),
    ("413", "The body is too large."),
    ("422", "The plans have errors."),
    ("500", "Something broke on the way."),
    ("503", "A program that is needed, such as tmux or the harness, is missing."),
];

#[derive(OpenApi)]
#[openapi(
    info(title = "planwave", description = "Starts, watches and steers one project's runs, tickets and sessions."),
    components(schemas(ApiError, Mode)),
    security(("token" = []))
)]
struct Frame;

#[derive(Clone)]
pub(super) struct Document(Arc<openapi::OpenApi>);

impl Document {
    pub(super) fn new(paths: openapi::OpenApi) -> Self {
        let mut document = Frame::openapi().merge_from(paths);
        document.info.contact = None;
        let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        document.components.get_or_insert_default().add_security_scheme("token", bearer);
        for path in document.paths.paths.values_mut() {
            [&mut path.get, &mut path.post, &mut path.put, &mut path.delete].into_iter().flatten().for_each(complete);
        }
        Self(Arc::new(document))
    }
}

/// A handler names only the failures that are its own, and only by status.
fn complete(operation: &mut Operation) {
    let responses = &mut operation.responses.responses;
    let failures = if operation.security.is_some() { &FAILURES_WITHOUT_TOKEN[..] } else { &COMMON_FAILURES };
    for &status in failures {
        responses.entry(status.to_owned()).or_insert_with(|| openapi::Response::new("").into());
    }
    for (status, meaning) in MEANINGS {
        let Some(RefOr::T(response)) = responses.get_mut(status) else { continue };
        if response.description.is_empty() {
            meaning.clone_into(&mut response.description);
        }
        if !status.starts_with('2') {
            response
                .content
                .insert("application/json".into(), Content::new(Some(Ref::from_schema_name("Error"))).into());
        }
    }
}

pub(super) fn routes() -> OpenApiRouter<Served> {
    OpenApiRouter::new().routes(routes!(get_openapi))
}

/// Get this document
#[utoipa::path(get, path = "/openapi.json", tag = "server", responses((status = 200, body = Object)))]
async fn get_openapi(Extension(document): Extension<Document>) -> Response {
    Json(&*document.0).into_response()
}
