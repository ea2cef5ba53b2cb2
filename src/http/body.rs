//! A request's JSON body.

use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::error::ApiError;
use crate::team::read_request;
use crate::text;

/// An object, whatever the `Content-Type` says, so that a plain `curl -d` works. No body means `{}`.
pub(super) struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        let bytes = Bytes::from_request(request, state).await.map_err(|error| ApiError::invalid(error.body_text()))?;
        let text = text::decode(&bytes);
        let text = Some(text.trim_end()).filter(|text| !text.is_empty()).unwrap_or("{}");
        let not_json = |error| ApiError::new(StatusCode::BAD_REQUEST, "invalid_json", error);
        match serde_json::from_str(text).map_err(|error| not_json(format!("the body is not JSON: {error}")))? {
            Value::Object(fields) => {
                read_request(fields).map(Self).map_err(|error| ApiError::invalid(error.to_string()))
            }
            _ => Err(not_json("the body must be a JSON object".to_owned())),
        }
    }
}
