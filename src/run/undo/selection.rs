//! Which plans an undo is about, and which others stand on them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::error::Error;
use crate::event::PlanRecord;
use crate::format;
use crate::plan::PlanId;
use crate::project::{Phase, PhaseEntry, Project};
use crate::roster::Roster;
use crate::run::control::is_spelling_of;
use crate::schedule::{PhaseIndex, PlanIndex, Schedule, Selection, Standing};
use crate::store::Store;

pub(super) type Plans = BTreeSet<PlanIndex>;

/// The target's phase and all after it, and the plans that the target names.
pub(super) fn resolve(project: &Project, store: &Store, target: &str) -> Result<(Schedule, Plans), Error> {
    if let Some((list, is_whole)) = list_named(project, store, target)? {
        let schedule = Schedule::survey(project, &Roster::load(project), vec![list.into()], &Selection::default())?;
        let named = schedule.iter().filter(|(_, each)| is_whole || is_spelling_of(target, &each.plan.id));
        let named = named.map(|(index, _)| index).collect();
        return Ok((schedule, named));
    }
    let (phase, plan) = match plan_named(project, target) {
        Some((phase, plan)) => (phase, Some(plan)),
        None => (project.phase(target)?, None),
    };
    let neighbours = project.phases_in(&phase.home());
    let last = neighbours.iter().rfind(|other| !other.plans.is_empty() && other.number.is_numeric());
    let mut entries = match last.filter(|_| neighbours.contains(&phase) && phase.number.is_numeric()) {
        Some(last) if !phase.plans.is_empty() => project.phases_through(&phase, last.number.as_str())?,
        _ => vec![PhaseEntry::from(phase.clone())],
    };
    entries.retain(|entry| entry.folder.is_some());
    let schedule = Schedule::survey(project, &Roster::load(project), entries, &Selection::default())?;
    let is_named = |path: &PathBuf| plan.as_ref().map_or(phase.plans.contains(path), |plan| plan == path);
    let named = schedule.iter().filter(|(_, each)| is_named(&each.plan.path)).map(|(index, _)| index).collect();
    Ok((schedule, named))
}

/// The task list that the target is, or has a plan of; and whether it is all of it.
fn list_named(project: &Project, store: &Store, target: &str) -> Result<Option<(Phase, bool)>, Error> {
    if let Some(list) = format::phase(project, target).ok().filter(Phase::is_one_file) {
        return Ok(Some((list, true)));
    }
    for run in store.runs()? {
        let plans = store.parts::<PlanRecord>(&run.id)?;
        if let Some(plan) = plans.iter().find(|plan| plan.phase == target || is_spelling_of(target, &plan.id)) {
            return Ok(format::list_at(project, &plan.path).map(|list| (list, plan.phase == target)));
        }
    }
    Ok(None)
}

/// By its path, or by an id such as `7-2`. A bare number is a phase's.
fn plan_named(project: &Project, target: &str) -> Option<(Phase, PathBuf)> {
    if let Some(path) = project.locate(target.as_ref()).filter(|path| project.root.join(path).is_file()) {
        return Some((project.phase_at(path.parent()?), path));
    }
    project.phases().into_iter().filter(|_| target.contains('-') && !target.contains('/')).find_map(|phase| {
        let plan = phase.plans.iter().find(|path| is_spelling_of(target, &PlanId::of(path)))?.clone();
        Some((phase, plan))
    })
}

/// Those of `plans` that have left work behind. Of a task list, only a record can tell that, and which ticks go with it.
pub(super) fn finished(schedule: &Schedule, records: &[Option<PlanRecord>], mut plans: Plans) -> Plans {
    let has_landed = |plan: PlanIndex| records[plan.0].as_ref().is_some_and(|record| record.landed.is_some());
    plans.retain(|&plan| has_landed(plan) || !schedule[plan].plan.format.is_list());
    plans.into_iter().filter(|&plan| matches!(schedule[plan].standing, Standing::Done | Standing::Halted)).collect()
}

/// The phases of `plans` in which the work of other plans stays.
pub(super) fn partly_undone<'a>(
    schedule: &'a Schedule,
    records: &[Option<PlanRecord>],
    plans: &Plans,
) -> Vec<&'a Phase> {
    let phases: BTreeSet<_> = plans.iter().map(|&plan| schedule[plan].phase).collect();
    let keeps_work =
        |phase: &PhaseIndex| !finished(schedule, records, schedule.plans_of(*phase).collect()).is_subset(plans);
    phases.into_iter().filter(keeps_work).map(|phase| &schedule[phase].phase).collect()
}

/// Every other plan that a run would start only after one of `plans`, directly or not.
pub(super) fn dependants(schedule: &Schedule, plans: &Plans) -> Plans {
    let needs = |later: PlanIndex, earlier: PlanIndex| {
        let (plan, other) = (&schedule[later], &schedule[earlier]);
        plan.needs.contains(&earlier)
            || (plan.phase == other.phase && plan.after_earlier_waves && other.wave < plan.wave)
            || schedule[plan.phase].depends_on.contains(&other.phase)
    };
    let (mut reached, mut next) = (plans.clone(), Vec::from_iter(plans.iter().copied()));
    while let Some(earlier) = next.pop() {
        let later = schedule.iter().map(|(index, _)| index).filter(|&later| needs(later, earlier));
        next.extend(later.filter(|&later| reached.insert(later)));
    }
    &reached - plans
}
