//! What every dialect makes of a file: groups of items. A group becomes a plan, and a run of items a task.

use std::collections::HashSet;
use std::ops::Range;

use super::document::{Document, Heading};
use super::entries::{Entry, entries};
use super::wording::{self, Title, leading_label, role_of_section};
use crate::plan::BoxRole;

#[derive(Default)]
pub(crate) struct Group<'a> {
    pub(super) title: &'a str,
    /// What introduces its items.
    pub(super) introduction: Range<usize>,
    /// What the box over all its items says. Only the first batch holds those lines.
    pub(super) details: Range<usize>,
    /// Never empty.
    pub(super) items: Vec<Item<'a>>,
    /// The file says that it need not wait for the groups just before it that say the same.
    pub(super) may_overlap: bool,
    /// The labels of items that it waits for, besides those that its own items name.
    pub(super) needs: Vec<&'a str>,
}

/// The least that an agent is given: a box with those under it, or a task's section.
#[derive(Clone)]
pub(super) struct Item<'a> {
    pub lines: Range<usize>,
    pub title: &'a str,
    pub entries: Vec<Entry<'a>>,
    /// A section is a task by itself.
    pub is_section: bool,
}

impl<'a> Item<'a> {
    /// `entries` is not empty.
    pub(super) fn of(entries: &[Entry<'a>]) -> Self {
        let (first, last) = (&entries[0], &entries[entries.len() - 1]);
        let title = entries.iter().find(|entry| entry.role != BoxRole::Parent).unwrap_or(first).text;
        Self { lines: first.lines.start..last.lines.end, title, entries: entries.to_vec(), is_section: false }
    }

    /// How many boxes of work it has, not counting those that only hold others. Ticks make no difference.
    pub(super) fn weight(&self) -> usize {
        let holds_work = |place: usize| {
            let mut under = self.entries[place + 1..].iter().take_while(|next| next.depth > self.entries[place].depth);
            under.any(|entry| entry.role == BoxRole::Work)
        };
        (0..self.entries.len()).filter(|&place| self.entries[place].role == BoxRole::Work && !holds_work(place)).count()
    }

    /// Whether any of it is for an agent.
    pub(super) fn is_work(&self) -> bool {
        self.is_section || self.weight() > 0
    }

    /// Whether it asks for no more than a look.
    pub(super) fn needs_no_edit(&self) -> bool {
        let mut steps = self.entries.iter().filter(|entry| entry.role == BoxRole::Work).map(|entry| entry.text);
        let has_only_checks = self.is_section && !self.entries.is_empty() && wording::only_checks(self.title);
        wording::needs_no_edit(self.title)
            || (has_only_checks && steps.all(|step| wording::only_checks(step) || wording::only_commits(step)))
    }

    pub(super) fn labels(&self) -> impl Iterator<Item = &'a str> {
        let own = self.is_section.then(|| Title::of(self.title).label).flatten();
        own.into_iter().chain(self.entries.iter().filter(|_| !self.is_section).filter_map(|entry| entry.label))
    }

    /// Whether it is a section without boxes that has the label or the words of a box elsewhere.
    fn only_details(&self, boxes: &HashSet<&str>) -> bool {
        self.entries.is_empty() && self.labels().chain([Title::of(self.title).rest]).any(|name| boxes.contains(name))
    }

    pub(super) fn heading(&self) -> Option<usize> {
        self.entries.first()?.heading
    }
}

/// A group for each `##` section, with an item for each top-level box that `is_task` accepts.
/// If some task heading has no box, the task headings are items too, and the boxes under them their steps.
pub(super) fn by_headings<'a>(document: &Document<'a>, is_task: impl Fn(&Entry) -> bool) -> Vec<Group<'a>> {
    let (mut entries, mut sections) = (entries(document), task_sections(document));
    let names = names_of(&entries);
    sections.retain(|section| !section.only_details(&names));
    if sections.iter().all(|section| !section.entries.is_empty()) {
        sections.clear();
    }
    entries.retain(|entry| !sections.iter().any(|section| section.lines.contains(&entry.lines.start)));
    let trees = entries.chunk_by(|_, next| next.depth > 0).map(|tree| {
        (tree[0].lines.start, (tree[0].role != BoxRole::Outside && is_task(&tree[0])).then(|| Item::of(tree)))
    });
    let mut items: Vec<_> = trees.chain(sections.into_iter().map(|item| (item.lines.start, Some(item)))).collect();
    items.sort_by_key(|(line, _)| *line);
    let headings: Vec<_> = document.headings().filter(|(_, heading)| heading.level <= 2).collect();
    let (mut groups, mut current) = (Vec::<Group>::new(), None);
    for (_, item) in items {
        // A task's lines must not take in a box that is none.
        let Some(item) = item else {
            current = None;
            continue;
        };
        let above = headings[..headings.partition_point(|(line, _)| *line < item.lines.start)].last();
        if current.replace((above, item.is_section)) != Some((above, item.is_section)) {
            let (start, title) = above.map_or((0, ""), |(line, heading)| (line + 1, heading.title));
            let is_first =
                groups.last().and_then(|group| group.items.last()).is_none_or(|last| last.lines.end <= start);
            let introduction = if is_first { start..item.lines.start } else { 0..0 };
            groups.push(Group { title, introduction, ..Group::default() });
        }
        let last = groups.len() - 1;
        groups[last].items.push(item);
    }
    groups
}

fn names_of<'a>(entries: &[Entry<'a>]) -> HashSet<&'a str> {
    entries.iter().flat_map(|entry| entry.label.into_iter().chain([Title::of(entry.text).rest])).collect()
}

/// Whether a box stands under a heading such as "Definition of done", be it the nearest or that of its `##` section.
pub(super) fn is_criterion(document: &Document, entry: &Entry) -> bool {
    let mut above = (0..entry.lines.start).rev().filter_map(|line| document.heading_at(line));
    let headings = [above.clone().next(), above.find(|heading| heading.level <= 2)];
    headings.into_iter().flatten().any(|heading| heading.level > 1 && wording::names_criteria(heading.title))
}

/// One group, whose items are the sections under task headings. Boxes there are the task's steps.
pub(super) fn by_tasks<'a>(document: &Document<'a>) -> Vec<Group<'a>> {
    let names = names_of(&entries(document));
    match task_sections(document) {
        items if items.iter().all(|item| item.only_details(&names)) => by_headings(document, |_| true),
        items => vec![Group { items, ..Group::default() }],
    }
}

/// Whether a title starts as `Task 2`, `Iteration 2.5` or `T001` does.
pub(super) fn is_task_heading(title: &str) -> bool {
    let title = title.trim_start_matches(|c: char| !c.is_alphanumeric());
    match title.split_once(char::is_whitespace) {
        Some((word, rest)) if ["task", "iteration"].iter().any(|known| word.eq_ignore_ascii_case(known)) => {
            let rest = rest.trim_start_matches([' ', '#']);
            let mark = rest.split_once(':').map_or("", |(mark, _)| mark);
            let is_lettered = mark.len() <= 4 && mark.starts_with(|c: char| c.is_ascii_uppercase());
            leading_label(rest).is_some() || (is_lettered && !mark.contains(char::is_lowercase))
        }
        _ => leading_label(title).is_some_and(|label| label.starts_with('T') && label.len() > 3),
    }
}

fn task_sections<'a>(document: &Document<'a>) -> Vec<Item<'a>> {
    let (entries, headings) = (entries(document), document.headings().collect::<Vec<_>>());
    let within = |lines: Range<usize>| {
        let place = |line| entries.partition_point(|entry| entry.lines.start < line);
        &entries[place(lines.start)..place(lines.end)]
    };
    let mut items: Vec<Item> = Vec::new();
    for (place, &(start, own)) in headings.iter().enumerate().filter(|(_, (_, own))| is_task_heading(own.title)) {
        // `Task 10a` under `Task 10` is a part of it.
        if items.last().is_some_and(|last| start < last.lines.end) {
            continue;
        }
        let later = || headings[place + 1..].iter().filter(|(_, next)| next.level <= own.level);
        let line_of = |found: Option<&(usize, _)>| found.map_or(document.lines.len(), |(line, _)| *line);
        let next_task = line_of(later().find(|(_, next)| is_task_heading(next.title)));
        // A heading that slipped out of quoted Markdown does not end a task whose steps go on after it.
        let last_step = within(start..next_task).iter().rfind(|entry| entry.text.starts_with("**Step "));
        let from = last_step.map_or(start, |step| step.lines.start);
        let is_end = |&&(line, next): &&(usize, Heading)| {
            let is_peer = next.level == own.level && own.level > 2 && !is_task_heading(next.title);
            // As in ralphex, another `###` stays within the task, unless it is for afterwards.
            line > from && (!is_peer || role_of_section(next.title).is_some())
        };
        let lines = document.trimmed(start..line_of(later().find(is_end)));
        items.push(Item { entries: within(lines.clone()).to_vec(), lines, title: own.title, is_section: true });
    }
    items
}
