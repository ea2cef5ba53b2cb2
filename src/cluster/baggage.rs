//! Taking a plan's unfinished work out of a worktree on one machine, and putting it into one on another.

use std::fs;
use std::path::{Path, PathBuf};

use super::parcel::Files;
use crate::error::{At, Error};
use crate::event::{AgentEvent, Branch, Commit, PlanEvent, PlanRecord, Usage};
use crate::execute::{Bench, Job};
use crate::text;
use crate::workspace::{Repo, Snapshot, Supply, Tree};

/// Leases a worktree that looks as the last one did when it was packed.
pub(super) fn unpack(repo: &Repo, job: &Job, branch: &Branch, tip: &Commit, drafts: &Files) -> Result<Tree, Error> {
    let tree = repo.pool().lease(branch, tip)?;
    Supply::of(&tree).refresh(&Snapshot::take(repo)?, !job.commit_docs, &[&job.plan.plan.path])?;
    write_all(tree.dir(), drafts).map(|()| tree)
}

/// Shelves what git can keep. Returns the branch's tip, and the changed files that git must not keep.
pub(super) fn pack(bench: &mut Bench, job: &Job, record: &PlanRecord) -> Result<(Commit, Files), Error> {
    if has_loose_files(bench)? {
        bench.tree.shelve(&|path| bench.is_fitting(path))?;
    }
    let mut drafts: Vec<PathBuf> = bench.supply.changes().into_iter().map(|change| change.path).collect();
    let task = record.current_task().and_then(|task| job.plan.plan.tasks.get(task.number as usize - 1));
    if let Some((task, first)) = task.and_then(|task| Some((task, record.agents_of(task.number).next()?))) {
        // A glob may also cover what was installed, which only the set-up can tell.
        if task.files.iter().any(|file| file.literal().is_none()) {
            let _ = bench.provide();
        }
        drafts.extend(bench.ignored_outputs(&task.files, first.started)?);
    }
    Ok((bench.tree.head()?, read_all(bench.tree.dir(), drafts)))
}

/// Frees a worktree for other work, discarding whatever was not packed.
pub(super) fn vacate(bench: &mut Bench) -> Result<(), Error> {
    if has_loose_files(bench)? {
        bench.tree.discard_leftovers(&|path| bench.is_fitting(path))?;
    }
    // The branch goes on elsewhere, so no folder may stay on it.
    bench.tree.visit(&Commit::new("HEAD"))?;
    Ok(bench.station.repo.pool().release(&bench.tree)?)
}

/// If it has, the bench also learns which of them are fittings.
fn has_loose_files(bench: &mut Bench) -> Result<bool, Error> {
    let any = !bench.tree.uncommitted(&|path| bench.is_fitting(path))?.is_empty();
    if any {
        // Even a failed set-up says nothing against keeping the work.
        let _ = bench.provide();
    }
    Ok(any)
}

/// Closes the turn of an agent whose work stayed behind. `usage` is the latest that was heard of it.
pub(super) fn write_off(record: &PlanRecord, usage: Option<Usage>) -> Vec<PlanEvent> {
    // A merge that is still open cannot be shelved.
    let Some(run) = record.open_agent().filter(|run| run.ended.is_none() || run.task.is_none()) else {
        return Vec::new();
    };
    let ended = AgentEvent::Ended { usage: usage.unwrap_or(run.usage), session: None, testimony: None };
    let reason = run.worker.as_ref().map_or("the agent was stopped".into(), |worker| format!("lost worker {worker}"));
    vec![PlanEvent::Agent { agent: ended }, PlanEvent::Abandoned { reason }]
}

/// Leaves out what is not there.
pub(super) fn read_all(folder: &Path, paths: impl IntoIterator<Item = PathBuf>) -> Files {
    paths.into_iter().filter_map(|path| fs::read(folder.join(&path)).ok().map(|contents| (path, contents))).collect()
}

pub(super) fn write_all(folder: &Path, files: &Files) -> Result<(), Error> {
    for (path, contents) in files {
        let path = folder.join(path);
        text::write_atomically(&path, contents).at("write", &path)?;
    }
    Ok(())
}
