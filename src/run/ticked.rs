//! What is still open in phases that `run` passes over: those ticked off, and those that later ones have left behind.
//!
//! Many have plans that were done or given up without a summary, so `run` takes only gap plans, and names the rest.

use crate::plan::{self, Plan};
use crate::project::{Phase, PhaseNumber, Project, SummaryStatus};
use crate::text;
use crate::tracking::{Uat, verification_status};

const MOST_NAMED: usize = 10;

/// Whether it has plans to run, and all of them are for gaps.
pub(super) fn awaits_gap_plans(project: &Project, phase: &Phase) -> bool {
    let open = open_plans(project, phase);
    !open.is_empty() && open.iter().all(|(plan, status)| plan.gap_closure && status.is_none())
}

/// A sentence for each kind of open work in such phases that are not `taken`.
pub(super) fn left_open(project: &Project, taken: &[PhaseNumber]) -> Vec<String> {
    let (roadmap, mut plans, mut with_issues) = (project.roadmap(), Vec::new(), Vec::new());
    for listed in roadmap.current().filter(|listed| listed.ticked && !taken.contains(&listed.number)) {
        let phase = project.phase_for(listed);
        plans.extend(open_plans(project, &phase).into_iter().map(|(plan, _)| plan.id));
        with_issues.extend(has_unplanned_issue(project, &phase).then_some(phase.number));
    }
    let plans = (!plans.is_empty()).then(|| {
        let plans = text::short_list(plans.iter(), MOST_NAMED);
        format!("no summary says that {plans} is done; a phase that is ticked off runs only with `planwave run PHASE`")
    });
    let issues = with_issues.iter().map(|number| {
        format!("phase {number} has an issue in its UAT file; `planwave plan-phase {number} --gaps` plans for it")
    });
    let unticked = roadmap.current().filter(|listed| !listed.ticked && !taken.contains(&listed.number));
    let is_unverified =
        |phase: &Phase| project.is_executed(phase) && verification_status(&project.root, phase).is_none();
    let unverified: Vec<_> = unticked.map(|listed| project.phase_for(listed)).filter(is_unverified).collect();
    let unverified = (!unverified.is_empty()).then(|| {
        let numbers = text::short_list(unverified.iter().map(|phase| &phase.number), MOST_NAMED);
        format!("phase {numbers} was built but never verified; `planwave run PHASE` verifies it")
    });
    plans.into_iter().chain(issues).chain(unverified).collect()
}

fn open_plans(project: &Project, phase: &Phase) -> Vec<(Plan, Option<SummaryStatus>)> {
    let plans = phase.plans.iter().zip(project.plan_statuses(phase));
    let open = plans.filter(|(_, status)| !status.is_some_and(SummaryStatus::is_final));
    open.map(|(path, status)| (plan::read(&project.root, path).0, status)).collect()
}

/// GSD leaves an issue in the file after a gap plan has mended it.
fn has_unplanned_issue(project: &Project, phase: &Phase) -> bool {
    let is_planned =
        |look| phase.plans.iter().any(|path| plan::read(&project.root, path).0.mended_looks.includes(look));
    Uat::read(&project.root, phase).rejected().iter().any(|look| !is_planned(look.number))
}
