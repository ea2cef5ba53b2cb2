//! A plan that planwave writes for itself, outside any schedule.

use super::assign::Assigner;
use super::{PhaseIndex, ScheduledPlan, Selection, Standing};
use crate::harness::HarnessError;
use crate::plan::Plan;
use crate::project::Project;
use crate::roster::Roster;

/// Its tasks get their agents as any others do. Its work counts towards `phase`.
pub(crate) fn alone(
    project: &Project,
    roster: &Roster,
    selection: &Selection,
    plan: Plan,
    phase: PhaseIndex,
) -> Result<ScheduledPlan, HarnessError> {
    let mut assigner = Assigner::new(project, roster, selection);
    let assignments = plan.tasks.iter().map(|task| assigner.assign(task, None, &mut Vec::new()));
    let assignments = assignments.collect::<Result<_, _>>()?;
    Ok(ScheduledPlan { assignments, ..ScheduledPlan::new(plan, phase, Standing::Todo) })
}
