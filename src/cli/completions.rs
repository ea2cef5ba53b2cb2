//! `planwave completions`.

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use super::Cli;
use super::context::Context;
use super::output::Exit;
use crate::error::Error;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave completions bash > ~/.local/share/bash-completion/completions/planwave
  planwave completions zsh > ~/.zfunc/_planwave
  planwave completions fish > ~/.config/fish/completions/planwave.fish")]
pub(super) struct Args {
    /// The shell to write for
    shell: Shell,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "planwave", &mut script);
        let script = String::from_utf8_lossy(&script);
        context.out.result(&json!({"shell": self.shell.to_string(), "script": script}), |_| script.to_string());
        Ok(Exit::Done)
    }
}
