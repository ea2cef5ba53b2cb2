//! What one launch asks of an agent.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::harness::{SessionId, Tools};
use crate::process::CommandSpec;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Turn {
    pub workdir: PathBuf,
    pub prompt: String,
    pub resume: Option<SessionId>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub read_only: bool,
    pub tools: Tools,
    /// An MCP server and its name.
    pub mcp: Option<(String, CommandSpec)>,
    /// The way to log in, for an agent that wants to be told at every start.
    pub auth_method: Option<String>,
}
