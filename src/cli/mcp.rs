//! `planwave mcp`.

use std::io::{self, IsTerminal};
use std::path;

use super::context::Context;
use super::output::Exit;
use crate::error::{At, Error};
use crate::mcp::{self, Audience};
use crate::project::Project;
use crate::run::Served;

/// Offer runs, tickets and the team to an agent, as an MCP server on standard input and output
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave init --mcp                         Register this server in the project's .mcp.json
  codex mcp add planwave -- planwave mcp      Register it with another client")]
pub(super) struct Args {
    /// Offer only this role's tools
    #[arg(long, conflicts_with = "ticket")]
    role: Option<Role>,
    /// Offer only the tools of this ticket's agent
    #[arg(long, value_name = "ID")]
    ticket: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Role {
    /// The ticket and spawn tools
    Architect,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let audience = match (self.role, self.ticket) {
            (_, Some(id)) => Audience::Ticket(id),
            (Some(Role::Architect), None) => Audience::Architect,
            (None, None) => Audience::User,
        };
        // Settings are not read yet: a client hides a server that fails to start, but shows a tool's error.
        let root = Project::find_root(&context.directory)?;
        let config = context.config.as_ref().map(|file| context.directory.join(file));
        let config = config.map(|file| path::absolute(&file).at("find", &file)).transpose()?;
        if io::stdin().is_terminal() {
            context
                .out
                .note("Waiting for an MCP client on standard input; `planwave mcp --help` shows how to register one.");
        }
        mcp::over_stdio(Served::new(root, config), &audience)?;
        Ok(Exit::Done)
    }
}
