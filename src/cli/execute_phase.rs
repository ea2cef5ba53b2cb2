//! `planwave execute-phase`.

use super::context::Context;
use super::output::{Exit, show_diagnostics};
use super::progress::Progress;
use super::{dry_run, report};
use crate::error::Error;
use crate::event::RunState;
use crate::project::Project;
use crate::run::{ADOPT_FLAG, Prepared, RunRequest, RunView, Runner};

/// Run a phase's plans, wave by wave; run it again to continue where it stopped
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave execute-phase 7 --dry-run                  Show waves, agents and checks; run nothing
  planwave execute-phase 7                            Run phase 7
  planwave execute-phase 3 --through 9 --budget 40    Run phases 3 to 9, for at most about $40
  planwave execute-phase 7 --retry --detach           Try failed tasks again, in the background")]
pub(super) struct Args {
    #[command(flatten)]
    request: RunRequest,
    #[command(flatten)]
    launch: Launch,
}

// How any command that starts a run does so.
#[derive(clap::Args)]
pub(super) struct Launch {
    /// Show what would happen, and change and run nothing
    #[arg(long, conflicts_with = "detach")]
    dry_run: bool,
    /// Run in the background and return at once
    #[arg(long)]
    detach: bool,
    #[arg(long = ADOPT_FLAG, hide = true)]
    adopt_after: Option<i64>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        self.launch.run(context, self.request)
    }
}

impl Launch {
    pub(super) fn run(self, context: &Context, request: RunRequest) -> Result<Exit, Error> {
        if self.dry_run {
            return Ok(dry_run::show(context, &request.dry_run(context.project_unreported()?)?));
        }
        let prepared = match self.adopt_after {
            Some(after) => Prepared::adopt(context.project()?, request, after)?,
            None => Prepared::new(context.project()?, request)??,
        };
        show_diagnostics(context.out, &prepared.schedule.diagnostics);
        if self.detach {
            context.out.result(&Runner::begin(prepared)?.detach()?, |view| {
                format!("Run {} has started in the background.\nWatch it with `planwave status` or `planwave logs --follow`.", view.run)
            });
            return Ok(Exit::Done);
        }
        let view = drive(context, prepared)?;
        context.out.result(&view, |view| report::render(view, context.out.verbose));
        Ok(exit_for(&view))
    }
}

/// Runs in this process, showing progress.
pub(super) fn drive(context: &Context, prepared: Prepared) -> Result<RunView, Error> {
    let project: Project = prepared.project.clone();
    let runner = Runner::begin(prepared)?;
    let mut progress = Progress::new(context.out, project, runner.view()?.run);
    runner.drive(&mut progress)
}

pub(super) fn exit_for(view: &RunView) -> Exit {
    match view.state {
        RunState::Done | RunState::Running => Exit::Done,
        RunState::Failed => Exit::Failed,
        RunState::Paused => Exit::Paused,
        RunState::Cancelled | RunState::Interrupted => Exit::Interrupted,
    }
}
