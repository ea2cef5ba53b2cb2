//! What landed without proof.

use serde::Serialize;
use utoipa::ToSchema;

use super::item::{Attention, Kind};
use crate::event::{CheckResult, Checks, Evidence, PlanRecord, State, TaskRecord};
use crate::store::StoredRun;
use crate::text;

/// What a task's `evidence` comes to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Proof {
    /// A gate fails without its work and passes with it.
    Proved,
    /// Only a reviewer vouches for it.
    Reviewed,
    /// Only its agent does.
    Unproved,
}

impl Proof {
    /// `None` where there is no agent's work to prove: an unfinished task, a checkpoint, or one done outside planwave.
    pub(crate) fn of(task: &TaskRecord) -> Option<Self> {
        if task.state != State::Done || task.work.is_empty() || task.type_name.starts_with("checkpoint") {
            return None;
        }
        Some(match task.evidence.iter().find(|&&evidence| evidence != Evidence::Review) {
            Some(_) => Self::Proved,
            None if task.evidence.is_empty() => Self::Unproved,
            None => Self::Reviewed,
        })
    }
}

/// A plan that has not landed may yet be reviewed.
fn landed(stored: &StoredRun) -> impl Iterator<Item = &PlanRecord> {
    stored.plans.iter().filter(|plan| plan.state == State::Done && plan.landed.is_some())
}

pub(super) fn tasks(stored: &StoredRun) -> Vec<Attention> {
    let mut items = Vec::new();
    for plan in landed(stored) {
        for task in plan.tasks.iter().filter(|task| Proof::of(task) == Some(Proof::Unproved)) {
            let text = format!("{}, and no reviewer vouches for it", why_no_gate_proves(task));
            items.push(Kind::Unproved.about_plan(plan, Some(task.number), text));
        }
    }
    items
}

fn why_no_gate_proves(task: &TaskRecord) -> &'static str {
    let any = |result| task.checks.iter().any(|check| check.result == result);
    if task.checks.is_empty() {
        "it has no check"
    } else if any(CheckResult::Passed) {
        "no check was seen to fail without its work"
    } else if any(CheckResult::Failed) || any(CheckResult::CouldNotRun) {
        "none of its checks passed"
    } else {
        "its checks were left to its agent"
    }
}

pub(super) fn without_ci(stored: &StoredRun) -> Vec<Attention> {
    let unchecked = stored.run.pull_request.iter().filter(|pull| pull.checks == Checks::None);
    unchecked.map(|pull| Kind::Unproved.about_run(format!("no CI check ran on pull request {}", pull.url))).collect()
}

pub(super) fn repaired_phases(stored: &StoredRun) -> Vec<Attention> {
    let text = "a repair of CI changed the code after the verifier's verdict, and it was not verified again";
    let repaired = stored.phases.iter().filter(|phase| phase.repaired_since && phase.verified.is_some());
    repaired.map(|phase| Kind::Unproved.about_phase(phase, text)).collect()
}

pub(super) fn waived_checks(stored: &StoredRun) -> Vec<Attention> {
    let mut items = Vec::new();
    for plan in landed(stored) {
        let of_tasks = plan.tasks.iter().flat_map(|task| task.checks.iter().map(|check| (Some(task.number), check)));
        for (task, check) in of_tasks.chain(plan.review.checks.iter().map(|check| (None, check))) {
            let Some(why) = &check.waived else { continue };
            let text = format!("`{}` {}; {why}", text::one_line(&check.command, 70), check.result);
            items.push(Kind::Waived.about_plan(plan, task, text));
        }
    }
    items
}

pub(super) fn unasked_checkpoints(stored: &StoredRun) -> Vec<Attention> {
    let mut items = Vec::new();
    for plan in landed(stored) {
        for task in plan.tasks.iter().filter(|task| task.type_name.starts_with("checkpoint")) {
            let passed = task.checks.iter().filter(|check| check.command == task.type_name);
            let unasked = passed.filter(|check| check.result == CheckResult::NotChecked);
            items.extend(unasked.map(|check| Kind::Unasked.about_plan(plan, Some(task.number), &check.detail)));
        }
    }
    items
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::{Commit, Work};

    #[test]
    fn only_a_gate_proves_and_only_an_agents_finished_work_needs_proof() {
        let (base, head) = (Commit::new("a"), Commit::new("b"));
        let (changes, deviations, outputs) = Default::default();
        let work = Work { base, head, changes, deviations, outputs, is_fix: false, is_reviewed: false };
        let done = TaskRecord { state: State::Done, work: vec![work], ..TaskRecord::default() };
        let with = |evidence: &[Evidence]| TaskRecord { evidence: evidence.iter().copied().collect(), ..done.clone() };
        for (task, proof) in [
            (with(&[Evidence::Gates, Evidence::Review]), Some(Proof::Proved)),
            (with(&[Evidence::Review]), Some(Proof::Reviewed)),
            (with(&[]), Some(Proof::Unproved)),
            (TaskRecord { state: State::Running, ..done.clone() }, None),
            (TaskRecord { type_name: "checkpoint:decision".into(), ..done.clone() }, None),
            (TaskRecord { work: Vec::new(), ..done.clone() }, None),
        ] {
            assert_eq!(Proof::of(&task), proof, "{task:?}");
        }
    }
}
