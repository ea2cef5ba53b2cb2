use super::context::Context;
use super::output::Exit;
use crate::error::Error;

#[derive(clap::Args)]
pub(super) struct AnswerArgs {}

impl AnswerArgs {
    pub(super) fn run(self, _context: &Context) -> Result<Exit, Error> {
        todo!()
    }
}

#[derive(clap::Args)]
pub(super) struct AcceptArgs {}

impl AcceptArgs {
    pub(super) fn run(self, _context: &Context) -> Result<Exit, Error> {
        todo!()
    }
}

#[derive(clap::Args)]
pub(super) struct CancelArgs {}

impl CancelArgs {
    pub(super) fn run(self, _context: &Context) -> Result<Exit, Error> {
        todo!()
    }
}

#[derive(clap::Args)]
pub(super) struct CleanArgs {}

impl CleanArgs {
    pub(super) fn run(self, _context: &Context) -> Result<Exit, Error> {
        todo!()
    }
}
