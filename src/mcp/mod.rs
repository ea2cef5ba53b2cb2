//! `planwave mcp`: runs, tickets and team members as MCP tools. See `docs/api.md`.
//!
//! A tool reads its arguments, calls one function of `run` or `team` and returns the result. Its description and
//! the comments on its arguments are all that a model is told, so they are written for one.

mod audience;
mod looks;
mod members;
mod own_ticket;
mod runs;
mod server;
mod sessions;
mod stdio;
mod tickets;
mod tool;
mod transport;
mod undo;

pub(crate) use audience::Audience;
pub(crate) use transport::{over_http, over_stdio};
