//! Putting a stopped plan's worktree in the state that its record expects.

use super::ExecuteError;
use super::executor::PlanExecutor;
use crate::error::Error;
use crate::event::{Branch, Commit, PlanEvent, State, Verdict};
use crate::text;
use crate::workspace::Merge;

impl PlanExecutor<'_> {
    /// Undoes what stopping did to the worktree, and takes in what a person did to it since.
    pub(super) fn recover(&mut self) -> Result<(), Error> {
        let (job, tree) = (self.job, self.area.tree.clone());
        tree.clear_stale_locks();
        if job.record.displaced {
            self.put_aside()?;
        }
        if self.record.current_task().is_none() {
            self.recover_finished()?;
            return self.follow_rewritten_base();
        }
        self.follow_rewritten_base()?;
        let interrupted = job.record.agents.last().is_some_and(|run| run.verdict == Some(Verdict::Interrupted));
        let waited =
            !interrupted && job.record.state != State::Running && self.record.base.as_ref() != Some(&job.start);
        if waited {
            self.catch_up()?;
        }
        // The run was merged into this branch: just now, by the user, or by a runner that died before recording it.
        let tip = tree.head()?;
        if let Some(base) = self.newer_base(&tip)?
            && let Some(head) = self.accepted_work_on(&base, &tip)?
        {
            let _ = self.emit(PlanEvent::CaughtUp { base, head })?;
        }
        if self.area.machine.repo.contains(&tree.head()?, &self.head())? {
            return Ok(tree.unshelve(&self.head())?);
        }
        Ok(tree.fold_into_files(&self.head())?)
    }

    /// A commit with `base` and the accepted work, but none of the unjudged work that `tip` has besides.
    /// `None` if the two conflict; all that `tip` has is then judged as the task's.
    fn accepted_work_on(&self, base: &Commit, tip: &Commit) -> Result<Option<Commit>, Error> {
        let (repo, head) = (&self.area.machine.repo, self.head());
        let others = repo.files_touched(&["--no-merges", tip.as_str(), &format!("^{head}"), &format!("^{base}")])?;
        if others.is_empty() && repo.contains(tip, &head)? {
            return Ok(Some(tip.clone()));
        }
        let pool = repo.pool();
        let scratch = pool.lease(&pool.scratch_branch(&format!("catch-up-{}", self.plan().id)), &head)?;
        scratch.visit(&head)?;
        let merge = scratch.merge(base, &self.merge_message())?;
        scratch.visit(base)?;
        pool.release(&scratch)?;
        Ok(if let Merge::Clean(commit) = merge { Some(commit) } else { None })
    }

    /// Unfinished work must not pass for that of another task.
    fn put_aside(&mut self) -> Result<(), Error> {
        let (tree, tip) = (self.area.tree.clone(), self.shelve_all()?);
        if tip == self.head() {
            return Ok(());
        }
        let kept = Branch::for_work("kept", &format!("{}-{}", self.plan().id, tip.short()));
        self.area.machine.repo.git().without_hooks().run(&["update-ref", &kept.reference(), tip.as_str()])?;
        tree.reset_to(&self.head())?;
        self.warn(format!("the task that was under way is no longer next, so its work was moved to branch `{kept}`"))
    }

    /// Commits that the user has removed from their branch must not come back with the plan's.
    fn follow_rewritten_base(&mut self) -> Result<(), Error> {
        let (job, tree, repo) = (self.job, self.area.tree.clone(), &self.area.machine.repo);
        let Some(old) = self.record.base.clone() else { return Ok(()) };
        if repo.contains(&job.start, &old)? || !repo.contains(&tree.head()?, &old)? {
            return Ok(());
        }
        self.shelve_all()?;
        let accepted = tree.commits(&old, &self.head())?.len();
        // After a mere rewording, a conflict with other plans is left for the landing, where an agent can try it.
        let base = repo.same_files_in(&job.start, &old)?.unwrap_or_else(|| job.start.clone());
        let Some(mut renamed) = tree.rebase(&old, &base)? else {
            return Err(ExecuteError::BaseRemoved { base: old, target: job.target.clone() }.into());
        };
        renamed.insert(0, (old, base.clone()));
        let head = renamed.get(accepted).or(renamed.last()).map_or_else(|| base.clone(), |(_, new)| new.clone());
        self.emit(PlanEvent::Rebased { base, head, renamed }).map(drop)
    }

    /// Leaves nothing uncommitted, so that git can move the tree, and gives the branch's tip.
    fn shelve_all(&mut self) -> Result<Commit, Error> {
        self.provide()?;
        self.area.tree.shelve(&|path| self.area.is_managed(path))?;
        self.area.supply.withdraw()?;
        Ok(self.area.tree.head()?)
    }

    /// A plan that stopped for a person may need what they have committed since.
    fn catch_up(&mut self) -> Result<(), Error> {
        // Moving the tree would undo the edits to supplied files.
        if !self.area.supply.changes().is_empty() {
            return Ok(());
        }
        let tree = self.area.tree.clone();
        self.shelve_all()?;
        let why = match tree.merge(&self.job.start, &self.merge_message()) {
            Ok(Merge::Clean(_)) => return Ok(()),
            Ok(Merge::Conflict(files)) => {
                format!("the two conflict in {}", text::list(files.iter().map(|file| file.display())))
            }
            Err(error) => error.to_string(),
        };
        // The conflict is dealt with when the plan lands.
        tree.abort_merge()?;
        self.warn(format!("it goes on without what was committed to `{}` since it began: {why}", self.job.target))
    }

    /// All tasks are committed, and landing was cut short or failed.
    fn recover_finished(&mut self) -> Result<(), Error> {
        let tree = self.area.tree.clone();
        if self.record.open_agent().is_some() {
            return Ok(());
        }
        self.area.supply.withdraw()?;
        // Only a runner that died can have left a landing half done.
        if self.job.record.state == State::Running {
            return Ok(tree.reset_to(&self.head())?);
        }
        // The user may have worked here, on a conflict or at a checkpoint.
        self.provide()?;
        if !tree.uncommitted(&|path| self.area.is_managed(path))?.is_empty() {
            return Err(ExecuteError::UnfinishedEdits(tree.dir().to_owned()).into());
        }
        let (repo, head) = (&self.area.machine.repo, tree.head()?);
        let Some(old) = self.record.base.clone().filter(|_| head != self.head()) else { return Ok(()) };
        if repo.contains(&head, &self.head())? {
            // A base that the user has removed from their branch is still to be got rid of.
            let newer = if repo.contains(&self.job.start, &old)? { self.newer_base(&head)? } else { None };
            return self.emit(PlanEvent::CaughtUp { base: newer.unwrap_or(old), head }).map(drop);
        }
        let is_on_branch = repo.tip(tree.branch())?.is_some_and(|tip| tip.commit == head);
        let Some(base) = repo.merge_base(&head, &self.job.start)?.filter(|_| is_on_branch) else {
            return Ok(tree.reset_to(&self.head())?);
        };
        // They rebased or amended. A base of theirs that is gone may still be in the branch.
        let base = if repo.contains(&head, &old)? && !repo.contains(&base, &old)? { old.clone() } else { base };
        let (before, after) = (tree.commits(&old, &self.head())?, tree.commits(&base, &head)?);
        let renamed = if before.len() == after.len() { before.into_iter().zip(after).collect() } else { Vec::new() };
        self.emit(PlanEvent::Rebased { base, head, renamed }).map(drop)
    }

    /// The latest commit of the run in `tip`, if the record does not know that it is there.
    pub(super) fn newer_base(&self, tip: &Commit) -> Result<Option<Commit>, Error> {
        let repo = &self.area.machine.repo;
        let shared = repo.merge_base(tip, &self.job.start)?;
        let known = repo.merge_base(&self.head(), &self.job.start)?;
        Ok(shared.filter(|shared| Some(shared) != known.as_ref()))
    }
}
