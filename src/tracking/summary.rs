//! A plan's `NN-MM-SUMMARY.md`, whose presence marks the plan as done.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use super::markdown;
use super::render::render;
use crate::event::{Change, ChangeKind, CheckResult, CheckRun, Usage};
use crate::plan::Plan;
use crate::project::Phase;
use crate::text::Count;

const TEMPLATE: &str = include_str!("../../templates/summary.md");

pub(crate) struct Summary<'a> {
    pub plan: &'a Plan,
    pub phase: &'a Phase,
    pub started: Timestamp,
    pub finished: Timestamp,
    pub tasks: Vec<TaskSummary>,
    /// Of the whole plan.
    pub changes: Vec<Change>,
    /// A sentence each.
    pub deviations: Vec<String>,
    /// The summary that an agent wrote although it was not asked to.
    pub agent_summary: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct TaskSummary {
    pub number: u32,
    pub name: String,
    /// Empty for a checkpoint, like `harness`.
    pub agent: String,
    pub harness: String,
    pub model: Option<String>,
    pub attempts: u32,
    pub commit: Option<String>,
    /// A failure that the user accepted has that as its `waived`.
    pub checks: Vec<CheckRun>,
    /// What agents reported and people answered.
    pub notes: Vec<String>,
    pub usage: Usage,
}

impl Summary<'_> {
    pub(crate) fn render(&self) -> String {
        let paths = |kinds: &[ChangeKind]| {
            let changes = self.changes.iter().filter(|change| kinds.contains(&change.kind));
            changes.map(|change| change.path.display().to_string()).collect::<Vec<_>>()
        };
        let mut specialists: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
        for task in self.tasks.iter().filter(|task| !task.agent.is_empty()) {
            specialists.entry(&task.agent).or_default().push(task.number);
        }
        let checks = || self.tasks.iter().flat_map(|task| &task.checks);
        let set_aside = |check: &&CheckRun| {
            check.waived.is_some() || matches!(check.result, CheckResult::Failed | CheckResult::CouldNotRun)
        };
        let with = |result| checks().filter(|check| check.result == result && !set_aside(check)).count();
        let usage: Usage = self.tasks.iter().map(|task| task.usage).sum();
        let seconds = self.finished.duration_since(self.started).as_secs().max(0);
        let id = self.plan.id.as_str();
        let values = json!({
            "phase": self.phase.name(),
            "phase_number": self.phase.number,
            "plan": id.strip_prefix(&format!("{}-", self.phase.number)).unwrap_or(id),
            "title": self.plan.title,
            "one_liner": self.plan.objective.split("\n\n").next().filter(|text| !text.trim().is_empty()).unwrap_or(&self.plan.title),
            "requirements": self.plan.requirements,
            "started": markdown::instant(self.started),
            "finished": markdown::instant(self.finished),
            "duration": if seconds < 60 { format!("{seconds}s") } else { format!("{}min", (seconds + 30) / 60) },
            "tasks": self.tasks,
            "commits": self.tasks.iter().filter_map(|task| task.commit.as_ref()).collect::<Vec<_>>(),
            "specialists": specialists,
            "files": {
                "created": paths(&[ChangeKind::Added]),
                "modified": paths(&[ChangeKind::Modified]),
                "deleted": paths(&[ChangeKind::Deleted, ChangeKind::MovedAway]),
            },
            "passed": Count(with(CheckResult::Passed), "check").to_string(),
            "not_checked": with(CheckResult::NotChecked),
            "set_aside": checks().filter(set_aside).count(),
            "human_checks": self.plan.tasks.iter().flat_map(|task| &task.human_checks).collect::<Vec<_>>(),
            "deviations": self.deviations,
            "agent_summary": self.agent_summary,
            "usage": usage,
            "cost": usage.cost_usd.map(|cost| format!("{cost:.4}")),
        });
        render(TEMPLATE, &values)
    }
}
