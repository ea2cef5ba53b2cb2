use super::context::Context;
use super::output::Exit;
use crate::error::Error;

#[derive(clap::Args)]
pub(super) struct Args {}

impl Args {
    pub(super) fn run(self, _context: &Context) -> Result<Exit, Error> {
        todo!()
    }
}
