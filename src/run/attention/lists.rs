//! The boxes of a task list that go to no agent.

use super::item::{Attention, Kind};
use crate::event::PlanRecord;
use crate::plan::{BoxRole, Checkbox};
use crate::store::StoredRun;
use crate::text::Count;

fn left_open(plan: &PlanRecord) -> impl Iterator<Item = &Checkbox> {
    plan.boxes.iter().filter(|checkbox| checkbox.is_left_open())
}

pub(super) fn manual_steps(stored: &StoredRun) -> Vec<Attention> {
    let mut items = Vec::new();
    for plan in &stored.plans {
        let next = format!("do it, and tick its box in {}", plan.path.display());
        let steps = left_open(plan).filter(|checkbox| checkbox.role == BoxRole::Manual);
        items.extend(steps.map(|step| Kind::Manual.about_plan(plan, None, &step.text).with_next(&next)));
    }
    items
}

pub(super) fn other_boxes(stored: &StoredRun) -> Vec<Attention> {
    let mut items = Vec::new();
    for phase in &stored.phases {
        let boxes = stored.plans.iter().filter(|plan| plan.phase == phase.number).flat_map(left_open);
        let count = boxes.filter(|checkbox| checkbox.role != BoxRole::Manual).count();
        let text = format!("no agent got {}: optional, put off, or part of no task", Count(count, "open item"));
        items.extend((count > 0).then(|| Kind::LeftOpen.about_phase(phase, text)));
    }
    items
}
