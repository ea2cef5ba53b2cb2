//! What a plan's agents printed and changed.

use serde::Serialize;

use super::runs::Runs;
use crate::agent;
use crate::cluster;
use crate::error::Error;
use crate::event::Purpose;
use crate::event::RunId;
use crate::spawn::Log;

/// What one agent printed.
#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub(crate) struct AgentLog {
    pub title: String,
    pub log: String,
}

impl Runs {
    /// The logs of the launches of a plan, or of one of its tasks, oldest first.
    pub(crate) fn launches(
        &self,
        run: Option<&RunId>,
        plan: &str,
        task: Option<u32>,
    ) -> Result<Vec<(String, Log)>, Error> {
        let (record, launches) = (self.plan(run, plan, task)?, crate::area::launches(&self.repo));
        let agents = record.agents.iter().filter(|agent| task.is_none() || agent.task == task);
        let titled = agents.filter_map(|agent| {
            let what = match (agent.purpose(), agent.task) {
                (Purpose::Resolve, _) => "merge".into(),
                (Purpose::Fix, Some(task)) => format!("fix of task {task}"),
                (_, Some(task)) => format!("task {task}"),
                (purpose, None) => purpose.to_string(),
            };
            let (at, log) = match &agent.worker {
                Some(worker) => (format!(" at {worker}"), cluster::log_of(&self.repo, &agent.handle.parse().ok()?)),
                None => (String::new(), agent::reopen(&launches, agent)?.log_path()),
            };
            Some((format!("{} {what}: {}{at} ({})", record.id, agent.agent, agent.handle), Log(log)))
        });
        Ok(titled.collect())
    }

    /// What [`Self::launches`] printed: of each, at most the last `limit` bytes.
    pub(crate) fn logs(
        &self,
        run: Option<&RunId>,
        plan: &str,
        task: Option<u32>,
        limit: u64,
    ) -> Result<Vec<AgentLog>, Error> {
        let launches = self.launches(run, plan, task)?.into_iter();
        Ok(launches.map(|(title, launch)| AgentLog { title, log: launch.transcript_tail(limit) }).collect())
    }

    /// The patch of a task: what it committed, or else what was kept when its plan stopped.
    pub(crate) fn diff(&self, run: Option<&RunId>, plan: &str, task: u32) -> Result<String, Error> {
        let record = self.plan(run, plan, Some(task))?;
        let work = record.tasks.iter().filter(|each| each.number == task).flat_map(|each| &each.work);
        let mut ranges: Vec<_> = work.map(|work| (work.base.clone(), work.head.clone())).collect();
        let at_hand = record.current_task().is_some_and(|current| current.number == task);
        if let Some(place) = record.place.as_ref().filter(|place| at_hand && !place.in_place) {
            ranges.extend(record.head.clone().zip(self.repo.tip(&place.branch)?.map(|tip| tip.commit)));
        }
        ranges.iter().filter(|(from, to)| from != to).map(|(from, to)| Ok(self.repo.diff(from, to)? + "\n")).collect()
    }
}
