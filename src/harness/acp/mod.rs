//! The client's side of the Agent Client Protocol, version 1. Messages go in and come out; the supervisor moves them.

mod choices;
mod client;
mod permission;
mod turn;
mod updates;

pub(super) use client::Client;
pub(crate) use turn::Turn;
