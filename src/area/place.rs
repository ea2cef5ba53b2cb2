//! Finding or making the folder in which a plan works.

use std::path::{Path, PathBuf};

use super::{AreaError, Machine, WorkArea};
use crate::error::Error;
use crate::event::{Branch, Commit, Place, PlanEvent, PlanRecord};
use crate::plan::Plan;
use crate::process::StopFlag;
use crate::project::{Isolation, PLANNING};
use crate::text;
use crate::workspace::{InnerRepo, Repo, Snapshot, Tree, is_slot, together};

/// What decides where a plan works.
pub(crate) struct Placement<'a> {
    pub plan: &'a Plan,
    pub record: &'a PlanRecord,
    pub isolation: Isolation,
    /// Its branch, unless the record already names one.
    pub branch: &'a Branch,
    /// The user's branch.
    pub target: &'a Branch,
    /// Holds everything that has landed.
    pub start: &'a Commit,
}

pub(crate) struct TakenUp<'a> {
    pub area: WorkArea<'a>,
    /// The user's checkout at that moment.
    pub checkout: Snapshot,
    pub started: PlanEvent,
    /// It is a worktree that the plan has stopped in, and that may not be as the record expects.
    pub needs_recovery: bool,
}

impl Placement<'_> {
    pub(crate) fn take_up<'m>(&self, machine: &'m Machine, stop: &'m StopFlag) -> Result<TakenUp<'m>, Error> {
        let (repo, record, earlier) = (&machine.repo, self.record, self.earlier_place());
        let in_place = earlier.map_or(self.isolation == Isolation::None, |place| place.in_place);

        let (mut base, mut head) = (self.start.clone(), self.start.clone());
        if let (Some(_), Some(old_base), Some(old_head)) = (earlier, &record.base, &record.head)
            && (!in_place || record.open_agent().is_some())
        {
            (base, head) = (old_base.clone(), old_head.clone());
        }
        let (checkout, (tree, same_lease)) = if in_place {
            let checkout = Snapshot::take(repo)?;
            earlier.map_or_else(|| refuse_dirty_files(self.plan, repo, &checkout), |_| Ok(()))?;
            (checkout, (repo.checkout(self.target.clone()), earlier.is_some()))
        } else {
            earlier.map_or_else(|| refuse_nested_repositories(self.plan, repo), |_| Ok(()))?;
            let (checkout, leased) = together(|| Snapshot::take(repo), || self.lease(repo, earlier, &head));
            (checkout?, leased?)
        };

        let (branch, dir) = (tree.branch().clone(), tree.dir().to_owned());
        let place = Place { branch, dir, in_place, worker: machine.worker.clone() };
        let mut area = machine.area(tree, stop);
        // On a worker, neither the former folder nor the checkout is the user's.
        if machine.worker.is_none() {
            let is_stranded = |old: &Place| {
                old.worker.is_none() && !same_lease && !record.cleaned && old.dir != place.dir && old.dir.exists()
            };
            area.warnings.extend(match earlier {
                None => unseen_edits(self.plan, &checkout),
                Some(old) => is_stranded(old).then(|| {
                    format!("it goes on without any uncommitted files in its former folder `{}`", old.dir.display())
                }),
            });
        }
        let needs_recovery =
            earlier.is_some() && !in_place && record.open_agent().is_none_or(|run| run.ended.is_some());
        Ok(TakenUp { area, checkout, started: PlanEvent::Started { place, base, head, same_lease }, needs_recovery })
    }

    /// A plan stays where its accepted work is, or the work that a person or an agent is busy with.
    fn earlier_place(&self) -> Option<&Place> {
        let record = self.record;
        let bound = record.changes().next().is_some()
            || record.question.is_some()
            || record.current_task().is_some_and(|task| task.overruled.is_some() || task.reply.is_some())
            || record.open_agent().is_some_and(|run| run.ended.is_none());
        record.place.as_ref().filter(|place| bound || place.in_place == (self.isolation == Isolation::None))
    }

    /// Also says whether this is still the lease under which the plan worked before.
    fn lease(&self, repo: &Repo, earlier: Option<&Place>, head: &Commit) -> Result<(Tree, bool), Error> {
        let (pool, branch) = (repo.pool(), earlier.map_or(self.branch, |place| &place.branch));
        Ok(match (pool.find(branch), earlier) {
            (Some(tree), Some(_)) => tree.mend_index().map(|()| (tree, true))?,
            // A runner died between taking the lease and recording it, so no agent has been here.
            (Some(tree), None) => tree.reset_to(head).map(|()| (tree, false))?,
            (None, Some(_)) => {
                let kept = repo.tip(branch)?;
                let checked_out_in = kept.as_ref().and_then(|tip| tip.checked_out_in.clone());
                if let Some(folder) = checked_out_in.filter(|folder| folder.exists() && !is_slot(folder)) {
                    return Err(AreaError::BranchInUse { branch: branch.clone(), folder }.into());
                }
                (pool.lease(branch, kept.as_ref().map_or(head, |tip| &tip.commit))?, false)
            }
            (None, None) => (pool.lease(branch, head)?, false),
        })
    }
}

/// Refuses, before any agent is paid, a plan whose work could not be kept apart from the user's.
fn refuse_dirty_files(plan: &Plan, repo: &Repo, checkout: &Snapshot) -> Result<(), Error> {
    let (mut in_the_way, files) = (dirty_files(plan, checkout), plan.files());
    for inner in InnerRepo::holding(repo, files.iter().map(|file| Path::new(file.as_str())))? {
        let dirty = inner.uncommitted()?.into_iter().map(|change| change.path);
        in_the_way.extend(dirty.filter(|path| files.iter().any(|file| file.matches(path))));
    }
    if in_the_way.is_empty() { Ok(()) } else { Err(AreaError::DirtyFiles(in_the_way).into()) }
}

/// Refuses, before any agent is paid, a plan whose commits a worktree could not keep.
fn refuse_nested_repositories(plan: &Plan, repo: &Repo) -> Result<(), AreaError> {
    let files = plan.files();
    let nested = files.iter().find_map(|file| repo.nested_repository_of(Path::new(file.as_str())));
    nested.map_or(Ok(()), |folder| Err(AreaError::NestedRepository(folder.to_owned())))
}

/// The warning for a plan that starts without the user's uncommitted changes to its files.
pub(crate) fn unseen_edits(plan: &Plan, checkout: &Snapshot) -> Option<String> {
    let mut unseen = dirty_files(plan, checkout);
    unseen.extend(checkout.dirty().filter(|path| plan.hints_at(path)).map(Path::to_owned));
    let files = text::list(unseen.iter().map(|file| file.display()));
    (!unseen.is_empty())
        .then(|| format!("its agents do not see your uncommitted changes to {files}, which it is to edit"))
}

/// The plan's files that have uncommitted changes in the checkout.
fn dirty_files(plan: &Plan, checkout: &Snapshot) -> Vec<PathBuf> {
    let files = plan.files();
    let dirty = checkout.dirty().filter(|path| !path.starts_with(PLANNING));
    // git names only the folder of a submodule that has changes.
    let concerns =
        |path: &&Path| files.iter().any(|file| file.matches(path) || Path::new(file.as_str()).starts_with(path));
    dirty.filter(concerns).map(Path::to_owned).collect()
}
