//! Looks through a project for task lists.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::list::TASKS_FILE;
use super::registry;
use crate::plan::Format;

/// Enough for `packages/NAME/openspec/changes/archive/ID/tasks.md`.
const DEPTH: usize = 7;
const HISTORY: &[&str] = &["archive", "completed"];
const NOT_THE_PROJECTS: &[&str] =
    &["node_modules", "target", "vendor", "dist", "build", "venv", "fixtures", "testdata", "templates"];
/// Many files have a box or two. Only these names say that they are a list of work.
const LIST_NAMES: &[&str] = &[TASKS_FILE, "todo.md", "plan.md", "checklist.md", "implementation_plan.md"];

/// The lists in `folder` and below, from `root`. Finished ones that a tool has moved away are left out.
pub(crate) fn lists_under(root: &Path, folder: &Path) -> Vec<(PathBuf, Format)> {
    let walk = WalkDir::new(root.join(folder)).max_depth(DEPTH).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| entry.depth() == 0 || !is_passed_over(entry)).flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir() && may_be_a_list(entry.path()));
    let paths = files.filter_map(|file| Some(file.path().strip_prefix(root).ok()?.to_owned()));
    let lists = paths.filter(|path| list_beside(root, path).is_none());
    lists.filter_map(|path| registry::of_list(root, &path).map(|format| (path, format))).collect()
}

/// The list of the feature whose spec, plan or design is at `path`. Boxes in those are no tasks.
pub(super) fn list_beside(root: &Path, path: &Path) -> Option<PathBuf> {
    let companions = ["spec.md", "plan.md", "requirements.md", "design.md", "proposal.md"];
    let list = path.with_file_name(TASKS_FILE);
    let is_feature =
        || matches!(registry::of_list(root, &list), Some(Format::SpecKit | Format::Kiro | Format::OpenSpec));
    (companions.iter().any(|name| path.ends_with(name)) && root.join(&list).is_file() && is_feature()).then_some(list)
}

fn is_passed_over(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_foreign = || {
        [HISTORY, NOT_THE_PROJECTS].iter().any(|names| names.contains(&&*name)) || entry.path().join(".git").exists()
    };
    (name.starts_with('.') && name != ".kiro") || (entry.file_type().is_dir() && is_foreign())
}

fn may_be_a_list(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let in_plans = || path.ancestors().skip(1).take(2).any(|folder| folder.ends_with("plans"));
    LIST_NAMES.contains(&&*name) || (name.ends_with(".md") && in_plans())
}
