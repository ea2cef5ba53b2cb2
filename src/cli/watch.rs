use super::context::Context;
use super::output::Exit;
use crate::error::Error;

#[derive(clap::Args)]
pub(super) struct StatusArgs {}

impl StatusArgs {
    pub(super) fn run(self, _context: &Context) -> Result<Exit, Error> {
        todo!()
    }
}

#[derive(clap::Args)]
pub(super) struct LogsArgs {}

impl LogsArgs {
    pub(super) fn run(self, _context: &Context) -> Result<Exit, Error> {
        todo!()
    }
}
