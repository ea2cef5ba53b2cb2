//! Work in files that git ignores: it is in no diff, and would go with the worktree.

use std::path::{Path, PathBuf};

use super::desk::Desk;
use super::written_at;
use crate::error::Error;
use crate::event::{Change, ChangeKind};
use crate::plan::Task;
use crate::workspace::Survey;

impl Desk<'_> {
    /// Those that the task names, or that a person wrote at a checkpoint.
    pub(super) fn ignored_outputs(&self, task: &Task, survey: &Survey) -> Result<Vec<Change>, Error> {
        let (repo, tree) = (&self.bench.station.repo, &self.bench.tree);
        let mut outputs: Vec<PathBuf> = Vec::new();
        for file in task.files.iter().filter(|file| !survey.changes.iter().any(|change| file.matches(&change.path))) {
            let named = Path::new(file.as_str());
            if named.is_absolute() || named.starts_with("..") || repo.nested_repository_of(named).is_some() {
                continue;
            }
            let is_new = |path: &Path| self.was_written(&tree.dir().join(path), Some(task.number));
            match file.literal() {
                Some(path) if is_new(path) && repo.ignores(path)? => outputs.push(path.to_owned()),
                Some(_) => {}
                None => {
                    let matching = tree.ignored(Some(file.as_str()))?.into_iter();
                    outputs.extend(matching.filter(|path| is_new(path) && !self.bench.is_provisioned(path)));
                }
            }
        }
        if task.checkpoint().is_some() && !tree.is_checkout() && self.state_of(task).reply.is_some() {
            let since = self.record.agents.last().and_then(|run| run.ended).or(self.record.started);
            let is_new =
                |path: &PathBuf| written_at(&tree.dir().join(path)) > since && !self.bench.is_provisioned(path);
            outputs.extend(tree.ignored(None)?.into_iter().filter(is_new));
        }
        let outputs = outputs.into_iter().filter(|path| !self.bench.supply.covers(path));
        Ok(outputs.map(|path| Change { path, kind: ChangeKind::Modified }).collect())
    }
}
