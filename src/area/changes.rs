//! From an agent's edits to a commit: finding what really changed, undoing what may not stay, and committing the rest.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{AreaError, Author, FILES_NAMED, WorkArea, lists, verdicts};
use crate::error::Error;
use crate::event::{ChangeKind, Commit, Work};
use crate::project::PLANNING;
use crate::scope::{Approved, ChangeSet, Found, Scope};
use crate::text;
use crate::workspace::hooks::COMMIT_HOOKS;
use crate::workspace::{Committed, NewRepo, Supply, Survey};

impl WorkArea<'_> {
    /// Reads what `author` has changed since `base`, and undoes what only the runner may write.
    pub(crate) fn changes(&mut self, base: &Commit, author: &Author, scope: &Scope) -> Result<ChangeSet, Error> {
        let mut survey = self.survey_as_files(base, author, scope)?;
        let mut remarks = self.oddities(&survey)?;
        let reopened =
            scope.list().map(|list| lists::reopen_other_lists(self, base, &survey.changes, list)).transpose()?;
        if let Some(reopened) = reopened.filter(|reopened| !reopened.is_empty()) {
            remarks.extend(reopened);
            // Written just now, they would pass for the user's.
            let is_own = |path: &Path| survey.changes.iter().any(|change| change.path == path);
            survey = self
                .tree
                .survey(base, &|path| self.is_managed(path) || (author.disowns(self, path) && !is_own(path)))?;
        }

        // Deleting one of our copies, as `git clean -x` does, harms no original.
        let mut outside_git = self.supply.changes();
        for deleted in outside_git.extract_if(.., |change| {
            change.kind == ChangeKind::Deleted && !author.files.iter().any(|file| file.matches(&change.path))
        }) {
            self.supply.restore(&deleted.path)?;
        }
        outside_git.extend(self.ignored_work(author, &survey.changes)?);

        let Survey { changes, uncommitted, committed, nested, .. } = survey;
        let found = Found {
            base: base.clone(),
            changes: [&changes[..], &outside_git].concat(),
            outside_git: outside_git.into_iter().map(|change| change.path).collect(),
            uncommitted,
            committed,
            in_nested: self.work_in_submodules(&nested, base, author)?,
            nested,
        };
        let mut changes = ChangeSet::judge(found, scope);
        scope.list().map_or(Ok(()), |list| lists::keep_list_edit(self, &mut changes, list))?;
        changes.remarks.splice(..0, remarks);
        if author.by_hand && !self.tree.is_checkout() {
            self.keep_edits_aside(author.label, &changes.left_out())?;
        } else if !self.tree.is_checkout() {
            self.keep_dropped(&mut changes, scope, author.label)?;
        } else if !author.by_hand {
            verdicts::guard(self, &changes, author)?;
        }
        self.screen(&mut changes, scope, author.label)?;
        self.undo_left_out(&mut changes).map(|()| changes)
    }

    /// Scaffolders run `git init`. A commit could only point to such a repository, and no clone would get its files.
    fn survey_as_files(&self, base: &Commit, author: &Author, scope: &Scope) -> Result<Survey, Error> {
        let mut left_for = None;
        loop {
            let survey = self.tree.survey(base, &|path| self.is_managed(path) || author.disowns(self, path))?;
            left_for = left_for.or(survey.left_for.clone());
            let Some(new) = NewRepo::among(&self.tree, base, &survey.nested)? else {
                return Ok(Survey { left_for, ..survey });
            };
            // In the checkout it may be the user's own, and a clone may be there only to be read.
            let is_work = !self.tree.is_checkout() && (scope.names(new.folder) || new.is_original()?);
            if !is_work {
                let (folder, dir) = (new.folder.components().collect(), self.tree.dir().to_owned());
                return Err(AreaError::NewRepository { folder, dir }.into());
            }
            if !survey.committed.is_empty() {
                self.tree.fold_into_files(base)?;
            }
            new.turn_into_files()?;
        }
    }

    /// Agents edit the tracking files by habit, so this is for the task's record and no warning.
    fn keep_dropped(&self, changes: &mut ChangeSet, scope: &Scope, label: &str) -> Result<(), Error> {
        let mut files = changes.left_out();
        files.retain(|path| !scope.is_own_progress(path) && self.tree.dir().join(path).is_file());
        if !files.is_empty() {
            let folder = self.copy_aside_anew(label, &files)?;
            changes.remarks.push(format!("what was dropped is kept in `{}`", self.for_summary(&folder).display()));
        }
        Ok(())
    }

    /// Takes what is no part of the work out of the folder, and out of the agent's own commits.
    /// In the checkout those may be the user's own edits, so there they are only left uncommitted.
    pub(crate) fn undo_left_out(&mut self, changes: &mut ChangeSet) -> Result<(), Error> {
        if self.tree.is_checkout() {
            return Ok(());
        }
        if changes.has_stray_commits() {
            self.tree.fold_into_files(changes.base())?;
            changes.note_uncommitted();
        }
        let mut left_out = changes.left_out();
        left_out.retain(|path| !changes.nested().contains(path));
        self.undo(changes.base(), &left_out)
    }

    /// Makes `files` what they were at `base`.
    pub(crate) fn undo(&mut self, base: &Commit, files: &[PathBuf]) -> Result<(), Error> {
        let (supplied, others): (Vec<_>, Vec<_>) = files.iter().cloned().partition(|path| self.supply.covers(path));
        supplied.iter().try_for_each(|path| self.supply.restore(path))?;
        Ok(self.tree.restore(base, &others)?)
    }

    /// The violations that can be undone. In the user's checkout, only bringing back a deleted file is safe.
    pub(crate) fn undoable_violations(&self, changes: &ChangeSet) -> Vec<PathBuf> {
        let is_deleted =
            |path: &PathBuf| changes.kept().iter().any(|c| c.path == *path && c.kind == ChangeKind::Deleted);
        // The agent takes a key out itself, and keeps the rest of that file.
        let undoable = changes.violations().iter().filter(|violation| !violation.is_secret());
        let paths = undoable.map(|violation| violation.path.clone());
        paths.filter(|path| !self.tree.is_checkout() || is_deleted(path)).collect()
    }

    /// Removes what the checks wrote, which would pass for the next attempt's work.
    pub(crate) fn sweep_around(&self, changes: &ChangeSet) -> Result<(), Error> {
        let work: HashSet<_> = changes.uncommitted().into_iter().collect();
        let is_kept = |path: &Path| self.is_managed(path) || work.contains(path);
        Ok(self.tree.discard_leftovers(&is_kept).map(drop)?)
    }

    /// A commit on no branch that holds the work as it is.
    pub(crate) fn snapshot(&self, changes: &ChangeSet) -> Result<Commit, Error> {
        let (mut files, outside_git) = (changes.paths(), changes.outside_git());
        files.retain(|path| !outside_git.contains(path) && !changes.nested().contains(path));
        Ok(self.tree.capture(changes.base(), &files)?)
    }

    /// A snapshot to hold the commit against, if hooks may make something else of the work.
    pub(crate) fn before_hooks(&self, changes: &ChangeSet) -> Result<Option<Commit>, Error> {
        self.machine.repo.has_hook(COMMIT_HOOKS).then(|| self.snapshot(changes)).transpose()
    }

    /// Takes back the commit of `changes`, and leaves the files as they are. What the user has staged stays staged.
    pub(crate) fn uncommit(&self, changes: &ChangeSet) -> Result<(), Error> {
        let (git, files) =
            (self.tree.git().without_hooks(), self.tree.files_between(changes.base(), &self.tree.head()?)?);
        git.run(&["reset", "-q", "--soft", changes.base().as_str()])?;
        Ok(git.on_paths(&["reset", "-q"], &files).map(drop)?)
    }

    /// Only a commit hook can still refuse the work. The agent's own commits stand.
    pub(crate) fn commit(&self, approved: &Approved, message: &str, hook_limit: Duration) -> Result<Committed, Error> {
        let changes = approved.changes();
        let nested = changes.nested().iter().filter(|folder| changes.paths().contains(folder));
        nested.into_iter().try_for_each(|folder| self.tree.commit_inside(folder, message))?;
        self.commit_in_inner_repos(approved, message)?;
        if changes.uncommitted().is_empty() {
            return self.discard_leftovers().map(Committed::Made);
        }
        Ok(self.tree.commit(approved, message, &|path| self.is_managed(path), hook_limit, self.stop)?)
    }

    /// Copies the part of committed work that stays out of git to the checkout, and gives the whole for the record.
    pub(crate) fn conclude(&mut self, approved: Approved, head: Commit, label: &str) -> Result<Work, Error> {
        let (changes, mut deviations) = (approved.changes(), approved.remarks());
        let mut outputs = changes.outside_git();
        for path in outputs.iter().filter(|_| !self.tree.is_checkout()) {
            if let Some(beside) = self.supply.bring_back(path, label)? {
                deviations.push(Supply::contested(path, &beside));
                self.warnings.push(Supply::contested(path, &beside));
            }
        }
        outputs.retain(|path| !path.starts_with(PLANNING));
        Ok(Work {
            base: changes.base().clone(),
            head,
            changes: changes.kept().to_vec(),
            deviations,
            outputs,
            is_fix: false,
            is_reviewed: false,
        })
    }

    /// What the agent did to git itself: remarks for what can be lived with, and an error for the rest.
    fn oddities(&mut self, survey: &Survey) -> Result<Vec<String>, AreaError> {
        let (in_place, mut remarks) = (self.tree.is_checkout(), Vec::new());
        match (&survey.left_for, survey.nested.first()) {
            (Some(found), _) if in_place => {
                return Err(AreaError::BranchSwitched {
                    expected: self.tree.branch().to_string(),
                    found: found.clone(),
                });
            }
            (_, Some(folder)) if !in_place => return Err(AreaError::NestedRepository(folder.clone())),
            (Some(branch), _) => remarks.push(format!("the agent switched to `{branch}`, and was brought back")),
            (None, _) => {}
        }
        if !survey.still_tracked.is_empty() {
            let files = text::list(survey.still_tracked.iter().take(FILES_NAMED).map(|file| file.display()));
            let text = format!(
                "git still tracks {files}: landing the agent's `git rm --cached` would delete your copy, so run that yourself"
            );
            remarks.push(text.clone());
            self.warnings.push(text);
        }
        Ok(remarks)
    }
}
