//! spec-kit: `- [ ] T012 [P] [US1] text` under `## Phase N`, phase by phase.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use crate::diagnostic::{Diagnostic, Location};
use crate::format::list::dialect::{Dialect, Place};
use crate::format::list::document::{Document, Kind};
use crate::format::list::outline::{Group, by_headings, is_criterion, is_task_heading};
use crate::format::list::wording::{Title, Words};
use crate::plan::Format;
use crate::text::{self, Count};

pub(super) struct SpecKit;

impl Dialect for SpecKit {
    fn format(&self) -> Format {
        Format::SpecKit
    }

    fn owns(&self, place: Place) -> bool {
        place.is_feature_in("specs", 1)
    }

    fn recognises(&self, document: &Document) -> bool {
        2 * document.boxes().filter(|(_, found)| has_id(found.text)).count() > document.boxes().count()
    }

    fn groups<'a>(&self, document: &Document<'a>) -> Vec<Group<'a>> {
        let sections: Vec<_> = document.headings().filter(|(_, heading)| heading.level <= 2).collect();
        let section_of = |line: usize| sections.partition_point(|(start, _)| *start < line);
        let with_ids = document.boxes().filter(|(_, found)| has_id(found.text));
        let with_ids: HashSet<_> = with_ids.map(|(line, _)| section_of(line)).collect();
        let has_ids = !with_ids.is_empty() || document.headings().any(|(_, heading)| is_task_heading(heading.title));
        let mut groups = by_headings(document, |entry| {
            let section = section_of(entry.lines.start);
            let is_phase = sections[..section].last().is_some_and(|(_, heading)| heading.title.starts_with("Phase"));
            !has_ids || with_ids.contains(&section) || is_phase || !is_criterion(document, entry)
        });
        groups.iter_mut().for_each(|group| group.may_overlap = is_free_story(document, group));
        groups
    }

    fn companions(&self, place: Place, _document: &Document) -> Vec<PathBuf> {
        let own = place.beside(&["plan.md", "spec.md", "data-model.md", "contracts", "research.md", "quickstart.md"]);
        [own, place.above(".specify/memory/constitution.md")].concat()
    }

    fn warnings(&self, place: Place) -> Vec<Diagnostic> {
        let warning = |path: PathBuf| {
            let text = text::read(&place.root.join(&path)).ok()?;
            let open = Document::scan(&text).boxes().filter(|(_, found)| !found.is_ticked()).count();
            let message = format!("`{}` has {}", path.display(), Count(open, "open item"));
            let warning = Diagnostic::warning("checklist-open", &Location::file(place.path), message);
            (open > 0).then(|| warning.with_help("they are questions about the spec, for you; no agent is given them"))
        };
        place.beside(&["checklists"]).into_iter().filter_map(warning).collect()
    }

    fn tick(&self) -> u8 {
        b'X'
    }
}

fn has_id(text: &str) -> bool {
    Title::of(text).label.is_some_and(|label| label.starts_with('T'))
}

/// Whether a group is one user story, which the file says needs no other: with `[P]` on every box, or in words.
fn is_free_story(document: &Document, group: &Group) -> bool {
    let titles: Vec<_> = group.items.iter().map(|item| Title::of(item.title)).collect();
    let stories: Option<BTreeSet<_>> =
        titles.iter().map(|title| title.tags.iter().find_map(|tag| tag.strip_prefix("US"))).collect();
    let Some(own) = stories.filter(|stories| stories.len() == 1).and_then(|mut stories| stories.pop_first()) else {
        return false;
    };
    let prose = document.lines.iter().filter(|line| line.kind == Kind::Prose).map(|line| line.text);
    let about_it: Vec<_> = prose.filter(|line| stories_in(line).next() == Some(own)).collect();
    let is_free =
        |line: &&str| Words::of(line).has(&["no dependencies on other stories", "independent of other stories"]);
    let leans = |line: &&str| stories_in(line).any(|story| story != own);
    !about_it.iter().any(leans) && (about_it.iter().any(is_free) || titles.iter().all(Title::is_parallel))
}

/// The numbers in `US2` and `User Story 2`.
fn stories_in(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|c: char| !c.is_ascii_alphanumeric());
    let numbers = words.clone().zip(words.skip(1).chain([""])).filter_map(|(word, next)| match word {
        "Story" | "story" => Some(next),
        _ => word.strip_prefix("US"),
    });
    numbers.filter(|number| number.parse::<u32>().is_ok())
}
