//! The stretch of the roadmap that `--through` asks for.

use std::collections::BTreeMap;

use super::{Phase, PhaseNumber, Project, ProjectError, Roadmap};

#[derive(Debug, Clone)]
pub(crate) struct PhaseEntry {
    pub number: PhaseNumber,
    /// `None` for a phase of the roadmap that has not been planned.
    pub folder: Option<Phase>,
    /// Only entries that come earlier in the same list.
    pub depends_on: Vec<PhaseNumber>,
}

impl From<Phase> for PhaseEntry {
    /// A phase that runs alone.
    fn from(phase: Phase) -> Self {
        Self { number: phase.number.clone(), folder: Some(phase), depends_on: Vec::new() }
    }
}

impl Project {
    /// The phases from `first` to the one that `last` names, each after those it depends on.
    pub(crate) fn phases_through(&self, first: &Phase, last: &str) -> Result<Vec<PhaseEntry>, ProjectError> {
        let home = first.home();
        let roadmap = self.roadmap_in(&home);
        let listed = self.number_typed(last).filter(|number| roadmap.get(number).is_some());
        let last = listed.map_or_else(|| self.phase_in(&home, last).map(|phase| phase.number), Ok)?;
        if last < first.number {
            return Err(ProjectError::Backwards { first: first.number.clone(), last });
        }
        // Naming a phase of a backlog or a later milestone asks for those like it too.
        let is_aside = |number: &PhaseNumber| roadmap.get(number).is_some_and(|listed| listed.set_aside);
        let within =
            |number: &PhaseNumber| first.number < *number && *number <= last && (!is_aside(number) || is_aside(&last));

        let mut folders = BTreeMap::from([(first.number.clone(), Some(first.clone()))]);
        for phase in self.phases_in(&home).into_iter().filter(|phase| within(&phase.number)) {
            // Two folders with one number are settled, or refused, as if the user had typed it.
            let phase =
                if folders.contains_key(&phase.number) { self.phase_in(&home, phase.number.as_str())? } else { phase };
            folders.insert(phase.number.clone(), Some(phase).filter(|phase| !phase.plans.is_empty()));
        }
        // A phase that was ticked off without plans leaves nothing to wait for.
        folders.retain(|number, folder| folder.is_some() || roadmap.is_open(number) || roadmap.get(number).is_none());
        let open =
            roadmap.unfinished().map(|listed| &listed.number).chain(Some(&last).filter(|last| roadmap.is_open(last)));
        for number in open.filter(|number| within(number)) {
            folders.entry(number.clone()).or_default();
        }
        Ok(in_dependency_order(with_dependencies(folders, &roadmap)))
    }

    /// Phases of one roadmap, planned or not, each after those it depends on.
    pub(crate) fn in_order(&self, phases: Vec<Phase>) -> Vec<PhaseEntry> {
        let roadmap = phases.first().map(|phase| self.roadmap_in(&phase.home())).unwrap_or_default();
        let folders = phases.into_iter().map(|phase| (phase.number.clone(), Some(phase))).collect();
        in_dependency_order(with_dependencies(folders, &roadmap))
    }
}

fn with_dependencies(folders: BTreeMap<PhaseNumber, Option<Phase>>, roadmap: &Roadmap) -> Vec<PhaseEntry> {
    let numbers: Vec<_> = folders.keys().cloned().collect();
    let entries = folders.into_iter().enumerate().map(|(place, (number, folder))| {
        let needed = numbers.iter().enumerate().filter(|&(other_place, other)| {
            other_place != place && roadmap.needs(&number, other).unwrap_or(other_place + 1 == place)
        });
        PhaseEntry { depends_on: needed.map(|(_, other)| other.clone()).collect(), number, folder }
    });
    entries.collect()
}

/// Keeps the order of numbers, except that a phase waits for a later one that it needs.
fn in_dependency_order(mut waiting: Vec<PhaseEntry>) -> Vec<PhaseEntry> {
    let mut ordered: Vec<PhaseEntry> = Vec::new();
    while !waiting.is_empty() {
        let placed = |number: &PhaseNumber| ordered.iter().any(|entry| entry.number == *number);
        let ready = waiting.iter().position(|entry| entry.depends_on.iter().all(placed));
        let mut entry = waiting.remove(ready.unwrap_or(0));
        if ready.is_none() {
            // Lines that form a cycle say nothing about order, so the phase follows all before it.
            entry.depends_on = ordered.iter().map(|earlier| earlier.number.clone()).collect();
        }
        ordered.push(entry);
    }
    ordered
}
