//! `validate` and the dry run: what a run would do, found without running or changing anything.

mod dry_run;
mod planning;
mod pull_request;
mod rehearsal;
mod report;
mod validate;

pub(crate) use dry_run::{DryRun, PhaseOutline, Timing, dry_run};
pub(crate) use planning::PlanningOutline;
pub(super) use pull_request::unseen_work;
pub(crate) use report::{BoxReport, PlanReport, Prospect, ReadingEstimate, Report, TaskLaunch, TaskReport};
pub(crate) use validate::{validate, validate_within};
