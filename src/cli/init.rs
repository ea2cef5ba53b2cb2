//! `planwave init`.

use serde_json::json;

use super::context::Context;
use super::output::Exit;
use crate::error::Error;
use crate::project::{self, Extras, Project};

/// Write a starter planwave.toml; files that exist are kept
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave init            Write a commented planwave.toml
  planwave init --claude   Also let Claude Code run phases with /planwave 7")]
pub(super) struct Args {
    /// Register planwave's MCP server in .mcp.json, beside the servers already there
    #[arg(long)]
    mcp: bool,
    /// Add a /planwave command to Claude Code, and the MCP server that it uses
    #[arg(long)]
    claude: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let root = Project::find_root(&context.directory)?;
        let files = project::init(&root, Extras { mcp: self.mcp, command: self.claude })?;
        context.out.result(&json!({"root": root, "files": files}), |_| {
            let lines = files.iter().map(|file| format!("{:<7} {}\n", file.action, root.join(file.path).display()));
            lines.collect::<String>() + "Next: `planwave doctor` checks the set-up, and `planwave validate` the plans."
        });
        Ok(Exit::Done)
    }
}
