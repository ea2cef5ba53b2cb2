//! What a caller can put in a ticket.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use utoipa::ToSchema;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, ToSchema)]
pub(crate) struct NewTicket {
    /// One line that says what is wanted.
    pub title: String,
    /// Everything that an agent needs to do the work, in Markdown.
    #[serde(default, alias = "description")]
    pub body: String,
    /// A free label, such as `bug` or `feature`.
    #[serde(default, rename = "type")]
    pub kind: String,
    /// The team member who should do it.
    pub assignee: Option<String>,
}

/// What is left out stays as it is.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TicketChanges {
    #[serde(deserialize_with = "not_null")]
    #[schema(nullable = false)]
    pub title: Option<String>,
    #[serde(alias = "description", deserialize_with = "not_null")]
    #[schema(nullable = false)]
    pub body: Option<String>,
    #[serde(rename = "type", deserialize_with = "null_as_empty")]
    pub kind: Option<String>,
    /// Null or an empty string removes the assignee.
    #[serde(deserialize_with = "null_as_empty")]
    pub assignee: Option<String>,
}

/// Null could mean "empty it" or "leave it", and a wrong guess would cost the text.
fn not_null<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    String::deserialize(input).map(Some)
}

fn null_as_empty<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    Ok(Some(Option::deserialize(input)?.unwrap_or_default()))
}
