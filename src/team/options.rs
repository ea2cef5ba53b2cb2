//! A request that has [`LaunchOptions`] beside its own fields, as HTTP and MCP receive it.

use schemars::JsonSchema;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::LaunchOptions;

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
        let (options, rest) = take(Map::deserialize(input)?).map_err(D::Error::custom)?;
        let (request, unknown) = take(rest).map_err(D::Error::custom)?;
        match unknown.keys().next() {
            Some(name) => Err(D::Error::custom(format!("unknown field `{name}`"))),
            None => Ok(Self { request, options }),
        }
    }
}

/// Reads a `T`, and returns the fields that it had no use for.
fn take<T: DeserializeOwned>(mut fields: Map<String, Value>) -> serde_json::Result<(T, Map<String, Value>)> {
    let mut unused = Vec::new();
    let value = serde_ignored::deserialize(Value::Object(fields.clone()), |path| unused.push(path.to_string()))?;
    fields.retain(|name, _| unused.contains(name));
    Ok((value, fields))
}
