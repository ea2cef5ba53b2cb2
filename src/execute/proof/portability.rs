//! Finding gates that pass only for something in the agent's worktree that no commit will hold.

use std::path::Path;

use jiff::Timestamp;
use walkdir::{DirEntry, WalkDir};

use super::examination::Examination;
use crate::error::Error;
use crate::event::{Change, CheckResult};
use crate::plan::Check;
use crate::verify::{self, FileRole};

/// Takes those that fail in a fresh copy of the work out of `gates`, with a flag for each. That run is made only
/// where there is a sign of trouble.
pub(super) fn take_unportable(of: Examination, gates: &mut Vec<&Check>) -> Result<Vec<String>, Error> {
    if gates.is_empty() || of.trials.area.tree.is_checkout() || !of.changes.nested().is_empty() {
        return Ok(Vec::new());
    }
    let Some(sign) = sign(of, gates)? else { return Ok(Vec::new()) };
    // One that passed in the worktree before the task, and fails in a copy of that code too, has an older cause.
    let failed_before = |gate: &Check| {
        let in_copy = || of.trials.run(of.changes.base(), &[gate], &of.task.files, &|_| Ok(()));
        of.baseline(gate).is_some_and(|run| run.result == CheckResult::Passed)
            && in_copy().iter().any(|run| run.result == CheckResult::Failed)
    };
    let runs = gates.iter().zip(of.controls(gates)?);
    let failed: Vec<_> = runs
        .filter(|(gate, run)| run.result == CheckResult::Failed && !failed_before(gate))
        .map(|(_, run)| run)
        .collect();
    gates.retain(|gate| failed.iter().all(|run| run.command != gate.command));
    Ok(failed.iter().map(|run| format!("`{}` fails in a fresh copy of the work; {sign}", run.command)).collect())
}

fn sign(of: Examination, gates: &[&Check]) -> Result<Option<String>, Error> {
    let area = of.trials.area;
    let may_need_a_folder =
        |gate: &&Check| !gate.only_looks() || ["-d ", "-e ", "ls "].iter().any(|it| gate.command.contains(it));
    let empty = if gates.iter().any(may_need_a_folder) { area.tree.empty_folders()? } else { Vec::new() };
    if let Some(folder) = empty.into_iter().find(|folder| !area.is_managed(folder)) {
        return Ok(Some(format!("git does not keep the empty folder `{}`", folder.display())));
    }
    let Some(since) = of.trials.record.agents_of(of.task.number).next().map(|run| run.started) else { return Ok(None) };
    let declares = |change: &Change| verify::is_manifest(&change.path) || FileRole::of(&change.path) == FileRole::Lock;
    if of.changes.kept().iter().any(declares) {
        return Ok(None);
    }
    let changed = area.provisioned.paths.iter().find(|path| has_new_package_files(&area.tree.dir().join(path), since));
    Ok(changed.map(|folder| format!("the task changed `{}`, but no list of dependencies", folder.display())))
}

fn has_new_package_files(folder: &Path, since: Timestamp) -> bool {
    let is_cache = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        name.starts_with('.') || name == "__pycache__"
    };
    // pnpm adds a package as a link into a hidden folder.
    let is_new = |entry: DirEntry| {
        let written = entry.metadata().ok().and_then(|found| Timestamp::try_from(found.modified().ok()?).ok());
        !entry.file_type().is_dir() && written.is_some_and(|written| written >= since)
    };
    (folder.ends_with("node_modules") || folder.join("pyvenv.cfg").exists())
        && WalkDir::new(folder).min_depth(1).into_iter().filter_entry(|entry| !is_cache(entry)).flatten().any(is_new)
}
