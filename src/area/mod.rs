//! Where agents and checks work, and the one way from their edits to a commit.

mod file_time;
mod work_area;

pub(crate) use file_time::{STAMP_LAG, written_at};
pub(crate) use work_area::{Machine, WorkArea, launches};
