//! SQLite, where the runner, the CLI, HTTP and MCP meet.

mod database;
mod events;
mod replay;
mod runs;
pub(crate) mod sessions;

pub(crate) use database::{Store, StoreError};
pub(crate) use runs::StoredRun;
