//! Every failure as a status and `{"error", "code"}`.

use std::io;

use axum::Json;
use axum::body::to_bytes;
use axum::http::header::{ALLOW, CONTENT_TYPE};
use axum::http::{Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::{Error, ErrorKind, Fault};

pub(super) type Reply<T> = Result<Json<T>, ApiError>;
/// For a route that has two ways to succeed, or whose way is not 200.
pub(super) type StatusReply<T> = Result<(StatusCode, Json<T>), ApiError>;

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Error)]
pub(super) struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    /// What went wrong and what to do next, for people.
    error: String,
    /// Stable, for programs.
    code: &'static str,
}

impl ApiError {
    pub(super) fn new(status: StatusCode, code: &'static str, error: impl Into<String>) -> Self {
        Self { status, error: error.into(), code }
    }

    pub(super) fn invalid(error: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "validation_error", error)
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let status = match error.kind {
            ErrorKind::Usage => StatusCode::BAD_REQUEST,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Conflict => StatusCode::CONFLICT,
            ErrorKind::InvalidPlans => StatusCode::UNPROCESSABLE_ENTITY,
            ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            ErrorKind::Failed => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, error.code, error.to_string())
    }
}

impl<F: Fault> From<F> for ApiError {
    fn from(fault: F) -> Self {
        Error::from(fault).into()
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}

pub(super) async fn no_route(uri: Uri) -> ApiError {
    let error = format!("there is no route `{}`; `/openapi.json` lists them", uri.path());
    ApiError::new(StatusCode::NOT_FOUND, "not_found", error)
}

/// axum and rmcp refuse some requests themselves, in plain text or with no body. This gives those our form.
pub(super) async fn as_json(method: Method, response: Response) -> Response {
    const LONGEST_REASON: usize = 4096;

    let status = response.status();
    let is_json = response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == "application/json");
    if is_json || !(status.is_client_error() || status.is_server_error()) {
        return response;
    }
    let (parts, body) = response.into_parts();
    let reason = String::from_utf8_lossy(&to_bytes(body, LONGEST_REASON).await.unwrap_or_default()).into_owned();
    let (code, error) = match status {
        StatusCode::METHOD_NOT_ALLOWED => ("method_not_allowed", format!("this route does not take `{method}`")),
        StatusCode::NOT_FOUND => ("not_found", reason),
        _ if status.is_client_error() => ("validation_error", reason),
        _ => ("internal_error", reason),
    };
    let mut response = ApiError::new(status, code, error).into_response();
    response.headers_mut().extend(parts.headers.get(ALLOW).map(|methods| (ALLOW, methods.clone())));
    response
}

/// Why the server cannot start.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ServeError {
    #[error("could not listen on `{host}`, port {port}")]
    Listen { host: String, port: u16, source: io::Error },
    #[error("`PLANWAVE_TOKEN` holds a space or a character that an HTTP header cannot carry")]
    UnusableToken,
    #[error("the server could not run")]
    Runtime(#[from] io::Error),
}

impl Fault for ServeError {
    fn class(&self) -> (ErrorKind, &'static str) {
        match self {
            Self::Listen { .. } => (ErrorKind::Usage, "cannot_listen"),
            Self::UnusableToken => (ErrorKind::Usage, "invalid_settings"),
            Self::Runtime(_) => (ErrorKind::Failed, "io_error"),
        }
    }

    fn help(&self) -> Option<String> {
        let help = match self {
            Self::Listen { source, .. } => match source.kind() {
                io::ErrorKind::AddrInUse | io::ErrorKind::PermissionDenied => {
                    "choose another with `--port`; `--port 0` picks a free one"
                }
                _ => "`--host` takes one of this machine's own addresses",
            },
            Self::UnusableToken => "use visible ASCII characters, or unset it to have a token generated",
            Self::Runtime(_) => return None,
        };
        Some(help.to_owned())
    }
}
