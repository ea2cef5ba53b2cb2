//! `planwave run` and `planwave plan-phase`.

use serde_json::json;

use super::context::Context;
use super::execute_phase::Launch;
use super::output::Exit;
use crate::error::Error;
use crate::event::RunCommand;
use crate::run::{NOTHING_LEFT, RunRequest};

/// Carry out the roadmap: plan, execute and verify each phase, and close its gaps; run it again to continue
#[derive(clap::Args)]
#[command(
    mut_arg("phase", |arg| arg
        .value_name("PATH")
        .required(false)
        .default_value("")
        .hide_default_value(true)
        .help("Only this plan file, feature folder or phase [default: the current milestone]")),
    mut_arg("goal", |arg| arg.hide(false).help("Add a phase with this goal to the roadmap, and run it")),
    mut_arg("through", |arg| arg.help("Stop after this phase")),
    mut_arg("retry", |arg| arg.help("Give failed tasks a new set of attempts, and phases new rounds of gap plans")),
    after_help = "\
Examples:
  planwave run --dry-run                       Show what would be planned and run
  planwave run --budget 40                     The rest of the milestone, for at most about $40
  planwave run --goal \"Export orders as CSV\"   One sentence, in any git repository
  planwave run specs/001-search                A feature that another tool planned"
)]
pub(super) struct RunArgs {
    #[command(flatten)]
    request: RunRequest,
    #[command(flatten)]
    launch: Launch,
}

impl RunArgs {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        match self.launch.run(context, RunRequest { command: RunCommand::Run, ..self.request }) {
            Err(Error { code: NOTHING_LEFT, message, .. }) => {
                let run = json!({"run": null, "state": "done", "remarks": [message], "attention": [], "phases": [], "plans": []});
                context.out.result(&run, |_| format!("Nothing to do: {message}."));
                Ok(Exit::Done)
            }
            exit => exit,
        }
    }
}

/// Have agents write and check a phase's plans, and execute nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave plan-phase 7                   Plan phase 7 of the roadmap
  planwave plan-phase 7 --gaps            Plan what closes the gaps in its verification
  planwave plan-phase 7 --dry-run -v      Show the planner's prompt")]
pub(super) struct PlanArgs {
    /// A number such as 7, 07 or 2.1, a folder name or a path
    phase: String,
    /// Plan the phase's gaps
    #[arg(long, alias = "gaps-only")]
    gaps: bool,
    /// The agent CLI, unless `planner_harness` names one
    #[arg(long, value_name = "NAME")]
    harness: Option<String>,
    /// The planner's model: fast, standard, powerful, or a model's own name
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Let the planner guess where it would ask
    #[arg(long)]
    auto: bool,
    /// Pause once planning has cost this many US dollars
    #[arg(long, value_name = "USD")]
    budget: Option<f64>,
    /// Accepted as in `run`; planning that has failed is always tried again
    #[arg(long, hide = true)]
    retry: bool,
    #[command(flatten)]
    launch: Launch,
}

impl PlanArgs {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let Self { phase, gaps: gaps_only, harness, model, auto, budget, retry, launch } = self;
        let request = RunRequest { phase, gaps_only, harness, model, auto, budget, retry, ..RunRequest::default() };
        launch.run(context, RunRequest { command: RunCommand::PlanPhase, ..request })
    }
}
