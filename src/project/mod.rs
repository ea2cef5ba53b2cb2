//! The project on disk: its root, its settings, its phases and the order that its roadmap gives them.

mod branch;
mod criteria;
mod depends_on;
mod discover;
mod error;
mod fields;
mod find;
mod gsd;
mod init;
mod layout;
mod model;
mod number;
pub(crate) mod outline;
mod paths;
mod phase;
mod requirements;
mod roadmap;
mod sections;
mod settings;
mod summary;
#[cfg(test)]
mod tests;
mod through;
mod used_numbers;

pub(crate) use discover::Project;
pub(crate) use error::ProjectError;
pub(crate) use fields::Fields;
pub(crate) use find::MISNAMED;
pub(crate) use gsd::{GsdConfig, slug_of};
pub(crate) use init::{Extras, init};
pub(crate) use model::{Effort, ModelChoice, ModelClass};
pub(crate) use number::{Numbering, PhaseNumber};
pub(crate) use paths::{PLANNING, SETTINGS_FILE, home_of, is_bookkeeping, is_verdict};
pub(crate) use phase::Phase;
pub(crate) use requirements::{Requirements, ids as requirement_ids};
pub(crate) use roadmap::{Roadmap, RoadmapPhase};
pub(crate) use settings::{
    Backend, Checkpoints, ContextMode, HarnessSettings, InOrder, Isolation, Order, ScopePolicy, Settings,
    SpecialistSettings,
};
pub(crate) use summary::SummaryStatus;
pub(crate) use through::PhaseEntry;
pub(crate) use used_numbers::used_numbers;
