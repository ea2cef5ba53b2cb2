//! Finding the records of a plan or a phase that was renamed while it was under way.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::edits::is_about;
use crate::error::Error;
use crate::event::{PhaseRecord, PlanRecord, RunState};
use crate::plan::{self, Plan};
use crate::project::Phase;
use crate::schedule::Schedule;
use crate::store::Store;

/// For each plan of the schedule, what the store last knew of it.
pub(super) fn latest_records(
    store: &Store,
    root: &Path,
    schedule: &Schedule,
) -> Result<Vec<Option<PlanRecord>>, Error> {
    let plans: Vec<&Plan> = schedule.plans.iter().map(|scheduled| &scheduled.plan).collect();
    let mut records = Vec::new();
    for scheduled in &schedule.phases {
        let former = former_folder(store, root, &scheduled.phase)?;
        for plan in &plans[scheduled.plans.clone()] {
            let path = former.as_ref().zip(plan.path.file_name()).map(|(folder, name)| folder.join(name));
            let record = store.latest_part::<PlanRecord>(path.as_ref().unwrap_or(&plan.path))?;
            records.push(record.map(|record| PlanRecord { path: plan.path.clone(), ..record }));
        }
    }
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

/// Where an unfinished run knew a phase that the store does not know under its present name.
pub(crate) fn former_folder(store: &Store, root: &Path, phase: &Phase) -> Result<Option<PathBuf>, Error> {
    if store.latest_part::<PhaseRecord>(&phase.dir)?.is_some() {
        return Ok(None);
    }
    for run in store.runs()?.into_iter().filter(|run| run.state != RunState::Done) {
        for record in store.parts::<PlanRecord>(&run.id)? {
            let (Some(folder), Some(name)) = (record.path.parent(), record.path.file_name()) else { continue };
            if !root.join(folder).exists() && is_about(&record, &plan::read(root, &phase.dir.join(name)).0) {
                return Ok(Some(folder.to_owned()));
            }
        }
    }
    Ok(None)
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
