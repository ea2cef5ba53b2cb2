//! Work in files that git ignores: it is in no diff, and would go with the worktree.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::executor::PlanExecutor;
use crate::area::{WorkArea, written_at};
use crate::error::Error;
use crate::event::{Change, ChangeKind};
use crate::plan::{FilePattern, Task};
use crate::workspace::Survey;

impl WorkArea<'_> {
    /// The ignored files that `named` covers and that were written since `since`, fittings left out.
    pub(crate) fn ignored_outputs<'f>(
        &self,
        named: impl IntoIterator<Item = &'f FilePattern>,
        since: Timestamp,
    ) -> Result<Vec<PathBuf>, Error> {
        let (repo, mut outputs) = (&self.machine.repo, Vec::new());
        let is_new = |path: &Path| written_at(&self.tree.dir().join(path)) >= Some(since) && !self.supply.covers(path);
        for file in named {
            let whole = Path::new(file.as_str());
            if whole.is_absolute() || whole.starts_with("..") || repo.nested_repository_of(whole).is_some() {
                continue;
            }
            match file.literal() {
                Some(path) if is_new(path) && repo.ignores(path)? => outputs.push(path.to_owned()),
                Some(_) => {}
                None => {
                    let matching = self.tree.ignored(Some(file.as_str()))?.into_iter();
                    outputs.extend(matching.filter(|path| is_new(path) && !self.is_provisioned(path)));
                }
            }
        }
        Ok(outputs)
    }

    /// The ignored files, outside ignored folders, that were written since `since` and differ from the checkout's.
    pub(crate) fn ignored_edits(&self, since: Timestamp) -> Result<Vec<PathBuf>, Error> {
        let (dir, root) = (self.tree.dir(), self.machine.repo.root());
        let differs = |path: &Path| fs::read(dir.join(path)).ok() != fs::read(root.join(path)).ok();
        let is_edit =
            |path: &PathBuf| written_at(&dir.join(path)) > Some(since) && !self.supply.covers(path) && differs(path);
        Ok(self.tree.ignored(None)?.into_iter().filter(is_edit).collect())
    }
}

impl PlanExecutor<'_> {
    /// Those that the task names, or that a person wrote at a checkpoint.
    pub(super) fn ignored_outputs(&mut self, task: &Task, survey: &Survey) -> Result<Vec<Change>, Error> {
        let unseen = task.files.iter().filter(|file| !survey.changes.iter().any(|change| file.matches(&change.path)));
        let first = self.record.agents_of(task.number).next();
        let mut outputs = first.map_or(Ok(Vec::new()), |run| self.area.ignored_outputs(unseen, run.started))?;
        let at_checkpoint = task.checkpoint().is_some() && !self.area.tree.is_checkout();
        if let Some(since) = self.record.stopped.filter(|_| at_checkpoint && self.state_of(task).reply.is_some()) {
            // Trying the work out may change a copy of the user's own file, such as a database.
            let edits = self.area.ignored_edits(since)?.into_iter();
            let (copies, new): (Vec<_>, Vec<_>) = edits.partition(|path| self.area.is_provisioned(path));
            self.keep_edits_aside(&copies)?;
            outputs.extend(new);
        }
        Ok(outputs.into_iter().map(|path| Change { path, kind: ChangeKind::Modified }).collect())
    }
}
