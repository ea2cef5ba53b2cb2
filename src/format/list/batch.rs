//! Cuts a group's items into tasks. Ticks play no part, so a task keeps its number from one run to the next.

use std::ops::Range;

use super::document::Document;
use super::outline::{Group, Item};
use super::wording::{self, Title, Words};

/// Runs of `items` with at most `size` boxes of work each, unless one item has more.
///
/// The runs are few and even, and end by preference at a heading, but not between failing tests and their code.
pub(super) fn batches(document: &Document, items: &[Item], size: usize) -> Vec<Range<usize>> {
    if items.iter().any(|item| item.is_section) {
        return (0..items.len()).map(|place| place..place + 1).collect();
    }
    let weights: Vec<_> = items.iter().map(Item::weight).collect();
    let size = size.min(weights.iter().sum());
    // A box that is for no agent stays with the work before it.
    let mut cuts: Vec<_> = (0..items.len()).filter(|&place| weights[place] > 0).skip(1).collect();
    cuts.insert(0, 0);
    cuts.push(items.len());
    let pieces: Vec<usize> = cuts.windows(2).map(|piece| weights[piece[0]..piece[1]].iter().sum()).collect();

    // For each cut, the least cost of the batches before it, and where the last of them starts.
    let mut best = vec![(0, 0)];
    for end in 1..cuts.len() {
        let penalty = match items.get(cuts[end]) {
            None => 0,
            Some(_) if leaves_tests_failing(document, items, cuts[end] - 1) => size * size,
            Some(next) if next.heading() == items[cuts[end] - 1].heading() => size * size / 3,
            Some(_) => 0,
        };
        let mut weight = 0;
        let costs = (0..end).rev().map_while(|start| {
            weight += pieces[start];
            (weight <= size || start + 1 == end).then(|| (best[start].0 + 2 * size * size + weight * weight, start))
        });
        let (cost, start) = costs.min().unwrap_or_default();
        best.push((cost + penalty, start));
    }
    let ends = std::iter::successors(Some(cuts.len() - 1), |&end| Some(best[end].1).filter(|&start| start > 0));
    let mut batches: Vec<_> = ends.map(|end| cuts[best[end].1]..cuts[end]).collect();
    batches.reverse();
    batches
}

/// Whether the item at `place` writes tests that only later items make pass.
pub(super) fn leaves_tests_failing(document: &Document, items: &[Item], place: usize) -> bool {
    let is_test = |item: &Item| {
        let heading = item.heading().and_then(|line| document.heading_at(line)).filter(|heading| heading.level > 2);
        heading.is_some_and(|heading| Words::of(Title::of(heading.title).rest).has(&["tests"]))
    };
    let item = &items[place];
    !item.is_section
        && (wording::leaves_tests_failing(item.title)
            || (is_test(item) && items[place..].iter().any(|later| !is_test(later))))
}

/// Whether a whole group only writes tests, which later groups make pass.
pub(super) fn is_tests_first(document: &Document, group: &Group) -> bool {
    let mut opening = document.words(group.introduction.clone()).chain([group.title]);
    let mut work = group.items.iter().filter(|item| item.is_work());
    wording::is_tests_first(group.title)
        || (opening.any(wording::puts_tests_first)
            && work.all(|item| item.heading() == group.items[0].heading() && wording::only_writes_tests(item.title)))
}
