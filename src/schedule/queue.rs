//! Plans that are ready to start, and their turns at the files they share.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap};

use super::model::PlanIndex;
use crate::plan::FilePattern;

/// The greatest goes first: the highest priority, and among equals the earliest plan.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place(usize, Reverse<PlanIndex>);

/// One distinct pattern among those that the plans name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct File(usize);

pub(super) struct Queue {
    patterns: Vec<FilePattern>,
    files_of: Vec<Vec<File>>,
    /// Each plan with the file whose line it has just left, if any.
    ready: BinaryHeap<(Place, Option<File>)>,
    held: BTreeSet<File>,
    /// A line for each file. Only its head is woken, so a thousand plans on one file stay cheap.
    lines: Vec<BinaryHeap<Place>>,
}

impl Queue {
    /// Takes the files of every plan, in index order.
    pub(super) fn new<'a>(plans: impl Iterator<Item = impl IntoIterator<Item = &'a FilePattern>>) -> Self {
        let mut patterns = Vec::new();
        let mut known = HashMap::new();
        let mut intern = |pattern: &FilePattern| {
            *known.entry(pattern.to_string()).or_insert_with(|| {
                patterns.push(pattern.clone());
                File(patterns.len() - 1)
            })
        };
        let files_of = plans.map(|files| files.into_iter().map(&mut intern).collect()).collect();
        let lines = vec![BinaryHeap::new(); patterns.len()];
        Self { patterns, files_of, ready: BinaryHeap::new(), held: BTreeSet::new(), lines }
    }

    pub(super) fn push(&mut self, plan: PlanIndex, priority: usize) {
        self.ready.push((Place(priority, Reverse(plan)), None));
    }

    /// The first plan that is still `wanted` and whose files are free. It holds them until [`Self::release`].
    pub(super) fn take(&mut self, wanted: impl Fn(PlanIndex) -> bool) -> Option<PlanIndex> {
        while let Some((place, left)) = self.ready.pop() {
            let Place(_, Reverse(plan)) = place;
            let taken = wanted(plan) && self.hold_or_line_up(plan, place);
            if let Some(file) = left.filter(|file| !self.held.contains(file)) {
                self.wake(file);
            }
            if taken {
                return Some(plan);
            }
        }
        None
    }

    pub(super) fn release(&mut self, plan: PlanIndex) {
        for position in 0..self.files_of[plan.0].len() {
            let file = self.files_of[plan.0][position];
            if self.held.remove(&file) {
                self.wake(file);
            }
        }
    }

    fn hold_or_line_up(&mut self, plan: PlanIndex, place: Place) -> bool {
        let files = &self.files_of[plan.0];
        let clashes =
            |held: &File| files.iter().any(|own| own == held || self.patterns[own.0].overlaps(&self.patterns[held.0]));
        let obstacle = self.held.iter().copied().find(clashes);
        match obstacle {
            Some(file) => self.lines[file.0].push(place),
            None => self.held.extend(files),
        }
        obstacle.is_none()
    }

    fn wake(&mut self, file: File) {
        self.ready.extend(self.lines[file.0].pop().map(|place| (place, Some(file))));
    }
}
