//! Settings: what they are, and how variables, files and GSD's config are layered into them.

mod choices;
mod file;
mod layers;
mod price;
mod schema;
mod values;

pub(crate) use choices::{Backend, Checkpoints, ContextMode, Isolation, Order, ScopePolicy};
pub(crate) use schema::{HarnessSettings, Settings, SpecialistSettings};
pub(crate) use values::InOrder;
