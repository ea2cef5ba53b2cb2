//! What every format can do.

use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::plan::{Checkbox, Plan};
use crate::project::Project;

/// `file` is always the contents of the plan's [`progress_path`](Plan::progress_path), from the checkout, a worktree
/// or a commit, and `None` stands for no such file.
pub(crate) trait PlanFormat: Sync {
    /// The plans in the file at `path`, from the root. There is at least one, which holds what could be read.
    fn read(&self, project: &Project, path: &Path) -> (Vec<Plan>, Vec<Diagnostic>);

    /// How far the checkout says that a plan has come.
    fn progress(&self, project: &Project, plan: &Plan) -> Progress;

    /// Whether `text` is the plan's file as it was read, progress apart.
    fn is_unchanged(&self, plan: &Plan, text: &str) -> bool;

    /// Whether the file holds all that [`Self::mark_done`] would put there.
    fn is_marked(&self, plan: &Plan, file: Option<&[u8]>) -> bool;

    /// The file once the plan is done. A format that keeps an account of the work takes it from `summary`.
    fn mark_done(&self, plan: &Plan, file: Option<&[u8]>, summary: &dyn Fn() -> String) -> Option<Vec<u8>>;

    /// The file once the plan's work is taken back. `boxes` are the plan's, as they were when it ran.
    fn mark_open(&self, boxes: &[Checkbox], file: Option<&[u8]>) -> Option<Vec<u8>>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    Open,
    Done,
    /// It stopped short, and what depends on it must wait.
    Halted,
    Superseded,
    /// None of it is done, and none of it is for an agent.
    LeftOpen,
}
