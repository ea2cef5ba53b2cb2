//! The phases that `run` and `plan-phase` cover. Unlike those of `execute-phase`, they need have no plans or folder yet.

use super::{RunError, ticked};
use crate::error::Error;
use crate::format::{self, FormatError};
use crate::project::{PLANNING, Phase, PhaseNumber, Project, ProjectError, Roadmap, slug_of};
use crate::tracking::{Status, verification_status};

/// GSD numbers its backlog from here.
pub(super) const BACKLOG: u64 = 999;

/// The phase that the user named, planned or not.
pub(super) fn named(project: &Project, spec: &str) -> Result<Phase, Error> {
    let roadmap = project.roadmap();
    let by_name =
        || roadmap.current().find(|listed| slug_of(spec) == slug_of(&listed.name) && !slug_of(spec).is_empty());
    if let Err(ProjectError::Unplanned(_) | ProjectError::NoSuchPhase { .. }) = project.phase(spec)
        && let Some(listed) = project.number_typed(spec).and_then(|number| roadmap.get(&number)).or_else(by_name)
    {
        return Ok(project.phase_for(listed));
    }
    match format::phase(project, spec)? {
        // A planner must not fill some folder of the project with plans.
        phase if phase.plans.is_empty() && !phase.dir.starts_with(PLANNING) => {
            Err(FormatError::NoTasks(spec.into()).into())
        }
        phase => Ok(phase),
    }
}

/// The current milestone's unfinished phases within `from..=through`, and those that the run has `begun` with.
pub(super) fn of_roadmap(
    project: &Project,
    from: Option<&Phase>,
    through: Option<&str>,
    begun: &[PhaseNumber],
) -> Result<Vec<Phase>, Error> {
    let roadmap = project.roadmap();
    let last = through.map(|spec| named(project, spec)).transpose()?;
    if let Some((first, last)) = from.zip(last.as_ref()).filter(|(first, last)| last.number < first.number) {
        return Err(ProjectError::Backwards { first: first.number.clone(), last: last.number.clone() }.into());
    }
    let mut phases = Vec::new();
    for listed in roadmap.current() {
        let has_twins = project.phases().iter().filter(|phase| phase.number == listed.number).count() > 1;
        // Two folders with one number are settled, or refused, as if the user had typed it.
        phases.push(if has_twins && !listed.ticked {
            project.phase(listed.number.as_str())?
        } else {
            project.phase_for(listed)
        });
    }
    let is_unlisted_part = |phase: &Phase| !phase.plans.is_empty() && belongs_unlisted(&roadmap, &phase.number);
    phases.extend(project.phases().into_iter().filter(is_unlisted_part));
    phases.extend(last.clone().filter(|last| roadmap.get(&last.number).is_some_and(|listed| listed.set_aside)));
    if phases.is_empty() && from.is_none() {
        return Err(format::choice(project).map_or_else(|| RunError::NoRoadmap.into(), Error::from));
    }
    phases.sort_by(|a, b| a.number.cmp(&b.number));

    let latest_begun = phases.iter().rfind(|phase| project.has_begun(phase)).map(|phase| phase.number.clone());
    phases.retain(|phase| {
        let is_behind = latest_begun.as_ref().is_some_and(|latest| phase.number < *latest);
        from.is_none_or(|first| first.number < phase.number)
            && last.as_ref().is_none_or(|last| phase.number <= last.number)
            && (begun.contains(&phase.number) || !is_finished(project, &roadmap, phase, is_behind))
    });
    phases.splice(..0, from.cloned());
    if phases.is_empty() { Err(RunError::NothingLeft(ticked::left_open(project, &[])).into()) } else { Ok(phases) }
}

/// The unfinished phases that `phase` depends on.
pub(super) fn unfinished_needs(project: &Project, phase: &Phase) -> Vec<PhaseNumber> {
    let entries = project.in_order(of_roadmap(project, None, None, &[]).unwrap_or_default());
    entries.into_iter().filter(|entry| entry.number == phase.number).flat_map(|entry| entry.depends_on).collect()
}

/// A folder that the roadmap forgot counts if its number lies among the milestone's.
fn belongs_unlisted(roadmap: &Roadmap, number: &PhaseNumber) -> bool {
    let listed: Vec<_> = roadmap.current().filter_map(|listed| whole_part(&listed.number)).collect();
    let (first, last) = (listed.first().unwrap_or(&0), listed.last().unwrap_or(&(BACKLOG - 1)));
    roadmap.get(number).is_none() && whole_part(number).is_some_and(|number| (*first..=*last).contains(&number))
}

/// `is_behind` says that a later phase has begun, so that nobody is waiting for this one to be verified.
fn is_finished(project: &Project, roadmap: &Roadmap, phase: &Phase, is_behind: bool) -> bool {
    let is_ticked = roadmap.get(&phase.number).is_some_and(|listed| listed.ticked);
    match verification_status(&project.root, phase) {
        Some(Status::GapsFound) => false,
        _ if is_ticked => !ticked::awaits_gap_plans(project, phase),
        // Its tracking files may still have to follow.
        Some(Status::Passed | Status::HumanNeeded) => {
            roadmap.get(&phase.number).is_none() && project.is_executed(phase)
        }
        None => is_behind && project.is_executed(phase),
    }
}

pub(super) fn whole_part(number: &PhaseNumber) -> Option<u64> {
    number.as_str().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
