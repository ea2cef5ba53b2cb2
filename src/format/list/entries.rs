//! Boxes with their nesting, their details and whom each is for.

use std::ops::Range;

use super::bullet::after_bullet;
use super::document::{Document, Kind, Line};
use super::wording::{self, Title};
use crate::plan::BoxRole;

#[derive(Clone)]
pub(super) struct Entry<'a> {
    /// The box and its details, without the boxes under it.
    pub lines: Range<usize>,
    pub text: &'a str,
    pub label: Option<&'a str>,
    pub depth: usize,
    pub ticked: bool,
    pub role: BoxRole,
    /// Its role is that of a whole section.
    pub by_section: bool,
    /// The line of the nearest heading.
    pub heading: Option<usize>,
    /// It gets no tick, since a box under it is open and waits for a person. Other boxes under it are the work.
    pub is_held: bool,
}

impl Entry<'_> {
    /// What goes unsaid if the box is skipped. A paragraph at the margin is about the whole task, unless the box heads it.
    pub(super) fn own_lines(&self, document: &Document) -> Range<usize> {
        let is_heading =
            Title::of(self.text).label.is_some() && self.text.starts_with("**") || self.text.ends_with(':');
        let is_apart = |&place: &usize| {
            let line = &document.lines[place];
            line.kind == Kind::Prose && line.indent() == 0 && document.lines[place - 1].kind == Kind::Blank
        };
        let end = self.lines.clone().skip(1).find(is_apart).filter(|_| !is_heading && self.role != BoxRole::Deferred);
        self.lines.start..end.unwrap_or(self.lines.end)
    }

    /// By number, since Kiro often does not indent, or else by indentation.
    fn holds(&self, other: &Self, document: &Document) -> bool {
        let indent = |entry: &Self| document.lines[entry.lines.start].indent();
        let by_number = self.label.zip(other.label).filter(|(own, _)| !own.starts_with('T'));
        by_number.is_some_and(|(own, other)| other.strip_prefix(own).is_some_and(|rest| rest.starts_with('.')))
            || indent(other) >= indent(self) + 2
    }
}

/// Every box of the file, in order.
pub(super) fn entries<'a>(document: &Document<'a>) -> Vec<Entry<'a>> {
    let (mut entries, mut parents) = (Vec::<Entry>::new(), Vec::<usize>::new());
    let mut sections = Sections::default();
    for (place, line) in document.lines.iter().enumerate() {
        let Kind::Box(found) = line.kind else {
            if sections.pass(document, place) {
                parents.clear();
            }
            continue;
        };
        let ends_details = |&next: &usize| matches!(document.lines[next].kind, Kind::Box(_) | Kind::Heading(_));
        let end = document.lines.len();
        let lines = document.trimmed(place..(place + 1..end).find(ends_details).unwrap_or(end));
        let is_blocked = document.words(lines.clone()).any(|line| line.contains("_Blocked:"));
        let own = found.starred.then_some(BoxRole::Optional).or(is_blocked.then_some(BoxRole::Deferred));
        let own = own.or(is_in_legend(document, place).then_some(BoxRole::Outside));
        let mut entry = Entry {
            lines,
            text: found.text,
            label: Title::of(found.text).label,
            depth: 0,
            ticked: found.is_ticked(),
            role: sections.role().or(own).or_else(|| wording::role_of_box(found.text)).unwrap_or(BoxRole::Work),
            by_section: sections.role().is_some(),
            heading: sections.heading,
            is_held: false,
        };
        while parents.pop_if(|parent| !entries[*parent].holds(&entry, document)).is_some() {}
        if let Some(&parent) = parents.last().filter(|_| entry.role == BoxRole::Work) {
            entry.role = entries[parent].role;
        }
        entry.depth = parents.len();
        parents.push(entries.len());
        entries.push(entry);
    }
    (0..entries.len()).rev().for_each(|place| follow_children(&mut entries[place..]));
    entries
}

/// A legend shows what each mark means, as in `[ ] pending` over `[x] done`.
fn is_in_legend(document: &Document, place: usize) -> bool {
    let mark = |place: usize| {
        let found = document.lines.get(place).and_then(|_| document.box_at(place))?;
        wording::names_a_state(found.text).then_some(found.mark)
    };
    let mut neighbours = place.checked_sub(1).into_iter().chain([place + 1]).filter_map(mark);
    mark(place).is_some_and(|own| neighbours.any(|other| other != own))
}

/// Settles what the boxes under the first of `entries` make of it.
fn follow_children(entries: &mut [Entry]) {
    let Some((parent, later)) = entries.split_first_mut().filter(|(first, _)| first.role == BoxRole::Work) else {
        return;
    };
    let under = &later[..later.iter().take_while(|next| next.depth > parent.depth).count()];
    if under.iter().any(|child| child.role == BoxRole::Work) {
        parent.is_held =
            under.iter().any(|child| !child.ticked && matches!(child.role, BoxRole::Manual | BoxRole::Deferred));
    } else if let Some(child) = under.first()
        && parent.lines.len() == 1
        && wording::only_names_testing(parent.text)
    {
        parent.role = child.role;
    }
}

/// The headings over a line, as far as they say whom its boxes are for.
#[derive(Default)]
struct Sections {
    heading: Option<usize>,
    /// By level, the outermost first.
    roles: Vec<(usize, Option<BoxRole>)>,
    /// From a line such as `**Manual checks:**`, which heads only the list under it.
    captioned: Option<BoxRole>,
}

impl Sections {
    fn role(&self) -> Option<BoxRole> {
        self.roles.iter().find_map(|(_, role)| *role).or(self.captioned)
    }

    /// Takes note of a line that is no box, and says whether it is a heading.
    fn pass(&mut self, document: &Document, place: usize) -> bool {
        let line = &document.lines[place];
        if let Kind::Heading(heading) = line.kind {
            // The file's title names its subject, which may well be manual testing.
            let is_title = self.heading.is_none() && heading.level == 1;
            self.roles.retain(|(level, _)| *level < heading.level);
            self.roles.push((heading.level, wording::role_of_section(heading.title).filter(|_| !is_title)));
            (self.heading, self.captioned) = (Some(place), None);
            return true;
        }
        if line.kind == Kind::Prose && line.indent() == 0 && after_bullet(line.text).is_none() {
            let text = line.text.trim_end();
            let is_caption = text.len() <= 60 && (text.ends_with(':') || text.ends_with("**"));
            // "**Manual check**: open the page" is a remark on the box above.
            self.captioned = is_caption.then(|| wording::role_of_section(text)).flatten();
        }
        let is_plain_item =
            |line: &Line| line.kind == Kind::Prose && line.indent() == 0 && after_bullet(line.text).is_some();
        // Plain items may also be notes on the steps for a person that follow them.
        let resumes = self.captioned == Some(BoxRole::Deferred)
            || document.lines.get(place + 1).is_some_and(|next| next.text.contains("**Step "));
        if line.kind == Kind::Blank && resumes && document.lines[..place].last().is_some_and(is_plain_item) {
            self.captioned = None;
        }
        false
    }
}
