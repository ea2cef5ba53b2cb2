//! Finding a begun plan's record after its file or its phase's folder was renamed.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::edits::is_about;
use crate::error::Error;
use crate::event::{PlanRecord, RunState};
use crate::plan::Plan;
use crate::schedule::Schedule;
use crate::store::Store;

/// For each plan of the schedule, what the store last knew of it.
pub(super) fn latest_records(
    store: &Store,
    root: &Path,
    schedule: &Schedule,
) -> Result<Vec<Option<PlanRecord>>, Error> {
    let plans: Vec<&Plan> = schedule.plans.iter().map(|scheduled| &scheduled.plan).collect();
    let by_path = plans.iter().map(|plan| store.latest_part::<PlanRecord>(&plan.path));
    let mut records = by_path.collect::<Result<Vec<_>, _>>()?;
    let places: HashMap<&Path, usize> = plans.iter().enumerate().map(|(index, plan)| (&*plan.path, index)).collect();

    let mut moves = HashMap::new();
    for record in begun(store)? {
        let place = places.get(&*record.path).copied();
        if place.map_or_else(|| root.join(&record.path).exists(), |index| is_about(&record, plans[index])) {
            continue;
        }
        let is_taken = |index: usize| {
            moves.contains_key(&index)
                || records[index].as_ref().is_some_and(|own| own.place.is_some() && is_about(own, plans[index]))
        };
        if let Some(index) = (0..plans.len()).find(|&index| !is_taken(index) && is_about(&record, plans[index])) {
            moves.insert(index, PlanRecord { id: plans[index].id.clone(), path: plans[index].path.clone(), ..record });
            place.inspect(|&left| records[left] = None);
        }
    }
    moves.into_iter().for_each(|(index, record)| records[index] = Some(record));
    Ok(records)
}

/// The plans that are begun and have not landed, as last recorded.
fn begun(store: &Store) -> Result<Vec<PlanRecord>, Error> {
    let (mut found, mut seen) = (Vec::new(), HashSet::<PathBuf>::new());
    for run in store.runs()?.into_iter().filter(|run| run.state != RunState::Done) {
        for record in store.parts::<PlanRecord>(&run.id)? {
            if record.place.is_some() && record.landed.is_none() && seen.insert(record.path.clone()) {
                found.extend(store.latest_part::<PlanRecord>(&record.path)?.filter(|latest| *latest == record));
            }
        }
    }
    Ok(found)
}
