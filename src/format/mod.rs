//! The formats that plans are written in. Each turns its files into [`Plan`](crate::plan::Plan)s and keeps their
//! progress as its own tool would, so that scheduling, judging and landing need know none of them.

mod discover;
mod error;
mod gsd;
mod list;
mod plan_format;
mod registry;
mod target;
mod task_list;

pub(crate) use discover::lists_under;
pub(crate) use list::marks::without_new_ticks;
pub(crate) use plan_format::Progress;
pub(crate) use registry::{of, of_phase};
pub(crate) use target::{list_at, nothing_named, phase, sole_plan};
