//! A plan's `NN-MM-SUMMARY.md`, whose presence marks the plan as done.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use super::markdown;
use super::render::render;
use crate::event::{Change, ChangeKind, CheckResult, CheckRun, Evidence, ReviewRecord, Usage};
use crate::plan::{CheckpointKind, Plan, Task, changelog};
use crate::project::{PLANNING, Phase};
use crate::text::Count;

const TEMPLATE: &str = include_str!("../../templates/summary.md");
const TITLE_WIDTH: usize = 90;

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
    pub review: ReviewRecord,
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
    /// Its own, then those of its fixes.
    pub commits: Vec<String>,
    /// `None` where there is no agent's work to prove.
    pub evidence: Option<BTreeSet<Evidence>>,
    /// What planwave found suspicious.
    pub flags: Vec<String>,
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
        let checks = || self.tasks.iter().flat_map(|task| &task.checks).chain(&self.review.checks);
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
            "title": changelog::of_plan_within(self.plan, TITLE_WIDTH),
            "one_liner": self.one_liner(),
            "requirements": self.plan.requirements,
            "subsystem": self.phase.slug,
            "requires": self.plan.depends_on.iter().map(|entry| &entry.value).collect::<Vec<_>>(),
            "provides": self.provides(),
            "affects": self.changes.iter().filter_map(|change| area(&change.path)).collect::<BTreeSet<_>>(),
            "decisions": self.decisions(),
            "patterns": self.noted("pattern"),
            "accomplishments": self.work().map(|task| self.accomplishment(task)).collect::<Vec<_>>(),
            "unproved": self.unproved().collect::<Vec<_>>(),
            "review": self.review,
            "user_setup": self.plan.user_setup,
            "user_setup_file": super::setup_path(self.phase).file_name().map(|name| name.to_string_lossy()),
            "started": markdown::instant(self.started),
            "finished": markdown::instant(self.finished),
            "duration": if seconds < 60 { format!("{seconds}s") } else { format!("{}min", (seconds + 30) / 60) },
            "tasks": self.tasks,
            "commits": self.tasks.iter().flat_map(|task| &task.commits).collect::<Vec<_>>(),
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

    fn work(&self) -> impl Iterator<Item = &Task> {
        self.plan.tasks.iter().filter(|task| task.checkpoint().is_none())
    }

    /// The objective's first paragraph, without the labelled lines that GSD's planner adds to it.
    fn one_liner(&self) -> String {
        let is_own = |line: &&str| {
            let is_labelled =
                markdown::field(line.trim()).is_some_and(|(label, _)| ["Purpose", "Output"].contains(&label));
            !line.trim().is_empty() && !is_labelled
        };
        let lines: Vec<_> = self.plan.objective.trim().lines().take_while(is_own).collect();
        if lines.is_empty() { changelog::of_plan(self.plan) } else { lines.join(" ") }
    }

    /// The numbers of the tasks for which nothing but their agent vouches.
    fn unproved(&self) -> impl Iterator<Item = u32> {
        self.tasks.iter().filter(|task| task.evidence.as_ref().is_some_and(BTreeSet::is_empty)).map(|task| task.number)
    }

    /// What the task built and its `<done>`, which GSD turns into something for the user to try.
    fn accomplishment(&self, task: &Task) -> String {
        let doubt = if self.unproved().any(|number| number == task.number) { " (unproved)" } else { "" };
        match (changelog::of_task(self.plan, task), changelog::outcome(task)) {
            (built, outcome) if outcome.is_empty() => format!("{built}{doubt}"),
            (built, outcome) => format!("{built}: {outcome}{doubt}"),
        }
    }

    /// What later plans can build on: the artifacts that the plan describes, or else its tasks.
    fn provides(&self) -> Vec<String> {
        let artifacts = self.plan.must_haves.artifacts.iter().filter_map(|artifact| match &*artifact.path {
            "" => artifact.provides.clone(),
            path => Some(format!("{} ({path})", artifact.provides.as_ref()?)),
        });
        let described: Vec<_> = artifacts.collect();
        if described.is_empty() {
            self.work().map(|task| changelog::of_task(self.plan, task)).collect()
        } else {
            described
        }
    }

    /// What was answered at decision checkpoints, and what agents say they decided.
    fn decisions(&self) -> Vec<&str> {
        let is_decision = |task: &Task| task.checkpoint().is_some_and(|asked| asked.kind == CheckpointKind::Decision);
        let answered = self.plan.tasks.iter().zip(&self.tasks).filter(|(task, _)| is_decision(task));
        answered.flat_map(|(_, task)| &task.notes).map(String::as_str).chain(self.noted("decision")).collect()
    }

    /// The lines of agents' notes that start with `label` and a colon.
    fn noted(&self, label: &str) -> Vec<&str> {
        let lines = self.tasks.iter().flat_map(|task| &task.notes).flat_map(|note| note.lines());
        let fields = lines.filter_map(|line| markdown::field(line).map(|(found, value)| (found, &line[value])));
        fields
            .filter(|(found, text)| found.eq_ignore_ascii_case(label) && !text.is_empty())
            .map(|(_, text)| text)
            .collect()
    }
}

/// The first two folders of a path, such as `src/cart`.
fn area(path: &Path) -> Option<String> {
    let folders: PathBuf = path.parent()?.iter().take(2).collect();
    Some(folders.display().to_string()).filter(|area| !area.is_empty() && !area.starts_with(PLANNING))
}
