//! What planwave, reviewers and agents warned of.

use super::item::{Attention, Kind};
use crate::event::{Finding, FindingStatus, PullRequest, Purpose, RunState, TaskRecord, Verdict};
use crate::store::StoredRun;

pub(super) fn flags(stored: &StoredRun) -> Vec<Attention> {
    of_tasks(stored, Kind::Flag, |task| task.flags.iter().collect())
}

/// A finding that stands is its plan's question, and one that was fixed is no longer so.
pub(super) fn findings(stored: &StoredRun) -> Vec<Attention> {
    let mut items = Vec::new();
    for plan in &stored.plans {
        for finding @ Finding { task, problem, status, .. } in &plan.review.findings {
            let outcome = match status {
                FindingStatus::Noted => "",
                FindingStatus::Accepted => " (you accepted it)",
                FindingStatus::Waived => " (the reviewer waived it)",
                FindingStatus::Disproved => " (dropped, as its proof passed)",
                _ => continue,
            };
            let place = finding.place().map(|place| format!("`{place}`: ")).unwrap_or_default();
            items.push(Kind::Finding.about_plan(plan, *task, format!("{place}{problem}{outcome}")));
        }
    }
    items
}

/// The remarks of a run that has stopped say why, and wait for a person.
pub(super) fn of_the_run(stored: &StoredRun) -> Vec<Attention> {
    let run = &stored.run;
    let remarks = run.remarks.iter().filter(|_| matches!(run.actual_state(), RunState::Running | RunState::Done));
    // The report has a place of its own for this one.
    let delivery = run.pull_request.as_ref().map(PullRequest::describe);
    let remarks = remarks.filter(|&remark| delivery.as_ref() != Some(remark));
    remarks.chain(&run.warnings).map(|text| Kind::Warning.about_run(text)).collect()
}

pub(super) fn of_plans(stored: &StoredRun) -> Vec<Attention> {
    let warnings = stored.plans.iter().flat_map(|plan| plan.warnings.iter().map(move |warning| (plan, warning)));
    warnings.map(|(plan, warning)| Kind::Warning.about_plan(plan, None, warning)).collect()
}

pub(super) fn deviations(stored: &StoredRun) -> Vec<Attention> {
    let mut items =
        of_tasks(stored, Kind::Deviation, |task| task.work.iter().flat_map(|work| &work.deviations).collect());
    // The gravest are their plan's warnings too.
    let is_warning = |item: &Attention| {
        stored.plans.iter().any(|plan| item.plan.as_ref() == Some(&plan.id) && plan.warnings.contains(&item.text))
    };
    items.retain(|item| !is_warning(item));
    items
}

pub(super) fn agents_notes(stored: &StoredRun) -> Vec<Attention> {
    let mut items = Vec::new();
    for plan in &stored.plans {
        let authors = plan.agents.iter().filter(|agent| matches!(agent.purpose(), Purpose::Task | Purpose::Fix));
        for agent in authors.filter(|agent| agent.verdict == Some(Verdict::Accepted)) {
            let notes = agent.report.as_ref().map(|report| report.notes.trim()).filter(|notes| !notes.is_empty());
            items.extend(notes.map(|notes| Kind::Note.about_plan(plan, agent.task, notes)));
        }
    }
    items
}

fn of_tasks(stored: &StoredRun, kind: Kind, texts: fn(&TaskRecord) -> Vec<&String>) -> Vec<Attention> {
    let mut items = Vec::new();
    for plan in &stored.plans {
        for task in &plan.tasks {
            items.extend(texts(task).into_iter().map(|text| kind.about_plan(plan, Some(task.number), text)));
        }
    }
    items
}
