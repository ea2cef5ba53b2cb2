//! The earlier landings of a list's plans. A plan lands again each time it gains a box, and then has a new record.

use std::collections::HashSet;

use crate::error::Error;
use crate::event::{Commit, PlanRecord};
use crate::plan::Plan;
use crate::store::Store;
use crate::workspace::Repo;

/// The records, other than the `latest`, whose work is in `tip` and ticked a box of one of `plans`. The newest first.
pub(crate) fn earlier_landings(
    store: &Store,
    repo: &Repo,
    tip: &Commit,
    plans: &[&Plan],
    latest: &[Option<PlanRecord>],
) -> Result<Vec<PlanRecord>, Error> {
    let boxes: HashSet<_> = plans.iter().flat_map(|plan| plan.boxes().map(|each| (&plan.path, &each.key))).collect();
    // Each run has a copy of the records that it took over, and only the newest copy knows of an undo.
    let name = |record: &PlanRecord| (record.path.clone(), record.started);
    let (mut seen, mut found) = (latest.iter().flatten().map(name).collect::<HashSet<_>>(), Vec::new());
    for run in store.runs()?.into_iter().filter(|_| !boxes.is_empty()) {
        for record in store.parts::<PlanRecord>(&run.id)?.into_iter().filter(|record| seen.insert(name(record))) {
            if record.boxes.iter().any(|each| each.awaits_tick() && boxes.contains(&(&record.path, &each.key)))
                && let Some(landed) = &record.landed
                && repo.contains(tip, landed)?
            {
                found.push(record);
            }
        }
    }
    Ok(found)
}
