//! Makes a tool of a blocking function, so that arguments, results and failures look the same for all.

use std::sync::Arc;

use rmcp::handler::server::router::tool::ToolRoute;
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{CallToolResult, JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::server::Server;
use crate::error::{Error, ErrorKind, Fault};
use crate::project::Project;
use crate::team::read_request;
use crate::text;

pub(super) type Route = ToolRoute<Server>;

/// Clients use this to decide which calls need the user's consent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Reads,
    /// Adds to the project's own records.
    Records,
    /// Overwrites, deletes or stops something.
    Destroys,
    /// Stops a run, which a mistake in the settings must not prevent.
    Cancels,
    /// Starts an agent, which can do anything that its harness allows.
    Starts,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct NoArguments {}

#[derive(Debug, thiserror::Error)]
#[error("{reason}")]
struct BadArguments {
    reason: String,
    known: Vec<String>,
}

impl Fault for BadArguments {
    fn class(&self) -> (ErrorKind, &'static str) {
        (ErrorKind::Usage, "validation_error")
    }

    fn help(&self) -> Option<String> {
        let known = if self.known.is_empty() { "no arguments".to_owned() } else { text::list(&self.known) };
        Some(format!("this tool takes {known}"))
    }
}

/// `work` must return something that serialises as an object, as MCP asks of structured content.
pub(super) fn tool<A, R>(
    name: &'static str,
    effect: Effect,
    description: &'static str,
    work: impl Fn(Project, A) -> Result<R, Error> + Clone + Send + Sync + 'static,
) -> Route
where
    A: DeserializeOwned + JsonSchema,
    R: Serialize,
{
    let schema = Arc::new(input_schema::<A>());
    let hints = ToolAnnotations::new()
        .read_only(effect == Effect::Reads)
        .destructive(matches!(effect, Effect::Destroys | Effect::Cancels | Effect::Starts))
        .open_world(effect == Effect::Starts);
    let about = Tool::new(name, description, schema.clone()).with_annotations(hints);
    ToolRoute::new_dyn(about, move |call: ToolCallContext<'_, Server>| {
        let (work, schema, arguments) = (work.clone(), schema.clone(), call.arguments.unwrap_or_default());
        Box::pin(async move {
            let run = move |project| Ok(json!(work(project, parse(arguments, &schema)?)?));
            let served = &call.service.project;
            let result =
                if effect == Effect::Cancels { served.without_settings(run).await } else { served.with(run).await };
            // A tool error, unlike a protocol error, is shown to the model, which can then put it right.
            let refuse = |error: Error| json!({"error": error.to_string(), "code": error.code});
            Ok(result.map_err(refuse).map_or_else(CallToolResult::structured_error, CallToolResult::structured).into())
        })
    })
}

/// Without `$ref`, which some model providers refuse.
fn input_schema<A: JsonSchema>() -> JsonObject {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<A>();
    let schema = schema.ensure_object();
    schema.retain(|key, _| !matches!(key.as_str(), "$schema" | "title" | "description"));
    schema.entry("properties").or_insert(json!({}));
    std::mem::take(schema)
}

fn parse<A: DeserializeOwned>(mut arguments: JsonObject, schema: &JsonObject) -> Result<A, BadArguments> {
    // Prompts written for OpenCode-Teams pass this to every tool. A project has one team.
    arguments.remove("team_name");
    // Some models fill every argument that they do not want with null.
    arguments.retain(|_, value| !value.is_null());
    read_request(arguments).map_err(|error| {
        let known = schema["properties"].as_object().into_iter().flat_map(JsonObject::keys).cloned().collect();
        BadArguments { reason: error.to_string(), known }
    })
}
