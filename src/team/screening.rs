//! Keeping by-products, huge files and secrets out of what a session lands.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::area::WorkArea;
use crate::error::Error;
use crate::event::Commit;
use crate::scope::{ChangeSet, Found, Scope};
use crate::workspace::Survey;

#[derive(Default)]
pub(super) struct Screened {
    /// They gain a key, and are still in the folder.
    pub with_keys: Vec<PathBuf>,
    pub notes: Vec<String>,
}

/// Takes by-products and withheld files out of the folder. A copy of the latter is kept under `label`.
pub(super) fn screen(area: &mut WorkArea, base: &Commit, scope: &Scope, label: &str) -> Result<Screened, Error> {
    let survey = area.tree.survey(base, &|path| area.is_managed(path))?;
    let mut changes = ChangeSet::judge(found(&survey, base, &[]), scope);
    // What the scope says is noted when the work is sorted.
    changes.remarks.clear();
    let (before, out_of_scope) = (changes.paths(), changes.violations().to_vec());
    area.screen(&mut changes, scope, label)?;

    let kept: HashSet<_> = changes.paths().into_iter().collect();
    let unfit: Vec<_> = before.into_iter().filter(|path| !kept.contains(path)).collect();
    if survey.committed.iter().any(|path| !kept.contains(path)) && !unfit.is_empty() {
        area.tree.fold_into_files(base)?;
    }
    area.undo(base, &unfit)?;
    let keys: Vec<_> = changes.violations().iter().filter(|violation| !out_of_scope.contains(violation)).collect();
    Ok(Screened {
        with_keys: keys.iter().map(|violation| violation.path.clone()).collect(),
        notes: changes.remarks.iter().cloned().chain(keys.iter().map(ToString::to_string)).collect(),
    })
}

/// `also_committed` are in the folder's commits by now, though they were not when it was surveyed.
pub(super) fn found(survey: &Survey, base: &Commit, also_committed: &[PathBuf]) -> Found {
    Found {
        in_nested: Vec::new(),
        base: base.clone(),
        changes: survey.changes.clone(),
        uncommitted: survey.uncommitted.clone(),
        committed: [&survey.committed, also_committed].concat(),
        outside_git: Vec::new(),
        nested: survey.nested.clone(),
    }
}
