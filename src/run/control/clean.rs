//! Removing what runs have left behind, once its content is safe on a branch.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde::Serialize;

use super::runs::Runs;
use super::stop::stop_agents;
use crate::area::Machine;
use crate::cluster;
use crate::error::Error;
use crate::event::{Branch, PlanEvent, RunState};
use crate::land::Queue;
use crate::process::StopFlag;
use crate::project::Project;
use crate::run::lock::RunLock;
use crate::run::pull_request;
use crate::workspace::Notices;

#[derive(Debug, Default, Serialize)]
pub(crate) struct Cleaned {
    pub worktrees_removed: usize,
    pub branches_removed: usize,
    /// Branches that hold work which has not landed.
    pub branches_kept: Vec<Branch>,
    /// Worktrees that hold something which no branch can keep.
    pub worktrees_kept: Vec<PathBuf>,
    /// Such as where files that no branch holds were kept.
    pub notes: Vec<String>,
}

impl Runs {
    /// With `logs`, also deletes the agents' logs of runs that are done.
    pub(crate) fn clean(&self, project: &Project, logs: bool) -> Result<Cleaned, Error> {
        let _lock = RunLock::try_take(&self.repo, &self.store)??;
        let (launches, pool, stop) = (crate::area::launches(&self.repo), self.repo.pool(), StopFlag::default());
        let machine = Machine::new(project, self.repo.clone())?;
        let (mut targets, mut spent_logs, mut holders) = (Vec::new(), HashSet::new(), Vec::new());
        let (mut touched, mut stopped) = (Vec::new(), HashMap::new());
        for run in self.store.runs()? {
            let stored = self.store.with_parts(run)?;
            stop_agents(&launches, &stored);
            cluster::recall(&self.repo, &self.store, &stored, |_| true)?;
            let stored = self.store.with_parts(stored.run)?;
            if stored.run.state == RunState::Done {
                spent_logs.extend(stored.agents().map(|agent| agent.handle.clone()));
            }
            touched.extend(
                stored.plans.iter().filter_map(|plan| plan.current_task()).flat_map(|task| task.touched.clone()),
            );
            for plan in &stored.plans {
                if let Some((place, since)) = plan.place.as_ref().zip(plan.stopped) {
                    stopped.entry(place.branch.to_string()).or_insert(since);
                }
            }
            let places =
                stored.plans.iter().enumerate().filter_map(|(index, plan)| Some((index, plan.place.as_ref()?)));
            holders.extend(places.map(|(index, place)| (place.branch.clone(), stored.run.id.clone(), index)));
            if !targets.contains(&stored.run.target) && self.repo.tip(&stored.run.target)?.is_some() {
                targets.push(stored.run.target);
            }
        }

        let mut cleaned = Cleaned { worktrees_removed: Queue::remove_abandoned(&self.repo)?, ..Cleaned::default() };
        for tree in pool.leased().into_iter().filter(|tree| tree.branch().kind() == Some("plan")) {
            let mut area = machine.area(tree, &stop);
            area.tree.clear_stale_locks();
            area.tree.mend_index()?;
            // Even a failed set-up says nothing against keeping the work.
            let _ = area.provide();
            let is_here = |path: &&PathBuf| area.tree.dir().join(path).exists();
            let has_outputs = touched.iter().filter(is_here).any(|path| self.repo.ignores(path).unwrap_or(false));
            let edits = stopped.get(area.tree.branch().as_str()).map(|&since| area.ignored_edits(since)).transpose()?;
            if has_outputs
                || edits.is_some_and(|edits| !edits.is_empty())
                || !area.tree.nested_work()?.is_empty()
                || !area.supply.changes().is_empty()
            {
                cleaned.worktrees_kept.push(area.tree.dir().to_owned());
                continue;
            }
            area.tree.shelve(&|path| area.is_managed(path))?;
            pool.release(&area.tree)?;
            for (_, run, index) in holders.iter().filter(|(branch, ..)| branch == area.tree.branch()) {
                self.store.append_if(run, *index, PlanEvent::Cleaned, |plan| plan.landed.is_none())?;
            }
        }
        cleaned.worktrees_removed += pool.remove_free()?;
        pull_request::leave(&self.repo, &[])?;
        for target in &targets {
            cleaned.branches_removed += Queue { repo: &self.repo, target }.tidy()?;
        }
        let left = self.repo.list_branches(&["refs/heads/planwave/"])?;
        cleaned.branches_kept = left.into_iter().map(|(branch, _)| branch).collect();
        if logs {
            launches.prune(|handle| !spent_logs.contains(handle.as_str()));
            for handle in spent_logs.iter().filter_map(|handle| handle.parse().ok()) {
                let _ = std::fs::remove_file(cluster::log_of(&self.repo, &handle));
            }
        }
        cleaned.notes = Notices::of(&self.repo).take(None);
        Ok(cleaned)
    }
}
