//! Everything that touches the Temporal SDK, behind blocking calls. `absent.rs` takes its place without the feature.

mod server;
mod serving;
mod workflows;

pub(super) use server::Server;

use crate::error::Error;

pub(crate) fn require_support() -> Result<(), Error> {
    Ok(())
}
