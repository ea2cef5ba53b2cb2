//! Keeping an agent that works in the checkout from the files by which its phase is judged.
//!
//! What is left out of a commit stays in its file there, and would be obeyed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::file_time::STAMP_LAG;
use super::{Author, Edit, WorkArea, written_at};
use crate::error::Error;
use crate::project::{PLANNING, is_bookkeeping, is_verdict};
use crate::scope::ChangeSet;
use crate::text;

/// Takes back the edits that git can undo, and keeps them in case they are the user's. Of the others it warns.
pub(super) fn guard(area: &mut WorkArea, changes: &ChangeSet, author: &Author) -> Result<(), Error> {
    let (mut files, mut seen) = (Vec::new(), Vec::new());
    for change in changes.uncommitted_left_out().filter(|change| judges(&change.path)) {
        // Lines that are only added to a roadmap cannot pass for a verdict.
        let is_due = is_verdict(&change.path) || Edit::read(area, changes.base(), change)?.is_some_and(loses_lines);
        files.extend(is_due.then(|| change.path.clone()));
        seen.push(&change.path);
    }
    let named = |files: &[PathBuf]| text::list(files.iter().map(|file| file.display()));
    let mut others = written_beside(area.tree.dir(), author);
    others.retain(|path| !seen.contains(&path) && changes.kept().iter().all(|change| change.path != *path));
    if !others.is_empty() {
        let others = named(&others);
        area.warnings.push(format!("{others} changed while the agent ran, and counts; undo that unless it was you"));
    }
    if files.is_empty() {
        return Ok(());
    }
    let folder = area.copy_aside_anew(author.label, &files)?;
    let (named, folder) = (named(&files), folder.display());
    area.warnings.push(format!("edits to {named} while the agent ran were taken back; they are kept in `{folder}`"));
    area.undo(changes.base(), &files)
}

fn judges(path: &Path) -> bool {
    let is_a_measure = ["ROADMAP.md", "REQUIREMENTS.md"].iter().any(|name| path.ends_with(name));
    is_bookkeeping(path) && (is_a_measure || is_verdict(path))
}

fn loses_lines(edit: Edit) -> bool {
    let (old, new) = edit.texts();
    let new: HashSet<_> = new.lines().collect();
    old.lines().any(|line| !new.contains(line))
}

/// Those that were written while the last agent ran, whether or not git sees them.
fn written_beside(root: &Path, author: &Author) -> Vec<PathBuf> {
    let Some(since) = author.last_agent.map(|run| run.started + STAMP_LAG) else { return Vec::new() };
    let files = WalkDir::new(root.join(PLANNING)).sort_by_file_name().into_iter().flatten();
    let paths = files.filter_map(|file| Some(file.path().strip_prefix(root).ok()?.to_owned()));
    paths.filter(|path| judges(path) && written_at(&root.join(path)) > Some(since)).collect()
}
