//! What a plan's agents printed and changed.

use serde::Serialize;

use super::runs::Runs;
use crate::agent;
use crate::cluster;
use crate::error::Error;
use crate::event::{AgentRun, PlanRecord, Purpose, RunId, Verdict};
use crate::run::RunError;
use crate::run::view::commit_range;
use crate::spawn::{Log, LogPage, LogRange};

/// What one agent printed.
#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub(crate) struct AgentLog {
    pub title: String,
    #[serde(flatten)]
    pub page: LogPage,
}

impl Runs {
    /// The logs of the launches of a plan, of one of its tasks, or of a phase itself, oldest first.
    pub(crate) fn launches(
        &self,
        run: Option<&RunId>,
        plan: &str,
        task: Option<u32>,
    ) -> Result<Vec<(String, Log)>, Error> {
        let (owner, agents) = match self.plan(run, plan, task) {
            Ok(record) => (record.id.to_string(), record.agents),
            Err(error) => {
                self.phase(run, plan).map(|phase| (format!("phase {}", phase.number), phase.agents)).ok_or(error)?
            }
        };
        let agents = agents.iter().filter(|agent| task.is_none() || agent.task == task);
        Ok(agents.filter_map(|agent| self.titled_log(&owner, agent)).collect())
    }

    /// What [`Self::launches`] printed, or only one `attempt` at the task.
    pub(crate) fn logs(
        &self,
        run: Option<&RunId>,
        plan: &str,
        task: Option<u32>,
        attempt: Option<usize>,
        range: LogRange,
    ) -> Result<Vec<AgentLog>, Error> {
        let launches = match task.zip(attempt) {
            Some((task, attempt)) => {
                let record = self.plan(run, plan, Some(task))?;
                Vec::from_iter(self.titled_log(record.id.as_str(), nth_attempt(&record, task, attempt)?))
            }
            None => self.launches(run, plan, task)?,
        };
        Ok(launches.into_iter().map(|(title, log)| AgentLog { title, page: log.page(range) }).collect())
    }

    /// The patch of a task: what it committed, or else what was kept when its plan stopped. That of an `attempt` is
    /// the task's work as the attempt left it.
    pub(crate) fn diff(
        &self,
        run: Option<&RunId>,
        plan: &str,
        task: u32,
        attempt: Option<usize>,
    ) -> Result<String, Error> {
        let record = self.plan(run, plan, Some(task))?;
        if let Some(attempt) = attempt {
            let agent = nth_attempt(&record, task, attempt)?;
            let is_latest = attempt == record.agents_of(task).count() || agent.verdict == Some(Verdict::Accepted);
            match &agent.snapshot {
                Some((from, to)) => return Ok(self.repo.diff(from, to)? + "\n"),
                None if is_latest => {}
                None => return Ok(String::new()),
            }
        }
        let work = record.tasks.iter().filter(|each| each.number == task).flat_map(|each| &each.work);
        let mut ranges: Vec<_> = work.map(|work| (work.base.clone(), work.head.clone())).collect();
        let at_hand = record.current_task().is_some_and(|current| current.number == task);
        if let Some(place) = record.place.as_ref().filter(|place| at_hand && !place.in_place) {
            ranges.extend(record.head.clone().zip(self.repo.tip(&place.branch)?.map(|tip| tip.commit)));
        }
        ranges.iter().filter(|(from, to)| from != to).map(|(from, to)| Ok(self.repo.diff(from, to)? + "\n")).collect()
    }

    /// The patch of all that a plan has committed.
    pub(crate) fn plan_diff(&self, run: Option<&RunId>, plan: &str) -> Result<String, Error> {
        let record = self.plan(run, plan, None)?;
        Ok(commit_range(&record).map(|(from, to)| self.repo.diff(from, to)).transpose()?.unwrap_or_default())
    }

    /// `None` if this machine has no log of the agent. `owner` is its plan or phase.
    fn titled_log(&self, owner: &str, agent: &AgentRun) -> Option<(String, Log)> {
        let what = match (agent.purpose(), agent.task) {
            (Purpose::Resolve, _) => "merge".into(),
            (Purpose::Fix, Some(task)) => format!("fix of task {task}"),
            (_, Some(task)) => format!("task {task}"),
            (purpose, None) => purpose.to_string(),
        };
        let (at, log) = match &agent.worker {
            Some(worker) => (format!(" at {worker}"), cluster::log_of(&self.repo, &agent.handle.parse().ok()?)),
            None => (String::new(), agent::reopen(&crate::area::launches(&self.repo), agent)?.log_path()),
        };
        Some((format!("{owner} {what}: {}{at} ({})", agent.agent, agent.handle), Log(log)))
    }
}

/// Counted from 1, in launch order.
fn nth_attempt(record: &PlanRecord, task: u32, attempt: usize) -> Result<&AgentRun, RunError> {
    let found = attempt.checked_sub(1).and_then(|index| record.agents_of(task).nth(index));
    found.ok_or_else(|| RunError::UnknownAttempt { attempt, made: record.agents_of(task).count() })
}
