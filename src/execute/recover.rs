//! Putting a stopped plan's worktree in the state that its record expects.

use super::log::PlanLog;
use super::{ExecuteError, message};
use crate::area::WorkArea;
use crate::error::Error;
use crate::event::{Branch, Commit, PlanEvent, State, Verdict};
use crate::format;
use crate::text;
use crate::workspace::{Merge, Pool};

pub(super) struct Recovery<'s, 'a> {
    pub log: &'s mut PlanLog<'a>,
    pub area: &'s mut WorkArea<'a>,
}

impl Recovery<'_, '_> {
    pub(super) fn recover(mut self) -> Result<(), Error> {
        self.restore_branch()?;
        self.keep_misplaced_plan_edit()
    }

    /// Only the checkout's version of the plan counts, and it is about to be supplied over this one.
    fn keep_misplaced_plan_edit(&mut self) -> Result<(), Error> {
        let plan = self.log.plan();
        let differs =
            text::read(&self.area.tree.dir().join(&plan.path)).is_ok_and(|text| !format::is_unchanged(plan, &text));
        if differs && self.area.uncommitted()?.contains(&plan.path) {
            let files = std::slice::from_ref(&plan.path);
            self.area.keep_edits_aside(plan.id.as_str(), files)?;
            self.area.undo(&self.log.head(), files)?;
        }
        Ok(())
    }

    /// Undoes what stopping did to the worktree, and takes in what a person did to it since.
    fn restore_branch(&mut self) -> Result<(), Error> {
        let (job, tree) = (self.log.job, self.area.tree.clone());
        tree.clear_stale_locks();
        if job.record.displaced {
            self.put_aside()?;
        }
        if self.log.state().task_in_progress().is_none() {
            self.recover_finished()?;
            return self.follow_rewritten_base();
        }
        self.follow_rewritten_base()?;
        let interrupted = job.record.agents.last().is_some_and(|run| run.verdict == Some(Verdict::Interrupted));
        let waited =
            !interrupted && job.record.state != State::Running && self.log.state().base.as_ref() != Some(&job.start);
        if waited && !self.awaits_only_its_verdict() {
            self.catch_up()?;
        }
        // The run was merged into this branch: just now, by the user, or by a runner that died before recording it.
        let tip = tree.head()?;
        if let Some(base) = self.newer_base(&tip)?
            && let Some(head) = self.accepted_work_on(&base, &tip)?
        {
            self.log.emit(PlanEvent::CaughtUp { base, head })?;
        }
        if self.area.machine.repo.contains(&tree.head()?, &self.log.head())? {
            return Ok(tree.unshelve(&self.log.head())?);
        }
        Ok(tree.fold_into_files(&self.log.head())?)
    }

    /// Catching up would close the agent's turn, and a new agent would be paid for work that is done.
    fn awaits_only_its_verdict(&self) -> bool {
        let record = &self.log.job.record;
        let was_asked = record.question.is_some()
            || record.current_task().is_some_and(|task| task.reply.is_some() || task.overruled.is_some());
        record.open_agent().is_some() && !was_asked
    }

    /// A commit with `base` and the accepted work, but none of the unjudged work that `tip` has besides.
    /// `None` if the two conflict; all that `tip` has is then judged as the task's.
    fn accepted_work_on(&self, base: &Commit, tip: &Commit) -> Result<Option<Commit>, Error> {
        let (repo, head) = (&self.area.machine.repo, self.log.head());
        let others = repo.files_touched(&["--no-merges", tip.as_str(), &format!("^{head}"), &format!("^{base}")])?;
        if others.is_empty() && repo.contains(tip, &head)? {
            return Ok(Some(tip.clone()));
        }
        let pool = repo.pool();
        let scratch = pool.lease(&pool.scratch_branch(&format!("catch-up-{}", self.log.plan().id)), &head)?;
        scratch.visit(&head)?;
        let merge = scratch.merge(base, &message::for_merge(self.log.job))?;
        scratch.visit(base)?;
        pool.release(&scratch)?;
        Ok(if let Merge::Clean(commit) = merge { Some(commit) } else { None })
    }

    /// Unfinished work must not pass for that of another task.
    fn put_aside(&mut self) -> Result<(), Error> {
        let (tree, tip) = (self.area.tree.clone(), self.shelve_all()?);
        if tip == self.log.head() {
            return Ok(());
        }
        let kept = Branch::for_work("kept", &format!("{}-{}", self.log.plan().id, tip.short()));
        self.area.machine.repo.git().without_hooks().run(&["update-ref", &kept.reference(), tip.as_str()])?;
        tree.reset_to(&self.log.head())?;
        self.log
            .warn(format!("the task that was under way is no longer next, so its work was moved to branch `{kept}`"))
    }

    /// Commits that the user has removed from their branch must not come back with the plan's.
    fn follow_rewritten_base(&mut self) -> Result<(), Error> {
        let (job, tree, repo) = (self.log.job, self.area.tree.clone(), &self.area.machine.repo);
        let Some(old) = self.log.state().base.clone() else { return Ok(()) };
        if repo.contains(&job.start, &old)? || !repo.contains(&tree.head()?, &old)? {
            return Ok(());
        }
        self.shelve_all()?;
        let accepted = tree.commits(&old, &self.log.head())?.len();
        // After a mere rewording, a conflict with other plans is left for the landing, where an agent can try it.
        let base = repo.same_files_in(&job.start, &old)?.unwrap_or_else(|| job.start.clone());
        let Some(mut renamed) = tree.rebase(&old, &base)? else {
            return Err(ExecuteError::BaseRemoved { base: old, target: job.target.clone() }.into());
        };
        renamed.insert(0, (old, base.clone()));
        let head = renamed.get(accepted).or(renamed.last()).map_or_else(|| base.clone(), |(_, new)| new.clone());
        self.log.emit(PlanEvent::Rebased { base, head, renamed })
    }

    /// Leaves nothing uncommitted, so that git can move the tree, and gives the branch's tip.
    fn shelve_all(&mut self) -> Result<Commit, Error> {
        self.area.prepare()?;
        self.area.shelve()?;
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
        let why = match tree.merge(&self.log.job.start, &message::for_merge(self.log.job)) {
            Ok(Merge::Clean(_)) => return Ok(()),
            Ok(Merge::Conflict(files)) => {
                format!("the two conflict in {}", text::list(files.iter().map(|file| file.display())))
            }
            Err(error) => error.to_string(),
        };
        // The conflict is dealt with when the plan lands.
        tree.abort_merge()?;
        self.log
            .warn(format!("it goes on without what was committed to `{}` since it began: {why}", self.log.job.target))
    }

    /// All tasks are committed, and landing was cut short or failed.
    fn recover_finished(&mut self) -> Result<(), Error> {
        let tree = self.area.tree.clone();
        if self.log.state().open_agent().is_some() {
            return Ok(());
        }
        self.area.supply.withdraw()?;
        Pool::take_back_landing(&tree)?;
        // A runner that died may have been checking or landing here.
        if self.log.job.record.state == State::Running {
            return Ok(tree.reset_to(&self.log.head())?);
        }
        // The user may have worked here, on a conflict or at a checkpoint.
        self.area.prepare()?;
        if !self.area.uncommitted()?.is_empty() {
            return Err(ExecuteError::UnfinishedEdits(tree.dir().to_owned()).into());
        }
        let (repo, head) = (&self.area.machine.repo, tree.head()?);
        let Some(old) = self.log.state().base.clone().filter(|_| head != self.log.head()) else { return Ok(()) };
        if repo.contains(&head, &self.log.head())? {
            // A base that the user has removed from their branch is still to be got rid of.
            let newer = if repo.contains(&self.log.job.start, &old)? { self.newer_base(&head)? } else { None };
            return self.log.emit(PlanEvent::CaughtUp { base: newer.unwrap_or(old), head });
        }
        let is_on_branch = repo.tip(tree.branch())?.is_some_and(|tip| tip.commit == head);
        let Some(base) = repo.merge_base(&head, &self.log.job.start)?.filter(|_| is_on_branch) else {
            return Ok(tree.reset_to(&self.log.head())?);
        };
        // They rebased or amended. A base of theirs that is gone may still be in the branch.
        let base = if repo.contains(&head, &old)? && !repo.contains(&base, &old)? { old.clone() } else { base };
        let (before, after) = (tree.commits(&old, &self.log.head())?, tree.commits(&base, &head)?);
        let renamed = if before.len() == after.len() { before.into_iter().zip(after).collect() } else { Vec::new() };
        self.log.emit(PlanEvent::Rebased { base, head, renamed })
    }

    /// The latest commit of the run in `tip`, if the record does not know that it is there.
    fn newer_base(&self, tip: &Commit) -> Result<Option<Commit>, Error> {
        let repo = &self.area.machine.repo;
        let shared = repo.merge_base(tip, &self.log.job.start)?;
        let known = repo.merge_base(&self.log.head(), &self.log.job.start)?;
        Ok(shared.filter(|shared| Some(shared) != known.as_ref()))
    }
}
