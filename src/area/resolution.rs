//! A merge that an agent is to finish. Its work is whatever differs from the merge as git left it.

use std::path::PathBuf;

use super::WorkArea;
use super::sides::Versions;
use crate::error::Error;
use crate::event::{Commit, MergeConflict};
use crate::scope::{Approved, ChangeSet, Found, Scope};
use crate::verify::FileRole;

pub(crate) struct Resolution<'r, 'a> {
    pub area: &'r mut WorkArea<'a>,
}

impl Resolution<'_, '_> {
    /// Notes how git has left the merge of `theirs`, before an agent touches it.
    pub(crate) fn begin(&self, theirs: &Commit, files: Vec<PathBuf>) -> Result<MergeConflict, Error> {
        let ours = self.area.tree.head()?;
        let as_left = self.area.tree.capture(&ours, &self.area.uncommitted()?)?;
        Ok(MergeConflict { ours, theirs: theirs.clone(), files, as_left })
    }

    /// The agent's work, ready to commit, or why it is no resolution. `scope` binds it outside the conflict.
    pub(crate) fn judge(&mut self, conflict: &MergeConflict, scope: &Scope) -> Result<Result<Approved, String>, Error> {
        let tree = self.area.tree.clone();
        if tree.has_conflict_markers(&conflict.ours)? {
            return Ok(Err("the agent left conflict markers".into()));
        }
        if !tree.is_merging()? && !self.area.machine.repo.contains(&tree.head()?, &conflict.theirs)? {
            return Ok(Err("the agent abandoned the merge".into()));
        }
        self.area.prepare()?;
        let mut changes = self.changes(conflict, scope)?;
        if !changes.left_out().is_empty() {
            tree.keep_copies(&changes.left_out())?;
            self.area.undo(&conflict.as_left, &changes.left_out())?;
            changes = self.changes(conflict, scope)?;
        }
        Ok(changes.approve().map_err(|violation| violation.to_string()))
    }

    /// Puts the folder back as it was before the merge.
    pub(crate) fn abandon(&self, ours: &Commit) -> Result<(), Error> {
        self.area.tree.reset_to(ours)?;
        self.area.discard_leftovers().map(drop)
    }

    fn changes(&mut self, conflict: &MergeConflict, scope: &Scope) -> Result<ChangeSet, Error> {
        let mut changes = self.area.tree.changes_since(&conflict.as_left, &|path| self.area.is_managed(path))?;
        changes.retain(|change| !conflict.files.contains(&change.path));
        let mut uncommitted = self.area.uncommitted()?;
        // A merge whose result is our own side has nothing to show, and must still be concluded.
        if uncommitted.is_empty() && self.area.tree.is_merging()? {
            uncommitted.clone_from(&conflict.files);
        }
        let (committed, outside_git, nested) = Default::default();
        let found = Found {
            base: conflict.as_left.clone(),
            changes,
            uncommitted,
            committed,
            outside_git,
            nested,
            in_nested: Vec::new(),
        };
        let mut changes = ChangeSet::judge(found, scope);
        self.area.screen(&mut changes, scope, "merge").map(|()| changes)
    }

    /// Why the `committed` resolution is none after all, if it has lost a side's work.
    pub(crate) fn lost_work(&self, conflict: &MergeConflict, committed: &Commit) -> Result<Option<String>, Error> {
        let tree = &self.area.tree;
        let Some(fork) = self.area.machine.repo.merge_base(&conflict.ours, &conflict.theirs)? else { return Ok(None) };
        let files = [&conflict.files[..], &tree.files_between(&conflict.as_left, committed)?].concat();
        // A lock file is made anew by its tool, and need not hold either side's lines.
        for path in files.iter().filter(|path| FileRole::of(path) != FileRole::Lock) {
            let [base, ours, theirs, merged] =
                [&fork, &conflict.ours, &conflict.theirs, committed].map(|at| tree.file_at(at, path));
            let versions = [base?, ours?, theirs?, merged?];
            let [base, ours, theirs, merged] = versions.each_ref().map(Option::as_deref);
            if let Some(side) = (Versions { base, ours, theirs, merged }).lost_side() {
                return Ok(Some(format!("the result drops {side} change to `{}`", path.display())));
            }
        }
        Ok(None)
    }
}
