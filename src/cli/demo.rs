//! `planwave demo`.

use std::path::PathBuf;

use super::context::Context;
use super::output::{Exit, show_diagnostics};
use super::{execute_phase, report};
use crate::error::Error;
use crate::event::RunCommand;
use crate::run::{Prepared, RunRequest};
use crate::setup::demo;

/// Go from a goal to a verified phase in a scratch project, with a scripted agent instead of a model
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  planwave demo\n  planwave demo ./try-it    Make the project there")]
pub(super) struct Args {
    /// A new folder for the project [default: one in the temporary folder]
    dir: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let project = demo::create(self.dir.map(|dir| context.directory.join(dir)))?;
        let root = project.root.display().to_string();
        context.out.note(format_args!(
            "This demo's agent is scripted: a shell script that copies prepared files. No model is called.\n\
             The worktrees, checks and commits are real, in {root}\n\
             It does what `planwave run --goal \"{}\"` would.\n",
            demo::GOAL
        ));
        let request = RunRequest { command: RunCommand::Run, goal: Some(demo::GOAL.into()), ..RunRequest::default() };
        let prepared = Prepared::new(project, request)??;
        show_diagnostics(context.out, &prepared.schedule.diagnostics);
        let view = execute_phase::drive(context, prepared)?;
        context.out.result(&view, |view| {
            format!(
                "{}\n  look around: `cd {root} && git log --oneline --graph`",
                report::render(view, context.out.verbose)
            )
        });
        Ok(execute_phase::exit_for(&view))
    }
}
