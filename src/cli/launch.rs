//! `planwave launch`.

use super::context::Context;
use super::output::Exit;
use super::session_view;
use crate::error::Error;
use crate::project::{Backend, Effort};
use crate::spawn::RuntimeState;
use crate::team::{LaunchOptions, MemberLaunch, Team};

/// Start a team member on a task or a ticket, and return at once
#[derive(clap::Args)]
#[command(
    group(clap::ArgGroup::new("work").args(["task", "ticket"]).required(true).multiple(true)),
    after_help = "\
Examples:
  planwave launch tester --task \"Cover the date parser\" --write-scope 'tests/**'
  planwave launch cora --ticket 3f2a9c1e --backend tmux
  planwave launch --ticket 3f2a9c1e        Start the ticket's assignee

The member works in a worktree. What is in scope lands when it ends; the rest is kept on a branch."
)]
pub(super) struct Args {
    /// A name from `planwave agents list`; by default, the ticket's assignee
    #[arg(required_unless_present = "ticket")]
    member: Option<String>,
    /// What to do
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: Option<String>,
    /// A ticket or a processkit WorkItem to work on; its status does not change
    #[arg(long, value_name = "ID")]
    ticket: Option<String>,
    /// The agent program, such as claude or codex
    #[arg(long, value_name = "NAME")]
    harness: Option<String>,
    /// fast, standard, powerful or a model's own name
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// How hard the model should think
    #[arg(long)]
    effort: Option<Effort>,
    /// Where the agent runs
    #[arg(long)]
    backend: Option<Backend>,
    /// The only files whose changes may land, from the project root
    #[arg(long, value_name = "GLOB", num_args = 1..)]
    write_scope: Vec<String>,
    /// Let changes in processkit's context/ land
    #[arg(long)]
    can_write_context: bool,
    /// Give the agent planwave's MCP tools
    #[arg(long)]
    can_use_mcp: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let Self { member, task, ticket, harness, model, effort, backend, write_scope, can_write_context, can_use_mcp } =
            self;
        let options = LaunchOptions { harness, model, effort, backend, write_scope, can_write_context, can_use_mcp };
        let session = Team::open(&context.project()?)?.launcher().launch(&MemberLaunch {
            member,
            task,
            workitem_id: ticket,
            options,
        })?;
        session.warnings.iter().for_each(|warning| context.out.warn(warning));
        context.out.result(&session, session_view::describe);
        Ok(if session.runtime_state == RuntimeState::Failed { Exit::Failed } else { Exit::Done })
    }
}
