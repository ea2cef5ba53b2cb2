//! Clearing up after commands that were run only to see how they end.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use super::{FILES_NAMED, WorkArea};
use crate::error::Error;
use crate::plan::FilePattern;
use crate::text;
use crate::workspace::{ByProduct, Snapshot};

/// The loose files that a folder held before such commands ran.
pub(crate) struct Residue {
    uncommitted: HashSet<PathBuf>,
    ignored: HashSet<PathBuf>,
}

impl Residue {
    pub(crate) fn watch(area: &WorkArea) -> Result<Self, Error> {
        Ok(Self { uncommitted: HashSet::from_iter(area.uncommitted()?), ignored: ignored(area)? })
    }

    /// The user may be at work in their checkout, so there a copy is kept under `label`, and of their tracked files
    /// only a task's `own` are put back.
    pub(crate) fn clear(self, area: &mut WorkArea, label: &str, own: &[FilePattern]) -> Result<(), Error> {
        let mut written = area.uncommitted()?;
        written.retain(|path| !self.uncommitted.contains(path));
        if area.tree.is_checkout() && !written.is_empty() {
            let (now, dir) = (Snapshot::take(&area.machine.repo)?, area.tree.dir());
            let is_new = |path: &PathBuf| now.is_untracked(path) && ByProduct::known(dir, path).is_none();
            written.retain(|path| is_new(path) || own.iter().any(|file| file.matches(path)));
        }
        if area.tree.is_checkout() && !written.is_empty() {
            let folder = area.copy_aside(label, &written)?;
            let files = text::short_list(written.iter().map(|path| path.display()), FILES_NAMED);
            area.warnings
                .push(format!("a check before the task wrote {files}; that is moved to `{}`", folder.display()));
        }
        if !written.is_empty() {
            area.undo(&area.tree.head()?, &written)?;
        }
        for path in ignored(area)?.difference(&self.ignored) {
            let path = area.tree.dir().join(path);
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
        Ok(())
    }
}

/// Caches are left, since the next run is faster for them. So is all that the checkout ignores.
fn ignored(area: &WorkArea) -> Result<HashSet<PathBuf>, Error> {
    if area.tree.is_checkout() {
        return Ok(HashSet::new());
    }
    let is_cache = |path: &PathBuf| matches!(ByProduct::of(area.tree.dir(), path), Some((ByProduct::Cache, _)));
    Ok(area.tree.ignored(None)?.into_iter().filter(|path| !is_cache(path) && !area.is_managed(path)).collect())
}
