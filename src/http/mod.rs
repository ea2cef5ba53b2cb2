//! `planwave serve`: the HTTP API, MCP over HTTP and the dashboard. See `docs/api.md`.
//!
//! A handler reads a request, calls one function of `run` or `team` and renders the result.

mod body;
mod dashboard;
mod error;
mod events;
mod guard;
mod looks;
mod markdown;
mod morning;
mod openapi;
mod router;
mod runs;
mod server;
mod sessions;
mod spawn;
mod tickets;
mod token;
mod undo;
mod work;

pub(crate) use server::{Ending, Server};
pub(crate) use token::{TOKEN_VARIABLE, Token};
