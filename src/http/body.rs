//! A request's JSON body.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::JsonRejection;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use serde::de::DeserializeOwned;

use super::error::ApiError;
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
        // serde would also fill a struct from an array, field by field.
        if !text.trim_start().starts_with('{') {
            return Err(not_json("the body must be a JSON object".to_owned()));
        }
        Json::from_bytes(text.as_bytes()).map(|Json(value)| Self(value)).map_err(|rejection| {
            let cause = std::error::Error::source(&rejection).map(ToString::to_string).unwrap_or_default();
            match rejection {
                JsonRejection::JsonDataError(_) => ApiError::invalid(cause),
                _ => not_json(format!("the body is not JSON: {cause}")),
            }
        })
    }
}
