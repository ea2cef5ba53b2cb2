//! The folders of plans that a dependency can point into, indexed by name and number.

use std::collections::HashMap;
use std::path::PathBuf;

use super::reference::{self, Number, Reference};
use crate::plan::PlanId;
use crate::project::{PLANNING, Phase, home_of};

pub(super) struct Folder {
    dir: PathBuf,
    pub number: Number,
    pub plans: Vec<Entry>,
    by_name: HashMap<String, Vec<usize>>,
    by_number: HashMap<Number, Vec<usize>>,
}

pub(super) struct Entry {
    pub id: PlanId,
    pub path: PathBuf,
}

impl Folder {
    pub(super) fn new(phase: &Phase) -> Self {
        let plans: Vec<_> = phase.plans.iter().map(|path| Entry { id: PlanId::of(path), path: path.clone() }).collect();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        let mut by_number = HashMap::<_, Vec<_>>::new();
        for (index, plan) in plans.iter().enumerate() {
            let name = plan.id.as_str().to_lowercase();
            // Under GSD's `milestone-prefixed` convention a phase's number has two parts, and the plan's is the third.
            let own = name.strip_prefix(phase.number.as_str()).filter(|_| phase.number.as_str().contains('-'));
            let own = own.map_or(name.as_str(), |own| own.trim_start_matches('-'));
            if let Some(Reference::Plan { plan, .. } | Reference::Number(plan)) = reference::read_word(own) {
                by_number.entry(plan).or_default().push(index);
            }
            by_name.entry(name).or_default().push(index);
        }
        Self { dir: phase.dir.clone(), number: phase.number.clone(), plans, by_name, by_number }
    }

    /// The plans whose id is `stem`, in either case.
    pub(super) fn named(&self, stem: &str) -> Vec<&Entry> {
        self.entries(self.by_name.get(stem))
    }

    /// The plans with this number of their own: several only where their files differ in padding or case.
    pub(super) fn numbered(&self, number: &Number) -> Vec<&Entry> {
        self.entries(self.by_number.get(number))
    }

    pub(super) fn is_called(&self, stem: &str) -> bool {
        self.dir.file_name().is_some_and(|name| name.eq_ignore_ascii_case(stem))
    }

    /// A folder outside `.planning/`, such as that of a file given by path: its plans' neighbours may be anywhere.
    pub(super) fn is_loose(&self) -> bool {
        !self.dir.starts_with(PLANNING)
    }

    /// Whether it lies among the current phases rather than in an archive or with the quick tasks.
    fn is_current(&self) -> bool {
        self.dir.starts_with(home_of(&self.dir).join("phases"))
    }

    fn entries(&self, indices: Option<&Vec<usize>>) -> Vec<&Entry> {
        indices.into_iter().flatten().map(|&index| &self.plans[index]).collect()
    }
}

/// Every phase of a project that has plans, archived ones included.
pub(super) struct Catalogue(HashMap<Number, Vec<Folder>>);

impl Catalogue {
    pub(super) fn new(phases: &[Phase]) -> Self {
        let mut by_number = HashMap::<_, Vec<_>>::new();
        for folder in phases.iter().filter(|phase| !phase.plans.is_empty()).map(Folder::new) {
            by_number.entry(folder.number.clone()).or_default().push(folder);
        }
        Self(by_number)
    }

    /// The other phases with this number, likeliest first: numbers recur from one milestone to the next.
    pub(super) fn phases(&self, number: &Number, from: &Folder) -> Vec<&Folder> {
        let all = self.0.get(number).into_iter().flatten().rev().filter(|folder| folder.dir != from.dir);
        let (mut near, far): (Vec<_>, Vec<_>) = all.partition(|folder| folder.dir.parent() == from.dir.parent());
        // A slip in a current plan must not be mended by an old milestone that happens to have the id.
        if !from.is_current() || (near.is_empty() && from.number != *number) {
            let home = home_of(&from.dir);
            let is_in_reach =
                |folder: &&Folder| home_of(&folder.dir) == home && !folder.dir.starts_with(home.join("quick"));
            near.extend(far.into_iter().filter(is_in_reach));
        }
        near
    }

    /// The plans with exactly this id among the phases beside `from`, for ids that are no phase and plan number.
    pub(super) fn named(&self, stem: &str, from: &Folder) -> Vec<&Entry> {
        let beside = self.0.values().flatten().filter(|folder| folder.dir.parent() == from.dir.parent());
        beside.flat_map(|folder| folder.named(stem)).collect()
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.values().flatten().flat_map(|folder| &folder.plans).map(|plan| plan.id.as_str())
    }
}
