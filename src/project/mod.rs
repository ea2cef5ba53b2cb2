//! The project on disk: its root, its settings, its phases and the order that its roadmap gives them.

mod discover;
mod error;
mod fields;
mod gsd;
mod init;
mod model;
mod number;
pub(crate) mod outline;
mod phase;
mod roadmap;
mod settings;
mod summary;
#[cfg(test)]
mod tests;
mod through;

pub(crate) use discover::{PLANNING, Project, SETTINGS_FILE};
pub(crate) use error::ProjectError;
pub(crate) use fields::Fields;
pub(crate) use gsd::{GsdConfig, slug_of};
pub(crate) use init::{Extras, init};
pub(crate) use model::{Effort, ModelChoice, ModelClass};
pub(crate) use number::PhaseNumber;
pub(crate) use phase::Phase;
pub(crate) use settings::{
    Backend, ContextMode, HarnessSettings, InOrder, Isolation, Order, ScopePolicy, Settings, SpecialistSettings,
};
pub(crate) use summary::SummaryStatus;
pub(crate) use through::PhaseEntry;
