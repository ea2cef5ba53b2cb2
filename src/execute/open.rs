//! Taking up a plan: finding or making its tree, and fitting it out.

use std::path::{Path, PathBuf};

use super::executor::PlanExecutor;
use super::{ExecuteError, Host, Job};
use crate::area::Machine;
use crate::error::Error;
use crate::event::{Commit, Place, PlanEvent};
use crate::process::StopFlag;
use crate::project::{Isolation, PLANNING};
use crate::text;
use crate::workspace::{Repo, Snapshot, Tree, is_slot, together};

impl<'a> PlanExecutor<'a> {
    pub(super) fn open(
        job: &'a Job,
        machine: &'a Machine,
        host: &'a dyn Host,
        stop: &'a StopFlag,
    ) -> Result<Self, Error> {
        let (repo, record) = (&machine.repo, &job.record);
        let wants_in_place = job.settings.isolation == Isolation::None;
        // A plan stays where its accepted work is, or the work that a person or an agent is busy with.
        let bound = record.changes().next().is_some()
            || record.question.is_some()
            || record.current_task().is_some_and(|task| task.overruled.is_some() || task.reply.is_some())
            || record.open_agent().is_some_and(|run| run.ended.is_none());
        let earlier = record.place.as_ref().filter(|place| bound || place.in_place == wants_in_place);
        let in_place = earlier.map_or(wants_in_place, |place| place.in_place);

        let (mut base, mut head) = (job.start.clone(), job.start.clone());
        if let (Some(_), Some(old_base), Some(old_head)) = (earlier, &record.base, &record.head)
            && (!in_place || record.open_agent().is_some())
        {
            (base, head) = (old_base.clone(), old_head.clone());
        }
        let (checkout, (tree, same_lease)) = if in_place {
            let checkout = Snapshot::take(repo)?;
            earlier.map_or_else(|| refuse_dirty_files(job, &checkout), |_| Ok(()))?;
            (checkout, (repo.checkout(job.target.clone()), earlier.is_some()))
        } else {
            earlier.map_or_else(|| refuse_nested_repositories(job, repo), |_| Ok(()))?;
            let (checkout, leased) = together(|| Snapshot::take(repo), || lease(job, repo, earlier, &head));
            (checkout?, leased?)
        };

        let place = Place {
            branch: tree.branch().clone(),
            dir: tree.dir().to_owned(),
            in_place,
            worker: machine.worker.clone(),
        };
        let is_stranded = |old: &&Place| {
            old.worker.is_none() && !same_lease && !record.cleaned && old.dir != place.dir && old.dir.exists()
        };
        let stranded = earlier.filter(|_| machine.worker.is_none()).filter(is_stranded);
        let area = machine.area(tree, stop);
        let mut executor = Self { job, host, record: record.clone(), area, checkout, setbacks: 0 };
        let _ = executor.emit(PlanEvent::Started { place, base, head, same_lease })?;
        if let Some(old) = stranded {
            executor.warn(format!(
                "it goes on without any uncommitted files in its former folder `{}`",
                old.dir.display()
            ))?;
        }
        // On a worker, this is not the user's checkout.
        if earlier.is_none() && machine.worker.is_none() {
            job.unseen_edits(&executor.checkout).map_or(Ok(()), |warning| executor.warn(warning))?;
        }
        if earlier.is_some() && !in_place && record.open_agent().is_none_or(|run| run.ended.is_some()) {
            executor.recover()?;
            executor.keep_misplaced_plan_edit()?;
        }
        if executor.record.current_task().is_some() || job.conflicts || record.open_agent().is_some() {
            executor.supply()?;
            executor.provide()?;
        }
        Ok(executor)
    }

    pub(super) fn supply(&mut self) -> Result<(), Error> {
        let plan: &Path = &self.plan().path;
        let private = !self.job.commit_docs || self.checkout.is_untracked(plan);
        // A checkout that was switched to another branch may hold another version.
        let root = self.area.supply.source();
        let plan = Some(plan).filter(|plan| text::read(&root.join(plan)).is_ok_and(|text| text == self.plan().text));
        let files: Vec<&Path> = self.job.outputs.iter().map(PathBuf::as_path).chain(plan).collect();
        Ok(self.area.supply.refresh(&self.checkout, private, &files)?)
    }
}

/// Also says whether this is still the lease under which the plan worked before.
fn lease(job: &Job, repo: &Repo, earlier: Option<&Place>, head: &Commit) -> Result<(Tree, bool), Error> {
    let (pool, branch) = (repo.pool(), earlier.map_or(&job.branch, |place| &place.branch));
    Ok(match (pool.find(branch), earlier) {
        (Some(tree), Some(_)) => (tree, true),
        // A runner died between taking the lease and recording it, so no agent has been here.
        (Some(tree), None) => tree.reset_to(head).map(|()| (tree, false))?,
        (None, Some(_)) => {
            let kept = repo.tip(branch)?;
            let checked_out_in = kept.as_ref().and_then(|tip| tip.checked_out_in.clone());
            if let Some(folder) = checked_out_in.filter(|folder| folder.exists() && !is_slot(folder)) {
                return Err(ExecuteError::BranchInUse { branch: branch.clone(), folder }.into());
            }
            (pool.lease(branch, kept.as_ref().map_or(head, |tip| &tip.commit))?, false)
        }
        (None, None) => (pool.lease(branch, head)?, false),
    })
}

/// Refuses, before any agent is paid, a plan whose work could not be kept apart from the user's.
fn refuse_dirty_files(job: &Job, checkout: &Snapshot) -> Result<(), ExecuteError> {
    let in_the_way = dirty_files(job, checkout);
    if in_the_way.is_empty() { Ok(()) } else { Err(ExecuteError::DirtyFiles(in_the_way)) }
}

/// Refuses, before any agent is paid, a plan whose commits a worktree could not keep.
fn refuse_nested_repositories(job: &Job, repo: &Repo) -> Result<(), ExecuteError> {
    let files = job.plan.plan.files();
    let nested = files.iter().find_map(|file| repo.nested_repository_of(Path::new(file.as_str())));
    nested.map_or(Ok(()), |folder| Err(ExecuteError::NestedRepository(folder.to_owned())))
}

impl Job {
    /// The warning for a plan that starts without the user's uncommitted changes to its files.
    pub(crate) fn unseen_edits(&self, checkout: &Snapshot) -> Option<String> {
        let unseen = dirty_files(self, checkout);
        let files = text::list(unseen.iter().map(|file| file.display()));
        (!unseen.is_empty())
            .then(|| format!("its agents do not see your uncommitted changes to {files}, which it is to edit"))
    }
}

/// The plan's files that have uncommitted changes in the checkout.
fn dirty_files(job: &Job, checkout: &Snapshot) -> Vec<PathBuf> {
    let files = job.plan.plan.files();
    let dirty = checkout.dirty().filter(|path| !path.starts_with(PLANNING));
    dirty.filter(|path| files.iter().any(|file| file.matches(path))).map(Path::to_owned).collect()
}
