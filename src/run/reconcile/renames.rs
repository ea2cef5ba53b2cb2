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

type Sign<'a> = &'a dyn Fn(&PlanRecord, &Plan) -> bool;

/// For each plan of the schedule, what the store last knew of it.
pub(crate) fn latest_records(
    store: &Store,
    root: &Path,
    schedule: &Schedule,
) -> Result<Vec<Option<PlanRecord>>, Error> {
    let plans: Vec<&Plan> = schedule.plans.iter().map(|scheduled| &scheduled.plan).collect();
    let mut records = Vec::new();
    for scheduled in &schedule.phases {
        let former = former_folder(store, root, &scheduled.phase)?;
        for of_file in plans[scheduled.plans.clone()].chunk_by(|one, next| one.path == next.path) {
            let path = former.as_ref().zip(of_file[0].path.file_name()).map(|(folder, name)| folder.join(name));
            records.extend(pair(of_file, store.latest_parts(path.as_ref().unwrap_or(&of_file[0].path))?));
        }
    }
    let mut places = HashMap::<&Path, Vec<usize>>::new();
    plans.iter().enumerate().for_each(|(index, plan)| places.entry(&plan.path).or_default().push(index));

    let mut moves = HashMap::new();
    for record in begun(store)? {
        let at_path = places.get(&*record.path);
        let has_it = |at_path: &Vec<usize>| at_path.iter().any(|&index| is_about(&record, plans[index]));
        if at_path.map_or_else(|| root.join(&record.path).exists(), has_it) {
            continue;
        }
        let is_taken = |index: usize| {
            moves.contains_key(&index)
                || records[index].as_ref().is_some_and(|own| own.place.is_some() && is_about(own, plans[index]))
        };
        if let Some(index) = (0..plans.len()).find(|&index| !is_taken(index) && is_about(&record, plans[index])) {
            for &left in at_path.into_iter().flatten() {
                records[left].take_if(|own| own.place == record.place);
            }
            moves.insert(index, PlanRecord { id: plans[index].id.clone(), path: plans[index].path.clone(), ..record });
        }
    }
    moves.into_iter().for_each(|(index, record)| records[index] = Some(record));
    Ok(records)
}

/// Gives each plan of one file its record, by the surest sign first. Ids shift when a task list gains a group.
fn pair(plans: &[&Plan], mut earlier: Vec<PlanRecord>) -> Vec<Option<PlanRecord>> {
    let is_alone = plans.len() == 1 && earlier.len() == 1;
    let signs: [Sign; 4] = [
        &|record, plan| is_alone || (record.id == plan.id && is_about(record, plan)),
        &is_about,
        &|record, plan| record.title == plan.title,
        &|record, plan| record.id == plan.id,
    ];
    let mut paired: Vec<Option<PlanRecord>> = vec![None; plans.len()];
    for sign in signs {
        for (slot, plan) in paired.iter_mut().zip(plans).filter(|(slot, _)| slot.is_none()) {
            let found = earlier.iter().position(|record| sign(record, plan)).map(|place| earlier.remove(place));
            *slot = found.map(|record| PlanRecord { id: plan.id.clone(), path: plan.path.clone(), ..record });
        }
    }
    paired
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
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for run in store.runs()?.into_iter().filter(|run| run.state != RunState::Done) {
        for record in store.parts::<PlanRecord>(&run.id)? {
            if record.place.is_some()
                && record.landed.is_none()
                && seen.insert((record.path.clone(), record.id.clone()))
            {
                found.extend(
                    store.latest_parts::<PlanRecord>(&record.path)?.into_iter().find(|latest| *latest == record),
                );
            }
        }
    }
    Ok(found)
}
