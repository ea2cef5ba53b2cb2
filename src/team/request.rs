//! Reads the JSON object of an HTTP or MCP request. Each field is honoured, or refused by its name.

use schemars::JsonSchema;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::LaunchOptions;

#[derive(Debug, thiserror::Error)]
pub(crate) enum FieldError {
    #[error("unknown field `{0}`")]
    Unknown(String),
    #[error(transparent)]
    Invalid(#[from] serde_path_to_error::Error<serde_json::Error>),
}

/// An unknown field is refused: the caller meant something by it.
pub(crate) fn read_request<T: DeserializeOwned>(fields: Map<String, Value>) -> Result<T, FieldError> {
    let mut unknown = None;
    let request = read(fields, |name| unknown = Some(name));
    // A misspelt field also makes one missing, which is the lesser news.
    unknown.map_or(request, |name| Err(FieldError::Unknown(name)))
}

/// A request that has [`LaunchOptions`] beside its own fields.
///
/// `flatten` only shapes the schemas. In parsing it would let a misspelt `write_scope` pass as no scope at all.
#[derive(Debug, JsonSchema, ToSchema)]
#[schema(description = "")]
pub(crate) struct WithOptions<T> {
    #[serde(flatten)]
    pub request: T,
    #[serde(flatten)]
    pub options: LaunchOptions,
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for WithOptions<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let (mut fields, mut unused) = (Map::deserialize(input)?, Vec::new());
        let options = read(fields.clone(), |name| unused.push(name)).map_err(D::Error::custom)?;
        fields.retain(|name, _| unused.contains(name));
        Ok(Self { request: read_request(fields).map_err(D::Error::custom)?, options })
    }
}

fn read<T: DeserializeOwned>(fields: Map<String, Value>, mut on_unused: impl FnMut(String)) -> Result<T, FieldError> {
    let mut on_unused = |path: serde_ignored::Path| on_unused(path.to_string());
    Ok(serde_path_to_error::deserialize(serde_ignored::Deserializer::new(Value::Object(fields), &mut on_unused))?)
}
