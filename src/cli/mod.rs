//! The command line: read a request, call one function below, render the result.

mod agents;
mod architect;
mod ask;
mod completions;
mod context;
mod demo;
mod doctor;
mod dry_run;
mod execute_phase;
mod harnesses;
mod init;
mod launch;
mod mcp;
mod output;
mod progress;
#[cfg(test)]
mod reference;
mod report;
mod run;
mod serve;
mod session;
mod session_view;
mod steer;
mod supervise;
mod table;
mod ticket;
mod uat;
mod undo;
mod validate;
mod watch;
mod welcome;
mod worker;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::Error;
use context::{Context, Globals};
use output::Exit;

#[derive(Parser)]
#[command(
    name = "planwave",
    version,
    about,
    max_term_width = 100,
    after_help = "\
Examples:
  planwave demo                        See a whole run in a scratch project
  planwave validate                    Check every current phase
  planwave execute-phase 7 --dry-run   Show what would happen
  planwave execute-phase 7             Run it; the same command continues a stopped run
  planwave run --budget 40             Plan, run and verify the rest of the roadmap
  planwave run --goal \"Add a search\"   The same for one sentence

Exit status: 0 done, 1 failed, 2 wrong usage or set-up, 3 paused, 130 interrupted"
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    globals: Globals,
}

/// Each command's help is the doc comment of its arguments.
#[derive(Subcommand)]
enum Command {
    Run(Box<run::RunArgs>),
    PlanPhase(run::PlanArgs),
    ExecutePhase(Box<execute_phase::Args>),
    Validate(validate::Args),
    Status(watch::StatusArgs),
    Report(watch::ReportArgs),
    Logs(watch::LogsArgs),
    Answer(steer::AnswerArgs),
    Accept(steer::AcceptArgs),
    Uat(uat::Args),
    Cancel(steer::CancelArgs),
    Clean(steer::CleanArgs),
    Undo(undo::Args),
    Agents(agents::Args),
    Launch(launch::Args),
    Ticket(ticket::Args),
    Architect(architect::Args),
    Session(session::Args),
    Serve(serve::Args),
    Mcp(mcp::Args),
    Worker(worker::Args),
    Harnesses(harnesses::Args),
    Doctor(doctor::Args),
    Init(init::Args),
    Demo(demo::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self, context: &Context) -> Result<Exit, Error> {
        match self {
            Self::Run(args) => args.run(context),
            Self::PlanPhase(args) => args.run(context),
            Self::ExecutePhase(args) => args.run(context),
            Self::Validate(args) => args.run(context),
            Self::Status(args) => args.run(context),
            Self::Report(args) => args.run(context),
            Self::Logs(args) => args.run(context),
            Self::Answer(args) => args.run(context),
            Self::Accept(args) => args.run(context),
            Self::Uat(args) => args.run(context),
            Self::Cancel(args) => args.run(context),
            Self::Clean(args) => args.run(context),
            Self::Undo(args) => args.run(context),
            Self::Agents(args) => args.run(context),
            Self::Launch(args) => args.run(context),
            Self::Ticket(args) => args.run(context),
            Self::Architect(args) => args.run(context),
            Self::Session(args) => args.run(context),
            Self::Serve(args) => args.run(context),
            Self::Mcp(args) => args.run(context),
            Self::Worker(args) => args.run(context),
            Self::Harnesses(args) => args.run(context),
            Self::Doctor(args) => args.run(context),
            Self::Init(args) => args.run(context),
            Self::Demo(args) => args.run(context),
            Self::Completions(args) => args.run(context),
        }
    }
}

/// Runs planwave with the process's arguments.
pub fn main() -> ExitCode {
    crate::process::hold_executable();
    if let Some(status) = supervise::intercept() {
        return status;
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return output::refuse_usage(&error).into(),
    };
    let context = Context::new(cli.globals);
    let exit = cli.command.map_or_else(|| welcome::run(&context), |command| command.run(&context));
    exit.unwrap_or_else(|error| context.out.fail(&error)).into()
}
