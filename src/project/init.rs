//! Writes starter files. Nothing that the user has is overwritten.

use std::io;
use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::{ProjectError, SETTINGS_FILE};
use crate::error::At;
use crate::text;

const MCP_FILE: &str = ".mcp.json";
const COMMAND_FILE: &str = ".claude/commands/planwave.md";

/// What to add besides the settings file.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Extras {
    /// Register the MCP server.
    pub mcp: bool,
    /// Add `/planwave` to Claude Code; it needs the server, so that is registered too.
    pub command: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct StarterFile {
    pub path: &'static str,
    pub action: FileAction,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FileAction {
    Created,
    Updated,
    Kept,
}

pub(crate) fn init(root: &Path, extras: Extras) -> Result<Vec<StarterFile>, ProjectError> {
    // First, because it alone can refuse, and then nothing has been written.
    let server = (extras.mcp || extras.command).then(|| register_server(root)).transpose()?;
    let settings = create(root, SETTINGS_FILE, include_str!("../../templates/init/planwave.toml"))?;
    let command = extras.command.then(|| create(root, COMMAND_FILE, include_str!("../../templates/init/command.md")));
    Ok([Some(settings), server, command.transpose()?].into_iter().flatten().collect())
}

fn create(root: &Path, path: &'static str, contents: &str) -> Result<StarterFile, ProjectError> {
    let file = root.join(path);
    if file.symlink_metadata().is_ok() {
        return Ok(StarterFile { path, action: FileAction::Kept });
    }
    text::write_atomically(&file, contents).at("write", &file)?;
    Ok(StarterFile { path, action: FileAction::Created })
}

fn register_server(root: &Path) -> Result<StarterFile, ProjectError> {
    let file = root.join(MCP_FILE);
    let (text, action) = match text::read(&file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => (String::new(), FileAction::Created),
        read => (read.at("read", &file)?, FileAction::Updated),
    };
    let mut config: Value = match text.trim() {
        "" => json!({}),
        _ => serde_json::from_str(&text).map_err(|error| ProjectError::BadMcpConfig(error.to_string()))?,
    };
    let servers = config
        .as_object_mut()
        .and_then(|config| config.entry("mcpServers").or_insert(json!({})).as_object_mut())
        .ok_or_else(|| ProjectError::BadMcpConfig("expected an object with `mcpServers` in it".into()))?;
    if servers.contains_key("planwave") {
        return Ok(StarterFile { path: MCP_FILE, action: FileAction::Kept });
    }
    // The file is shared through git, so it holds no path of this machine.
    servers.insert("planwave".into(), json!({"command": "planwave", "args": ["mcp"]}));
    text::write_atomically(&file, format!("{config:#}\n")).at("write", &file)?;
    Ok(StarterFile { path: MCP_FILE, action })
}
