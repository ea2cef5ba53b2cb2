//! All runs at once: the last night's work, and whatever older runs still wait for.

use std::collections::HashSet;
use std::path::PathBuf;

use jiff::SignedDuration;
use serde::Serialize;
use utoipa::ToSchema;

use super::documents::summary_of;
use super::runs::Runs;
use crate::error::Error;
use crate::event::{RunState, State};
use crate::format;
use crate::plan::Plan;
use crate::project::{Project, SummaryStatus};
use crate::run::RunView;
use crate::run::attention::{Kind, Section};

/// A run that ended this long before the latest began belongs to another night.
const NIGHT: SignedDuration = SignedDuration::from_hours(12);

/// A plan or a phase that several runs had is only in the latest of them.
#[derive(Debug, Clone, Default, Serialize, ToSchema)]
pub(crate) struct Morning {
    /// The latest run, and those that ended in the 12 hours before it began.
    pub runs: Vec<RunView>,
    /// Older runs in which something waits for a person.
    pub earlier: Vec<RunView>,
}

impl Morning {
    pub(crate) fn of(project: &Project) -> Result<Self, Error> {
        let runs = Runs::open(project)?;
        let (mut morning, mut taken) = (Self::default(), HashSet::new());
        for record in runs.store.runs()? {
            let last_seen = record.finished.unwrap_or(record.started);
            let is_recent = morning.runs.first().is_none_or(|latest| last_seen >= latest.started - NIGHT);
            let mut run = RunView::new(runs.store.with_parts(record)?);
            let paths: Vec<_> = paths_of(&run).collect();
            if !morning.runs.is_empty() {
                keep_current(&mut run, project, &taken);
            }
            drop_ticked_steps(&mut run, project);
            taken.extend(paths);
            let waits = run.attention.iter().any(|item| item.section == Section::Waiting);
            if is_recent {
                morning.runs.push(run);
            } else if waits && run.state != RunState::Cancelled {
                morning.earlier.push(run);
            }
        }
        Ok(morning)
    }
}

fn paths_of(run: &RunView) -> impl Iterator<Item = PathBuf> {
    run.plans.iter().map(|plan| plan.path.clone()).chain(run.phases.iter().map(|phase| phase.path.clone()))
}

/// Drops what a later run has taken over, and what has since been archived or finished by hand.
fn keep_current(run: &mut RunView, project: &Project, taken: &HashSet<PathBuf>) {
    // Plans that were written for a pull request are only on its branch.
    let is_delivered = run.pull_request.is_some();
    let is_current = |path: &PathBuf| !taken.contains(path) && (is_delivered || project.root.join(path).exists());
    let is_summed_up =
        |path: &PathBuf| project.summary_status(&summary_of(project, path)).is_some_and(SummaryStatus::is_final);
    run.plans.retain(|plan| is_current(&plan.path) && (plan.state == State::Done || !is_summed_up(&plan.path)));
    run.phases.retain(|phase| is_current(&phase.path));
    run.attention.retain(|item| match (&item.plan, &item.phase) {
        (Some(id), _) => run.plans.iter().any(|plan| plan.id == *id),
        (None, Some(number)) => run.phases.iter().any(|phase| phase.phase == *number),
        (None, None) => !run.plans.is_empty(),
    });
}

/// A run does not learn that a person has done their step.
fn drop_ticked_steps(run: &mut RunView, project: &Project) {
    let Some(list) = run.plans.iter().find(|plan| !plan.left_open.is_empty()) else { return };
    let (plans, _) = format::of(list.format).read(project, &list.path);
    let open: HashSet<_> =
        plans.iter().flat_map(Plan::boxes).filter(|each| !each.ticked).map(|each| &each.text).collect();
    run.attention.retain(|item| item.kind != Kind::Manual || open.contains(&item.text));
}
