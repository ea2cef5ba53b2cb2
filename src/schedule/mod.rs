//! Order: which plans run when, and who runs each task.
//!
//! [`Schedule::resolve`] turns plans into one checked graph. The [`Scheduler`] walks that graph for a
//! real run and, with a pretend clock, for the dry run's [`Forecast`]. `docs/scheduling.md` has the rules.

mod alone;
mod assign;
mod budget;
mod catalogue;
mod dependencies;
mod forecast;
mod graph;
mod model;
mod queue;
mod reference;
mod resolve;
mod scheduler;
mod selection;
#[cfg(test)]
mod tests;
mod waves;

pub(crate) use alone::alone;
pub(crate) use assign::Assignment;
pub(crate) use budget::budget_warnings;
pub(crate) use forecast::Forecast;
pub(crate) use model::{PhaseIndex, PlanIndex, Schedule, ScheduledPhase, ScheduledPlan, Standing};
pub(crate) use scheduler::{Action, Input, Policy, Scheduler};
pub(crate) use selection::Selection;
pub(crate) use waves::CYCLE;
