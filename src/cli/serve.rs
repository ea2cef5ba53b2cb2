//! `planwave serve`.

use std::env;

use serde_json::json;

use super::context::Context;
use super::output::Exit;
use crate::error::Error;
use crate::http::{Ending, Server, TOKEN_VARIABLE, Token};
use crate::run::Served;

/// Serve the dashboard, the HTTP API and MCP for this project
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave serve                          Print the dashboard's address, with a new token in it
  planwave serve --port 0 --json          Pick a free port; print {url, port, token}
  PLANWAVE_TOKEN=... planwave serve       Use a token of your own")]
pub(super) struct Args {
    /// The port to listen on; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 4200)]
    port: u16,
    /// The address to listen on; any but loopback exposes the API, unencrypted
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: String,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let token = Token::chosen_or_random(&take_token())?;
        let project = context.project()?;
        let server = Server::bind(&self.host, self.port, token)?;
        if !server.address.ip().is_loopback() {
            context.out.warn(format_args!(
                "other machines can reach `{}`, unencrypted, and whoever has the token can run programs as you",
                server.address
            ));
        }
        context.out.note(format_args!("Serving {}. Ctrl-C stops the server; runs and sessions go on.", project.name()));
        let url = server.dashboard_url();
        let address = json!({"url": url, "port": server.address.port(), "token": server.token.as_str()});
        context.out.result(&address, |_| url);
        Ok(match server.run(Served::new(project.root, project.config_file)) {
            Ending::Interrupted => Exit::Interrupted,
            Ending::Terminated => Exit::Done,
        })
    }
}

/// Takes the token out of the environment, so that no agent, check, hook or tmux server inherits it.
#[expect(unsafe_code, reason = "removing it from each child instead would miss the next one that is added")]
fn take_token() -> String {
    let token = env::var_os(TOKEN_VARIABLE).unwrap_or_default();
    // SAFETY: this is the command's first step, and the process has only one thread.
    unsafe { env::remove_var(TOKEN_VARIABLE) };
    token.to_string_lossy().into_owned()
}
