//! Where agents and checks work, and the one way from their edits to a commit.
//!
//! A [`WorkArea`] is a leased worktree or the user's own checkout. All that differs between the two is here.

mod author;
mod changes;
mod edit;
mod error;
mod file_time;
mod inputs;
mod lists;
mod outputs;
mod place;
mod reader;
mod residue;
mod resolution;
mod screen;
mod sides;
mod strays;
mod verdicts;
mod work_area;

pub(crate) use author::Author;
pub(crate) use edit::Edit;
use error::AreaError;
pub(crate) use file_time::written_at;
pub(crate) use inputs::supply_inputs;
pub(crate) use place::{Placement, TakenUp, unseen_edits};
pub(crate) use residue::Residue;
pub(crate) use resolution::Resolution;
pub(crate) use strays::StrayWatch;
pub(crate) use work_area::{Machine, WorkArea, launches};

/// How many files a message names before it only counts them.
const FILES_NAMED: usize = 10;
