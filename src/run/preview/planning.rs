//! The planner's calls that a run would make, as far as they are known beforehand.

use std::path::PathBuf;

use serde::Serialize;

use crate::error::Error;
use crate::event::{Planning, Purpose};
use crate::project::{Backend, PhaseNumber};
use crate::prompt::Templates;
use crate::run::planning_setup::PlanningSetup;
use crate::schedule::Schedule;
use crate::spawn::Launches;
use crate::tracking;

#[derive(Debug, Serialize)]
pub(crate) struct PlanningOutline {
    pub phase: PhaseNumber,
    pub path: PathBuf,
    pub purpose: Purpose,
    pub goal: Option<String>,
    pub requirements: Vec<String>,
    pub gaps: Vec<String>,
    /// Null where nobody can plan, or check the plans.
    pub harness: Option<String>,
    pub checker: Option<String>,
    pub model: Option<String>,
    /// As it would be now. A later phase's will also name what has landed by then.
    pub prompt: String,
    #[serde(skip)]
    pub missing: Option<String>,
}

pub(super) fn outlines(
    setup: &PlanningSetup,
    schedule: &Schedule,
    templates: &Templates,
) -> Result<Vec<PlanningOutline>, Error> {
    let (project, mut outlines) = (setup.project, Vec::new());
    for scheduled in &schedule.phases {
        let (phase, wants_gaps) = (&scheduled.phase, setup.only_plans && setup.gaps);
        let mut open = schedule.plans[scheduled.plans.clone()].iter().filter(|plan| !plan.standing.is_finished());
        let gaps_are_due = match setup.only_plans {
            true => wants_gaps && !open.any(|open| open.plan.gap_closure),
            false => project.settings.gap_rounds > 0 && open.next().is_none(),
        };
        let gaps = if gaps_are_due { tracking::reported_gaps(&project.root, phase) } else { Vec::new() };
        if gaps.is_empty() && (wants_gaps || !phase.plans.is_empty()) {
            continue;
        }
        let (planning, prompt, planner) =
            (Planning { gaps, ..Planning::default() }, setup.prompt(templates, phase), setup.planner());
        let usable = planner
            .clone()
            .and_then(|harness| Ok(Launches::check(&harness, Backend::Headless, project.settings.sandbox)?));
        let listed = project.roadmap_in(&phase.home()).get(&phase.number).map(|listed| listed.goal.clone());
        outlines.push(PlanningOutline {
            phase: phase.number.clone(),
            path: phase.dir.clone(),
            purpose: planning.purpose(),
            goal: setup.goal.map(str::to_owned).or(listed).filter(|goal| !goal.is_empty()),
            requirements: prompt.requirements(),
            model: planner
                .as_ref()
                .ok()
                .zip(setup.planner_model())
                .and_then(|(harness, choice)| harness.model(&choice)),
            harness: planner.ok().map(|harness| harness.name().to_owned()),
            checker: setup.checker()?.map(|harness| harness.name().to_owned()),
            prompt: prompt.for_planner(&planning)?,
            missing: usable.err().map(|error| error.to_string()),
            gaps: planning.gaps,
        });
    }
    Ok(outlines)
}
