//! `planwave undo`.

use super::context::Context;
use super::output::Exit;
use crate::error::Error;
use crate::run::UndoRequest;
use crate::text::{self, Count};

/// Take a plan's or a phase's work back with a new commit, so that it can run again
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  planwave undo 07-02                  Undo one plan
  planwave undo 7 --with-dependants    Undo a phase, and whatever was built on it")]
pub(super) struct Args {
    #[command(flatten)]
    request: UndoRequest,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit, Error> {
        let undone = self.request.carry_out(&context.project()?)?;
        undone.warnings.iter().for_each(|warning| context.out.warn(warning));
        context.out.result(&undone, |undone| {
            let how = undone.commit.as_ref().map_or("No commit was needed.".into(), |commit| {
                format!("Commit {} on {} changes {}.", commit.short(), undone.branch, Count(undone.files.len(), "file"))
            });
            format!("Undid {}. {how}", text::list(&undone.plans))
        });
        Ok(Exit::Done)
    }
}
