//! `planwave answer`, `accept`, `cancel` and `clean`.

use super::context::Context;
use super::output::Exit;
use crate::error::Error;
use crate::event::{RunId, RunState};
use crate::run::{Recorded, Runs};
use crate::text::Count;

/// Answer a checkpoint or an agent's question, in your own words
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave answer 07-02 approved
  planwave answer 07-02 \"no, the button should be blue\"
  planwave answer 07-03 option-b")]
pub(super) struct AnswerArgs {
    /// The plan that is waiting, such as 07-02
    plan: String,
    /// A plain yes lets the plan go on; anything else goes to an agent
    #[arg(required = true)]
    text: Vec<String>,
    /// Refuse unless the question is this task's
    #[arg(long, value_name = "N")]
    task: Option<u32>,
}

impl AnswerArgs {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let recorded =
            Runs::open(&context.project()?)?.answer(None, Some(&self.plan), self.task, &self.text.join(" "))?;
        Ok(confirm(context, &recorded, "Answered"))
    }
}

/// Overrule a failed check and keep the task's work; the summary says that you did
#[derive(clap::Args)]
#[command(after_help = "Example:\n  planwave accept 07-02 --reason \"the check needs a database\"")]
pub(super) struct AcceptArgs {
    /// The plan whose work was rejected, such as 07-02
    plan: String,
    /// Why, for the record
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

impl AcceptArgs {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let recorded = Runs::open(&context.project()?)?.accept(None, &self.plan, self.reason.as_deref())?;
        Ok(confirm(context, &recorded, "Accepted the work of"))
    }
}

fn confirm(context: &Context, recorded: &Recorded, verb: &str) -> Exit {
    context.out.result(recorded, |Recorded { plan, live, command, goes_to_agent, .. }| {
        let reading = if *goes_to_agent { "; your words go to an agent" } else { "" };
        let next = if *live { "The run goes on".into() } else { format!("`{command}` continues the run") };
        format!("{verb} {plan}{reading}. {next}.")
    });
    Exit::Done
}

/// Stop the latest run and its agents, keeping their work
#[derive(clap::Args)]
#[command(after_help = "Example:\n  planwave cancel")]
pub(super) struct CancelArgs {
    /// Another run than the latest
    run: Option<String>,
}

impl CancelArgs {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let view = Runs::open(&context.project_without_settings()?)?.cancel(self.run.map(RunId::new).as_ref())?;
        context.out.result(&view, |view| match view.state {
            RunState::Cancelled => format!("Run {} is cancelled. `{}` continues it.", view.run, view.command),
            RunState::Running => format!("Run {} was told to stop, and is finishing a step.", view.run),
            state => format!("Run {} had already ended: {state}.", view.run),
        });
        Ok(Exit::Done)
    }
}

/// Remove the worktrees and spent branches of runs; unfinished work stays on its branch
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  planwave clean\n  planwave clean --logs")]
pub(super) struct CleanArgs {
    /// Also delete the agents' logs of runs that are done
    #[arg(long)]
    logs: bool,
}

impl CleanArgs {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let project = context.project()?;
        context.out.result(&Runs::open(&project)?.clean(&project, self.logs)?, |cleaned| {
            let branches = if cleaned.branches_removed == 1 { "branch" } else { "branches" };
            let mut lines = vec![format!(
                "Removed {} and {} {branches}.",
                Count(cleaned.worktrees_removed, "worktree"),
                cleaned.branches_removed
            )];
            lines.extend(
                cleaned.branches_kept.iter().map(|branch| format!("Kept branch {branch}: its work has not landed.")),
            );
            lines.extend(
                cleaned
                    .worktrees_kept
                    .iter()
                    .map(|dir| format!("Kept {}: it holds work that no branch can.", dir.display())),
            );
            lines.extend(cleaned.notes.iter().map(|note| format!("Note: {note}.")));
            lines.join("\n")
        });
        Ok(Exit::Done)
    }
}
