//! planwave runs Markdown plans with coding agents, and checks and reviews the work before landing it.
//!
//! The command line, the HTTP API and the MCP tools are the supported interfaces.
//! `docs/architecture.md` explains the layers below; each uses only its own group or later ones.

mod cli;
mod http;
mod mcp;

mod setup;

mod cluster;
mod run;
mod team;

mod execute;
mod land;
mod store;

mod agent;
mod area;

mod spawn;
mod tracking;
mod verify;

mod format;
mod github;
mod harness;
mod prompt;
mod schedule;
mod scope;
mod workspace;

mod project;
mod roster;

mod diagnostic;
mod error;
mod event;
mod plan;
mod process;
mod text;

pub use cli::main;
