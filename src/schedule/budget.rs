//! Saying before a run which of its agents a budget cannot count.

use std::collections::BTreeSet;

use super::{Schedule, Standing};
use crate::harness::Harness;
use crate::project::{Backend, Project};

pub(crate) fn budget_warnings(project: &Project, schedule: &Schedule) -> BTreeSet<String> {
    let (settings, mut warnings) = (&project.settings, BTreeSet::new());
    if settings.budget.is_none() {
        return warnings;
    }
    let to_do = schedule.plans.iter().filter(|plan| plan.standing == Standing::Todo);
    let assignments: Vec<_> = to_do.flat_map(|plan| &plan.assignments).collect();
    for assignment in &assignments {
        let warning = |attempt| {
            let model = &assignment.for_attempt(attempt, settings).model;
            assignment.harness.budget_warning(model.as_deref(), settings.backend)
        };
        warnings.extend(warning(1).or_else(|| warning(settings.max_attempts)));
    }

    let for_other_work = [
        &settings.fallback_harness,
        &settings.conflict_harness,
        &settings.verifier_harness,
        &settings.review_harness,
        &settings.planner_harness,
    ];
    let named = for_other_work.into_iter().flatten().filter_map(|name| Harness::named(name, settings).ok());
    for harness in named.filter(|harness| assignments.iter().all(|assignment| assignment.harness != *harness)) {
        let model = project.gsd.verifier_model.as_ref().and_then(|choice| harness.model(choice));
        warnings.extend(harness.budget_warning(model.as_deref(), Backend::Headless));
    }
    warnings
}
