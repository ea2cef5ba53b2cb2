//! The spawn core: every agent is a [`LaunchRequest`], started by a backend and kept by a supervisor.
//!
//! A launch's folder is its whole state, so any process can reopen it. Nothing here opens the store.

mod about;
mod desktop;
mod environment;
mod error;
mod folder;
mod handle;
mod health;
mod hook;
mod launch;
mod launches;
mod log;
mod outcome;
mod report;
mod request;
mod sandbox;
mod spec;
mod supervisor;
mod table;
mod tmux;

pub(crate) use about::About;
pub(crate) use error::SpawnError;
pub(crate) use folder::Progress;
pub(crate) use handle::Handle;
pub(crate) use health::{Health, HealthStatus};
pub(crate) use hook::{HOOK_COMMAND, hook};
pub(crate) use launch::{Launch, RuntimeState};
pub(crate) use launches::Launches;
pub(crate) use log::{Log, LogPage, LogRange};
pub(crate) use outcome::{Ending, Outcome};
pub(crate) use report::{Report, ReportStatus, is_admission};
pub(crate) use request::{LaunchRequest, Resume, Role};
pub(crate) use sandbox::confine_check;
pub(crate) use supervisor::{SUPERVISE_COMMAND, supervise};
pub(crate) use table::{Decision, Mode, SessionState, decide};
