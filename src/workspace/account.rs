//! The one rule for a worktree that is to be reused or removed: every file in it is accounted for first.
//!
//! A file is committed; or a known by-product, or as set-up made it; or the checkout has the same; or else it is kept,
//! and the user is told where.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::paths::remove;
use super::provision::Marks;
use super::status::{Entry, FileState};
use super::{ByProduct, Tree, WorkspaceError, hidden, kept};
use crate::error::At;
use crate::event::Branch;

/// What becomes of files that nothing else accounts for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Loose {
    Kept,
    /// The tree was only for trying something out, so all that it gained is a by-product of that.
    Dropped,
}

impl Loose {
    pub(super) fn of(branch: &Branch) -> Self {
        if branch.kind() == Some("scratch") { Self::Dropped } else { Self::Kept }
    }
}

/// Leaves only the commit, by-products and set-up in a worktree, so that nothing passes for its next user's work.
/// Tracked files that differed are missing afterwards, until something is checked out.
pub(super) fn clear(tree: &Tree, loose: Loose) -> Result<(), WorkspaceError> {
    let Some(slot) = &tree.slot else { return Ok(()) };
    if !hidden::reveal(tree, slot)? && tree.repo.memory.was_just_bare(slot) {
        return Ok(());
    }
    let status = tree.status_with_ignored().or_else(|_| tree.mend_index().and_then(|()| tree.status_with_ignored()))?;
    let (dir, mut marks) = (tree.dir(), Marks::load(slot));
    let mut files = Vec::new();
    for entry in &status.entries {
        files.extend(unaccounted(dir, entry, &marks).at("read", &dir.join(&entry.path))?);
    }
    if loose == Loose::Kept {
        kept::keep_work(&tree.repo, tree.branch(), dir, files.iter().cloned())?;
    }
    marks.forget(&files)?;
    for path in &files {
        remove(&dir.join(path)).at("remove", &dir.join(path))?;
    }
    tree.repo.memory.note_bare(slot, true);
    Ok(())
}

/// The files at or under one of git's entries that may be somebody's work. A repository counts as one.
fn unaccounted(dir: &Path, entry: &Entry, marks: &Marks) -> io::Result<Vec<PathBuf>> {
    let top: PathBuf = entry.path.components().collect();
    if dir.join(&top).symlink_metadata().is_err() {
        return Ok(Vec::new());
    }
    let is_tracked = !matches!(entry.state, FileState::New | FileState::Ignored) && !entry.nested;
    let (mut found, mut walk) = (Vec::new(), WalkDir::new(dir.join(&top)).follow_root_links(false).into_iter());
    while let Some(item) = walk.next().transpose()? {
        let path = item.path().strip_prefix(dir).unwrap_or(&top).to_owned();
        let (is_folder, is_by_product) = (item.file_type().is_dir(), ByProduct::known(dir, &path).is_some());
        let is_repository = is_folder && item.path().join(".git").exists();
        if is_folder && (is_by_product || is_repository) {
            walk.skip_current_dir();
            let strangers = ByProduct::strangers_in(dir, &path)?.into_iter();
            found.extend(strangers.filter(|file| !marks.is_untouched(dir, file)));
        }
        let may_be_work = if is_by_product {
            is_tracked
        } else if is_repository {
            !is_untouched_repository(dir, &path, marks)
        } else {
            !is_folder && !marks.is_untouched(dir, &path)
        };
        found.extend(may_be_work.then_some(path));
    }
    Ok(found)
}

/// One that set-up cloned. git itself writes in `.git` whenever it looks.
fn is_untouched_repository(dir: &Path, folder: &Path, marks: &Marks) -> bool {
    let walk = WalkDir::new(dir.join(folder)).into_iter().filter_entry(|entry| entry.file_name() != ".git");
    let mut files = walk.flatten().filter(|entry| entry.depth() == 0 || !entry.file_type().is_dir());
    files.all(|file| file.path().strip_prefix(dir).is_ok_and(|path| marks.is_untouched(dir, path)))
}
