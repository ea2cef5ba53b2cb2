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
pub(crate) use error::FormatError;
pub(crate) use list::marks::{are_ticked, lost as lost_boxes, reopened, without_new_ticks};
pub(crate) use plan_format::Progress;
pub(crate) use registry::{files_of, is_unchanged, of, of_phase};
pub(crate) use target::{choice, list_at, lists, phase, sole_plan};
