//! Carrying a plan's progress over edits to the plan, so that no finished task repeats and no new one is skipped.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use super::boxes;
use super::revised::Revised;
use crate::event::{CheckRun, PlanRecord, Revision, State, TaskRecord};
use crate::plan::{Plan, Task, without_label};
use crate::schedule::ScheduledPlan;
use crate::text;

/// Stands for a task that the plan no longer has.
const REMOVED: u32 = 0;

/// Whether a task is one from before the edit.
type Sign<'a> = &'a dyn Fn(&Task, &TaskRecord) -> bool;

/// Gives the record the plan's present tasks. Sets `displaced` if work was begun on a task that is no longer next.
pub(super) fn follow(plan: &mut Revised, scheduled: &ScheduledPlan) {
    let (record, tasks) = (plan.record().clone(), &scheduled.plan.tasks);
    let at_hand = record.current_task().map(|task| task.number);
    let (old, mut followed) = (&record.tasks, Vec::new());
    let origins = origins(tasks, old);

    for ((task, assignment), origin) in tasks.iter().zip(&scheduled.assignments).zip(&origins) {
        let (mut state, digest) = (origin.map(|index| old[index].clone()).unwrap_or_default(), digest(task));
        boxes::follow(task, &mut state);
        if state.state == State::Done && state.digest != digest && !state.work.is_empty() {
            let number = task.number;
            plan.warn(format!("task {number} was edited after it was done; to have it run again, rename it"));
        }
        if state.state != State::Done {
            if state.digest != digest {
                state.checks = task.checks.iter().map(|check| CheckRun::not_checked(&check.command)).collect();
                // What the user approved was something else.
                (state.overruled, state.reply) = (None, state.reply.filter(|reply| !reply.lets_pass()));
            }
            (state.agent, state.harness) = (assignment.agent.name.clone(), assignment.harness.name().to_owned());
            state.model = assignment.model.clone();
        }
        let (number, type_name, name) = (task.number, task.type_name.clone(), task.name.clone());
        let files = task.files.iter().map(ToString::to_string).collect();
        followed.push(TaskRecord { number, type_name, name, digest, files, ..state });
    }
    // With no task in common it is another plan, which must not land this one's work.
    let is_another = origins.iter().all(Option::is_none) && record.place.as_ref().is_some_and(|place| !place.in_place);
    let removed = old.iter().enumerate().filter(|(index, _)| !is_another && !origins.contains(&Some(*index)));
    for (task, commit) in removed.filter_map(|(_, task)| Some((task, task.commit()?))) {
        let (name, commit) = (text::one_line(without_label(&task.name), 60), commit.short());
        plan.warn(format!("\"{name}\" was done before it left the plan, so its commit {commit} lands too"));
    }

    let renumber = |number: u32| {
        let place = origins.iter().position(|origin| origin.is_some_and(|index| old[index].number == number));
        place.map_or(REMOVED, |place| tasks[place].number)
    };
    let begun = at_hand.filter(|&number| record.agents_of(number).next().is_some()).map(renumber);
    let next = followed.iter().find(|task| task.state != State::Done);
    // An agent that is still at work knows nothing of a box that its task has gained.
    let is_outgrown = record
        .open_agent()
        .and(record.current_task())
        .zip(next)
        .is_some_and(|(old, new)| new.boxes.iter().any(|key| !old.boxes.contains(key)));
    let is_put_off = begun.is_some() && (is_outgrown || begun != next.map(|task| task.number));
    for task in followed.iter_mut().filter(|task| is_put_off && task.state != State::Done) {
        (task.state, task.feedback, task.reply, task.overruled) = (State::Pending, None, None, None);
    }
    let worked_on: BTreeSet<_> = record.agents.iter().filter_map(|run| run.task).collect();
    plan.revise(Revision::Edited {
        title: scheduled.plan.title.clone(),
        digest: scheduled.plan.digest.clone(),
        tasks: followed,
        renumbered: worked_on.into_iter().map(|number| (number, renumber(number))).collect(),
        displaced: record.displaced || is_another || is_put_off,
        head: if is_another { record.base.clone() } else { record.head.clone() },
    });
}

/// For each task, its place among the old ones. Each old task is matched once, by the surest sign first.
fn origins(tasks: &[Task], old: &[TaskRecord]) -> Vec<Option<usize>> {
    let signs: [Sign; 4] = [
        &|task, old| digest(task) == old.digest,
        &|task, old| boxes::shares_one(task, old),
        // Inserting a task renumbers the names of the others.
        &|task, old| without_label(&task.name) == without_label(&old.name),
        &|task, earlier| tasks.len() == old.len() && is_reworded(task, earlier),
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

/// An unfinished task of the same kind, in the same place and on the same files.
fn is_reworded(task: &Task, earlier: &TaskRecord) -> bool {
    let shares_a_file = task.files.iter().any(|file| earlier.files.iter().any(|named| named == file.as_str()));
    (task.number, &task.type_name) == (earlier.number, &earlier.type_name)
        && earlier.state != State::Done
        && (shares_a_file || (task.files.is_empty() && earlier.files.is_empty()))
}

/// Whether `plan` is the one that `record` is about, whatever its file is called.
pub(super) fn is_about(record: &PlanRecord, plan: &Plan) -> bool {
    let shares_a_box = |task: &Task| record.tasks.iter().any(|old| boxes::shares_one(task, old));
    record
        .tasks
        .first()
        .is_some_and(|first| plan.tasks.iter().any(|task| digest(task) == first.digest || shares_a_box(task)))
}

/// The label is left out, since it changes when another task is inserted.
pub(super) fn digest(task: &Task) -> String {
    format!("{:.16x}", Sha256::digest(task.text.replacen(&task.name, without_label(&task.name), 1)))
}
