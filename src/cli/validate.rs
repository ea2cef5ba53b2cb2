//! `planwave validate`

use console::style;

use super::context::Context;
use super::output::{Exit, Output, show_diagnostics};
use crate::error::Error;
use crate::run::preview::{self, PlanReport, Report};
use crate::text::{self, Count};

/// Check plans, and start nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave validate                    Every current phase
  planwave validate 7 8                Two phases
  planwave validate specs/001-login    A spec-kit, Kiro or OpenSpec feature, or any task list
  planwave validate --strict FILE...   As a pre-commit hook; other files under .planning/ are passed over")]
pub(super) struct Args {
    /// Phases (7, 07-desktop or a path) or plan files, in any format [default: every current phase, or the task lists found]
    #[arg(value_name = "PHASE|PLAN_FILE")]
    targets: Vec<String>,
    /// Read every plan under .planning/, archives and quick tasks included
    #[arg(long)]
    all: bool,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let report = preview::validate(&context.project_unreported()?, &self.targets, self.all)?;
        // A warning that fails the command is no longer a mere remark.
        show_diagnostics(Output { quiet: context.out.quiet && !self.strict, ..context.out }, &report.diagnostics);
        if report.plans.is_empty() && self.targets.is_empty() && !self.all {
            context.out.note("`.planning/phases` holds no plans; `--all` also reads archives and quick tasks");
        }
        context.out.result(&report, |report| {
            let plans = report.plans.iter().filter(|_| context.out.verbose);
            let lists =
                report.plans.chunk_by(|one, next| one.path == next.path).filter(|plans| plans[0].format.is_list());
            plans.map(super::dry_run::outline).chain(lists.map(list_line)).chain([verdict(report)]).collect()
        });
        let failed = report.has_errors() || (self.strict && !report.diagnostics.is_empty());
        Ok(if failed { Exit::Failed } else { Exit::Done })
    }
}

/// `plans` are those of one task list.
fn list_line(plans: &[PlanReport]) -> String {
    let tasks = || plans.iter().flat_map(|plan| &plan.tasks);
    let left_open: Vec<_> = plans.iter().flat_map(|plan| &plan.left_open).map(|each| each.line.to_string()).collect();
    let left_open = match &left_open[..] {
        [] => String::new(),
        [line] => format!("; the box on line {line} goes to no agent"),
        lines => format!("; {} boxes go to no agent, the first on line {}", lines.len(), lines[0]),
    };
    format!(
        "{} ({}): {} of {} to do{left_open}\n",
        text::printable(&plans[0].path.to_string_lossy()),
        plans[0].format,
        tasks().filter(|task| task.needs_agent).count(),
        Count(tasks().count(), "task")
    )
}

fn verdict(report: &Report) -> String {
    let errors = report.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let (errors, warnings) = (Count(errors, "error"), Count(report.diagnostics.len() - errors, "warning"));
    let problems = match (errors.0, warnings.0) {
        (0, 0) => style("no problems".to_owned()).green(),
        (0, _) => style(warnings.to_string()).yellow(),
        (_, 0) => style(errors.to_string()).red(),
        _ => style(format!("{errors}, {warnings}")).red(),
    };
    if report.plans.is_empty() {
        return format!("no plans to check: {problems}");
    }
    let tasks = || report.plans.iter().flat_map(|plan| &plan.tasks);
    let gated = tasks().filter(|task| task.has_gate()).count();
    format!(
        "{}, {}, {gated} with a gate: {problems}",
        Count(report.plans.len(), "plan"),
        Count(tasks().count(), "task")
    )
}
