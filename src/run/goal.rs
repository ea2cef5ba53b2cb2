//! Which phase `run --goal` means.

use super::stretch::{BACKLOG, whole_part};
use crate::error::Error;
use crate::event::{PlanRecord, RunState};
use crate::project::{Phase, PhaseNumber, Project, used_numbers};
use crate::store::Store;
use crate::tracking::{NewPhase, Status, report_path, verification_status};
use crate::workspace::Repo;

/// The phase that has this goal, or else the one that will be added for it.
pub(super) fn phase(project: &Project, goal: &str, begun: Option<&PhaseNumber>) -> Result<Phase, Error> {
    let (roadmap, folders) = (project.roadmap(), project.phases());
    let listed = folders.iter().filter_map(|phase| roadmap.get(&phase.number)).chain(roadmap.current());
    if let Some(listed) = listed.filter(|listed| is_same(&listed.goal, goal)).last() {
        let phase = project.phase_for(listed);
        if Some(&phase.number) == begun || !is_outdated(project, &phase)? {
            return Ok(phase);
        }
    }
    if let Some(phase) = folders.into_iter().find(|phase| Some(&phase.number) == begun) {
        return Ok(phase);
    }
    let used = project.all_phases().into_iter().chain(project.phases()).filter(|phase| !is_quick_task(phase));
    // The numbers of a later milestone are only stepped over.
    let is_set_aside = |number: &PhaseNumber| roadmap.get(number).is_some_and(|listed| listed.set_aside);
    let written = used_numbers(project).into_iter().filter(|number| !is_set_aside(number));
    let used = used.map(|phase| phase.number).chain(roadmap.current().map(|listed| listed.number.clone()));
    let highest = used.chain(written).filter_map(|number| whole_part(&number)).filter(|&number| number < BACKLOG).max();
    let mut numbers = (highest.unwrap_or(0) + 1..).map(|number| PhaseNumber::from(number.to_string()));
    let free = numbers.find(|number| roadmap.get(number).is_none()).expect("numbers do not end");
    Ok(project.phase_numbered(&free, &NewPhase::name_for(goal)))
}

/// Spacing and emphasis make no other goal.
pub(super) fn is_same(one: &str, other: &str) -> bool {
    let counts = |c: &char| !c.is_whitespace() && !"*_".contains(*c);
    one.chars().filter(counts).eq(other.chars().filter(counts))
}

/// Whether the phase is over and the code has changed since, so that its verdict says nothing about today's.
fn is_outdated(project: &Project, phase: &Phase) -> Result<bool, Error> {
    let is_verified = verification_status(&project.root, phase).is_some_and(|status| status != Status::GapsFound);
    if !is_verified || !project.is_executed(phase) {
        return Ok(false);
    }
    // A dry run needs no repository.
    let Ok(repo) = Repo::open(project) else { return Ok(false) };
    let store = Store::open(&repo)?;
    let runs: Vec<_> = store.runs()?.into_iter().filter(|run| run.phase == phase.dir).collect();
    // Its pull request may still wait for CI.
    if runs.first().is_some_and(|run| run.state != RunState::Done) {
        return Ok(false);
    }
    let mut work = Vec::new();
    for run in runs {
        work.extend(store.parts::<PlanRecord>(&run.id)?.into_iter().chain(run.repairs));
    }
    // git may not hold the report, and a repair of CI lands after it.
    let landed =
        work.into_iter().filter_map(|record| Some((record.finished, record.landed?))).max_by_key(|(at, _)| *at);
    let (reported, head) = (repo.last_change_to(&report_path(&project.root, phase))?, repo.head()?);
    for end in reported.into_iter().chain(landed.map(|(_, commit)| commit)) {
        if repo.has_commit(&end)? && !repo.code_differs(&end, &head)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn is_quick_task(phase: &Phase) -> bool {
    phase.dir.starts_with(phase.home().join("quick"))
}
