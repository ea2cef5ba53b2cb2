//! Which milestone each line of a roadmap is about.
//!
//! Milestones often start their phase numbers afresh, so a number means nothing without this.

use super::outline::{self, Place, Places, checkbox, heading, undecorated};
use super::{Numbering, PhaseNumber};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Milestone {
    /// Such as `v1.1`.
    pub version: String,
    pub name: String,
}

impl Milestone {
    /// Reads `🚧 v1.1 Security (In Progress)`.
    pub(super) fn in_title(title: &str) -> Option<Self> {
        let title = outline::without_remarks(title);
        let is_version = |word: &str| word.strip_prefix(['v', 'V']).and_then(PhaseNumber::parse).is_some();
        let mut words = title.split([' ', ':', '*', '<', '>']).skip_while(|word| !is_version(word));
        Some(Self { version: words.next()?.to_owned(), name: words.collect::<Vec<_>>().join(" ") })
    }

    /// `v2`, `2.0` and `V2.0` are one version.
    pub(super) fn is(&self, version: &str) -> bool {
        let bare = |version: &str| version.trim_start_matches(['v', 'V']).trim_end_matches(".0").to_owned();
        bare(&self.version) == bare(version)
    }
}

/// From the strongest claim on a phase number to the weakest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Current,
    /// Another milestone that is not known to have shipped, or a backlog.
    Later,
    /// Under no milestone's title.
    General,
    /// A shipped milestone, an example or a comment.
    Aside,
}

/// The lines under a milestone's or a backlog's title.
struct Section {
    lines: std::ops::Range<usize>,
    title: String,
    milestone: Option<Milestone>,
    is_fold: bool,
    has_phases: bool,
    has_open_phases: bool,
}

impl Section {
    fn says(&self, marks: &[&str]) -> bool {
        marks.iter().any(|mark| self.title.contains(mark))
    }

    fn is_marked_current(&self) -> bool {
        self.says(&["🚧", "in progress", "(current", "(active"])
    }

    fn has_shipped(&self) -> bool {
        self.says(&["✅", "shipped", "archived", "(complete", "(released", "— complete", "- complete"])
            && !self.is_marked_current()
    }

    fn is_planned(&self) -> bool {
        self.says(&["📋", "(planned", "(future", "(next", "(upcoming"]) || is_backlog(&self.title)
    }
}

/// The part that each line lies in, and the current milestone. `stated` is what STATE.md takes that to be.
pub(super) fn divide(
    lines: &[&str],
    stated: Option<Milestone>,
    numbering: &Numbering,
) -> (Vec<Part>, Option<Milestone>) {
    let mut places = Places::default();
    let is_text: Vec<_> = lines.iter().map(|line| places.next_unfolded(line) == Place::Body).collect();
    let sections = sections(lines, &is_text, numbering);

    let open = || sections.iter().filter(|section| section.milestone.is_some() && !section.has_shipped());
    let is_stated = |section: &Section| {
        stated.as_ref().zip(section.milestone.as_ref()).is_some_and(|(stated, own)| stated.is(&own.version))
    };
    let with_phases = || open().filter(|section| section.has_phases);
    let sure = with_phases().find(|section| is_stated(section));
    let sure = sure.or_else(|| with_phases().find(|section| section.is_marked_current()));
    let sure = sure.and_then(|section| section.milestone.clone());

    let mut parts: Vec<_> = is_text.iter().map(|&is_text| if is_text { Part::General } else { Part::Aside }).collect();
    // Outer sections come first, so that inner ones have the last word.
    for section in &sections {
        let is_sure = sure.as_ref().zip(section.milestone.as_ref()).is_some_and(|(sure, own)| sure.is(&own.version));
        // A phase may be added to a milestone that was thought to be finished.
        let is_reopened = !section.is_fold && is_stated(section) && section.has_open_phases;
        let part = match section {
            _ if section.has_shipped() && !is_reopened => Part::Aside,
            _ if is_backlog(&section.title) => Part::Later,
            _ if is_sure || section.is_marked_current() => Part::Current,
            _ if section.is_fold && !section.has_open_phases && !section.says(&["<details open"]) => Part::Aside,
            _ if section.milestone.is_some() && sure.is_some() => Part::Later,
            _ if section.is_planned() && !is_stated(section) => Part::Later,
            _ => continue,
        };
        parts[section.lines.clone()].iter_mut().filter(|old| **old != Part::Aside).for_each(|old| *old = part);
    }
    let first_open = || open().find(|section| parts[section.lines.start] != Part::Aside)?.milestone.clone();
    let milestone = stated.or(sure).or_else(first_open);
    (parts, milestone)
}

fn sections(lines: &[&str], is_text: &[bool], numbering: &Numbering) -> Vec<Section> {
    let text = |from: usize| (from..lines.len()).filter(|&index| is_text[index]).map(|index| (index, lines[index]));
    let mut sections = Vec::new();
    for (start, line) in text(0) {
        let is_fold = line.starts_with("<details");
        let (title, end) = match heading(line) {
            _ if is_fold => {
                let mut depth = 0_usize;
                let end = text(start).find(|(_, line)| {
                    depth =
                        (depth + line.matches("<details").count()).saturating_sub(line.matches("</details>").count());
                    depth == 0
                });
                let summary = text(start).take(3).find(|(_, line)| line.contains("<summary"));
                (format!("{line} {}", summary.map_or("", |(_, line)| line)), end.map(|(index, _)| index + 1))
            }
            // The file's own title may name a version too.
            Some((level @ 2.., title)) if numbering.named_phase(title).is_none() => {
                let end = text(start + 1).find(|(_, line)| heading(line).is_some_and(|(next, _)| next <= level));
                (title.to_owned(), end.map(|(index, _)| index))
            }
            _ => continue,
        };
        let (milestone, title) = (Milestone::in_title(&title), title.to_lowercase());
        if is_fold || milestone.is_some() || is_backlog(&title) {
            let end = end.unwrap_or(lines.len());
            let inside = || text(start).take_while(|(index, _)| *index < end).map(|(_, line)| line);
            let is_phase = |text: &str| numbering.named_phase(text).is_some();
            let boxes = || inside().filter_map(checkbox).filter(|(_, text)| is_phase(text));
            let has_phases = boxes().next().is_some() || inside().filter_map(heading).any(|(_, text)| is_phase(text));
            let has_open_phases = boxes().any(|(ticked, _)| !ticked);
            sections.push(Section { lines: start..end, title, milestone, is_fold, has_phases, has_open_phases });
        }
    }
    sections
}

fn is_backlog(title: &str) -> bool {
    const STARTS: [&str; 9] =
        ["backlog", "deferred", "cancel", "dropped", "parking", "icebox", "someday", "future", "out of scope"];
    let title = undecorated(title.split_once("<summary>").map_or(title, |(_, summary)| summary));
    STARTS.iter().any(|start| title.starts_with(start))
}
