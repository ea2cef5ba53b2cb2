//! Which format a plan or a file has.

use std::path::{Path, PathBuf};

use super::gsd::Gsd;
use super::list::{Dialect, Place, dialects};
use super::plan_format::PlanFormat;
use crate::plan::{self, Format, Plan};
use crate::project::{PLANNING, Phase, Project};

static LISTS: [&dyn Dialect; dialects::ALL.len()] = dialects::ALL;

pub(crate) fn of(format: Format) -> &'static dyn PlanFormat {
    match LISTS.iter().find(|dialect| dialect.format() == format) {
        Some(dialect) => dialect,
        None => &Gsd,
    }
}

/// Whether `text` is the plan's file as it was read, progress apart.
pub(crate) fn is_unchanged(plan: &Plan, text: &str) -> bool {
    of(plan.format).is_unchanged(plan, text)
}

/// The format of a phase's files.
pub(crate) fn of_phase(project: &Project, phase: &Phase) -> &'static dyn PlanFormat {
    of(phase.is_one_file().then(|| of_list(&project.root, &phase.dir)).flatten().unwrap_or_default())
}

/// A phase's plan files, with the documents that go with a task list.
pub(crate) fn files_of(project: &Project, phase: &Phase) -> Vec<PathBuf> {
    let plans = phase.is_one_file().then(|| of_phase(project, phase).read(project, &phase.dir).0);
    let companions = plans.into_iter().flatten().take(1).flat_map(|plan| plan.listed.companions);
    phase.plans.iter().cloned().chain(companions).collect()
}

/// `None` unless the file is a task list. GSD's own files, such as its roadmap, have boxes too.
pub(super) fn of_list(root: &Path, path: &Path) -> Option<Format> {
    if path.starts_with(PLANNING) {
        return None;
    }
    let text = plan::load(root, path).unwrap_or_default();
    dialects::recognise(Place { root, path }, &text).map(Dialect::format)
}
