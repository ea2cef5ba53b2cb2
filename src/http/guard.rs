//! What stands between the network and an API that starts programs. See `docs/security.md`.

use std::net::IpAddr;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::Token;
use super::error::ApiError;

const BODY_LIMIT_MIB: usize = 1;

const PROTECTIONS: [(HeaderName, &str); 6] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::X_FRAME_OPTIONS, "DENY"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

/// The names under which the server expects to be reached.
#[derive(Debug, Clone)]
pub(super) struct OwnNames {
    /// `--host`, as typed.
    pub given: String,
    pub bound: IpAddr,
}

impl OwnNames {
    /// A web page can point a name of its own at this machine, but it cannot own an address.
    fn include(&self, host: &str) -> bool {
        match host.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || address == self.bound || self.bound.is_unspecified(),
            Err(_) => host.eq_ignore_ascii_case("localhost") || host.eq_ignore_ascii_case(&self.given),
        }
    }

    /// The port is not checked, because a tunnel changes it.
    fn own_host(&self, host: &HeaderValue) -> Option<Authority> {
        let host = Authority::try_from(host.as_bytes()).ok()?;
        (self.include(host.host()) && !host.as_str().contains('@')).then_some(host)
    }

    /// Whether a page at `origin` came from the server that was reached as `host`.
    fn is_own_origin(&self, origin: &HeaderValue, host: &Authority) -> bool {
        let Ok(origin) = Uri::try_from(origin.as_bytes()) else { return false };
        // Any address will do as a `Host` when all are bound, but an origin could then be another machine.
        let loopback = Self { given: String::new(), bound: std::net::Ipv4Addr::LOCALHOST.into() };
        let same_machine = |name: &str| {
            name.eq_ignore_ascii_case(host.host()) || (loopback.include(name) && loopback.include(host.host()))
        };
        origin.scheme().is_some() && origin.host().is_some_and(same_machine) && origin.port_u16() == host.port_u16()
    }
}

/// Refuses what a page from another site sends through the user's browser.
pub(super) async fn refuse_foreign(
    State(names): State<OwnNames>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let refuse = |code, error| ApiError::new(StatusCode::FORBIDDEN, code, error);
    let hosts: Vec<_> = request.headers().get_all(header::HOST).iter().map(|host| names.own_host(host)).collect();
    let [Some(host)] = &hosts[..] else {
        return Err(refuse(
            "forbidden_host",
            "the `Host` header does not name this server; use the address it printed",
        ));
    };
    if !request.headers().get_all(header::ORIGIN).iter().all(|origin| names.is_own_origin(origin, host)) {
        return Err(refuse("forbidden_origin", "pages from another origin may not call this server"));
    }
    Ok(next.run(request).await)
}

pub(super) async fn require_token(State(token): State<Token>, request: Request, next: Next) -> Response {
    let credentials = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let bearer =
        credentials.and_then(|text| text.split_once(' ')).filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let error = match bearer {
        Some((_, offered)) if token.matches(offered.trim()) => return next.run(request).await,
        Some(_) => "the token is wrong; `planwave serve` printed the right one in the dashboard's address",
        None => "this route needs the header `Authorization: Bearer TOKEN`",
    };
    let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
    (challenge, ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", error)).into_response()
}

/// Reads the body here, so that one limit holds for every route, however the body is framed.
pub(super) async fn limit_body(request: Request, next: Next) -> Result<Response, ApiError> {
    let (parts, body) = request.into_parts();
    let bytes = to_bytes(body, BODY_LIMIT_MIB << 20).await.map_err(|_| {
        let error = format!("the request's body is larger than {BODY_LIMIT_MIB} MiB, or was cut short");
        ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "body_too_large", error)
    })?;
    Ok(next.run(Request::from_parts(parts, Body::from(bytes))).await)
}

/// A route that sets one of these headers itself keeps its own.
pub(super) async fn protect(mut response: Response) -> Response {
    for (name, value) in PROTECTIONS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
