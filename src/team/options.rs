//! What a request may choose for one launch.

use schemars::JsonSchema;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::project::{Backend, Effort};

/// Each of these outranks what the member's role and the settings say.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema, ToSchema)]
#[serde(default)]
pub(crate) struct LaunchOptions {
    /// The agent program, such as `claude` or `codex`.
    pub harness: Option<String>,
    /// `fast`, `standard`, `powerful` or a model's own name.
    pub model: Option<String>,
    pub effort: Option<Effort>,
    pub backend: Option<Backend>,
    /// Files, folders or globs from the project root. Changes to anything else never land.
    pub write_scope: Vec<String>,
    /// Whether changes in processkit's `context/` may land.
    pub can_write_context: bool,
    /// Whether the agent gets planwave's own MCP tools.
    pub can_use_mcp: bool,
}
