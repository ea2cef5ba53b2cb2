//! What the agent of a task list has done to that list, and to others.

use std::path::Path;

use jiff::Timestamp;

use super::WorkArea;
use crate::error::Error;
use crate::event::{Change, ChangeKind, Commit};
use crate::plan::Plan;
use crate::scope::ChangeSet;
use crate::tracking::rewrite;
use crate::verify::FileRole;
use crate::{format, text};

/// Clears the ticks in files other than `list` that none of its tasks names, and gives a remark for each file.
pub(super) fn reopen_other_lists(
    area: &WorkArea,
    base: &Commit,
    changes: &[Change],
    list: &Plan,
) -> Result<Vec<String>, Error> {
    let is_other = |path: &Path| {
        path != list.path
            && path.extension().is_some_and(|extension| extension == "md")
            && FileRole::of(path) != FileRole::Test
            && !list.tasks.iter().any(|task| match path.file_name() == list.path.file_name() {
                true => task.request().contains(&*path.to_string_lossy()),
                false => task.names_file(path),
            })
    };
    let mut remarks = Vec::new();
    for Change { path, .. } in changes.iter().filter(|each| each.kind == ChangeKind::Modified) {
        let file = area.tree.dir().join(path);
        if is_other(path)
            && file.symlink_metadata().is_ok_and(|found| found.is_file())
            && let Some(old) = area.tree.file_at(base, path)?
            && rewrite(&file, &|now| Some(format::reopened(now?, &old)))?
        {
            remarks.push(format!("took back the agent's ticks in `{}`, which no task names", path.display()));
        }
    }
    Ok(remarks)
}

/// No edit to the list lands, so a copy is kept of one that is more than ticks.
pub(super) fn keep_list_edit(area: &mut WorkArea, changes: &mut ChangeSet, list: &Plan) -> Result<(), Error> {
    let is_edited = !area.tree.is_checkout()
        && changes.left_out().contains(&list.path)
        && text::read(&area.tree.dir().join(&list.path)).is_ok_and(|text| !format::is_unchanged(list, &text));
    if is_edited {
        let label = format!("{}-{}", list.id, Timestamp::now().as_millisecond());
        let copy = area.copy_aside(&label, std::slice::from_ref(&list.path))?.join(&list.path);
        // Taken over with its ticks, the copy would mark work as done that has not landed.
        let current = std::fs::read(area.machine.plans_root.join(&list.path)).unwrap_or_default();
        rewrite(&copy, &|edited| Some(format::without_new_ticks(edited?, &current)))?;
        let (path, kept) = (list.path.display(), copy.display());
        area.warnings.push(format!("the agent's edit to the list `{path}` does not land; it is kept in `{kept}`"));
        changes.edited_list = Some(copy);
    }
    Ok(())
}
