//! Kiro and cc-sdd: `- [ ] 2. Title` over `- [ ] 2.1 …`, nested by number. The leaves are the work.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;

use serde_json::Value;

use crate::diagnostic::{Diagnostic, Location};
use crate::format::list::dialect::{Dialect, Place};
use crate::format::list::document::{Document, Kind};
use crate::format::list::entries::Entry;
use crate::format::list::outline::{Group, Item, by_headings, is_criterion};
use crate::format::list::wording::{self, Title};
use crate::plan::{BoxRole, Format};
use crate::text;

pub(super) struct Kiro;

impl Dialect for Kiro {
    fn format(&self) -> Format {
        Format::Kiro
    }

    fn owns(&self, place: Place) -> bool {
        place.is_feature_in(".kiro/specs", 3)
    }

    fn recognises(&self, document: &Document) -> bool {
        document.words(document.all()).any(|line| line.contains("_Requirements:"))
            && document.boxes().any(|(_, found)| is_numbered(found.text))
    }

    fn groups<'a>(&self, document: &Document<'a>) -> Vec<Group<'a>> {
        let headings: Vec<_> = document.headings().map(|(line, _)| line).collect();
        let section_of = |line: usize| headings.partition_point(|&start| start < line);
        let numbered = document.boxes().filter(|(_, found)| is_numbered(found.text));
        let numbered: HashSet<_> = numbered.map(|(line, _)| section_of(line)).collect();
        let is_task = |entry: &Entry| {
            numbered.is_empty() || numbered.contains(&section_of(entry.lines.start)) || !is_criterion(document, entry)
        };
        let sections = by_headings(document, is_task).into_iter();
        let mut groups: Vec<_> = sections.flat_map(|section| by_parents(document, section)).collect();
        follow_waves(document, &mut groups);
        groups
    }

    fn companions(&self, place: Place, _document: &Document) -> Vec<PathBuf> {
        [place.beside(&["requirements.md", "bugfix.md", "design.md"]), place.above(".kiro/steering")].concat()
    }

    fn warnings(&self, place: Place) -> Vec<Diagnostic> {
        let warning = |path: PathBuf| {
            let spec: Value = serde_json::from_str(&text::read(&place.root.join(&path)).ok()?).ok()?;
            let message = format!("`{}` says that these tasks are not approved yet", path.display());
            (spec["approvals"]["tasks"]["approved"] == false)
                .then(|| Diagnostic::warning("tasks-not-approved", &Location::file(place.path), message))
        };
        place.beside(&["spec.json"]).into_iter().filter_map(warning).collect()
    }
}

fn is_numbered(text: &str) -> bool {
    Title::of(text).label.is_some()
}

/// A group for each parent. Childless neighbours share one, unless they state an order of their own.
fn by_parents<'a>(document: &Document<'a>, section: Group<'a>) -> Vec<Group<'a>> {
    let (mut groups, mut takes_more) = (Vec::<Group>::new(), false);
    let mut later: HashSet<_> = section.items.iter().flat_map(|item| item.labels()).collect();
    for item in &section.items {
        item.labels().for_each(|label| _ = later.remove(label));
        let stated = || document.words(item.lines.clone()).filter_map(wording::dependencies).flatten();
        let has_children = !item.is_section && item.entries[1..].iter().any(|entry| entry.role == BoxRole::Work);
        let items = if has_children { children(document, &item.entries) } else { vec![item.clone()] };
        let is_parallel = |item: &Item| Title::of(item.title).is_parallel();
        let may_overlap = is_parallel(item) || items.iter().filter(|item| item.is_work()).all(is_parallel);
        let is_idle = !item.is_work();
        let stands_alone = !is_idle && (has_children || may_overlap || stated().any(|label| later.contains(label)));
        match groups.last_mut() {
            Some(last) if is_idle || (takes_more && !stands_alone) => last.items.extend(items),
            _ => {
                let (introduction, may_overlap) = (section.introduction.clone(), may_overlap && !is_idle);
                let parent = item.entries.first().filter(|_| has_children);
                let details = parent.and_then(|parent| details(document, parent)).unwrap_or_default();
                groups.push(Group { title: item.title, introduction, details, items, may_overlap, needs: Vec::new() });
                takes_more = !stands_alone;
            }
        }
    }
    groups
}

/// An item for each child of the first entry, whose own line goes with the first of them.
fn children<'a>(document: &Document, tree: &[Entry<'a>]) -> Vec<Item<'a>> {
    let mut entries = tree.to_vec();
    for (place, entry) in entries.iter_mut().enumerate() {
        let under = tree[place + 1..].iter().take_while(|next| next.depth > entry.depth);
        let work: Vec<_> = under.filter(|next| next.role == BoxRole::Work).collect();
        // If the children only test what the parent describes, building it is the parent's own work.
        let has_own = details(document, entry).is_some()
            && !wording::only_writes_tests(entry.text)
            && work.iter().all(|child| wording::only_writes_tests(child.text));
        if entry.role == BoxRole::Work && !work.is_empty() && !has_own {
            entry.role = BoxRole::Parent;
        }
    }
    entries.chunk_by(|one, next| one.depth == 0 || next.depth > 1).map(Item::of).collect()
}

/// The lines under a box, if they are more than `_Requirements: 1.2_` and its like.
fn details(document: &Document, entry: &Entry) -> Option<Range<usize>> {
    let lines = entry.lines.start + 1..entry.lines.end;
    let says_more = |line: &str| !line.trim_start_matches([' ', '\t', '-', '*']).starts_with('_');
    document.words(lines.clone()).any(says_more).then_some(lines)
}

/// Newer files list waves of tasks that may run side by side. A group that they cover waits only for earlier waves.
fn follow_waves<'a>(document: &Document<'a>, groups: &mut [Group<'a>]) {
    let blocks = document.all().filter(|&line| document.lines[line].kind == Kind::Fence("json"));
    let mut graphs = blocks.filter_map(|line| serde_json::from_str::<Value>(&document.code(line)).ok());
    let Some(graph) = graphs.find(|graph| graph["waves"].is_array()) else { return };
    let mut wave_of = HashMap::new();
    for (number, wave) in graph["waves"].as_array().into_iter().flatten().enumerate() {
        wave_of.extend(
            wave["tasks"].as_array().into_iter().flatten().filter_map(Value::as_str).map(|label| (label, number)),
        );
    }
    let mut earlier: Vec<(&str, usize)> = Vec::new();
    for group in groups {
        let leaves = group.items.iter().flat_map(|item| &item.entries).filter(|entry| entry.role == BoxRole::Work);
        let waves: Option<Vec<_>> =
            leaves.map(|leaf| leaf.label.and_then(|label| Some((label, *wave_of.get(label)?)))).collect();
        let Some(waves) = waves else { continue };
        let last = waves.iter().map(|(_, wave)| *wave).max().unwrap_or(0);
        group.needs = earlier.iter().filter(|(_, wave)| *wave < last).map(|(label, _)| *label).collect();
        group.may_overlap = true;
        earlier.extend(waves.into_iter().min_by_key(|(_, wave)| *wave));
    }
}
