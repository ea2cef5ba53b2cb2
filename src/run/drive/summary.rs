//! The facts of a plan's summary, from its record.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::event::{Change, ChangeKind, PlanRecord, Purpose, TaskRecord};
use crate::plan::Plan;
use crate::project::Phase;
use crate::run::attention::Proof;
use crate::tracking::{Summary, TaskSummary};

pub(super) fn of<'a>(plan: &'a Plan, phase: &'a Phase, record: &PlanRecord, now: Timestamp) -> Summary<'a> {
    let deviations = record.tasks.iter().flat_map(|task| {
        let remarks = task.work.iter().flat_map(|work| &work.deviations);
        remarks.map(|remark| format!("Task {}: {remark}", task.number))
    });
    let resolved = record.agents.iter().any(|run| run.purpose() == Purpose::Resolve);
    let merge = resolved.then(|| "An agent worked on a conflict with plans that landed first".to_owned());
    Summary {
        plan,
        phase,
        started: record.started.unwrap_or(now),
        finished: now,
        tasks: record.tasks.iter().map(|task| task_summary(record, task)).collect(),
        changes: net_changes(record),
        deviations: deviations.chain(merge).collect(),
        agent_summary: record.agent_summary.clone(),
        review: record.review.clone(),
    }
}

fn task_summary(record: &PlanRecord, task: &TaskRecord) -> TaskSummary {
    let last = record.agents_of(task.number).next_back();
    TaskSummary {
        number: task.number,
        name: task.name.clone(),
        agent: last.map(|run| run.agent.clone()).unwrap_or_default(),
        harness: last.map(|run| run.harness.clone()).unwrap_or_default(),
        model: last.and_then(|run| run.model.clone()),
        attempts: task.attempts,
        commits: task.work.iter().filter(|work| work.head != work.base).map(|work| work.head.to_string()).collect(),
        evidence: Proof::of(task).map(|_| task.evidence.clone()),
        flags: task.flags.clone(),
        checks: task.checks.clone(),
        notes: task.notes.clone(),
        usage: record.usage_of(task.number),
    }
}

/// A file that one task adds and the next edits was added; one that is added and then removed is nothing.
fn net_changes(record: &PlanRecord) -> Vec<Change> {
    let mut net = BTreeMap::new();
    for change in record.changes() {
        match (net.remove(&change.path), change.kind) {
            (Some(ChangeKind::Added), ChangeKind::Deleted | ChangeKind::MovedAway) => None,
            (Some(ChangeKind::Added), _) => net.insert(&change.path, ChangeKind::Added),
            (Some(_), ChangeKind::Added) => net.insert(&change.path, ChangeKind::Modified),
            (_, kind) => net.insert(&change.path, kind),
        };
    }
    net.into_iter().map(|(path, kind)| Change { path: path.clone(), kind }).collect()
}
