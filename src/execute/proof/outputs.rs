//! Telling what a check writes from the work of an agent that ran the check itself.

use std::path::PathBuf;

use jiff::Timestamp;

use super::trial::Trials;
use crate::area::{WorkArea, written_at};
use crate::error::Error;
use crate::event::ChangeKind;
use crate::plan::Check;
use crate::scope::ChangeSet;
use crate::verify::{self, FileRole};

/// The new files that no plan asked for, with when each was last written.
pub(in crate::execute) struct UnaskedFiles(Vec<(PathBuf, Option<Timestamp>)>);

impl UnaskedFiles {
    /// Lock files and snapshots are made by tools too, but belong in git.
    pub(in crate::execute) fn among(changes: &ChangeSet, area: &WorkArea) -> Self {
        let added = changes.in_git().into_iter().filter(|change| change.kind == ChangeKind::Added);
        let unasked = added.map(|change| change.path).filter(|path| changes.is_undeclared(path));
        let plain = unasked.filter(|path| FileRole::of(path) == FileRole::Other);
        Self(plain.map(|path| (path.clone(), written_at(&area.tree.dir().join(path)))).collect())
    }

    pub(in crate::execute) fn all(self) -> Vec<PathBuf> {
        self.0.into_iter().map(|(path, _)| path).collect()
    }

    pub(in crate::execute) fn written_again(mut self, area: &WorkArea) -> Vec<PathBuf> {
        self.0.retain(|(path, then)| written_at(&area.tree.dir().join(path)) != *then);
        self.all()
    }
}

/// Takes out of the work those `suspects` that the checks make when they are not there. A file that a formatter
/// merely rewrites does not come back, and so stays.
pub(in crate::execute) fn drop_outputs(
    trials: Trials,
    changes: &mut ChangeSet,
    checks: &[&Check],
    suspects: &[PathBuf],
) -> Result<(), Error> {
    let writers: Vec<_> = checks.iter().filter(|check| check.is_repeatable() && !check.only_looks()).collect();
    if suspects.is_empty() || writers.is_empty() {
        return Ok(());
    }
    let mut rest: Vec<_> = changes.in_git().into_iter().map(|change| change.path).collect();
    rest.retain(|path| !suspects.contains(path));
    let make = |copy: &mut WorkArea| {
        let site = copy.site(trials.job.settings.check_timeout);
        writers.iter().for_each(|check| drop(verify::run_check(check, &site)));
        Ok(suspects.iter().filter(|path| copy.tree.dir().join(path).exists()).cloned().collect())
    };
    let made: Vec<PathBuf> =
        trials.in_copy(&trials.area.tree.capture(changes.base(), &rest)?, make).unwrap_or_default();
    if !made.is_empty() {
        let named = crate::text::short_list(made.iter().map(|path| path.display()), 5);
        changes.remarks.push(format!("left out {named}, which a check writes"));
        changes.leave_out(&made);
    }
    Ok(())
}
