//! What a plan leaves for a person to look at.

use super::uat::UatEdit;
use crate::event::{Look, PlanRecord};
use crate::plan::{Plan, Task, without_label};

impl UatEdit {
    /// The looks go into git with the work, so that they outlast the run's records.
    pub(crate) fn of_landing(plan: &Plan, record: &PlanRecord) -> Self {
        let deferred = plan.tasks.iter().zip(&record.tasks).filter(|(_, recorded)| recorded.deferred);
        let mut looks: Vec<_> =
            deferred.map(|(task, _)| deferred_checkpoint(plan, task)).chain(human_checks(plan)).collect();
        looks.sort_by_key(|look| look.task);
        Self { looks, is_new_work: true, mended: plan.mended_looks.clone() }
    }
}

/// Its `<human-check>`s.
pub(crate) fn human_checks(plan: &Plan) -> Vec<Look> {
    let of_task = |task: &Task| {
        let look = |check: &String| {
            let (text, expected) = check.split_once("\nExpected: ").unwrap_or((check, ""));
            Look { text: text.into(), expected: expected.into(), ..at(plan, task) }
        };
        task.human_checks.iter().map(look).collect::<Vec<_>>()
    };
    plan.tasks.iter().flat_map(of_task).collect()
}

/// A `human-verify` checkpoint that the run went past.
fn deferred_checkpoint(plan: &Plan, task: &Task) -> Look {
    let question = task.checkpoint().map_or("", |checkpoint| &checkpoint.question);
    // What to type at the checkpoint means nothing afterwards.
    let expected = question.split("\n\nTo go on:").next().unwrap_or(question);
    Look { text: without_label(&task.name).to_owned(), expected: expected.to_owned(), ..at(plan, task) }
}

fn at(plan: &Plan, task: &Task) -> Look {
    Look { plan: Some(plan.id.clone()), task: Some(task.number), ..Look::default() }
}
