//! An agent's edits on their way to a commit.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::rules::{Rule, ScopeReport};
use super::{Scope, Violation};
use crate::event::{Change, Commit};

/// What differs from `base` in a folder.
#[derive(Debug)]
pub(crate) struct Found {
    pub base: Commit,
    /// In git or not, committed or not.
    pub changes: Vec<Change>,
    /// The files that git has still to be given.
    pub uncommitted: Vec<PathBuf>,
    /// The files in commits that the agent made.
    pub committed: Vec<PathBuf>,
    /// The files that stay out of git, and are copied to the checkout instead.
    pub outside_git: Vec<PathBuf>,
    /// Changed repositories inside the folder.
    pub nested: Vec<PathBuf>,
    /// The files that were changed in those.
    pub in_nested: Vec<Change>,
}

/// Edits that have met their [`Scope`].
#[derive(Debug)]
pub(crate) struct ChangeSet {
    found: Found,
    report: ScopeReport,
    /// Oddities for the record.
    pub remarks: Vec<String>,
    /// A copy of the plan's task list, if the edit to it that is left out was more than ticks.
    pub edited_list: Option<PathBuf>,
}

/// Edits that may be committed.
#[derive(Debug)]
pub(crate) struct Approved(ChangeSet);

impl ChangeSet {
    pub(crate) fn judge(found: Found, scope: &Scope) -> Self {
        let (mut report, inside) = (scope.review(&found.changes), scope.review(&found.in_nested));
        // A submodule is judged by its files.
        let has_files = |folder: &Path| found.in_nested.iter().any(|change| change.path.starts_with(folder));
        report.deviations.retain(|path| !has_files(path));
        report.violations.retain(|violation| !has_files(&violation.path));
        report.deviations.extend(inside.deviations);
        report.violations.extend(inside.violations);
        Self { remarks: std::mem::take(&mut report.notes), edited_list: None, found, report }
    }

    pub(crate) fn base(&self) -> &Commit {
        &self.found.base
    }

    /// All that is not left out, violations included.
    pub(crate) fn kept(&self) -> &[Change] {
        &self.report.keep
    }

    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        self.kept().iter().map(|change| change.path.clone()).collect()
    }

    /// Those that a commit will hold, repositories inside the folder apart.
    pub(crate) fn in_git(&self) -> Vec<Change> {
        let others: HashSet<_> = self.found.outside_git.iter().chain(self.nested()).collect();
        self.kept().iter().filter(|change| !others.contains(&change.path)).cloned().collect()
    }

    pub(crate) fn is_undeclared(&self, path: &Path) -> bool {
        self.report.deviations.iter().any(|deviation| deviation == path)
    }

    /// To be undone before anything is committed.
    pub(crate) fn left_out(&self) -> Vec<PathBuf> {
        self.report.drop.iter().map(|change| change.path.clone()).collect()
    }

    pub(crate) fn uncommitted_left_out(&self) -> impl Iterator<Item = &Change> {
        self.report.drop.iter().filter(|change| self.found.uncommitted.contains(&change.path))
    }

    /// Kept, but not declared.
    pub(crate) fn deviations(&self) -> &[PathBuf] {
        &self.report.deviations
    }

    pub(crate) fn violations(&self) -> &[Violation] {
        &self.report.violations
    }

    pub(crate) fn nested(&self) -> &[PathBuf] {
        &self.found.nested
    }

    pub(crate) fn in_nested(&self) -> &[Change] {
        &self.found.in_nested
    }

    pub(crate) fn uncommitted(&self) -> Vec<PathBuf> {
        self.without_left_out(&self.found.uncommitted)
    }

    pub(crate) fn outside_git(&self) -> Vec<PathBuf> {
        self.without_left_out(&self.found.outside_git)
    }

    /// The changes to `paths` are no longer part of the work, and so break no rule.
    pub(crate) fn leave_out(&mut self, paths: &[PathBuf]) {
        let (report, paths) = (&mut self.report, paths.iter().collect::<HashSet<_>>());
        report.drop.extend(report.keep.extract_if(.., |change| paths.contains(&change.path)));
        report.deviations.retain(|path| !paths.contains(path));
        report.violations.retain(|violation| !paths.contains(&violation.path));
    }

    /// Like [`Self::leave_out`], but the files are not undone.
    pub(crate) fn forget(&mut self, paths: &[PathBuf]) {
        self.leave_out(paths);
        let paths: HashSet<_> = paths.iter().collect();
        self.report.drop.retain(|change| !paths.contains(&change.path));
        self.found.changes.retain(|change| !paths.contains(&change.path));
        self.found.uncommitted.retain(|path| !paths.contains(path));
    }

    pub(crate) fn has_commits(&self) -> bool {
        !self.found.committed.is_empty()
    }

    /// Fails the work for a secret of the given kind in `path`.
    pub(crate) fn forbid_secret(&mut self, path: &Path, kind: &'static str) {
        self.report.violations.push(Violation { path: path.to_owned(), rule: Rule::Secret(kind) });
    }

    /// Whether the agent's own commits would carry into history a file that is no part of the work.
    pub(crate) fn has_stray_commits(&self) -> bool {
        let kept: HashSet<_> = self.kept().iter().map(|change| &change.path).collect();
        self.found.committed.iter().any(|path| !kept.contains(path))
    }

    /// The agent's own commits were turned back into edits.
    pub(crate) fn note_uncommitted(&mut self) {
        let found = &mut self.found;
        let in_git = found.changes.iter().map(|change| &change.path).filter(|path| !found.outside_git.contains(path));
        (found.uncommitted, found.committed) = (in_git.cloned().collect(), Vec::new());
    }

    /// Refused if a change breaks a rule.
    pub(crate) fn approve(self) -> Result<Approved, Violation> {
        match self.violations().first() {
            Some(violation) => Err(violation.clone()),
            None => Ok(Approved(self)),
        }
    }

    /// Takes the work as it is on a person's word. `remark`, and every rule that the work breaks, go on the record.
    pub(crate) fn overrule(mut self, remark: Option<String>) -> Approved {
        let broken: Vec<_> = self.violations().iter().map(ToString::to_string).collect();
        self.remarks.extend(remark.into_iter().chain(broken));
        Approved(self)
    }

    fn without_left_out(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let left_out: HashSet<_> = self.report.drop.iter().map(|change| &change.path).collect();
        paths.iter().filter(|path| !left_out.contains(path)).cloned().collect()
    }
}

impl Approved {
    pub(crate) fn changes(&self) -> &ChangeSet {
        &self.0
    }

    /// All that the record must say of the work.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let undeclared = |path: &PathBuf| format!("changed `{}`, which the plan does not declare", path.display());
        self.0.remarks.iter().cloned().chain(self.0.deviations().iter().map(undeclared)).collect()
    }
}
