//! Undoing what was changed by a check, or by an agent that was only to read.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::{FILES_NAMED, WorkArea};
use crate::error::Error;
use crate::event::Commit;
use crate::project::PLANNING;
use crate::text;
use crate::workspace::Snapshot;

impl WorkArea<'_> {
    /// Makes a worktree what it was at `commit`, its branch included. The user's checkout is left as it is.
    pub(crate) fn return_to(&self, commit: &Commit) -> Result<(), Error> {
        if !self.tree.is_checkout() && self.discard_leftovers()? != *commit {
            self.tree.reset_to(commit)?;
        }
        Ok(())
    }

    /// [`Self::return_to`], and in the checkout the same for what has changed since `before`. That may be the user's
    /// own work, so a copy is kept, and the warning that is returned says where.
    pub(crate) fn take_back(
        &mut self,
        label: &str,
        commit: &Commit,
        before: &Snapshot,
    ) -> Result<Option<String>, Error> {
        if !self.tree.is_checkout() {
            return self.return_to(commit).map(|()| None);
        }
        let head = self.tree.head()?;
        let is_moved = head != *commit && before.head == *commit && self.machine.repo.contains(&head, commit)?;
        let is_moved = is_moved && self.machine.repo.current_branch().is_ok_and(|now| now == *self.tree.branch());
        if head != *commit && !is_moved {
            return Ok(None);
        }
        if is_moved {
            self.tree.fold_into_files(commit)?;
        }
        let now = Snapshot::take(&self.machine.repo)?;
        let is_new = |path: &&Path| !before.is_loose(path) && !path.starts_with(PLANNING);
        let files: Vec<PathBuf> = now.dirty().filter(is_new).map(Path::to_owned).collect();
        let commits = if is_moved {
            format!("; its commits, up to {}, were taken off your branch", head.short())
        } else {
            String::new()
        };
        if files.is_empty() {
            return Ok(is_moved.then(|| format!("`{label}` was only to read{commits}")));
        }
        let folder = self.copy_aside(&format!("{label}-{}", Timestamp::now().as_millisecond()), &files)?;
        self.undo(commit, &files)?;
        Ok(Some(format!(
            "{} changed while `{label}` was only to read; that is undone, and kept in `{}`{commits}",
            text::short_list(files.iter().map(|file| file.display()), FILES_NAMED),
            folder.display()
        )))
    }
}
