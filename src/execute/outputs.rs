//! Work in files that git ignores: it is in no diff, and would go with the worktree.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::desk::Desk;
use super::{Bench, written_at};
use crate::error::Error;
use crate::event::{Change, ChangeKind};
use crate::plan::{FilePattern, Task};
use crate::workspace::Survey;

impl Bench<'_> {
    /// The ignored files that `named` covers and that were written since `since`, fittings left out.
    pub(crate) fn ignored_outputs<'f>(
        &self,
        named: impl IntoIterator<Item = &'f FilePattern>,
        since: Timestamp,
    ) -> Result<Vec<PathBuf>, Error> {
        let (repo, mut outputs) = (&self.station.repo, Vec::new());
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
}

impl Desk<'_> {
    /// Those that the task names, or that a person wrote at a checkpoint.
    pub(super) fn ignored_outputs(&self, task: &Task, survey: &Survey) -> Result<Vec<Change>, Error> {
        let (bench, tree) = (&self.bench, &self.bench.tree);
        let unseen = task.files.iter().filter(|file| !survey.changes.iter().any(|change| file.matches(&change.path)));
        let first = self.record.agents_of(task.number).next();
        let mut outputs = first.map_or(Ok(Vec::new()), |run| bench.ignored_outputs(unseen, run.started))?;
        if task.checkpoint().is_some() && !tree.is_checkout() && self.state_of(task).reply.is_some() {
            let since = self.record.agents.last().and_then(|run| run.ended).or(self.record.started);
            let is_new = |path: &PathBuf| written_at(&tree.dir().join(path)) > since && !bench.is_fitting(path);
            outputs.extend(tree.ignored(None)?.into_iter().filter(is_new));
        }
        Ok(outputs.into_iter().map(|path| Change { path, kind: ChangeKind::Modified }).collect())
    }
}
