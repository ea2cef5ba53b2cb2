//! Gathering what a task really changed, and committing it once it has passed.

use std::fs;
use std::ops::ControlFlow::Break;
use std::path::{Path, PathBuf};

use super::executor::{PlanExecutor, Step};
use super::stray::FILES_NAMED;
use super::{ExecuteError, Outcome, message};
use crate::area::{STAMP_LAG, written_at};
use crate::error::Error;
use crate::event::{AgentRun, ChangeKind, CheckRun, PlanEvent, Work};
use crate::plan::Task;
use crate::project::PLANNING;
use crate::text;
use crate::verify::{Scope, ScopeReport};
use crate::workspace::{Committed, Supply, Survey};

/// A summary that an agent wrote is kept up to this many characters.
const SUMMARY_LENGTH: usize = 20_000;

pub(super) struct Evidence {
    pub review: ScopeReport,
    /// The kept files that are still to be committed.
    pub to_commit: Vec<PathBuf>,
    /// The kept files that stay out of git, and are copied to the checkout instead.
    to_bring_back: Vec<PathBuf>,
    /// Changed repositories inside the user's checkout.
    nested: Vec<PathBuf>,
    /// Oddities for the record.
    pub remarks: Vec<String>,
}

impl Evidence {
    pub(super) fn touched(&self) -> Vec<PathBuf> {
        self.review.keep.iter().map(|change| change.path.clone()).collect()
    }
}

impl PlanExecutor<'_> {
    /// Reads the diff, and drops from it what only the runner may write.
    pub(super) fn gather(&mut self, task: &Task) -> Result<Evidence, Error> {
        let (base, in_place) = (self.head(), self.area.tree.is_checkout());
        self.take_summary()?;
        let survey = self.survey(task)?;
        let mut remarks = Vec::new();
        match (&survey.left_for, survey.nested.first()) {
            (Some(found), _) if in_place => {
                let (expected, found) = (self.job.target.to_string(), found.clone());
                return Err(ExecuteError::BranchSwitched { expected, found }.into());
            }
            (_, Some(folder)) if !in_place => return Err(ExecuteError::NestedRepository(folder.clone()).into()),
            (Some(branch), _) => remarks.push(format!("the agent switched to `{branch}`, and was brought back")),
            (None, _) => {}
        }

        if !survey.still_tracked.is_empty() {
            let files = text::list(survey.still_tracked.iter().take(FILES_NAMED).map(|file| file.display()));
            let text = format!(
                "git still tracks {files}: landing the agent's `git rm --cached` would delete your copy, so run that yourself"
            );
            remarks.push(text.clone());
            self.warn(text)?;
        }

        // Deleting one of our copies, as `git clean -x` does, harms no original.
        let mut outside_git = self.area.supply.changes();
        for deleted in outside_git.extract_if(.., |change| {
            change.kind == ChangeKind::Deleted && !task.files.iter().any(|file| file.matches(&change.path))
        }) {
            self.area.supply.restore(&deleted.path)?;
        }
        outside_git.extend(self.ignored_outputs(task, &survey)?);
        let created: Vec<_> =
            self.record.changes().filter(|c| c.kind == ChangeKind::Added).map(|c| c.path.clone()).collect();
        let write_scope = &self.job.plan.assignments[task.number as usize - 1].write_scope;
        let scope = Scope::for_task(self.plan(), self.job.settings.scope, write_scope, &created);
        let review = scope.review(&[&survey.changes[..], &outside_git].concat());
        remarks.extend(review.notes.iter().cloned());

        let dropped: Vec<_> = review.drop.iter().map(|change| change.path.clone()).collect();
        let mut to_commit = survey.uncommitted;
        // In the checkout these may be the user's own edits, so they are only left uncommitted.
        if !in_place {
            if dropped.iter().any(|path| survey.committed.contains(path)) {
                self.area.tree.fold_into_files(&base)?;
                to_commit = survey.changes.iter().map(|change| change.path.clone()).collect();
            }
            if self.state_of(task).reply.is_some() {
                self.keep_edits_aside(&dropped)?;
            }
            self.undo(&dropped)?;
        }
        to_commit.retain(|path| !dropped.contains(path));
        let to_bring_back = outside_git.into_iter().map(|change| change.path).filter(|path| !dropped.contains(path));
        Ok(Evidence { to_bring_back: to_bring_back.collect(), review, to_commit, nested: survey.nested, remarks })
    }

    fn survey(&self, task: &Task) -> Result<Survey, Error> {
        // A person who answers a checkpoint in their own checkout keeps their edits to themselves.
        let agent = self.record.agents_of(task.number).next_back();
        let is_foreign = |path: &Path| match agent {
            Some(run) => self.is_foreign(run, task, path),
            None => self.area.tree.is_checkout(),
        };
        Ok(self.area.tree.survey(&self.head(), &|path| self.area.is_managed(path) || is_foreign(path))?)
    }

    /// In the user's checkout, a file is theirs if it was dirty before `run`, or first changed after it.
    pub(super) fn is_foreign(&self, run: &AgentRun, task: &Task, path: &Path) -> bool {
        let came_later = || {
            // A deletion has no time, but the agent's own are known once its work has been looked at.
            let written = written_at(&self.area.tree.dir().join(path));
            written.map_or(run.examined, |written| run.ended.is_some_and(|ended| written > ended + 2 * STAMP_LAG))
        };
        let is_the_tasks = || {
            task.files.iter().any(|file| file.matches(path))
                || self.state_of(task).touched.iter().any(|own| own == path)
        };
        self.area.tree.is_checkout()
            && (run.foreign.iter().any(|file| file == path) || (came_later() && !is_the_tasks()))
    }

    /// A summary marks a plan as finished, so one that an agent wrote cannot stay.
    fn take_summary(&mut self) -> Result<(), Error> {
        let path = self.plan().summary_path();
        let file = self.area.tree.dir().join(&path);
        let is_new = || self.record.agents.first().is_some_and(|run| written_at(&file) >= Some(run.started));
        let Some(summary) = text::read(&file).ok().filter(|_| is_new()) else { return Ok(()) };
        let _ = self.emit(PlanEvent::SummaryOffered { text: summary.chars().take(SUMMARY_LENGTH).collect() })?;
        if self.area.tree.is_checkout() {
            let _ = fs::remove_file(file);
        }
        Ok(())
    }

    /// Makes `files` what they were when the task began.
    pub(super) fn undo(&mut self, files: &[PathBuf]) -> Result<(), Error> {
        let (supplied, others): (Vec<_>, Vec<_>) =
            files.iter().cloned().partition(|path| self.area.supply.covers(path));
        supplied.iter().try_for_each(|path| self.area.supply.restore(path))?;
        Ok(self.area.tree.restore(&self.head(), &others)?)
    }

    /// Commits the work and records it as the task's. Only a commit hook can still refuse it.
    pub(super) fn accept(
        &mut self,
        task: &Task,
        evidence: Evidence,
        checks: Vec<CheckRun>,
        notes: Vec<String>,
        finished: bool,
    ) -> Step {
        let (base, tree) = (self.head(), self.area.tree.clone());
        let touched = evidence.touched();
        let Evidence { review, to_commit, to_bring_back, nested, mut remarks } = evidence;
        let message = message::for_task(self.plan(), task, &self.state_of(task).agent, &review.keep);
        nested.iter().try_for_each(|folder| tree.commit_inside(folder, &message))?;

        let is_managed = |path: &Path| self.area.is_managed(path);
        let head = if to_commit.is_empty() {
            tree.discard_leftovers(&is_managed)?
        } else {
            match tree.commit(&to_commit, &message, &is_managed, self.job.settings.check_timeout, self.area.stop)? {
                Committed::Made(head) => head,
                Committed::Stopped => return Ok(Break(Outcome::Stopped)),
                Committed::Rejected(said) => {
                    let reason = format!("a commit hook rejected the work\n{}", text::printable(&said));
                    self.log_rejection(&reason);
                    let (task, forbidden) = (task.number, Vec::new());
                    return self.emit(PlanEvent::Rejected { task, reason, checks, touched, forbidden });
                }
            }
        };
        for path in to_bring_back.iter().filter(|_| !tree.is_checkout()) {
            if let Some(beside) = self.area.supply.bring_back(path, self.job.plan.plan.id.as_str())? {
                let text = Supply::contested(path, &beside);
                remarks.push(text.clone());
                self.warn(text)?;
            }
        }

        remarks.extend(
            review
                .deviations
                .iter()
                .map(|path| format!("changed `{}`, which the plan does not declare", path.display())),
        );
        self.setbacks = 0;
        let outputs = to_bring_back.into_iter().filter(|path| !path.starts_with(PLANNING)).collect();
        let work = Work { base, head, changes: review.keep, deviations: remarks, outputs };
        self.emit(PlanEvent::Accepted { task: task.number, work, checks, notes, finished })
    }
}
