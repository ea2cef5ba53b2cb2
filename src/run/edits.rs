//! Carrying a plan's progress over edits to the plan, so that no finished task repeats and no new one is skipped.

use sha2::{Digest, Sha256};

use crate::event::{CheckRun, PlanRecord, State, TaskRecord};
use crate::plan::{Task, without_label};
use crate::schedule::ScheduledPlan;

/// Stands for a task that the plan no longer has.
const REMOVED: u32 = 0;

/// Whether a task is one from before the edit.
type Sign<'a> = &'a dyn Fn(&Task, &TaskRecord) -> bool;

/// Gives the record the plan's present tasks. Sets `displaced` if work was begun on a task that is no longer next.
pub(super) fn follow(record: &mut PlanRecord, scheduled: &ScheduledPlan) {
    let tasks = &scheduled.plan.tasks;
    let at_hand = record.current_task().map(|task| task.number);
    let old = std::mem::take(&mut record.tasks);
    let origins = origins(tasks, &old);

    for ((task, assignment), origin) in tasks.iter().zip(&scheduled.assignments).zip(&origins) {
        let (mut state, digest) = (origin.map(|index| old[index].clone()).unwrap_or_default(), digest(task));
        if state.state != State::Done {
            if state.digest != digest {
                state.checks = task.checks.iter().map(|check| CheckRun::not_checked(&check.command)).collect();
            }
            (state.agent, state.harness) = (assignment.agent.name.clone(), assignment.harness.name().to_owned());
            state.model = assignment.model.clone();
        }
        let (number, type_name, name) = (task.number, task.type_name.clone(), task.name.clone());
        record.tasks.push(TaskRecord { number, type_name, name, digest, ..state });
    }

    let renumber = |number: u32| {
        let place = origins.iter().position(|origin| origin.is_some_and(|index| old[index].number == number));
        place.map_or(REMOVED, |place| tasks[place].number)
    };
    let begun = at_hand.filter(|&number| record.agents_of(number).next().is_some()).map(renumber);
    record.agents.iter_mut().for_each(|run| run.task = run.task.map(renumber));
    if begun.is_some() && begun != record.current_task().map(|task| task.number) {
        record.displaced = true;
        for task in record.tasks.iter_mut().filter(|task| task.state != State::Done) {
            (task.state, task.feedback, task.reply, task.overruled) = (State::Pending, None, None, None);
        }
    }
}

/// For each task, its place among the old ones. Each old task is matched once, by the surest sign first.
fn origins(tasks: &[Task], old: &[TaskRecord]) -> Vec<Option<usize>> {
    let signs: [Sign; 3] = [
        &|task, old| digest(task) == old.digest,
        // Inserting a task renumbers the names of the others.
        &|task, old| without_label(&task.name) == without_label(&old.name),
        &|task, earlier| tasks.len() == old.len() && task.number == earlier.number && earlier.state != State::Done,
    ];
    let mut origins = vec![None; tasks.len()];
    for sign in signs {
        for (place, task) in tasks.iter().enumerate() {
            let unmatched = (0..old.len()).find(|&index| !origins.contains(&Some(index)) && sign(task, &old[index]));
            origins[place] = origins[place].or(unmatched);
        }
    }
    origins
}

fn digest(task: &Task) -> String {
    format!("{:.16x}", Sha256::digest(&task.text))
}
