//! superpowers: a task under each `Task N:` heading, whose boxes are steps for one agent.

use std::path::{Path, PathBuf};

use crate::format::list::dialect::{Dialect, Place};
use crate::format::list::document::Document;
use crate::format::list::outline::{Group, by_tasks, is_task_heading};
use crate::plan::Format;
use crate::text;

/// The note for the agent stands at the top.
const NOTE_LINES: usize = 30;
const NOTES: &[&str] = &["superpowers:", "For agentic workers", "For Claude:"];

pub(super) struct Superpowers;

impl Dialect for Superpowers {
    fn format(&self) -> Format {
        Format::Superpowers
    }

    fn owns(&self, place: Place) -> bool {
        place.root.join(place.path).parent().is_some_and(|folder| folder.ends_with("superpowers/plans"))
    }

    fn recognises(&self, document: &Document) -> bool {
        let mut opening = document.words(0..NOTE_LINES.min(document.lines.len()));
        opening.any(|line| NOTES.iter().any(|note| line.contains(note)))
            && (document.boxes().next().is_some() || document.headings().any(|(_, each)| is_task_heading(each.title)))
    }

    fn groups<'a>(&self, document: &Document<'a>) -> Vec<Group<'a>> {
        by_tasks(document)
    }

    /// The designs that the header links.
    fn companions(&self, place: Place, document: &Document) -> Vec<PathBuf> {
        let first_task = document.headings().find(|(_, heading)| is_task_heading(heading.title));
        let header = document.words(0..first_task.map_or(0, |(line, _)| line));
        let words = header.flat_map(|line| line.split(|c: char| c.is_whitespace() || "`()[]<>,#".contains(c)));
        let designs = words.map(|word| word.trim_end_matches('.').trim_start_matches(['.', '/']));
        let designs =
            designs.filter(|word| word.ends_with("design.md") || (word.ends_with(".md") && word.contains("specs/")));
        let mut found: Vec<_> =
            designs.filter(|path| !path.contains("..")).flat_map(|path| place.above(path)).collect();
        found.sort();
        found.dedup();
        found
    }

    /// Its own agents tick nothing, and keep a ledger outside git.
    fn finished_elsewhere(&self, place: Place) -> Vec<String> {
        let ledger = Path::new(".superpowers/sdd").join(place.path.file_stem().unwrap_or_default()).join("progress.md");
        let text = text::read(&place.root.join(ledger)).unwrap_or_default();
        let label = |line: &str| {
            let (label, state) = line.trim_start_matches(['-', ' ']).strip_prefix("Task ")?.split_once(':')?;
            state.trim_start().starts_with("complete").then(|| label.to_owned())
        };
        text.lines().filter_map(label).collect()
    }
}
