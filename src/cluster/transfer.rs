//! Taking a plan's unfinished work out of a worktree on one machine, and putting it into one on another.

use std::fs;
use std::path::{Path, PathBuf};

use super::job_commit::Files;
use crate::area::WorkArea;
use crate::error::{At, Error};
use crate::event::{AgentEvent, Branch, Commit, PlanEvent, PlanRecord, Purpose, Usage};
use crate::execute::Job;
use crate::text;
use crate::workspace::{Repo, Snapshot, Supply, Tree};

/// Leases a worktree that looks as the last one did when it was packed.
pub(super) fn unpack(repo: &Repo, job: &Job, branch: &Branch, tip: &Commit, drafts: &Files) -> Result<Tree, Error> {
    let tree = repo.pool().lease(branch, tip)?;
    Supply::of(&tree).refresh(&Snapshot::take(repo)?, !job.commit_docs, &[&job.plan.plan.path])?;
    write_all(tree.dir(), drafts).map(|()| tree)
}

/// Shelves what git can keep. Returns the branch's tip, and the changed files that git must not keep.
pub(super) fn pack(area: &mut WorkArea, job: &Job, record: &PlanRecord) -> Result<(Commit, Files), Error> {
    if has_loose_files(area)? {
        area.tree.shelve(&|path| area.is_managed(path))?;
    }
    let mut drafts: Vec<PathBuf> = area.supply.changes().into_iter().map(|change| change.path).collect();
    let task = record.task_in_progress().and_then(|task| job.plan.plan.tasks.get(task.number as usize - 1));
    if let Some((task, first)) = task.and_then(|task| Some((task, record.agents_of(task.number).next()?))) {
        // A glob may also cover what was installed, which only the set-up can tell.
        if task.files.iter().any(|file| file.literal().is_none()) {
            let _ = area.provide();
        }
        drafts.extend(area.ignored_outputs(&task.files, first.started)?);
    }
    Ok((area.tree.head()?, read_all(area.tree.dir(), drafts)))
}

/// If it has, the work area also learns which of them it provisioned.
fn has_loose_files(area: &mut WorkArea) -> Result<bool, Error> {
    let any = !area.tree.uncommitted(&|path| area.is_managed(path))?.is_empty();
    if any {
        // Even a failed set-up says nothing against keeping the work.
        let _ = area.provide();
    }
    Ok(any)
}

/// Closes the turn of an agent whose work stayed behind. `usage` is the latest that was heard of it.
pub(super) fn abandon_agent(record: &PlanRecord, usage: Option<Usage>) -> Vec<PlanEvent> {
    // A merge that is still open cannot be shelved.
    let Some(run) = record.open_agent().filter(|run| run.ended.is_none() || run.purpose() == Purpose::Resolve) else {
        return Vec::new();
    };
    let ended = AgentEvent::Ended { usage: usage.unwrap_or(run.usage), session: None, report: None };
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
