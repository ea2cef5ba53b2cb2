//! Watching and steering runs from any process, through the store.

mod clean;
mod documents;
mod logs;
mod looks;
mod morning;
mod runs;
mod steer;
mod stop;

pub(crate) use documents::Document;
pub(crate) use logs::AgentLog;
pub(super) use looks::closed_by;
pub(crate) use looks::{LookAnswer, LookAnswers, OpenLooks, PhaseLooks};
pub(crate) use morning::Morning;
pub(crate) use runs::Runs;
pub(super) use runs::is_spelling_of;
pub(crate) use steer::Recorded;
pub(super) use stop::stop_agents;
