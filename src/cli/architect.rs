//! `planwave architect`, and what it shares with `planwave ticket spawn`.

use std::io::{self, IsTerminal};

use super::context::Context;
use super::output::Exit;
use super::{session, session_view};
use crate::error::Error;
use crate::project::Backend;
use crate::spawn::Mode;
use crate::team::{SpawnOptions, Spawned, Team};

/// Open or focus the project's planning agent, which writes tickets and starts agents on them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave architect                 Open it in tmux, or go to its window
  planwave architect --mode resume   Continue after its window was closed")]
pub(super) struct Args {
    #[command(flatten)]
    spawn: SpawnArgs,
}

#[derive(clap::Args)]
pub(super) struct SpawnArgs {
    /// What to do about an earlier session
    #[arg(long, default_value_t)]
    mode: Mode,
    /// The agent program, such as claude or codex
    #[arg(long, value_name = "NAME")]
    harness: Option<String>,
    /// fast, standard, powerful or a model's own name
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Where the agent runs
    #[arg(long, default_value = "tmux")]
    backend: Backend,
    /// Stay in this terminal instead of going to the agent's window
    #[arg(short, long)]
    detach: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        self.spawn.run(context, |team, options| team.spawner().spawn_architect(options))
    }
}

impl SpawnArgs {
    pub(super) fn run(
        self,
        context: &Context,
        spawn: impl FnOnce(&Team, &SpawnOptions) -> Result<Spawned, Error>,
    ) -> Result<Exit, Error> {
        let Self { mode, harness, model, backend, detach } = self;
        let team = Team::open(&context.project()?)?;
        let spawned = spawn(&team, &SpawnOptions { mode, harness, model, backend: Some(backend) })?;
        if spawned.created {
            spawned.session.warnings.iter().for_each(|warning| context.out.warn(warning));
        } else {
            context.out.note("The session was already active.");
        }
        context.out.result(&spawned, |spawned| session_view::describe(&spawned.session));

        let at_terminal = io::stdin().is_terminal() && io::stdout().is_terminal() && !context.out.json;
        if at_terminal && !detach && spawned.tmux_window.is_some() {
            // The agent has started, whether or not this terminal can show it.
            if let Err(error) = session::attach(&team, spawned.session_id.as_str()) {
                context.out.warn(error);
            }
        }
        Ok(Exit::Done)
    }
}
