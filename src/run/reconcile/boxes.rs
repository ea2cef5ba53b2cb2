//! What the boxes of a task list say about a record. No box is ticked for work that was done without knowing of it.

use crate::event::{PlanRecord, State, TaskRecord};
use crate::plan::{Checkbox, Plan, Task};

/// Finishes a task whose boxes need no agent, and opens one again that has a box which its agent was never given.
pub(super) fn follow(task: &Task, record: &mut TaskRecord) {
    let due: Vec<_> = task.due_boxes().map(|each| each.key.clone()).collect();
    if record.state == State::Done && due.iter().any(|key| !record.boxes.contains(key)) {
        (record.state, record.attempts) = (State::Pending, 0);
    }
    if record.state != State::Done {
        record.boxes = due;
    }
    if !task.needs_agent() {
        (record.state, record.feedback, record.reply, record.overruled) = (State::Done, None, None, None);
    }
    record.left_open = !task.needs_agent() && !task.listed.done && !task.listed.boxes.iter().any(|each| each.ticked);
}

pub(super) fn shares_one(task: &Task, record: &TaskRecord) -> bool {
    task.listed.boxes.iter().any(|each| record.boxes.contains(&each.key))
}

/// What a landing has ticked stays on the record, for an undo to clear.
pub(super) fn on_record(record: &PlanRecord, plan: &Plan) -> Vec<Checkbox> {
    let ticks: Vec<_> = match record.landed {
        Some(_) => record.boxes.iter().filter(|each| each.awaits_tick()).collect(),
        None => plan.boxes_to_tick().collect(),
    };
    ticks.into_iter().chain(plan.boxes().filter(|each| each.is_left_open())).cloned().collect()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use State::{Done, Pending};

    use super::*;
    use crate::diagnostic::Location;
    use crate::plan::BoxRole;

    #[test]
    fn a_task_is_done_only_for_the_boxes_that_it_was_given() {
        for (open, given, before, after) in
            [("ab", "ab", Done, Done), ("a", "ab", Done, Done), ("ab", "a", Done, Pending), ("", "a", Pending, Done)]
        {
            let mut task = Task::plain(1, "a".into(), Location::file(Path::new("a.md")), 1..=2, String::new());
            let a_box = |key: &str| Checkbox {
                line: 1,
                key: key.into(),
                text: String::new(),
                ticked: !open.contains(key),
                role: BoxRole::Work,
            };
            task.listed.boxes = ["a", "b"].map(a_box).into();
            let mut record =
                TaskRecord { state: before, boxes: given.chars().map(String::from).collect(), ..TaskRecord::default() };
            follow(&task, &mut record);
            assert_eq!((record.state, record.left_open), (after, false), "{open} after {given}");
        }
    }
}
