//! Which groups wait for which. They run as written, unless the file gives a reason to do otherwise.

use std::collections::{BTreeSet, HashMap};

use super::document::Document;
use super::outline::Group;
use super::{paths, wording};
use crate::plan::FilePattern;

/// For each group, all the groups that must be done before it, directly or not.
pub(super) fn prerequisites(document: &Document, groups: &[Group]) -> Vec<BTreeSet<usize>> {
    let stated = stated_needs(document, groups);
    let files: Vec<_> = groups.iter().map(|group| files_if_free(document, group)).collect();
    let overlap = |one: usize, other: usize| match (&files[one], &files[other]) {
        (Some(ours), Some(theirs)) => !ours.iter().any(|file| theirs.iter().any(|their| file.overlaps(their))),
        _ => false,
    };
    let mut before = vec![BTreeSet::new(); groups.len()];
    let sequence = sequence(&stated);
    for (place, &group) in sequence.iter().enumerate() {
        let earlier = sequence[..place].iter().rev();
        for &need in earlier.skip_while(|&&other| !stated[group].contains(&other) && overlap(group, other)) {
            before[group].insert(need);
        }
    }
    before
}

/// Those of `needs` that no other of them already waits for.
pub(super) fn nearest(needs: &BTreeSet<usize>, before: &[BTreeSet<usize>]) -> BTreeSet<usize> {
    let is_implied = |need: &usize| needs.range(need..).chain(needs).any(|&other| before[other].contains(need));
    needs.iter().copied().filter(|need| !is_implied(need)).collect()
}

/// The other groups that each group names.
fn stated_needs(document: &Document, groups: &[Group]) -> Vec<BTreeSet<usize>> {
    let mut homes = HashMap::<&str, BTreeSet<usize>>::new();
    for (place, group) in groups.iter().enumerate() {
        group
            .items
            .iter()
            .flat_map(|item| item.labels())
            .for_each(|label| _ = homes.entry(label).or_default().insert(place));
    }
    let needs_of = |(place, group): (usize, &Group)| {
        let lines = group.items.iter().flat_map(|item| document.words(item.lines.clone()));
        let named = lines.filter_map(wording::dependencies).flatten().chain(group.needs.iter().copied());
        // Of a label that is used twice, the nearest one above is meant.
        let found = named
            .filter_map(|label| homes.get(label))
            .filter_map(|homes| homes.range(..=place).next_back().or(homes.first()));
        found.copied().filter(|&home| home != place).collect()
    };
    groups.iter().enumerate().map(needs_of).collect()
}

/// As written, but a group waits for a later one that it names. Names that form a loop change nothing.
fn sequence(stated: &[BTreeSet<usize>]) -> Vec<usize> {
    let (mut waiting, mut sequence): (BTreeSet<usize>, _) = ((0..stated.len()).collect(), Vec::new());
    while !waiting.is_empty() {
        let Some(ready) = waiting.iter().copied().find(|&group| stated[group].is_disjoint(&waiting)) else {
            return (0..stated.len()).collect();
        };
        waiting.remove(&ready);
        sequence.push(ready);
    }
    sequence
}

/// The files of a group that may overlap others, if each of its items names some.
fn files_if_free(document: &Document, group: &Group) -> Option<Vec<FilePattern>> {
    if !group.may_overlap {
        return None;
    }
    let of_items =
        group.items.iter().filter(|item| item.is_work()).map(|item| paths::mentioned(document, item.lines.clone()));
    let of_items: Vec<_> = of_items.map(|files| (!files.is_empty()).then_some(files)).collect::<Option<_>>()?;
    Some(of_items.concat())
}
